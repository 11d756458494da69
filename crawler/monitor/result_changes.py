"""Settle each result: is its form still there, elsewhere, different, gone or out of reach? And which forms are new?"""

from collections.abc import Callable, Mapping
from typing import Any

from crawler.monitor.graph import Graph
from crawler.monitor.identity import Identities, Sighting
from crawler.monitor.losses import (
    NIGHTS_UNTIL_NOTICE,
    Absence,
    Absences,
    holds,
    note_absence,
    note_presence,
    note_return,
)
from crawler.monitor.scopes import Scope
from recognition.forms.signature import compare, version
from recognition.forms.tokens import mask_generated
from recognition.verdict import Signature
from storage import outcomes
from storage.crawl.results import GONE, UNREACHABLE, Event, Result, Standing
from storage.events import Code


def loss_event(standing: Standing, absence: Absence, nights: int, proved: Code) -> tuple[Code, dict[str, Any]]:
    """Return the code and the facts for what has just become gone after so many unreachable nights."""
    said = {"said": absence.said} if absence.said else {}
    if standing.cause == absence.cause:
        return Code.UNREACHABLE_TOO_LONG, {"nights": nights, "cause": absence.cause} | said
    if proved is Code.NO_FORM and absence.outcome in outcomes.REMOVED:
        return Code.PAGE_REMOVED, {"cause": absence.outcome}
    return proved, said | ({"redirect": absence.redirect} if absence.redirect else {})


class ResultChanges:
    """Brings results up to date with the graph. `seeds_of` gives the seeds that offered each at the last settling."""

    def __init__(
        self, graph: Graph, identities: Identities, absences: Absences, seeds_of: Mapping[int, list[str]]
    ) -> None:
        self._graph, self._identities, self._absences, self._seeds_of = graph, identities, absences, seeds_of
        self.events: list[Event] = []
        self.described: dict[int, Sighting] = {}  # by result: the sighting whose details it takes
        self.sighted: set[int] = set()  # the results that some page has now

    def settle(self, result: Result) -> None:
        if not result.url.startswith("http"):  # a saved file
            return
        absence = self._absences.on(result.url, result)
        sighting = self._at_home(result) or (self._elsewhere(result) if absence or result.status == GONE else None)
        # No night looks at the page of a form that is marked as wrong, so it may have moved unseen.
        if (absence and not sighting) or (result.rejected and not absence):
            is_lost = absence is not None and absence.nights_to_prove is not None and result.status != GONE
            if successor := self._identities.successor(result, self._seeds_of.get(result.id, []), is_lost):
                self._identities.claim(sighting := successor, result)
        if sighting:
            self.sighted.add(result.id)
            if sighting.url in self._graph.fresh:
                self._settle_present(result, sighting)
        elif absence and result.status != GONE:
            self._settle_absent(result, absence)

    def add_new(self, add: Callable[[Sighting], Result | None]) -> None:
        """Have a result made of each form that no other is the same as."""
        graph = self._graph
        read_anew = graph.fresh - graph.unchanged
        for sighting in self._identities.sightings():
            is_new = sighting.form.is_match and sighting.url in read_anew
            if is_new and not self._identities.claim_as_copy(sighting) and (result := add(sighting)):
                self._identities.claim(sighting, result)
                self.sighted.add(result.id)
                page = sighting.page
                if graph.was_there(page, sighting.form) or (graph.is_rejudged(page) and graph.has_same_controls(page)):
                    result.settled = True
                    self._tell(result, Code.RECOGNISED)

    def _at_home(self, result: Result) -> Sighting | None:
        sightings = self._identities.of_result.get(result.id, ())
        own = next((one for one in sightings if one.url == result.url), None)
        if own is None or len(sightings) == 1 or compare(result.signature, own.form.signature).is_alike:
            return own
        # Branches may share a form until one of them changes it. The result then stays with the others.
        owners = self._graph.scopes.owners
        others = [one for one in sightings if one.url in self._graph.fresh and owners(one.url) - owners(own.url)]
        unchanged = [one for one in others if compare(result.signature, one.form.signature).is_alike]
        if unchanged:
            self._identities.release(own)
        return unchanged[0] if unchanged else own

    def _elsewhere(self, result: Result) -> Sighting | None:
        """A page that was not visited tonight is no evidence that the form is still there."""
        end = self._graph.end_of(result.url)
        fresh = [one for one in self._identities.of_result.get(result.id, ()) if one.url in self._graph.fresh]
        return min(fresh, key=lambda one: (one.url != end, len(one.url)), default=None)

    def _settle_present(self, result: Result, sighting: Sighting) -> None:
        page, seen, status = sighting.page, sighting.form.signature, result.status
        told = self._as_now_judged(result.signature, sighting)
        differences = compare(told, seen).differences if page.is_whole else []
        is_told = holds(result, version(told), version(seen if differences else told), page.checked_at)
        note_presence(result, page.checked_at)
        if sighting.url != result.url:
            old_url, result.url = result.url, sighting.url
            # A form that was on this page all along has not moved, nor has one whose address has a new token.
            if not self._graph.was_there(page, sighting.form) and Scope.of(old_url) != Scope.of(result.url):
                self._tell(result, Code.MOVED, old_url=old_url)
        if page.is_whole and (is_told or not differences or status == GONE):
            # A format that the page no longer shows is remembered, so that another is a change whenever it comes.
            kept = {"date_format": seen.date_format or told.date_format, "passing": seen.passing or told.passing}
            result.signature = seen._replace(**kept)  # type: ignore[arg-type]
            self.described[result.id] = sighting
        if status == GONE:
            note_return(result, page.checked_at)
            self._tell(result, Code.BACK, differences=differences)
        elif status == UNREACHABLE:
            self._tell(result, Code.REACHABLE)
        if is_told and status != GONE:
            self._tell(result, Code.FORM_CHANGED, differences=differences)

    def _as_now_judged(self, told: Signature, sighting: Sighting) -> Signature:
        """On a page whose controls are the same, only a new topic can cut the form out otherwise."""
        if not (self._graph.is_rejudged(sighting.page) and self._graph.has_same_controls(sighting.page)):
            return told
        seen = sighting.form.signature
        # The checksum of the controls ignores what is generated in a name, and its case.
        spelled = {mask_generated(name.lower()): name for name in told.fields or ()}
        fields = {spelled.get(mask_generated(name.lower()), name): kind for name, kind in (seen.fields or {}).items()}
        told = told._replace(fields=fields, unnamed=seen.unnamed)
        return told if told.roles == seen.roles else told._replace(date_format="", hidden=seen.hidden)

    def _settle_absent(self, result: Result, absence: Absence) -> None:
        status, nights = result.status, result.unreachable_nights
        if note_absence(result, absence):
            code, facts = loss_event(result, absence, nights + 1, Code.NO_FORM)
            self.events.append(Event(code, result.id, result.url, facts, list(self._seeds_of.get(result.id, ()))))
            return
        said = {"said": absence.said} if absence.said else {}
        if status != UNREACHABLE:
            self._tell(result, Code.UNREACHABLE, cause=absence.cause, **said)
        if nights < result.unreachable_nights == NIGHTS_UNTIL_NOTICE:
            self._tell(result, Code.STILL_UNREACHABLE, nights=NIGHTS_UNTIL_NOTICE, cause=absence.cause, **said)

    def _tell(self, result: Result, code: Code, **facts: Any) -> None:
        self.events.append(Event(code, result.id, result.url, facts))
