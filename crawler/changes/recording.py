"""Record what a visit showed, as evidence. Nothing here writes an event."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from crawler.changes.identity import find_twin
from crawler.changes.landmarks import Landmarks
from crawler.changes.outline import (
    Outline,
    as_now_judged,
    differences,
    field_names,
    same_mode,
    shape_of,
    variant_of,
)
from crawler.changes.scopes import Scope, SeedScopes, plain_host
from recognition.urls import lasting_url
from recognition.verdict import Verdict
from storage import outcomes
from storage.crawl import evidence, results
from storage.crawl.evidence import Lead, Observation, Origin
from storage.crawl.results import Form
from storage.database import Connection


@dataclass(slots=True)
class Judged:
    """A page's verdict, and the forms that count: those that match, are marked as right, or are results already."""

    verdict: Verdict
    forms: list[Form]
    controls_checksum: int  # changes when the page gains or loses a field, whatever the topic makes of them
    by_mark: bool = False


@dataclass(slots=True)
class Reading:
    """What a working page holds."""

    landmarks: Landmarks
    leads: list[Lead] = field(default_factory=list)
    forms: list[Form] = field(default_factory=list)
    by_mark: bool = False  # the forms count although they do not match
    unrecognised: set[int] = field(default_factory=set)  # earlier sightings whose fields are still there
    rendered: bool = False
    has_end: bool = False


@dataclass(slots=True)
class PageVisit:
    url: str
    outcome: str
    redirect: str | None = None
    reading: Reading | None = None  # given if the outcome is OK
    was_read: bool = False  # an earlier visit showed a working page, or that there was none
    judged_otherwise: bool = False  # that visit had another topic, threshold or version
    same_controls: bool = False  # and found the same controls
    path: Callable[[], list[dict[str, str]]] = list  # gives the steps from a seed


@dataclass(slots=True)
class Recorded:
    """How a page differs from its last visit."""

    new_forms: int = 0  # not known on its host
    lost_a_form: bool = False
    new_leads: list[Lead] = field(default_factory=list)
    lost_leads: list[Lead] = field(default_factory=list)
    had_evidence: bool = False  # it had a form or a lead
    is_first: bool = False


