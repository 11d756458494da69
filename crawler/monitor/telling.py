"""Turn what has changed for results and seeds into events, so that each change in the world is told once."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from crawler.monitor.graph import Graph
from crawler.monitor.offer_changes import UNLINKED, SeedChange, may_replace
from crawler.monitor.result_changes import loss_event
from recognition.forms.signature import compare
from recognition.hosts import site_of
from storage import outcomes
from storage.crawl.offers import DENIAL, NO_CHANNEL, UNKNOWN, Offer
from storage.crawl.results import GONE, Event, Result
from storage.events import CHANGE_KINDS, Code


class Teller:
    """Collects a settling's events. It starts with those of the results, and adds what they leave untold."""

    def __init__(self, graph: Graph, results: Mapping[int, Result], of_results: list[Event]) -> None:
        self._graph, self._results = graph, results
        self._events = list(of_results)
        self._back = {event.result_id for event in of_results if event.code is Code.BACK}
        self._of_offers: dict[tuple[Code, int | None, str], Event] = {}
        self._switched_to: dict[int | None, set[str]] = defaultdict(set)
        self._switched_from: dict[int | None, set[str]] = defaultdict(set)
        self._changes: list[SeedChange] = []

    def tell_offers(self, change: SeedChange) -> None:
        self._changes.append(change)
        gained = [offer for offer in change.gained if self._is_of_a_form(offer)]
        for offer, absence, nights in change.lost:
            if not self._is_of_a_form(offer):
                continue
            if candidates := [other for other in gained if may_replace(offer, other, self._results)]:
                successor = min(candidates, key=lambda other: other.page != offer.page)
                gained.remove(successor)
                self._tell_switch(offer, successor)
            elif absence:
                code, facts = loss_event(offer, absence, nights, Code.OFFER_REMOVED)
                more = _facts(offer) | {"cause": UNLINKED} if offer.cause == UNLINKED else _facts(offer)
                self._tell(code, offer, facts | more if code is Code.OFFER_REMOVED else facts)
        for offer in gained:
            is_told_by_result = offer.result_id in self._back or not self._results[offer.result_id or 0].settled
            if not is_told_by_result:
                self._tell(Code.OFFER_BACK if offer.name in change.returned else Code.OFFER_ADDED, offer, _facts(offer))

    def _is_of_a_form(self, offer: Offer) -> bool:
        return offer.result_id is not None and not self._results[offer.result_id].rejected

    def _tell_switch(self, old: Offer, new: Offer) -> None:
        was, now = self._results[old.result_id or 0], self._results[new.result_id or 0]
        # Another vendor's form differs in everything.
        differences = compare(was.signature, now.signature).differences if site_of(old.url) == site_of(new.url) else []
        facts = {"old_id": was.id, "old_url": old.url, "old_vendor": old.vendor, "differences": differences}
        self._tell(Code.OFFER_SWITCHED, new, _facts(new) | facts)
        self._switched_from[was.id].add(old.seed)
        self._switched_to[now.id].add(new.seed)

    def _tell(self, code: Code, offer: Offer, facts: dict[str, Any]) -> None:
        """Seeds that share the page share the event."""
        event = self._of_offers.setdefault(
            (code, offer.result_id, offer.page), Event(code, offer.result_id, offer.page, facts)
        )
        event.seeds.append(offer.seed)

    def announce(self, result: Result, offers: list[Offer], was_held: bool) -> None:
        """Write a new result's first event, unless it waits for a switch or is told by one."""
        seeds = {offer.seed for offer in offers if offer.is_told} - self._switched_to[result.id]
        if offers and not any(offer.is_told for offer in offers):
            return
        result.settled = True
        if seeds or not (offers or was_held):
            self._events.append(Event(Code.FOUND, result.id, result.url, seeds=sorted(seeds), fetches=result.fetches))
        elif not offers:  # it stood in another's place for a single night
            self._events.append(Event(Code.RECOGNISED, result.id, result.url))

    def events(self, seeds_of: Mapping[int, list[str]]) -> list[Event]:
        """Return all events. `seeds_of` gives the seeds that offer each result now."""
        for event in self._events:
            if event.result_id and event.code is not Code.FOUND and event.code.kind != "gone":
                event.seeds = seeds_of.get(event.result_id, [])
            switched = self._switched_from if event.code.kind == "gone" else self._switched_to
            if event.code.kind in ("gone", "back") and (seeds := switched.get(event.result_id)):
                event.seeds = sorted(set(event.seeds) - seeds)
                if not event.seeds:
                    event.code = Code.REPLACED if event.code.kind == "gone" else Code.REACHABLE
        events = [*self._events, *self._of_offers.values()]
        events = [event for event in events if not self._results[event.result_id or 0].rejected]
        return events + self._changes_of_selling(events)

    def _changes_of_selling(self, events: list[Event]) -> list[Event]:
        """Add each change of `sells` to an event that tells it, and return events for the rest."""
        changes = [one for one in self._changes if one.before != one.after and one.is_in_the_world]
        facts_of = {change.seed: self._selling_facts(change) for change in changes}
        untold = set(facts_of)
        for event in events:
            alike = {str(facts_of.get(seed)) for seed in event.seeds}
            if event.code.kind in CHANGE_KINDS and len(alike) == 1 and event.seeds[0] in untold:
                event.facts |= facts_of[event.seeds[0]]
                untold.difference_update(event.seeds)
        return [self._sells_changed(one, facts_of[one.seed]) for one in changes if one.seed in untold]

    def _selling_facts(self, change: SeedChange) -> dict[str, Any]:
        entry = self._graph.follow(change.seed)
        is_read = entry is not None and entry.outcome == outcomes.OK
        before, old_vendor = change.before or (
            NO_CHANNEL if change.seed in self._graph.worked_before else UNKNOWN,
            None,
        )
        after, vendor = change.after or (NO_CHANNEL if is_read else UNKNOWN, None)
        return {"from": before, "to": after, "from_vendor": old_vendor, "to_vendor": vendor}

    def _sells_changed(self, change: SeedChange, facts: dict[str, Any]) -> Event:
        gained = [offer for offer in change.gained if offer.channel == facts["to"] or offer.name == DENIAL]
        lost = [offer for offer, _, _ in change.lost if offer.status == GONE]
        shown_by = next(iter(gained + lost), None)
        said = shown_by and (shown_by.quote if gained else shown_by.said)
        facts = facts | ({"said": said} if said else {})
        url = shown_by.page if shown_by else change.seed
        return Event(Code.SELLS_CHANGED, None, url, facts, [change.seed], site=site_of(change.seed))


def _facts(offer: Offer) -> dict[str, Any]:
    return {"relation": offer.relation, "form_url": offer.url, "vendor": offer.vendor}
