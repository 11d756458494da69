"""Settle each seed's offers: which results does it lead to now, and is the difference a change in the world?"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any

from crawler.changes.outline import differences
from crawler.changes.routes import OWN, RELATIONS, Route
from crawler.changes.scopes import Scope, plain_host
from crawler.changes.settling import Settling
from crawler.changes.versions import count_unreachable_night
from crawler.changes.web import Ending, State
from crawler.urls import site_of
from recognition.urls import lasting_url
from storage import outcomes
from storage.crawl import results
from storage.crawl.evidence import Origin, Sighting
from storage.crawl.offers import Offer
from storage.crawl.results import GONE, LIVE, UNREACHABLE, Event
from storage.events import Code

Way = tuple[Route, Sighting]


@dataclass
class _Tally:
    """How a seed's offers differ from what was last told."""

    lost: list[Offer] = field(default_factory=list)
    gained: list[Offer] = field(default_factory=list)
    returned: set[int] = field(default_factory=set)  # the results of those gained that the seed had offered before
    quiet: list[Offer] = field(default_factory=list)  # we merely did not know them, or their result's event tells
    is_sure: bool = True  # every page that matters could be read


class OfferChanges:
    """Runs after the results are settled, and does not repeat what their events tell, such as a form that is gone."""

    def __init__(self, settling: Settling) -> None:
        self._settling = settling
        self._web = settling.web
        self._arrived = {event.result_id for event in settling.events if event.code in (Code.FOUND, Code.BACK)}
        self._events: dict[tuple[Code, int, str], Event] = {}

    def settle(self) -> None:
        for seed in sorted(self._settling.seed_dates):
            if self._settling.routes.of_seed.get(seed) or self._settling.offers_of_seed.get(seed):
                self._settle_seed(seed)
        self._settling.events += self._events.values()

    def add_first_offers(self) -> None:
        """After a run that was cut short: give offers to the seeds that have none, where that hides no change."""
        for seed in self._settling.seed_dates:
            if not self._settling.offers_of_seed.get(seed):
                for result_id, ways in self._ways_of(seed).items():
                    way = self._best(ways, result_id, None)
                    if way and not self._is_news(seed, way) and self._settling.results[result_id].status != GONE:
                        self._keep(seed, result_id, ways, way).status = LIVE

    def _ways_of(self, seed: str) -> dict[int, list[Way]]:
        ways = defaultdict(list)
        for route in self._settling.routes.of_seed.get(seed, ()):
            for sighting in self._web.forms[route.end]:
                if sighting.result_id:
                    ways[sighting.result_id].append((route, sighting))
        return ways

    def _settle_seed(self, seed: str) -> None:
        ways, offers = self._ways_of(seed), self._settling.offers_of_seed[seed]
        tally = _Tally()
        for result_id in sorted(offers.keys() | ways.keys()):
            result, offer = self._settling.results[result_id], offers.get(result_id)
            way = self._best(ways.get(result_id, []), result_id, offer)
            if result.status == GONE:
                if offer and offer.status != GONE:
                    _set_status(offer, GONE, result.cause)
            elif way and (offer or result_id in self._settling.sighted):
                self._count_present(self._keep(seed, result_id, ways[result_id], way), way, offer is not None, tally)
            elif offer and not result.rejected:
                self._count_missing(offer, tally)
        if tally.lost:  # whatever has taken their place is news
            tally.gained, tally.quiet = tally.gained + tally.quiet, []
        for offer in tally.quiet:
            _set_status(offer, LIVE)
        if tally.lost or tally.gained:
            if self._should_tell(seed, tally):
                self._tell_changes(tally)
        elif tally.is_sure:
            self._settling.versions.confirm(seed)

    def _count_present(self, offer: Offer, way: Way, is_known: bool, tally: _Tally) -> None:
        if offer.status != GONE or self._settling.results[offer.result_id].rejected:
            _set_status(offer, LIVE)
        elif offer.result_id in self._arrived:
            tally.quiet.append(offer)
        elif is_known:
            tally.gained.append(offer)
            tally.returned.add(offer.result_id)
        elif self._is_news(offer.seed, way):
            tally.gained.append(offer)
        else:
            tally.quiet.append(offer)

    def _count_missing(self, offer: Offer, tally: _Tally) -> None:
        if offer.status == GONE:
            tally.is_sure &= self._web.follow(offer.page).state is not State.UNREACHABLE
        elif self._is_withdrawn(offer):
            tally.lost.append(offer)
        else:
            tally.is_sure = False

    def _best(self, ways: list[Way], result_id: int, offer: Offer | None) -> Way | None:
        if offer:
            # A page that has not been visited since is no evidence against the offer's own page.
            ways = [way for way in ways if way[0].steps[0] == offer.page or self._checked_at(way) > offer.last_seen]
        if offer is None or offer.status == GONE:
            ways = [way for way in ways if not way[0].is_weak or (offer and way[0].steps[0] == offer.page)]
        result_url = self._settling.results[result_id].url

        def rank(way: Way) -> tuple[Any, ...]:
            route = way[0]
            page = route.steps[0]
            is_new_page = offer is None or page != offer.page
            return RELATIONS.index(route.relation), route.is_weak, route.end != result_url, is_new_page, len(page), page

        return min(ways, key=rank, default=None)

    def _keep(self, seed: str, result_id: int, ways: list[Way], way: Way) -> Offer:
        """Return the offer, brought up to date. A new one counts as gone until it is told."""
        route, sighting = way
        seen_at = max(map(self._checked_at, ways))
        vendor = self._settling.scopes.vendor(seed, sighting.url, sighting.action)
        place = route.end, route.steps[0], list(route.steps), route.relation, vendor
        offer = self._settling.offers_of_seed[seed].get(result_id)
        if offer is None:
            offer = Offer(seed, result_id, *place, GONE, seen_at, seen_at)
            self._settling.add_offer(offer)
        offer.url, offer.page, offer.route, offer.relation, offer.vendor = place
        offer.last_seen = max(offer.last_seen, seen_at)
        return offer

    def _is_news(self, seed: str, way: Way) -> bool:
        """Return whether the way has come about since the last settling. Else the crawl has only just got to it."""
        route, sighting = way
        since = self._settling.last_settled_at
        if since is None or self._settling.seed_dates[seed] > since or sighting.origin == Origin.RECOGNISED:
            return False
        has_appeared = sighting.origin == Origin.APPEARED and sighting.first_seen > since
        return has_appeared or route.appeared_at > since.timestamp()

    def _is_withdrawn(self, offer: Offer) -> bool:
        """For an offer with no way left. If a page on its route cannot be read, it is marked unreachable instead."""
        web = self._web
        if offer.seed not in self._settling.scopes.owners(offer.page):  # the seed redirects elsewhere now
            return not self._is_out_of_sight(offer, web.follow(offer.seed))
        for url, onward in pairwise(offer.route):
            ending = web.follow(url)
            if self._is_out_of_sight(offer, ending):
                return False
            leads = [lead.url for lead in web.leads(ending.url)]
            is_vendors_home = url != offer.page and not Scope.of(ending.url).path
            if lasting_url(onward) in map(lasting_url, leads) or is_vendors_home:
                continue
            # A new address at the same vendor may well be the same form.
            at_vendor = [lead for lead in leads if plain_host(lead) == plain_host(onward) != plain_host(url)]
            failing = [one for one in map(web.follow, at_vendor) if one.state is State.UNREACHABLE]
            if failing and self._is_out_of_sight(offer, failing[0]):
                return False
            return not web.is_still_searched(url)
        if self._is_out_of_sight(offer, web.follow(offer.route[-1])):
            return False
        # If no page has the form, its result will tell of that.
        return offer.result_id in self._settling.sighted and not web.is_still_searched(offer.url)

    def _is_out_of_sight(self, offer: Offer, ending: Ending) -> bool:
        if ending.state is not State.UNREACHABLE or ending.checked_at is None:
            return ending.state is State.UNKNOWN
        offer.status, offer.cause = UNREACHABLE, ending.outcome
        if ending.outcome != outcomes.NEEDS_BROWSER:
            count_unreachable_night(offer, ending.checked_at)
        is_alive = offer.result_id in self._settling.sighted
        if is_alive and self._settling.has_been_down_too_long(offer.unreachable_nights):
            self._tell(Code.UNREACHABLE_TOO_LONG, offer, nights=offer.unreachable_nights, cause=ending.outcome)
            self._settling.versions.allow_return(offer.seed)
            _set_status(offer, GONE, ending.outcome)
        return True

    def _should_tell(self, seed: str, tally: _Tally) -> bool:
        lost, gained = tally.lost, tally.gained
        if not lost and not tally.returned:  # offers that were never seen before
            self._settling.versions.confirm(seed)
            return True
        told = {offer.result_id for offer in self._settling.offers_of_seed[seed].values() if offer.status != GONE}
        now = told - {offer.result_id for offer in lost} | {offer.result_id for offer in gained}
        pages = [self._web.pages.get(url) for offer in lost + gained for url in (offer.page, seed)]
        moment = max((page.checked_at for page in pages if page), default=self._settling.now)
        versions = self._settling.versions
        return versions.should_tell(seed, str(sorted(told)), str(sorted(now)), moment, not gained, not lost)

    def _tell_changes(self, tally: _Tally) -> None:
        lost, gained, returned = tally.lost, tally.gained, tally.returned
        for offer in gained:
            _set_status(offer, LIVE)
        for offer in lost:
            _set_status(offer, GONE, "no_form" if offer.relation == OWN else "no_offer")
            if gained:
                successor = min(gained, key=lambda other: other.page != offer.page)
                gained = [other for other in gained if other is not successor]
                self._tell_switch(offer, successor)
            else:
                self._tell(Code.OFFER_REMOVED, offer, **_facts(offer))
        for offer in gained:
            if offer.result_id not in self._arrived:
                self._tell(Code.OFFER_BACK if offer.result_id in returned else Code.OFFER_ADDED, offer, **_facts(offer))

    def _tell_switch(self, old: Offer, new: Offer) -> None:
        found = []
        if site_of(old.url) == site_of(new.url):  # another vendor's form differs in everything
            outlines = [results.get_result(self._settling.connection, one.result_id).outline for one in (old, new)]
            found = differences(*outlines)
        was = {"old_id": old.result_id, "old_url": old.url, "old_vendor": old.vendor}
        self._tell(Code.OFFER_SWITCHED, new, **_facts(new), **was, differences=found)

    def _tell(self, code: Code, offer: Offer, **facts: Any) -> None:
        """Seeds that share the page share the event."""
        event = Event(offer.result_id, code, offer.page, facts)
        self._events.setdefault((code, offer.result_id, offer.page), event).seeds.append(offer.seed)

    def _checked_at(self, way: Way) -> datetime:
        return self._web.pages[way[0].steps[0]].checked_at


def _facts(offer: Offer) -> dict[str, Any]:
    return {"relation": offer.relation, "form_url": offer.url, "vendor": offer.vendor}


def _set_status(offer: Offer, status: str, cause: str | None = None) -> None:
    offer.status, offer.cause = status, cause
    offer.unreachable_nights, offer.unreachable_on = 0, None
