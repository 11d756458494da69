"""Settle each result: is its form still there, elsewhere, different, gone or out of reach? And which forms are new?"""

from collections import defaultdict
from datetime import datetime
from typing import Any

from crawler.changes.identity import find_twin
from crawler.changes.outline import Outline, differences, same_mode, serve_the_same_branch, version_of
from crawler.changes.routes import OWN
from crawler.changes.scopes import Scope, plain_host
from crawler.changes.settling import Settling
from crawler.changes.versions import NIGHTS_UNTIL_NOTICE, count_unreachable_night
from crawler.changes.web import Ending, State
from crawler.urls import site_of
from storage import outcomes
from storage.crawl import evidence, results
from storage.crawl.evidence import Origin, Sighting
from storage.crawl.results import GONE, LIVE, UNREACHABLE, Event, Result
from storage.events import Code

_MOST_COMPARED = 50
_ABSENT = "absent"  # the version of a form that is not there


class ResultChanges:
    def __init__(self, settling: Settling) -> None:
        self._settling = settling
        self._connection, self._web = settling.connection, settling.web
        self._sightings: dict[int, list[Sighting]] = defaultdict(list)
        self._unclaimed: dict[str, list[Sighting]] = defaultdict(list)  # by site
        # In a fixed order, so that what is told does not depend on the order of the crawl.
        for url in sorted(self._web.forms, key=lambda url: (len(url), url)):
            for sighting in self._web.forms[url]:
                if sighting.result_id is None:
                    self._unclaimed[site_of(url)].append(sighting)
                else:
                    self._sightings[sighting.result_id].append(sighting)

    def settle(self) -> None:
        known = list(self._settling.results.values())
        self._claim_twins()
        # A result's own page has the first claim to a form on it.
        for result in sorted(known, key=lambda result: result.url not in self._web.forms):
            if not result.settled:
                self._announce(result)
            self._settle(result)
        self._claim_twins(or_add=True)

    def _claim_twins(self, or_add: bool = False) -> None:
        """Give each form without a result that of its twin. With `or_add`, one without a twin becomes a result."""
        settling = self._settling
        for sighting in [one for unclaimed in self._unclaimed.values() for one in unclaimed if one.result_id is None]:
            form = evidence.get_form(self._connection, sighting.id)
            twin = find_twin(self._connection, settling.topic, settling.scopes, form, besides=sighting.id)
            if twin and twin.result_id:
                self._claim(sighting, settling.results[twin.result_id])
            elif or_add:
                result = results.add_result(self._connection, settling.topic, form, sighting.first_seen)
                settling.results[result.id] = result
                self._claim(sighting, result)
                self._announce(result)
            else:
                continue
            if or_add:
                self._note_seen(settling.results[sighting.result_id or 0])

    def _claim(self, sighting: Sighting, result: Result) -> None:
        sighting.result_id = result.id
        self._sightings[result.id].append(sighting)
        evidence.update_sighting(self._connection, sighting.id, result_id=result.id)

    def _announce(self, result: Result) -> None:
        result.settled = True
        first = min(self._sightings[result.id], key=lambda sighting: sighting.id, default=None)
        if first and first.origin == Origin.RECOGNISED:
            self._tell(result, Code.RECOGNISED)
        else:
            fetches = first.fetches if first else None
            self._settling.events.append(Event(result.id, Code.FOUND, result.url, fetches=fetches))

    def _settle(self, result: Result) -> None:
        ending = self._web.follow(result.url)
        if ending.checked_at is None:
            return
        sighting = self._on_own_page(result) or self._elsewhere(result, ending) or self._successor(result, ending)
        if sighting:
            self._settle_present(result, sighting)
        elif result.status == GONE:
            if ending.state is not State.UNREACHABLE:
                self._settling.versions.confirm(str(result.id))
        elif ending.state is State.UNREACHABLE:
            self._settle_unreachable(result, ending.outcome, ending.checked_at)
        elif not self._web.is_still_searched(result.url):
            self._settle_absent(result, ending.outcome, ending.checked_at)

    def _on_own_page(self, result: Result) -> Sighting | None:
        own = next((one for one in self._sightings[result.id] if one.url == result.url), None)
        if own and own.has_form and (unchanged := self._unchanged_for_other_seeds(result, own)):
            own.result_id, own.origin = None, Origin.APPEARED
            evidence.update_sighting(self._connection, own.id, result_id=None, origin=own.origin)
            self._sightings[result.id].remove(own)
            self._unclaimed[site_of(own.url)].append(own)
            return unchanged
        return own

    def _unchanged_for_other_seeds(self, result: Result, own: Sighting) -> Sighting | None:
        """Branches may share a form until one of them changes it. The result then stays with the others."""
        offers = self._settling.current_offers(result.id)
        pages = {offer.url for offer in offers if not self._settling.routes.reaches(offer.seed, own.url)}
        others = [one for one in self._seen_anew(result) if one.url in pages]
        if not others:
            return None
        told = results.get_result(self._connection, result.id).outline
        if not differences(told, self._outline(own)):
            return None
        return next((one for one in others if not differences(told, self._outline(one))), None)

    def _seen_anew(self, result: Result) -> list[Sighting]:
        """A page that has not been visited since the form was last seen is no evidence that it is still there."""
        return [one for one in self._sightings[result.id] if self._checked_at(one) > result.last_seen]

    def _elsewhere(self, result: Result, ending: Ending) -> Sighting | None:
        return min(self._seen_anew(result), key=lambda one: (one.url != ending.url, len(one.url)), default=None)

    def _successor(self, result: Result, ending: Ending) -> Sighting | None:
        """Return a form that is new to its page, and is this result in a new place or a new shape."""
        seeds = self._settling.seeds_of(result.id)
        unclaimed = [one for one in self._nearby(result, ending, seeds) if one.result_id is None]
        if not unclaimed:
            return None
        told = results.get_result(self._connection, result.id).outline
        ranked = [(rank, one) for one in unclaimed if (rank := self._likeness(result, told, ending, seeds, one))]
        if not ranked:
            return None
        successor = max(ranked, key=lambda pair: pair[0])[1]
        self._claim(successor, result)
        return successor

    def _nearby(self, result: Result, ending: Ending, seeds: list[str]) -> list[Sighting]:
        """Return the forms among which a lost one is looked for: those that its seed leads to, or else its site's."""
        found = [*self._web.forms.get(result.url, ()), *self._web.forms.get(ending.url, ())]
        if not seeds:
            return found + self._unclaimed.get(site_of(result.url), [])[:_MOST_COMPARED]
        routes = min((self._settling.routes.of_seed.get(seed, []) for seed in seeds), key=len)
        ends = sorted({route.end for route in routes}, key=lambda url: (len(url), url))
        return found + [one for url in ends for one in self._web.forms[url] if one.result_id is None][:_MOST_COMPARED]

    def _likeness(self, result: Result, told: Outline, ending: Ending, seeds: list[str], other: Sighting) -> int:
        """Return how strong the signs are that `other` is the result, or 0 if it is another form."""
        outline, routes = self._outline(other), self._settling.routes
        is_unchanged = not differences(told, outline)
        if not same_mode(told, outline):
            return 0
        if other.url == result.url:
            return 6 + is_unchanged
        if not serve_the_same_branch(told, outline):
            return 0
        if other.url == ending.url:
            return 4 + is_unchanged
        # Another branch's form, or another station's at a vendor, is not this one, however like it looks.
        relation = None if site_of(other.url) == site_of(result.url) else OWN
        if not all(routes.reaches(seed, other.url, relation) for seed in seeds):
            return 0
        if is_unchanged:
            return 3
        is_lost = ending.state is not State.UNREACHABLE and result.status != GONE
        return int(is_lost and (plain_host(other.url) == plain_host(result.url) or relation == OWN))

    def _settle_present(self, result: Result, sighting: Sighting) -> None:
        subject, versions = str(result.id), self._settling.versions
        was_gone, is_elsewhere = result.status == GONE, sighting.url != result.url
        last_seen = result.last_seen
        self._note_seen(result)
        if not (sighting.has_form or was_gone or is_elsewhere):
            versions.confirm(subject)
            self._set_live(result)
            return
        stored, outline = results.get_result(self._connection, result.id), self._outline(sighting)
        found = differences(stored.outline, outline)
        is_told = True
        if found or was_gone:
            told = _ABSENT if was_gone else version_of(stored.outline)
            now = version_of(outline if found else stored.outline)
            is_told = versions.should_tell(subject, told, now, self._checked_at(sighting), False, was_gone)
        else:
            versions.confirm(subject)
        if is_elsewhere:
            old_url, result.url = result.url, sighting.url
            # A form that was on this page all along has not moved, nor has one whose address has a new token.
            if sighting.first_seen > last_seen and Scope.of(old_url) != Scope.of(result.url):
                self._tell(result, Code.MOVED, old_url=old_url)
        self._adopt(stored, sighting, is_told)
        if is_told or not was_gone:
            self._set_live(result)
        if is_told and (found or was_gone):
            self._tell(result, Code.BACK if was_gone else Code.FORM_CHANGED, differences=found)

    def _adopt(self, stored: Any, sighting: Sighting, is_told: bool) -> None:
        """A result describes the version that was last told, at the address where it was last seen."""
        form = evidence.get_form(self._connection, sighting.id) or {"url": sighting.url}
        if is_told:
            evidence.update_sighting(self._connection, sighting.id, form=None)
        else:
            form = {name: form[name] for name in ("url", "site", "host") if name in form}
        results.describe_result(self._connection, stored, form)

    def _settle_absent(self, result: Result, outcome: str, checked_at: datetime) -> None:
        told = version_of(results.get_result(self._connection, result.id).outline)
        if not self._settling.versions.should_tell(str(result.id), told, _ABSENT, checked_at, True, False):
            self._set_live(result)
        elif outcome == outcomes.OK:
            self._set_gone(result, "no_form", Code.NO_FORM)
        else:
            self._set_gone(result, outcome, Code.PAGE_REMOVED, cause=outcome)

    def _settle_unreachable(self, result: Result, cause: str, checked_at: datetime) -> None:
        result.cause = cause
        if result.status != UNREACHABLE:
            result.status, result.unreachable_since = UNREACHABLE, checked_at
            self._tell(result, Code.UNREACHABLE, cause=cause)
        # To lack a browser is our fault, and says nothing of the site.
        if cause == outcomes.NEEDS_BROWSER or not count_unreachable_night(result, checked_at):
            return
        nights = result.unreachable_nights
        if nights == NIGHTS_UNTIL_NOTICE:
            self._tell(result, Code.STILL_UNREACHABLE, nights=nights, cause=cause)
        elif self._settling.has_been_down_too_long(nights):
            self._settling.versions.allow_return(str(result.id))
            self._set_gone(result, cause, Code.UNREACHABLE_TOO_LONG, nights=nights, cause=cause)

    def _note_seen(self, result: Result) -> None:
        self._settling.sighted.add(result.id)
        result.last_seen = max(result.last_seen, *map(self._checked_at, self._sightings[result.id]))

    def _set_live(self, result: Result) -> None:
        if result.status == UNREACHABLE:
            self._tell(result, Code.REACHABLE)
        result.status, result.cause = LIVE, None
        result.unreachable_since, result.unreachable_on, result.unreachable_nights = None, None, 0

    def _set_gone(self, result: Result, why: str, code: Code, **facts: Any) -> None:
        result.status, result.cause = GONE, why
        result.unreachable_since, result.unreachable_on, result.unreachable_nights = None, None, 0
        self._settling.events.append(Event(result.id, code, result.url, facts, self._settling.seeds_of(result.id)))

    def _tell(self, result: Result, code: Code, **facts: Any) -> None:
        self._settling.events.append(Event(result.id, code, result.url, facts))

    def _outline(self, sighting: Sighting) -> Outline:
        outline: Outline = evidence.get_outline(self._connection, sighting.id)
        return outline

    def _checked_at(self, sighting: Sighting) -> datetime:
        return self._web.pages[sighting.url].checked_at
