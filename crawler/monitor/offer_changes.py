"""Settle each seed's offers: how does it sell now, and is the difference a change in the world?"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import filterfalse, pairwise

from crawler.monitor.doubts import Doubts
from crawler.monitor.graph import Graph
from crawler.monitor.identity import Identities, Sighting
from crawler.monitor.losses import (
    NIGHTS_UNTIL_GONE,
    Absence,
    Absences,
    note_absence,
    note_presence,
    note_return,
    set_status,
)
from crawler.monitor.scopes import Scope
from crawler.monitor.ways import RELATIONS, Way, Ways
from recognition.findings import LINK
from recognition.forms.signature import is_page
from recognition.hosts import plain_host, site_of_host
from recognition.urls import lasting_url
from recognition.verdict import Purpose
from storage import outcomes
from storage.crawl.observations import Observation
from storage.crawl.offers import DENIAL, ONLINE, OWN, Channel, Offer
from storage.crawl.results import GONE, LIVE, UNREACHABLE, Result

UNLINKED = "unlinked"  # the cause of an offer whose page is still there, though the site no longer links to it
_LABELS_QUOTED = 4
_PLACES = {channel: place for place, channel in enumerate([*map(str, Channel), None])}
_MENTIONED = (Channel.APP, Channel.PHONE, Channel.COUNTER)  # a passing sentence is all that shows these
Selling = tuple[str, str | None]  # a channel and its vendor
_Seen = tuple[Way, Sighting | None]


@dataclass
class SeedChange:
    """How one seed's offers differ from what was last told."""

    seed: str
    before: Selling | None
    after: Selling | None = None
    lost: list[tuple[Offer, Absence | None, int]] = field(default_factory=list)  # each with its last and all its nights
    gained: list[Offer] = field(default_factory=list)
    returned: set[str] = field(default_factory=set)  # the names of those gained that it had before
    is_in_the_world: bool = False  # else only our knowledge or our judgement has changed


def order_of_channels(offer: Offer) -> tuple[int, datetime, bool, float, str]:
    return _PLACES[offer.channel], offer.first_seen, offer.result_id is None, -offer.chance, offer.name


