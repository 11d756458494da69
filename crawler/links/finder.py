"""Turn what a visit points to into links for the frontier, each with its priority."""

from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import chain
from operator import attrgetter, itemgetter
from zlib import crc32

from crawler.frontier.hosts import Site
from crawler.items import Visit
from crawler.links import extract
from crawler.links.extract import Written
from crawler.links.model import OFFER, TRAIT, LinkModel
from crawler.links.offers import is_offer
from crawler.links.places import NOWHERE, Place, Places
from crawler.links.scripts import InlineScripts
from crawler.links.seen import SeenAddresses
from crawler.links.sitemaps import sitemap_entries
from crawler.options import Order
from crawler.urls import host_of, site_of_host
from recognition.page import Page
from storage.crawl.links import Kind, Link

MAX_LINKS_KEPT = 1000  # the best of each page
# Log-odds that a link leads to the form, before any learning.
_BASE = -3.4
_ANCHOR, _ADDRESS, _MARKUP, _SURROUNDINGS, _SOURCE = 4.8, 3.8, 3.0, 1.5, 0.4  # times the promise of each
_BOTH = 0.5  # an anchor and an address that agree say less than their sum
_EACH_STEP = -0.15
_EACH_FOLDER = -0.25  # in the path of a promising link: /contact is the form, /news/2020/contact-lenses is not
_ONWARD = 4.0
_TRAITS = {
    "frame": 1.8,
    "outward_frame": 1.0,  # a booking service's box, but more often an advert or a video
    "sister": 0.1,
    "sister_of_found": 0.6,
    "outward": -2.4,
    "outward_from_found": 0.1,
}
# Scripts and handlers are read on a page behind a link of these log-odds, and on any page of under so many characters.
_LIKELY, _SMALL_PAGE = -2.0, 25_000
_VAGUE_LABEL = 16  # characters; the words around a longer one add nothing
_WORTH_STRAYING = 0.4
_ENTRY_LINKS_KEPT = 100
_FEW_LINKS = 3  # a page with no more than these may be left only by its script
_SITEMAP_PRIORITY = 0.06  # after the links that promise anything, before those that do not
_FIRST_SITEMAPS, _MAX_SITEMAPS = 5, 50  # the rest wait behind the site's links
_PRIORITY = attrgetter("priority")


