"""Turn what a visit points to into links for the frontier, each with its priority."""

from collections.abc import Iterable, Iterator, Mapping
from heapq import nlargest
from operator import attrgetter, itemgetter
from typing import Any
from zlib import crc32

from crawler.frontier.held_sites import Site
from crawler.items import Visit
from crawler.links.model import LinkModel
from crawler.links.scoring import LinkScorer
from crawler.links.seen import SeenAddresses
from crawler.links.sitemaps import sitemap_entries
from crawler.links.zones import NOWHERE, Places
from crawler.options import Order
from crawler.politeness.robots import robots_url
from recognition.hosts import host_of, origin_of, site_of, site_of_host
from recognition.links import extract
from recognition.links.extract import Written, label_of, surroundings_of
from recognition.links.handlers import all_moves, written_frames
from recognition.links.refresh import onward_address
from recognition.page import Page
from recognition.scripts import scripts_of
from recognition.selling.leads import offers_topic
from recognition.urls import without_session
from storage import outcomes
from storage.crawl.links import PROMISING, Kind, Link

MAX_LINKS_KEPT = 1000  # the best of each page
_SURROUNDINGS, _TITLE = 1.5, 0.4  # log-odds, times the promise of the words around a link and of its page's title
_ONWARD = 4.0  # for where a page sends its reader by itself
# Scripts and handlers are read on a page that a promising link led to, and on any page of under so many characters.
_SMALL_PAGE = 25_000
_ENTRY_LINKS_KEPT = 100
_SHORT_MENU = 20  # links; on a page with no more, the words of each are read again
_FEW_LINKS = 3  # a page with no more than these may be left only by its script
_SITEMAP_PRIORITY = 0.06  # after the links that promise anything, before those that do not
_FIRST_SITEMAPS, _MAX_SITEMAPS = 5, 50  # the rest wait behind the site's links
_PRIORITY = attrgetter("priority")


class LinkFinder:
    """`robots` has the rules that have been read, by their address, for the sitemaps that they name."""

    def __init__(self, model: LinkModel, order: Order, robots: Mapping[str, Any]) -> None:
        self._robots = robots
        self._model = model
        self.words = model.words
        self._focused = order is Order.FOCUSED
        self._seen = SeenAddresses(model.words)

    def read_page(self, visit: Visit, page: Page) -> None:
        """Add to the visit's links, and set its checksum."""
        base, is_entry = extract.base_url(page), visit.is_entry
        thorough = is_entry or visit.queued.priority >= PROMISING or len(page.html) < _SMALL_PAGE
        elements = extract.link_elements(page) if thorough else extract.plain_links(page)
        visit.checksum = crc32("".join([page.title, *map(itemgetter(0), elements)]).encode(errors="replace"))
        wanted = self._seen.unseen(base, elements, thorough=is_entry or len(elements) <= _SHORT_MENU)
        if visit.sightings and not visit.host.found:  # links to other hosts are now worth more
            wanted += [pair for pair in elements if "//" in pair[0] and visit.host.name not in pair[0]]
        scorer = self._scorer(visit)
        links = self._written_links(visit, page, base, wanted, scorer)
        is_sparse = len(elements) <= _FEW_LINKS
        if thorough or is_sparse:
            for address, bonus, framed in _scripted_addresses(visit, page, is_sparse):
                if url := extract.target_of(base, address, page.encoding):
                    links.append(scorer.link(url, "", bonus, framed))
        visit.links = _best(links + self._entry_links_again(visit.host.site)) + visit.links
        if visit.has_error_status and not visit.sightings:
            visit.checksum, visit.links = None, [link for link in visit.links if link.priority >= PROMISING]
        elif self._is_worth_a_sitemap(visit, page):
            rules = self._robots.get(robots_url(visit.url))
            self._add_sitemaps(visit, (rules and rules.sitemaps) or [f"{origin_of(visit.url)}/sitemap.xml"])

    def _is_worth_a_sitemap(self, visit: Visit, page: Page) -> bool:
        """A stranger's would use up the pages that are meant for finding sellers, unless it seems to be one."""
        is_first_sight = visit.is_entry and not (visit.queued.fetched_at or visit.rendered)
        return is_first_sight and not visit.sightings and (visit.is_wanted or self.words.names_subject(page.title))

    def _scorer(self, visit: Visit) -> LinkScorer:
        return LinkScorer(visit, self._model, self._focused)

    def _written_links(
        self, visit: Visit, page: Page, base: str, wanted: list[Written], scorer: LinkScorer
    ) -> list[Link | None]:
        words, site, own_host = self.words, visit.host.site, f"//{visit.host.name}/"
        # A site's menus are read on its entry page. What is new on a later page stands in its text.
        has_menus = visit.is_entry and not (visit.sightings or visit.host.found)
        places = Places(wanted, words) if has_menus and self._focused else None
        page_bonus = _TITLE * max(words.promise(page.title), 0)
        links, elsewhere = [], []
        for address, element in wanted:
            url = extract.target_of(base, address, page.encoding)
            if not url:
                continue
            label, bonus = label_of(element), page_bonus
            # Slide shows have hash routes too.
            if address[0] == "#" and not visit.rendered and words.promise(f"{label} {address}") <= 0:
                continue
            if around := surroundings_of(element, label):
                bonus += _SURROUNDINGS * max(words.promise(around), 0)
            offered = False
            if own_host not in url:
                offered = offers_topic(element, label, words)
                elsewhere.append((url, label))
            place = places.of(element, label) if places else NOWHERE
            links.append(scorer.link(url, label, bonus, extract.is_embedded(element), offered, place))
        if has_menus and not (site.found or site.entry):
            site.entry = visit.host, visit.queued, elsewhere[:_ENTRY_LINKS_KEPT]
        return links

    def _entry_links_again(self, site: Site) -> list[Link | None]:
        """Ticket sites list each other, so the entry page's links to other hosts gain once the site has a form."""
        if not (site.found and site.entry):
            return []
        (host, queued, links), site.entry = site.entry, None
        scorer = self._scorer(Visit(host, queued))
        return [scorer.link(url, label, 0) for url, label in links]

    def read_sitemap(self, visit: Visit, body: bytes) -> None:
        nested: list[str] = []
        scorer = self._scorer(visit)

        def page_links() -> Iterator[Link | None]:
            for address, is_sitemap in sitemap_entries(body):
                if is_sitemap:
                    nested.append(address)
                elif url := extract.target_of(visit.url, address):
                    yield scorer.link(url, "", 0)

        visit.links = _best(nlargest(MAX_LINKS_KEPT, filter(None, page_links()), key=_PRIORITY))
        self._add_sitemaps(visit, nested)

    def _add_sitemaps(self, visit: Visit, addresses: Iterable[str]) -> None:
        urls = filter(None, (extract.resolve(visit.url, address) for address in addresses))
        own = (url for url in urls if site_of_host(host_of(url)) == visit.host.site.name)
        source = visit.queued
        for rank, url in enumerate(nlargest(_MAX_SITEMAPS, own, key=self._sitemap_promise)):
            priority = _SITEMAP_PRIORITY if rank < _FIRST_SITEMAPS else _SITEMAP_PRIORITY / 4
            visit.links.append(Link(url, priority, Kind.SITEMAP, source.depth + 1, source.strays, source.id))

    def _sitemap_promise(self, url: str) -> float:
        return self.words.promise(url.split("/", 3)[3].lower().replace("sitemap", " "))


