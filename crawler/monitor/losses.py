"""The one way from live to gone, for results and offers alike. Time confirms a loss; wording cannot."""

from collections.abc import Collection
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple

from crawler.monitor.graph import Graph, is_conclusive, stands_in
from recognition.findings import CLEARLY, NOTICES, Shown, Sign
from recognition.hosts import plain_host, site_of
from storage import outcomes
from storage.crawl.observations import Observation
from storage.crawl.results import GONE, LIVE, UNREACHABLE, Standing

FORM_MISSING = "form_missing"
NIGHTS_UNTIL_NOTICE, NIGHTS_UNTIL_GONE = 3, 14  # of being unreachable
_NIGHTS_TO_CONFIRM = 2
_NIGHTS_TO_SEARCH = 2  # more, while pages that may have it are still queued
_MOST_NIGHTS_TO_HOLD = 3
_DAYS_REMEMBERED = 30
_ABSENT = "absent"  # the version of what is not there


def night_of(moment: datetime) -> date:
    """A night is a calendar day in local time, however many runs it has."""
    return moment.astimezone().date()


class Absence(NamedTuple):
    """What stood in the place of a form or an offer on one night."""

    cause: str  # of its being unreachable
    outcome: str  # of its page
    at: datetime
    said: str | None
    nights_to_prove: int | None  # None if no number of such nights proves a loss
    is_counted: bool = True  # not if the fault is ours
    redirect: str | None = None  # the page of another site that its address now leads to


class Absences:
    """Says what a page that lacks something is evidence of. `searching` are the hosts with pages yet to be re-read."""

    def __init__(self, graph: Graph, searching: Collection[str], is_offline: bool) -> None:
        self._graph = graph
        self._searching = searching
        self._is_offline = is_offline

    def on(self, url: str, lacked: Standing) -> Absence | None:
        """Return None if the page was not visited since the last settling."""
        page = self._graph.follow(url)
        if page is None or page.url not in self._graph.fresh:
            return None
        cause, said, nights = self._judge(page, lacked, is_redirected=page.url != url)
        if nights and plain_host(url) in self._searching:
            nights = _NIGHTS_TO_CONFIRM + _NIGHTS_TO_SEARCH
        is_our_fault = self._is_offline or page.outcome in outcomes.OUR_FAULT
        redirect = page.url if site_of(page.url) != site_of(url) else None
        return Absence(cause, page.outcome, page.checked_at, said, nights, not is_our_fault, redirect)

    def _judge(self, page: Observation, lacked: Standing, is_redirected: bool) -> tuple[str, str | None, int | None]:
        if page.outcome == outcomes.MAINTENANCE:
            return FORM_MISSING, page.why, None
        if not is_conclusive(page):
            return outcomes.CUT_SHORT if page.outcome == outcomes.OK else page.outcome, page.why, None
        if page.outcome != outcomes.OK:
            is_proof = page.outcome in outcomes.GONE_STATUSES and not is_redirected
            return FORM_MISSING, page.why, 1 if is_proof and self._has_site_around(page) else _NIGHTS_TO_CONFIRM
        if notices := [sign for sign in page.signs if sign.shown in NOTICES]:
            return FORM_MISSING, *self._weigh(page, notices, lacked)
        if stands_in(page):
            return outcomes.STAND_IN, "it has neither the site's title, nor its menu, nor any text to speak of", None
        return FORM_MISSING, page.why, _NIGHTS_TO_CONFIRM

    def _weigh(self, page: Observation, notices: list[Sign], lacked: Standing) -> tuple[str, int | None]:
        """Return the notice that counts, and the nights that it takes. A new one says more than an old one."""
        is_paused = lacked.status == UNREACHABLE and not lacked.missing_nights
        new = [one for one in notices if not self._graph.was_there(page, one)]
        told_before = [one for one in notices if one.quote == lacked.said]
        notice = max(new or told_before or notices, key=lambda one: (one.chance, one.shown == Shown.PAUSE))
        if notice.shown == Shown.NO_ONLINE:
            is_clear = notice.chance >= CLEARLY and all(one.shown == Shown.NO_ONLINE for one in new)
            return notice.quote, 1 if is_clear and self._graph.is_news(page, notice) else _NIGHTS_TO_CONFIRM
        if new or is_paused:
            return notice.quote, None
        # It stood beside the form. It may have foretold this pause, but mostly it is about some hour of every night.
        return notice.quote, _NIGHTS_TO_CONFIRM + (notice.chance >= CLEARLY)

    def _has_site_around(self, page: Observation) -> bool:
        return plain_host(page.url) in self._working_hosts

    @cached_property
    def _working_hosts(self) -> set[str]:
        fresh = (self._graph.pages[url] for url in self._graph.fresh)
        return {plain_host(page.url) for page in fresh if page.outcome in outcomes.READ and not stands_in(page)}


