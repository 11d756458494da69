"""Turns what a visit points to into links for the frontier, each with its priority."""

from collections.abc import Iterable
from heapq import nlargest
from operator import attrgetter, itemgetter
from zlib import crc32

from lxml import etree

from crawler.items import Visit
from crawler.links import extract
from crawler.links.model import TRAIT, LinkModel
from crawler.links.sitemaps import sitemap_entries
from crawler.options import Order
from crawler.urls import host_of, origin_of, site_of_host
from recognition.page import Page
from storage.crawl.links import Kind, Link

MAX_LINKS_KEPT = 1000  # the best of each page
_REMEMBERED = 40_000
_LOOKS = 4  # by then the words under which a site shows an address are known
_CALL, _LONGEST_CALL = 0.28, 40  # the promise and length of an anchor such as "Book tickets"
# Log-odds that a link leads to the form, before any learning.
_BASE = -3.4
_ANCHOR, _ADDRESS, _SURROUNDINGS, _SOURCE = 4.8, 3.6, 1.0, 0.4  # times the promise of each
_BOTH = 0.35  # an anchor and an address that agree say little more than either
_EACH_STEP = -0.15
_ONWARD = 4.0
_TRAITS = {
    "frame": 2.6,
    "outward_frame": 1.6,  # a booking service's box, but more often an advert or a video
    "sister": 0.1,
    "sister_of_found": 0.6,
    "outward": -1.2,
    "outward_from_found": 0.1,
}
_WORTH_STRAYING = 0.4
_SITEMAP_PRIORITY = 0.06  # after the links that promise anything, before those that do not
_MAX_SITEMAPS = 5


class LinkFinder:
    def __init__(self, model: LinkModel, order: Order) -> None:
        self._model = model
        self._focused = order is Order.FOCUSED
        # How often each address was looked at, by its hash, in two generations. Most are on every page of their site.
        self._looks: dict[int, int] = {}
        self._looks_before: dict[int, int] = {}

    def read_page(self, visit: Visit, page: Page, outward_afresh: bool = False) -> None:
        """Set the visit's links and checksum. `outward_afresh` takes links to other hosts even if seen before."""
        base = extract.base_url(page, visit.url)
        elements = extract.link_elements(page)
        visit.checksum = crc32("".join([page.title, *map(itemgetter(0), elements)]).encode(errors="replace"))
        bonus = _SOURCE * max(self._model.promise(page.title), 0)
        links = []
        wanted = self._unseen(base, elements)
        if outward_afresh:
            wanted += [pair for pair in elements if "//" in pair[0] and visit.host.name not in pair[0]]
        for address, element in wanted:
            if (url := extract.resolve(base, address, page.encoding)) and (url := extract.page_url(url)):
                around = extract.surroundings_of(element)
                nearby = _SURROUNDINGS * max(self._model.promise(around), 0) if around else 0
                framed = extract.is_embedded(element)
                links.append(self._link(visit, url, extract.label_of(element), bonus + nearby, framed))
        if (address := extract.onward_address(page) or "") and (url := extract.resolve(base, address, page.encoding)):
            links.append(self._link(visit, url, "", _ONWARD))
        visit.links = _best(links)

    def read_sitemap(self, visit: Visit, body: bytes) -> None:
        entries = [(extract.resolve(visit.url, address), nested) for address, nested in sitemap_entries(body)]
        urls = [extract.page_url(url) for url, nested in entries if url and not nested]
        visit.links = _best(self._link(visit, url, "", 0) for url in urls if url)
        self.add_sitemaps(visit, [url for url, nested in entries if url and nested])

    def add_sitemaps(self, visit: Visit, addresses: Iterable[str]) -> None:
        urls = filter(None, (extract.resolve(visit.url, address) for address in addresses))
        own = [url for url in urls if site_of_host(host_of(url)) == visit.host.site.name]
        source = visit.queued
        for url in nlargest(_MAX_SITEMAPS, own, key=self._model.promise):
            visit.links.append(Link(url, _SITEMAP_PRIORITY, Kind.SITEMAP, source.depth + 1, source.strays, source.id))

    def _unseen(self, base: str, elements: list[tuple[str, etree._Element]]) -> list[tuple[str, etree._Element]]:
        """The new addresses, and known ones under words that promise the form."""
        if len(self._looks) > _REMEMBERED:
            self._looks, self._looks_before = {}, self._looks
        origin, looks, before, promise = origin_of(base), self._looks, self._looks_before, self._model.promise
        folder = base.partition("?")[0].rpartition("/")[0]
        unseen = []
        for address, element in elements:
            scope = origin if address.startswith(("/", "http")) else base if address[0] == "?" else folder
            key = hash((scope, address))
            count = looks.get(key) or before.get(key, 0)
            if count < _LOOKS:
                looks[key] = count + 1
                if not count or ((text := element.text) and len(text) < _LONGEST_CALL and promise(text) > _CALL):
                    unseen.append((address, element))
        return unseen

    def _link(self, visit: Visit, url: str, anchor: str, bonus: float, framed: bool = False) -> Link | None:
        source, site = visit.queued, visit.host.site
        if url == source.url:
            return None
        found = site.found or bool(visit.sightings)
        _, _, host, path = url.split("/", 3)
        strays = 0 if found else source.strays
        outward = host != visit.host.name and site_of_host(host) != site.name
        trait = ""
        if outward:
            strays += 1
            trait, path = "outward_from_found" if found else "outward", f"{host}/{path}"
        elif host != visit.host.name:
            trait, path = "sister_of_found" if found else "sister", f"{host.removesuffix(site.name)}/{path}"
        if framed:
            trait = "outward_frame" if outward else "frame"
        depth = source.depth + 1
        if not self._focused:
            return Link(url, 1 / (1 + depth), Kind.LINK, depth, strays, source.id, anchor)
        (said, anchor_words), (spelled, path_words) = self._model.read(anchor), self._model.read(path[:200])
        said, spelled = _ANCHOR * said, _ADDRESS * spelled
        promised = said + _BOTH * spelled if abs(said) >= abs(spelled) else spelled + _BOTH * said
        prior = _BASE + promised + bonus + _TRAITS.get(trait, 0) + _EACH_STEP * min(source.depth, 6)
        words = f"{anchor_words}{path_words.replace(' ', ' /')} {trait and f'{TRAIT}{trait} '}"
        chance = self._model.chance(prior, words)
        if outward and strays > 1 and chance < _WORTH_STRAYING:
            return None
        return Link(url, chance, Kind.LINK, depth, strays, source.id, anchor, prior, words)


def _best(links: Iterable[Link | None]) -> list[Link]:
    ranked = sorted(filter(None, links), key=attrgetter("priority"))
    return list({link.url: link for link in ranked}.values())[-MAX_LINKS_KEPT:]
