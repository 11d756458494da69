"""Give each link of one page its priority, from its words, its kind and its place."""

from crawler.items import Visit
from crawler.links.model import TRAIT, ZONE, LinkModel
from crawler.links.zones import NOWHERE, Position
from recognition.hosts import site_of_host
from recognition.platforms import BOOKING, platform_of_host
from storage.crawl.links import Kind, Link

# Log-odds that a link leads to the form, before any learning.
_BASE = -3.4
_ANCHOR, _ADDRESS, _MARKUP = 4.8, 3.8, 3.0  # times the promise of each
_BOTH = 0.5  # an anchor and an address that agree say less than their sum
_EACH_STEP = -0.15
_EACH_FOLDER = -0.25  # in its path: /contact is the form, /news/2020/contact-lenses is not
_TRAITS = {
    "frame": 1.8,
    "outward_frame": 1.0,  # a booking service's box, but more often an advert or a video
    "sister": 0.1,
    "sister_of_found": 0.6,
    "outward": -2.4,
    "outward_from_found": 0.1,
}
_WORTH_STRAYING = 0.4


class LinkScorer:
    """Scores the links of one visit. Without `focused`, only their depth counts."""

    def __init__(self, visit: Visit, model: LinkModel, focused: bool) -> None:
        source = visit.queued
        self._model = model
        self._focused = focused
        self._source_url, self._source_id = source.url, source.id
        self._host, self._site = visit.host.name, visit.host.site.name
        self._found = visit.host.site.found or bool(visit.sightings)
        self._strays = 0 if self._found else source.strays
        self._depth = source.depth + 1
        self._base = _BASE + _EACH_STEP * min(source.depth, 6)

    def link(
        self,
        url: str,
        anchor: str,
        bonus: float,
        framed: bool = False,
        offered: bool = False,
        place: Position = NOWHERE,
    ) -> Link | None:
        """Return the link for the frontier, or None if it is not worth keeping. `bonus` is in log-odds."""
        if url == self._source_url:
            return None
        _, _, host, path = url.split("/", 3)
        trait, address, strays = "", path, self._strays
        if host != self._host or framed:
            trait, address = self._kind_of(host, path, framed)
            is_outward = trait.startswith("outward")
            if is_outward and platform_of_host(host).kind not in ("", BOOKING):  # a map, a chat or a share button
                return None
            strays += is_outward
        if not self._focused:
            return Link(url, 1 / (1 + self._depth), Kind.LINK, self._depth, strays, self._source_id, anchor)

        said, anchor_words = self._model.words.read(anchor)
        spelled, address_words = self._model.words.read_address(address)
        prior, words = self._base + bonus, f"{anchor_words}{address_words} "
        if said or spelled or place is not NOWHERE:
            prior += _promised(said, spelled, place, path)
            # If places turn out to tell nothing, only the links that rest on them alone lose by it.
            if place is not NOWHERE and max(said, spelled, place.markup) <= 0:
                words += f"{ZONE}{place.zone} "
        if trait:
            prior += _TRAITS[trait]
            words += f"{TRAIT}{trait} "
        # What an operator frames or offers is its own way to the form, whoever serves it.
        is_offer = bool(trait) and (offered or (framed and spelled >= 0)) and not self._strays
        priority = self._model.priority(prior, words, is_offer)
        if strays > self._strays > 0 and priority < _WORTH_STRAYING:
            return None
        place_in_crawl = Kind.LINK, self._depth, strays, self._source_id
        return Link(url, priority, *place_in_crawl, anchor, prior, words, None, 0, is_offer, trait == "frame")

    def _kind_of(self, host: str, path: str, framed: bool) -> tuple[str, str]:
        """Return the trait of a frame or of a link to another host, and the part of its URL that is read."""
        if site_of_host(host) != self._site:
            # The query is often about the page that links, as on a share button.
            address = f"{host}/{path.partition('?')[0]}"
            if framed:
                return "outward_frame", address
            return "outward_from_found" if self._found else "outward", address
        address = path if host == self._host else f"{host.removesuffix(self._site)}/{path}"
        if framed:
            return "frame", address
        return "sister_of_found" if self._found else "sister", address


def _promised(said: float, spelled: float, place: Position, path: str) -> float:
    """Return what a link's anchor, address and place add to its log-odds."""
    stronger, weaker = _ANCHOR * said if said else _MARKUP * place.markup, _ADDRESS * spelled
    if abs(weaker) > abs(stronger):
        stronger, weaker = weaker, stronger
    folders: float = min(path.partition("?")[0].rstrip("/").count("/"), 3)
    if stronger > 0:
        folders *= min(stronger / _ANCHOR, 1)
    # The clearer a link's words are, the less its place matters.
    return stronger + _BOTH * weaker + _EACH_FOLDER * folders + place.bonus / (1 + abs(stronger) / 2)