def note_presence(standing: Standing, seen_at: datetime) -> None:
    set_status(standing, LIVE, None, None)
    standing.last_seen = seen_at


def note_absence(standing: Standing, absence: Absence) -> bool:
    """Count the night, and return whether the thing is now gone. Its `cause` then says on what grounds."""
    night = night_of(absence.at)
    standing.status, standing.cause, standing.said = UNREACHABLE, absence.cause, absence.said
    standing.unreachable_since = standing.unreachable_since or absence.at
    if absence.cause == FORM_MISSING and absence.nights_to_prove is None:  # a pause explains the nights before it too
        standing.missing_nights = 0
    if not absence.is_counted:
        return False
    # Days are told apart, not put in order, so that one run with a wrong clock holds nothing up.
    if night != standing.unreachable_on:
        standing.unreachable_on = night
        standing.unreachable_nights += 1
        standing.missing_nights += absence.nights_to_prove is not None
    # What has come back once may well be on only one of two servers.
    is_proved = absence.nights_to_prove == 1 and not _times_left(standing, _ABSENT, night)
    is_confirmed = standing.missing_nights >= max(absence.nights_to_prove or 0, _NIGHTS_TO_CONFIRM)
    if absence.nights_to_prove and (is_proved or is_confirmed):
        set_status(standing, GONE, "no_form" if absence.outcome == outcomes.OK else absence.outcome, absence.said)
    elif standing.unreachable_nights >= NIGHTS_UNTIL_GONE:
        set_status(standing, GONE, absence.cause, absence.said)
    return standing.status == GONE


def note_return(standing: Standing, seen_at: datetime) -> None:
    _leave(standing, _ABSENT, night_of(seen_at))


def set_status(standing: Standing, status: str, cause: str | None, said: str | None) -> None:
    standing.status, standing.cause, standing.said = status, cause, said
    standing.unreachable_since = standing.unreachable_on = None
    standing.unreachable_nights = standing.missing_nights = 0


def holds(standing: Standing, told: str, seen: str, seen_at: datetime) -> bool:
    """Note that a form, last told as one version, was seen as another. Return whether that is to be told.

    A new version is told at once. A return waits a night for each time that its version was left lately, since two
    servers may be taking turns.
    """
    night, versions = night_of(seen_at), dict(standing.versions or {})
    waiting, nights, last_day = versions.pop("waiting", (None, 0, None))
    standing.versions = versions or None
    if waiting not in (None, seen):
        _leave(standing, waiting, night)
        nights = 0
    if seen == told:
        return False
    nights += nights == 0 or last_day != night.toordinal()
    if nights < min(1 + _times_left(standing, seen, night), _MOST_NIGHTS_TO_HOLD):
        standing.versions = (standing.versions or {}) | {"waiting": [seen, nights, night.toordinal()]}
        return False
    _leave(standing, told, night)
    return True


def _left_lately(standing: Standing, night: date) -> dict[str, list[int]]:
    """Return how often each version was left, and on which day last."""
    left = (standing.versions or {}).get("left", {})
    return {version: entry for version, entry in left.items() if abs(night.toordinal() - entry[1]) <= _DAYS_REMEMBERED}


def _times_left(standing: Standing, version: str, night: date) -> int:
    return _left_lately(standing, night).get(version, [0])[0]


def _leave(standing: Standing, version: str, night: date) -> None:
    left = _left_lately(standing, night) | {version: [_times_left(standing, version, night) + 1, night.toordinal()]}
    standing.versions = (standing.versions or {}) | {"left": left}