class OfferChanges:
    """Brings offers up to date with the graph, once the results are."""

    def __init__(
        self, graph: Graph, ways: Ways, identities: Identities, results: Mapping[int, Result], sells: bool
    ) -> None:
        self._graph, self._ways, self._identities, self._results = graph, ways, identities, results
        self._sells = sells  # whether the topic's sites do

    def add_unseen(self, seed: str, offers: dict[str, Offer]) -> None:
        """Between settlings: add the offers that we merely did not know."""
        for name, seen in self._seen_for(seed).items():
            best = None if name in offers else self._best(seen, None)
            if best and not self._is_news(best) and self._is_there(best):
                offers[name] = self._offer_of(seed, name, best)

    def settle(self, seed: str, offers: dict[str, Offer], absences: Absences, sighted: set[int]) -> SeedChange:
        change = SeedChange(seed, self._selling(seed, offers))
        seen = self._seen_for(seed)
        for name in sorted(offers.keys() | seen.keys()):
            offer = offers.get(name)
            found = seen.get(name, [])
            unlinked = self._unlinked(offer, absences) if offer else None
            if offer and unlinked is not None:
                found = [one for one in found if one[0].steps[0] != offer.page]
            best = self._best(found, offer)
            if best and self._is_there(best):
                offers[name] = self._keep(seed, name, best, offer, change)
            elif (offer and not offer.is_told) or (
                offer and offer.status != GONE and not self._miss(offer, unlinked or None, absences, sighted, change)
            ):
                del offers[name]
        for lost in [offer for offer, _, _ in change.lost if offer.result_id]:
            # The link to a vendor's form is also an offer by itself. It needs no second proof.
            if (link := offers.get(lost.vendor or "")) and link.missing_nights and link.page == lost.page:
                set_status(link, GONE, lost.cause, lost.said)
        self._tell_gains(offers, change)
        change.after = self._selling(seed, offers)
        turned = [(one, change.after) for one in change.gained] + [(one, change.before) for one, _, _ in change.lost]
        change.is_in_the_world |= any((one.channel, one.vendor) == way or one.name == DENIAL for one, way in turned)
        return change

    def _selling(self, seed: str, offers: dict[str, Offer]) -> Selling | None:
        told = self.current(offers.values(), only_told=True)
        standing = filterfalse(Doubts(self._graph, [seed], told).is_overruled, told) if DENIAL in offers else told
        first = min(standing, key=order_of_channels, default=None)
        return (first.channel, first.vendor) if self._sells and first and first.channel else None

    def current(self, offers: Iterable[Offer], only_told: bool = False) -> list[Offer]:
        """Return the offers that are not gone, nor those of a result that is marked as wrong."""
        kept = [offer for offer in offers if offer.status != GONE and (offer.is_told or not only_told)]
        return [offer for offer in kept if offer.result_id is None or not self._results[offer.result_id].rejected]

    def _seen_for(self, seed: str) -> dict[str, list[_Seen]]:
        seen: dict[str, list[_Seen]] = defaultdict(list)
        for way in self._ways.to_forms(seed):
            for sighting in self._identities.on_page[way.end]:
                if sighting.result:
                    seen[str(sighting.result.id)].append((way, sighting))
        for way in self._ways.to_buy(seed) if self._sells else ():
            seen[way.vendor or str(way.channel or DENIAL)].append((way, None))
        return seen

    def _best(self, seen: list[_Seen], offer: Offer | None) -> _Seen | None:
        fresh = self._graph.fresh
        if offer:
            # A page that has not been visited tonight is no evidence against the offer's own page.
            is_own_page_good = offer.status == LIVE
            seen = [
                one for one in seen if one[0].steps[0] in fresh or (is_own_page_good and one[0].steps[0] == offer.page)
            ]
        if offer is None or offer.status == GONE:
            seen = [one for one in seen if not one[0].is_weak or (offer and one[0].steps[0] == offer.page)]

        def rank(one: _Seen) -> tuple[object, ...]:
            way, sighting = one
            page = way.steps[0]
            is_copy = bool(sighting and sighting.result and sighting.result.url != way.end)
            is_new_page = offer is None or page != offer.page
            closeness = RELATIONS.index(way.relation) if sighting else 0
            return closeness, way.is_weak, is_copy, is_new_page, -round(way.chance, 1), len(page), page

        return min(seen, key=rank, default=None)

    def _is_there(self, seen: _Seen) -> bool:
        """The page of a form that is gone or missing may only not have been visited since."""
        sighting = seen[1]
        return sighting is None or (sighting.result is not None and sighting.result.status == LIVE)

    def _is_news(self, seen: _Seen) -> bool:
        way, sighting = seen
        return way.is_news or (sighting is not None and self._graph.is_news(sighting.page, sighting.form))

    def _offer_of(self, seed: str, name: str, seen: _Seen) -> Offer:
        way, sighting = seen
        channel, vendor, chance, page = way.channel, way.vendor, way.chance, way.steps[0]
        quote = way.quote or way.end
        if sighting:
            hosts = plain_host(sighting.url), sighting.form.signature.host
            own_sites = self._graph.scopes.sites(seed)
            vendor = next((site for site in map(site_of_host, filter(None, hosts)) if site not in own_sites), None)
            channel, chance = self._channel_of(sighting.form.purpose, vendor), sighting.form.score
            if way.relation == OWN:  # what the form asks for shows more than its page's title
                quote = " · ".join(sighting.form.signature.labels[:_LABELS_QUOTED]) or quote
        seen_at = self._graph.pages[page].checked_at
        return Offer(
            seed=seed,
            name=name,
            result_id=sighting.result.id if sighting and sighting.result else None,
            channel=channel,
            vendor=vendor,
            relation=way.relation,
            page=page,
            url=way.end,
            route=list(way.steps),
            quote=quote,
            chance=chance,
            first_seen=seen_at,
            last_seen=seen_at,
            approach=self._ways.approach_to(page),
        )

    def _channel_of(self, purpose: str | None, vendor: str | None) -> Channel | None:
        if not self._sells or purpose == Purpose.LOOKUP:
            return None
        if purpose == Purpose.REQUEST:
            return Channel.REQUEST
        return Channel.VENDOR if vendor else Channel.WEB

    def _keep(self, seed: str, name: str, seen: _Seen, known: Offer | None, change: SeedChange) -> Offer:
        offer = self._offer_of(seed, name, seen)
        if known is None:
            offer.is_told, offer.is_news = False, self._is_news(seen)
            return offer
        offer.first_seen, offer.versions = known.first_seen, known.versions
        offer.is_told, offer.is_news = known.is_told, known.is_news
        if offer.page == known.page and not offer.approach:
            offer.approach = self._mended(known)
        if known.status == GONE:
            note_return(offer, offer.last_seen)
            offer.is_told, offer.is_news = False, True
            change.returned.add(name)
        elif seen[1] and (offer.channel, offer.vendor) != (known.channel, known.vendor):
            change.is_in_the_world |= seen[1].url in self._graph.fresh and not self._graph.is_rejudged(seen[1].page)
        note_presence(offer, offer.last_seen)
        return offer

    def _mended(self, offer: Offer) -> list[str]:
        broken = self._ways.broken_at([*offer.approach, offer.page])
        return [broken[1]] if broken and broken[1] else offer.approach

    def _unlinked(self, offer: Offer, absences: Absences) -> Absence | None:
        """Return what shows that nothing on the site leads to the offer's page any more, if anything does."""
        broken = self._ways.broken_at([*offer.approach, offer.page])
        if broken is None or broken[1]:
            return None
        absence = absences.on(broken[0], offer)
        # A page that was read before the offer was found was not searched for a plain link to it.
        if absence is None or absence.nights_to_prove is None or absence.at <= offer.last_seen:
            return Absence(UNLINKED, UNLINKED, offer.last_seen, None, None, False) if offer.cause == UNLINKED else None
        if self._graph.follow(broken[0]) is self._graph.follow(offer.page):
            return None
        return absence._replace(outcome=UNLINKED, nights_to_prove=max(absence.nights_to_prove, 2))

    def _miss(
        self, offer: Offer, unlinked: Absence | None, absences: Absences, sighted: set[int], change: SeedChange
    ) -> bool:
        """Count a night without the offer. Return False if it is to be forgotten, since only our judgement made it."""
        result = self._results[offer.result_id] if offer.result_id else None
        if result and result.status == GONE:
            set_status(offer, GONE, result.cause, result.said)
            change.lost.append((offer, None, 0))
            return True
        url = self._lacking(offer, absences)
        absence = absences.on(url, offer) if url else unlinked
        if absence is None or (result and result.rejected):
            return True
        page = self._graph.follow(url) if url else None
        if page and absence.nights_to_prove and self._is_only_judged_otherwise(offer, page.url):
            return False
        if page and change.before == (offer.channel, None) and self._may_be_reworded(offer, page):
            absence = absence._replace(nights_to_prove=None)
        if result and result.id not in sighted and result.status == UNREACHABLE and url == offer.route[-1]:
            absence = absence._replace(is_counted=False)  # its result will tell of the loss
            offer.missing_nights = result.missing_nights
        nights = offer.unreachable_nights
        if note_absence(offer, absence):
            change.lost.append((offer, absence, nights + 1))
        return True

    def _may_be_reworded(self, offer: Offer, page: Observation) -> bool:
        """Return whether a mention has only dropped off its page, and nothing has taken its place."""
        is_replaced = any(self._graph.is_news(page, finding) for finding in page.findings)
        works = page.url == offer.page and page.outcome == outcomes.OK
        return offer.channel in _MENTIONED and works and not (is_replaced or offer.missing_nights)

    def _lacking(self, offer: Offer, absences: Absences) -> str | None:
        """Return the first page on the offer's route that lacks the next step, or the form or the sign itself."""
        graph = self._graph
        if offer.seed not in graph.scopes.owners(offer.page):  # the seed redirects elsewhere now
            return offer.seed
        for url, onward in pairwise(offer.route):
            page = graph.follow(url)
            leads = [lead.url for lead in page.leads] if page else []
            is_vendors_home = page is not None and url != offer.page and not Scope.of(page.url).path
            if lasting_url(onward) in map(lasting_url, leads) or (
                is_vendors_home and page and page.outcome in outcomes.READ
            ):
                continue
            # A new address at the same vendor may well be the same form.
            at_vendor = (lead for lead in leads if plain_host(lead) == plain_host(onward) != plain_host(url))
            unread = (lead for lead in at_vendor if (one := absences.on(lead, offer)) and one.nights_to_prove is None)
            return next(unread, url)
        seen = self._seen_for(offer.seed).get(offer.name, ())
        is_there = any(one[0].steps[0] == offer.page and self._is_there(one) for one in seen)
        return None if is_there else offer.route[-1]

    def _is_only_judged_otherwise(self, offer: Offer, url: str) -> bool:
        graph, page = self._graph, self._graph.pages[url]
        if offer.result_id is None:
            has_lost_link = offer.relation == LINK and url != offer.route[-1]  # which is noted under any words
            is_as_it_was = offer.status == LIVE and page.outcome == outcomes.OK and not has_lost_link
            return is_as_it_was and graph.is_rejudged(page)
        # The page has its form as before, which we now know to be a result of its own.
        others = self._identities.on_page.get(url, ())
        return url == graph.end_of(offer.route[-1]) and any(
            graph.has_same_controls(one.page) and graph.is_rejudged(one.page) for one in others
        )

    def _tell_gains(self, offers: dict[str, Offer], change: SeedChange) -> None:
        """A gain waits while a loss does that it may be replacing, since the two are then one switch."""
        missing = [one for one in self.current(offers.values(), only_told=True) if one.missing_nights]
        lost = [offer for offer, _, _ in change.lost]
        for offer in (offer for offer in offers.values() if not offer.is_told):
            has_replaced = any(may_replace(old, offer, self._results) for old in lost)
            waits = any(may_replace(old, offer, self._results) for old in missing) or _may_be_a_headline(offer, change)
            offer.is_told = has_replaced or not waits
            if has_replaced or (offer.is_told and offer.is_news):
                change.gained.append(offer)


def may_replace(old: Offer, new: Offer, results: Mapping[int, Result]) -> bool:
    """Return whether the operator may have put the one offer in the other's place."""
    if old.result_id and is_page(results[old.result_id].signature):
        return False
    if old.result_id is None and old.channel not in ONLINE:  # a better way to buy is news, whatever became of this one
        return new.is_news and new.page == old.page and order_of_channels(new)[0] > order_of_channels(old)[0]
    has_vendor_failed = old.result_id is not None and old.relation != OWN and results[old.result_id].status != LIVE
    is_new = new.is_news or (new.result_id is not None and not results[new.result_id].settled)
    return old.page in new.route or (is_new and not has_vendor_failed)


def _may_be_a_headline(offer: Offer, change: SeedChange) -> bool:
    """Hardly anyone starts to sell at a counter, though any news may mention one. So the mention must last."""
    is_first_way = change.before is None and offer.is_news and offer.name not in change.returned
    is_recent = offer.last_seen - offer.first_seen < timedelta(days=NIGHTS_UNTIL_GONE)
    return offer.channel == Channel.COUNTER and is_first_way and is_recent