class EvidenceRecorder:
    """Records the visits of one run."""

    def __init__(
        self, topic: str, judged_with: str, is_nightly: bool, seeds: Iterable[str], observed: Iterable[str] = ()
    ) -> None:
        self._topic = topic
        self._judged_with = judged_with
        self._is_nightly = is_nightly
        self._has_results: dict[str | None, bool] = {}  # by site; None stands for any
        # A seed without a path owns all pages of its host alike, and so tells none of them apart.
        self._branches = SeedScopes({seed: seed for seed in seeds if Scope.of(seed).path})
        self.observed = set(observed)  # the pages that have an observation

    def is_watched(self, url: str) -> bool:
        """Return whether the page has been observed, or is a branch's, whose links within its host may be offers."""
        return url in self.observed or bool(self._branches.scopes and self._branches.owners(url))

    def record(self, connection: Connection, visit: PageVisit, at: datetime, fetches: int | None = None) -> Recorded:
        before = evidence.get_observation(connection, self._topic, visit.url)
        known = evidence.sightings_on(connection, self._topic, visit.url) if before else []
        blank = Observation(visit.url, plain_host(visit.url), visit.outcome, at)
        now = replace(before or blank, outcome=visit.outcome, checked_at=at)
        recorded = Recorded(had_evidence=bool(known or now.leads), is_first=before is None)
        if visit.outcome == outcomes.NOT_MODIFIED:
            now.outcome, now.redirect = outcomes.OK, None
        elif visit.outcome == outcomes.REDIRECT:
            # What the page held is kept, since the redirect may turn out to lead to an error page.
            if before and before.redirect is None:
                recorded.lost_a_form, recorded.lost_leads = bool(known), now.leads
            now.redirect = visit.redirect
        elif visit.outcome in outcomes.REMOVED:
            evidence.delete_sightings(connection, [sighting.id for sighting in known])
            recorded.lost_a_form, recorded.lost_leads = bool(known), now.leads
            now.redirect, now.leads = None, []
        elif visit.outcome == outcomes.OK and (reading := visit.reading):
            now.leads = self._compare_leads(connection, visit, reading, before, at, recorded)
            now.redirect = None
            now.title, now.links, now.texts = reading.landmarks
            now.judged_with, now.rendered, now.has_end = self._judged_with, reading.rendered, reading.has_end
            self._record_forms(connection, visit, reading, known, (at, fetches), recorded)
        if recorded.lost_a_form or recorded.lost_leads:
            now.lost_at = at
        evidence.save_observation(connection, self._topic, now, is_new=before is None)
        self.observed.add(visit.url)
        return recorded

    def _compare_leads(
        self,
        connection: Connection,
        visit: PageVisit,
        reading: Reading,
        before: Observation | None,
        at: datetime,
        recorded: Recorded,
    ) -> list[Lead]:
        known = {lasting_url(lead.url): lead for lead in before.leads} if before else {}
        leads = []
        for lead in reading.leads:
            earlier = known.pop(lasting_url(lead.url), None)
            if earlier:
                lead = lead._replace(appeared_at=earlier.appeared_at)
            elif self._has_appeared(connection, visit, reading, before, lead):
                lead = lead._replace(appeared_at=at.timestamp())
            if earlier is None or earlier.url != lead.url:
                recorded.new_leads.append(lead)
            leads.append(lead)
        recorded.lost_leads = list(known.values())
        return leads

    def _has_appeared(
        self, connection: Connection, visit: PageVisit, reading: Reading, before: Observation | None, lead: Lead
    ) -> bool:
        """Return whether a lead that the evidence lacks is new on its page, and not merely new to us."""
        is_newly_rendered = reading.rendered and not (before and before.rendered)
        if not visit.was_read or visit.judged_otherwise or is_newly_rendered:
            return False
        if before:
            return True
        # A page without an observation had no lead to another host, unless its site's menu had shown it already.
        host = plain_host(visit.url)
        if plain_host(lead.url) == host:
            return False
        return self.is_watched(visit.url) or not evidence.pages_leading_to(connection, self._topic, host, lead.url, 1)

    def _record_forms(
        self,
        connection: Connection,
        visit: PageVisit,
        reading: Reading,
        known: list[Any],
        moment: tuple[datetime, int | None],
        recorded: Recorded,
    ) -> None:
        for sighting in known:
            if sighting.id in reading.unrecognised:
                evidence.update_sighting(connection, sighting.id, outline=sighting.outline | {"unrecognised": True})
        unpaired = [sighting for sighting in known if sighting.id not in reading.unrecognised]
        new_forms = list(reading.forms)
        for is_pair in (_is_unchanged, _shares_a_field, same_mode):
            for form in list(new_forms):
                sighting = next((one for one in unpaired if is_pair(one.outline, form["outline"])), None)
                if sighting:
                    unpaired.remove(sighting)
                    new_forms.remove(form)
                    self._update_sighting(connection, visit, sighting, form)
        evidence.delete_sightings(connection, [sighting.id for sighting in unpaired])
        recorded.lost_a_form = bool(unpaired)
        for form in new_forms:
            origin = _origin(visit, reading.by_mark)
            recorded.new_forms += self._add_sighting(connection, form | {"path": visit.path()}, origin, *moment)

    def _update_sighting(self, connection: Connection, visit: PageVisit, sighting: Any, form: Form) -> None:
        outline: Outline = form["outline"]
        is_rejudged = visit.judged_otherwise and visit.same_controls
        values = sighting_columns(form)
        result = sighting.result_id and results.get_result(connection, sighting.result_id)
        if result and result.url == visit.url:
            told = as_now_judged(result.outline, outline) if is_rejudged else result.outline
            if not differences(told, outline):
                results.describe_result(connection, result, _with_date_format(form, told))
                values["form"] = None
            elif is_rejudged:
                results.describe_result(connection, result, {"outline": told})
        else:
            values["form"] = form | {"path": visit.path()}
            was = as_now_judged(sighting.outline, outline) if is_rejudged else sighting.outline
            if differences(was, outline):  # settling decides whether the result has changed too
                values |= {"result_id": None, "origin": Origin.APPEARED}
        evidence.update_sighting(connection, sighting.id, **values)

    def _add_sighting(
        self, connection: Connection, form: Form, origin: Origin, at: datetime, fetches: int | None
    ) -> bool:
        """Return whether the form is new to its host."""
        twin = find_twin(connection, self._topic, self._branches, form)
        result_id = twin.result_id if twin else None
        values = sighting_columns(form)
        if twin is None and not self._may_have_moved(connection, form):
            result_id = results.add_result(connection, self._topic, form, at).id
            values["form"] = None
        place = {"topic": self._topic, "url": form["url"], "host": plain_host(form["url"])}
        found = {"result_id": result_id, "origin": origin, "first_seen": at, "fetches": fetches}
        evidence.add_sighting(connection, **place, **found, **values)
        return twin is None

    def _may_have_moved(self, connection: Connection, form: Form) -> bool:
        """If so, the form waits until the run ends. Any other is listed at once, though its event waits too."""
        # A night re-checks every result, and so can follow one to another site.
        site = None if self._is_nightly else form["site"]
        if site not in self._has_results:
            self._has_results[site] = results.has_settled_results(connection, self._topic, site)
        return self._has_results[site]


def sighting_columns(form: Form) -> dict[str, Any]:
    outline = form["outline"]
    checksums = {"shape": shape_of(outline), "variant": variant_of(outline)}
    return checksums | {"outline": outline, "action": form["action"], "form": form}


def _with_date_format(form: Form, told: Outline) -> Form:
    """A format that the page no longer shows is remembered, so that a different one is a change whenever it comes."""
    outline = form["outline"]
    if "date format" in outline["traits"] or "date format" not in told["traits"]:
        return form
    return form | {"outline": outline | {"traits": outline["traits"] | {"date format": told["traits"]["date format"]}}}


def _is_unchanged(old: Outline, new: Outline) -> bool:
    return same_mode(old, new) and not differences(old, new)


def _shares_a_field(old: Outline, new: Outline) -> bool:
    return not field_names(old).isdisjoint(field_names(new))


def _origin(visit: PageVisit, is_by_mark: bool) -> Origin:
    if is_by_mark or (visit.was_read and visit.judged_otherwise and visit.same_controls):
        return Origin.RECOGNISED
    return Origin.APPEARED if visit.was_read else Origin.DISCOVERED