def follow_redirect(visit: Visit, target: str, most: int) -> None:
    """The target takes its source's place in the frontier, where robots.txt, delays and leases apply to it too."""
    source = visit.queued
    visit.redirect = target = without_session(target)
    if "#" not in target and not visit.rendered:  # a browser carries the hash route along
        visit.redirect = target = target + "".join(source.url.partition("#")[1:])
    chain = [*(source.chain or "").split(), source.url]
    # Coming back once is allowed: that is how sites test for cookies.
    if len(chain) > most or chain.count(target) > 1:
        visit.outcome, visit.redirect, visit.links = outcomes.BAD_REDIRECT, None, []
        return
    kind = Kind.SITEMAP if visit.is_sitemap else Kind.LINK
    strays = source.strays + (source.depth > 0 and site_of(target) != site_of(source.url))
    link = Link(target, source.priority, kind, source.depth, strays, source.id, "", source.prior, source.words)
    visit.links = [
        link._replace(chain=" ".join(chain), duty=source.duty, is_offer=source.is_offer, is_frame=source.is_frame)
    ]


def _scripted_addresses(visit: Visit, page: Page, is_sparse: bool) -> list[tuple[str, float, bool]]:
    """Return where the page's scripts and a slow refresh lead, each with its bonus and whether it is a frame."""
    scripts = scripts_of(page)
    found = [(address, 0.0, True) for address in written_frames(scripts.text)]
    found += [(address, _ONWARD / 2 * is_sparse, False) for address in all_moves(scripts.text)]
    header = visit.response.headers.get(b"Refresh") if visit.response else None
    onward = [onward_address(page), extract.address_in_refresh(header) if header else None]
    return found[:MAX_LINKS_KEPT] + [(address, _ONWARD, False) for address in onward if address]


def _best(links: Iterable[Link | None]) -> list[Link]:
    """Return the best link to each URL, best first."""
    best: dict[str, Link] = {}
    for link in sorted(filter(None, links), key=_PRIORITY, reverse=True):
        best.setdefault(link.url, link)
    return list(best.values())[:MAX_LINKS_KEPT]