class LinkFinder:
    def __init__(self, model: LinkModel, order: Order) -> None:
        self._model = model
        self.words = model.words
        self._focused = order is Order.FOCUSED
        self._seen = SeenAddresses(model.words)

    def read_page(self, visit: Visit, page: Page) -> None:
        """Set the visit's links and checksum."""
        base = extract.base_url(page, visit.url)
        is_likely = visit.is_entry or visit.queued.prior > _LIKELY or bool(visit.sightings)
        thorough = is_likely or len(page.html) < _SMALL_PAGE
        elements = extract.link_elements(page, thorough)
        visit.checksum = crc32("".join([page.title, *map(itemgetter(0), elements)]).encode(errors="replace"))
        wanted = self._seen.unseen(base, elements, is_likely)
        if visit.sightings and not visit.host.found:  # links to other hosts are now worth more
            wanted += [pair for pair in elements if "//" in pair[0] and visit.host.name not in pair[0]]
        # A site's menus are read on its entry page. What is new on a later page stands in its text.
        has_menus = self._focused and visit.is_entry and not (visit.sightings or visit.host.found)
        places = Places(wanted, self.words) if has_menus else None
        written = self._written_links(visit, page, base, wanted, places)
        is_sparse = len(elements) <= _FEW_LINKS
        scripted = self._scripted_links(visit, page, base, is_sparse) if thorough or is_sparse else []
        visit.links = _best(chain(written, scripted, self._entry_links_again(visit.host.site)))

    def _entry_links_again(self, site: Site) -> Iterator[Link | None]:
        """Ticket sites list each other, so the entry page's links to other hosts gain once the site has a form."""
        if site.found and site.entry:
            (host, queued, links), site.entry = site.entry, None
            entry = Visit(host, queued)
            yield from (self._link(entry, url, label, 0) for url, label in links)

    def _written_links(
        self, visit: Visit, page: Page, base: str, wanted: list[Written], places: Places | None
    ) -> Iterator[Link | None]:
        words, own_host = self.words, f"//{visit.host.name}/"
        site, elsewhere = visit.host.site, list[tuple[str, str]]()
        if visit.is_entry and not (site.found or site.entry):
            site.entry = visit.host, visit.queued, elsewhere
        page_bonus = _SOURCE * max(words.promise(page.title), 0)
        for address, element in wanted:
            url = extract.target_of(base, address, page.encoding)
            if not url:
                continue
            label, bonus = extract.label_of(element), page_bonus
            # Slide shows have hash routes too.
            if address[0] == "#" and not visit.rendered and words.promise(f"{label} {address}") <= 0:
                continue
            if len(label) < _VAGUE_LABEL and (around := extract.surroundings_of(element)):
                bonus += _SURROUNDINGS * max(words.promise(around), 0)
            framed = extract.is_embedded(element)
            offered = False
            if own_host not in url:
                offered = is_offer(element, label, words)
                if len(elsewhere) < _ENTRY_LINKS_KEPT:
                    elsewhere.append((url, label))
            yield self._link(visit, url, label, bonus, framed, offered, places.of(element) if places else NOWHERE)

    def _scripted_links(self, visit: Visit, page: Page, base: str, is_sparse: bool) -> Iterator[Link | None]:
        scripts = InlineScripts(page.root)
        found = [(address, 0.0, True) for address in scripts.written_frames()]
        found += [(address, _ONWARD / 2 * is_sparse, False) for address in scripts.moves()]
        header = visit.response.headers.get(b"Refresh") if visit.response else None
        onward = [extract.onward_address(page), extract.address_in_refresh(header or b"")]
        found += [(address, _ONWARD, False) for address in onward if address]
        for address, bonus, framed in found[:MAX_LINKS_KEPT]:
            if url := extract.target_of(base, address, page.encoding):
                yield self._link(visit, url, "", bonus, framed)

    def read_sitemap(self, visit: Visit, body: bytes) -> None:
        nested: list[str] = []

        def page_links() -> Iterator[Link | None]:
            for address, is_sitemap in sitemap_entries(body):
                if is_sitemap:
                    nested.append(address)
                elif url := extract.target_of(visit.url, address):
                    yield self._link(visit, url, "", 0)

        visit.links = _best(nlargest(MAX_LINKS_KEPT, filter(None, page_links()), key=_PRIORITY))
        self.add_sitemaps(visit, nested)

    def add_sitemaps(self, visit: Visit, addresses: Iterable[str]) -> None:
        urls = filter(None, (extract.resolve(visit.url, address) for address in addresses))
        own = (url for url in urls if site_of_host(host_of(url)) == visit.host.site.name)
        source = visit.queued
        for rank, url in enumerate(nlargest(_MAX_SITEMAPS, own, key=self._sitemap_promise)):
            priority = _SITEMAP_PRIORITY if rank < _FIRST_SITEMAPS else _SITEMAP_PRIORITY / 4
            visit.links.append(Link(url, priority, Kind.SITEMAP, source.depth + 1, source.strays, source.id))

    def _sitemap_promise(self, url: str) -> float:
        return self.words.promise(url.split("/", 3)[3].lower().replace("sitemap", " "))

    def _link(
        self,
        visit: Visit,
        url: str,
        anchor: str,
        bonus: float,
        framed: bool = False,
        offered: bool = False,
        place: Place = NOWHERE,
    ) -> Link | None:
        source, site = visit.queued, visit.host.site
        if url == source.url:
            return None
        found = site.found or bool(visit.sightings)
        _, _, host, path = url.split("/", 3)
        strays = 0 if found else source.strays
        outward = host != visit.host.name and site_of_host(host) != site.name
        trait, address = "", path
        if outward:
            strays += 1
            # The query of a link to another site is often about this one, as on a share button.
            trait, address = "outward_from_found" if found else "outward", f"{host}/{path.partition('?')[0]}"
        elif host != visit.host.name:
            trait, address = "sister_of_found" if found else "sister", f"{host.removesuffix(site.name)}/{path}"
        if framed:
            trait = "outward_frame" if outward else "frame"
        depth = source.depth + 1
        if not self._focused:
            return Link(url, 1 / (1 + depth), Kind.LINK, depth, strays, source.id, anchor)

        said, anchor_words = self.words.read(anchor)
        spelled, address_words = self.words.read_address(address)
        prior = _BASE + bonus + _TRAITS.get(trait, 0) + _EACH_STEP * min(source.depth, 6)
        if said or spelled or place is not NOWHERE:
            prior += _promised(said, spelled, place, path)
        words = f"{anchor_words}{address_words} "
        if trait:
            words += f"{TRAIT}{trait} "
        if place.zone:
            words += f"{TRAIT}{place.zone} "
        # What an operator frames or offers is its own way to the form, whoever serves it.
        is_offered = offered or (framed and spelled >= 0)
        if is_offered and (found or not source.strays):
            words += f"{OFFER} "
        priority = self._model.priority(prior, words)
        if outward and strays > 1 and priority < _WORTH_STRAYING:
            return None
        return Link(url, priority, Kind.LINK, depth, strays, source.id, anchor, prior, words)


def _promised(said: float, spelled: float, place: Place, path: str) -> float:
    """Return what a link's anchor, address and place add to its log-odds."""
    shown = _ANCHOR * said if said else _MARKUP * place.markup
    weaker, stronger = sorted([shown, _ADDRESS * spelled], key=abs)
    folders = min(path.partition("?")[0].rstrip("/").count("/"), 3)
    # The clearer a link's words are, the less its place matters.
    return stronger + _BOTH * weaker + _EACH_FOLDER * folders + place.bonus / (1 + abs(stronger) / 2)


def _best(links: Iterable[Link | None]) -> list[Link]:
    """Return the best link to each URL, best first."""
    best: dict[str, Link] = {}
    for link in sorted(filter(None, links), key=_PRIORITY, reverse=True):
        best.setdefault(link.url, link)
    return list(best.values())[:MAX_LINKS_KEPT]
