"""Why a person should look at a row, and how its operator probably sells where nothing proves it."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from crawler.monitor.graph import Graph
from recognition.findings import CLEARLY, FRAME, LINK, Lead, Promise, Shown
from recognition.hosts import host_of, site_of
from recognition.meaning.meanings import cues_of
from recognition.platforms import BOOKING, platform_at
from recognition.text.words import words_in
from storage import outcomes
from storage.crawl.observations import Observation
from storage.crawl.offers import DENIAL, ONLINE, OWN, Channel, Offer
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
    OFF_TOPIC = "the site seems to be about something else"
    UNREAD_LINK = "a ticket link or page could not be read"


class Guess(NamedTuple):
    """A sale online that the page's words suggest."""

    page: Observation
    quote: str
    vendor: str | None
    check: Check


class Doubts:
    """What the pages of one row's seeds leave open. `offers` are theirs that are neither gone nor marked as wrong."""

    def __init__(self, graph: Graph, seeds: list[str], offers: list[Offer]) -> None:
        self._graph = graph
        self._pages = [(seed, page) for seed in seeds for page in graph.pages_of_seed.get(seed, ())]
        self._said = {sign.shown for _, page in self._pages for sign in page.signs if sign.chance >= CLEARLY}
        self._is_off_topic = bool(seeds) and all((entry := graph.follow(one)) and entry.is_off_topic for one in seeds)
        self._has_lookup = any(one.result_id and one.relation == OWN and not one.channel for one in offers)
        self._is_denied = any(offer.name == DENIAL and offer.is_told for offer in offers)

    def likely_sale(self) -> Guess | None:
        """Return a way to buy online that is probably one. It makes no offer, so no night tells of it."""
        if Shown.NO_ONLINE in self._said or self._is_off_topic:
            return None
        for seed, page, lead in self._unread_leads():
            site = site_of(self._graph.end_of(lead.url))
            vendor = None if site in self._graph.scopes.sites(seed) else site
            is_widget = lead.relation != LINK and self._graph.is_ticket_page(page.url)
            is_hinted = vendor and (page.sign_of(Shown.ONLINE) or _is_short_offer(page, lead))
            if lead.promise >= Promise.LIKELY or is_widget or is_hinted:
                return Guess(page, lead.quote, vendor, Check.UNREAD_LINK)
        # A till, a login or a search that proves nothing by itself is how a site sells, if it says that it does.
        said = [(page, sign) for _, page in self._pages if (sign := page.sign_of(Shown.ONLINE))]
        if Shown.ONLINE in self._said and (self._has_lookup or self._shows(Shown.CHECKOUT, Shown.LOGIN)):
            page, sign = max(said, key=lambda one: one[1].chance)
            return Guess(page, sign.quote, None, Check.SAYS_ONLINE)
        return None

    def _is_only_a_search(self, offer: Offer) -> bool:
        """Return whether the offer is the site's own search form, while nothing on the site speaks of buying there."""
        is_own_form = offer.result_id is not None and offer.channel == Channel.WEB
        return is_own_form and "buy" not in cues_of(offer.quote) and not self._shows(Shown.ONLINE, Shown.CHECKOUT)

    def _may_deny_it(self) -> bool:
        """Once a form is found, the page that says how tickets are really sold may never be fetched."""
        offered = (lead.url for _, page in self._pages for lead in page.leads if lead.promise >= Promise.TOPIC)
        return self._shows(Shown.COUNTER, Shown.NO_ONLINE) or not all(map(self._graph.follow, offered))

    def is_overruled(self, offer: Offer) -> bool:
        return self._is_denied and self._is_only_a_search(offer)

    def _shows(self, *shown: Shown) -> bool:
        return any(sign.shown in shown for _, page in self._pages for sign in page.signs)

    def check(self, offers: list[Offer], is_unreachable: bool) -> Check | None:
        """`offers` are the row's, in the order of their channels."""
        first = offers[0] if offers else None
        if first and first.status != LIVE:
            return Check.NOT_SEEN
        if self._is_off_topic and not (first and first.result_id):
            return Check.OFF_TOPIC
        if first and first.channel in ONLINE:
            if Shown.NO_ONLINE in self._said:
                return Check.SIGNS_DISAGREE
            is_for_tickets = first.result_id is None and "ticket" in cues_of(first.quote)
            is_weak = first.chance < _WEAK_SCORE and (Shown.COUNTER in self._said or not is_for_tickets)
            return Check.WEAK_SCORE if is_weak or (self._is_only_a_search(first) and self._may_deny_it()) else None
        if Shown.NO_ONLINE in self._said:
            return None
        # "Book online" is also said of a request form, an app or a chat.
        if self._shows(Shown.ONLINE) and not (first and first.channel in _ON_A_SCREEN):
            return Check.SAYS_ONLINE
        is_unread = any(lead.promise >= Promise.TOPIC or lead.relation == FRAME for _, _, lead in self._unread_leads())
        if is_unread or (self._pages and is_unreachable):
            return Check.UNREAD_LINK
        promises = {lead.promise for _, page in self._pages for lead in page.leads}
        is_unexplained = Promise.LIKELY in promises or self._shows(Shown.CHECKOUT)
        is_unexplained = is_unexplained or (not first and (Promise.SALE in promises or self._has_lookup))
        return Check.WEAK_SCORE if is_unexplained else None

    def _unread_leads(self) -> Iterator[tuple[str, Observation, Lead]]:
        """Yield the links and widgets that lead to another host or to a script's page, where nothing could be seen."""
        for seed, page in self._pages:
            for lead in page.leads:
                end, behind = self._graph.end_of(lead.url), self._graph.follow(lead.url)
                is_named = lead.promise >= (Promise.TOPIC if lead.relation == LINK else Promise.FRAMED)
                is_other_host = host_of(end) != host_of(page.url) and platform_at(end).kind in ("", BOOKING)
                is_undrawn = behind is not None and behind.outcome in outcomes.PARTLY_READ
                is_named = is_named and "app" not in cues_of(lead.quote)
                if is_named and (is_other_host or is_undrawn) and (behind is None or _shows_nothing(behind, lead)):
                    yield seed, page, lead


def _shows_nothing(page: Observation, lead: Lead) -> bool:
    if page.forms or page.signs or page.outcome in (*outcomes.REMOVED, outcomes.PARKED, outcomes.NOT_HTML):
        return False
    return page.is_bare or page.outcome != outcomes.OK or not page.judged_with or lead.promise == Promise.SALE


def _is_short_offer(page: Observation, lead: Lead) -> bool:
    """A longer label than "Tickets" or "Buy" is mostly about others' tickets."""
    is_short = lead.promise == Promise.TOPIC and len(words_in(lead.quote)) <= 2
    return is_short and bool(cues_of(lead.quote) & {"ticket", "buy"}) and "goods" not in cues_of(page.title)
