"""Why a person should look at a row, and how its operator probably sells where nothing proves it."""

from collections.abc import Iterator
from enum import StrEnum

from crawler.monitor.graph import Graph
from recognition.findings import CLEARLY, FRAME, LINK, Lead, Promise, Shown
from recognition.hosts import host_of, site_of
from recognition.meaning.meanings import cues_of
from recognition.platforms import BOOKING, platform_at
from storage import outcomes
from storage.crawl.observations import Observation
from storage.crawl.offers import ONLINE, Channel, Offer
from storage.crawl.results import LIVE

_WEAK_SCORE = 0.7
_ON_A_SCREEN = (Channel.APP, Channel.MESSENGER, Channel.REQUEST)


class Check(StrEnum):
    """Why a person should look at a row."""

    CHANGED_SINCE_CORRECTION = "the site has changed since it was corrected"
    NOT_SEEN = "its way to sell was not seen last time"
    SIGNS_DISAGREE = "a page says that it does not sell online"
    WEAK_SCORE = "the evidence is weak"
    SAYS_ONLINE = "a page says that it sells online, but no way to do so was seen"
    UNREAD_LINK = "a ticket link or page could not be read"


class Doubts:
    """What the pages of one row's seeds leave open."""

    def __init__(self, graph: Graph, seeds: list[str]) -> None:
        self._graph = graph
        self._pages = [(seed, page) for seed in seeds for page in graph.pages_of_seed.get(seed, ())]
        self._said = {sign.shown for _, page in self._pages for sign in page.signs if sign.chance >= CLEARLY}

    def likely_sale(self) -> tuple[Observation, Lead, str | None] | None:
        """Return a way to buy that is probably one, with its vendor. It makes no offer, so no night tells of it."""
        for seed, page, lead in () if Shown.NO_ONLINE in self._said else self._unread_leads():
            site = site_of(self._graph.end_of(lead.url))
            says_online = any(one.shown == Shown.ONLINE for one in page.signs)
            if site in self._graph.scopes.sites(seed):
                if lead.promise == Promise.SALE or (lead.relation == FRAME and self._graph.is_ticket_page(page.url)):
                    return page, lead, None
            elif says_online or (lead.promise >= Promise.TOPIC and cues_of(lead.quote) & {"ticket", "counter"}):
                return page, lead, site
        return None

    def check(self, offers: list[Offer], is_unreachable: bool) -> Check | None:
        """`offers` are the row's, in the order of their channels."""
        first = offers[0] if offers else None
        if first and first.status != LIVE:
            return Check.NOT_SEEN
        if first and first.channel in ONLINE:
            if Shown.NO_ONLINE in self._said:
                return Check.SIGNS_DISAGREE
            return Check.WEAK_SCORE if first.chance < _WEAK_SCORE else None
        if Shown.NO_ONLINE in self._said:
            return None
        # "Book online" is also said of a request form, an app or a chat.
        if Shown.ONLINE in self._said and not (first and first.channel in _ON_A_SCREEN):
            return Check.SAYS_ONLINE
        is_unread = any(lead.promise >= Promise.TOPIC for _, _, lead in self._unread_leads())
        if is_unread or (self._pages and is_unreachable):
            return Check.UNREAD_LINK
        is_unexplained = any(page.forms or _offers_a_sale(page) for _, page in self._pages)
        return Check.WEAK_SCORE if is_unexplained and not first else None

    def _unread_leads(self) -> Iterator[tuple[str, Observation, Lead]]:
        """Yield the links and widgets that lead to another host, where nothing could be seen."""
        for seed, page in self._pages:
            for lead in page.leads:
                end, behind = self._graph.end_of(lead.url), self._graph.follow(lead.url)
                is_named = lead.promise >= (Promise.TOPIC if lead.relation == LINK else Promise.FRAMED)
                is_other_host = host_of(end) != host_of(page.url) and platform_at(end).kind in ("", BOOKING)
                if is_named and is_other_host and (behind is None or _shows_nothing(behind)):
                    yield seed, page, lead


def _shows_nothing(page: Observation) -> bool:
    if page.forms or page.signs or page.outcome in (*outcomes.REMOVED, outcomes.PARKED, outcomes.NOT_HTML):
        return False
    return page.is_bare or page.outcome != outcomes.OK


def _offers_a_sale(page: Observation) -> bool:
    return any(lead.promise == Promise.SALE for lead in page.leads)
