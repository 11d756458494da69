"""What the frontier keeps of a visit, and when the page is next due."""

from datetime import datetime, timedelta
from typing import Any

from crawler.items import Visit
from storage import outcomes
from storage.crawl.links import PROMISING, Duty

_FIRST_DAYS, _FIRST_DAYS_IF_PROMISING = 14, 2
_LEAST_DAYS, _MOST_DAYS = 1, 180
_JUDGED = (
    outcomes.ANSWERED | outcomes.SUCCESSES | {outcomes.NEEDS_BROWSER}
)  # after a failure, the last judgement stands


def page_record(visit: Visit, at: datetime, judged_with: str) -> dict[str, Any]:
    before, outcome = visit.queued, visit.outcome
    # A reply of 304 must vouch for all that was seen, which it cannot if scripts complete the page or its end was lost.
    fresh = visit if outcome == outcomes.OK and not (visit.rendered or visit.cut_short) else None
    validators = before if outcome == outcomes.NOT_MODIFIED else fresh
    days = _interval_days(visit)
    seed_was_down = before.depth == 0 and outcomes.is_outage(outcome)
    return {
        "page": before.id,
        "priority": None,
        "duty": Duty.NONE,
        "outcome": outcome,
        "redirect": visit.redirect,
        "matched": bool(visit.sightings) if outcome in outcomes.ANSWERED else before.matched,
        "fetched_at": at,
        "due_at": at if seed_was_down else at + timedelta(days=days),
        "interval_days": days,
        "digest": before.digest if visit.checksum is None else visit.checksum,
        "etag": validators and validators.etag,
        "last_modified": validators and validators.last_modified,
        "judged_with": judged_with if outcome in _JUDGED else before.judged_with,
        "controls_checksum": _controls_checksum(visit),
    }


def _controls_checksum(visit: Visit) -> int | None:
    if visit.outcome in outcomes.REMOVED:
        return 0  # that of a page without controls
    return visit.controls_checksum if visit.outcome == outcomes.OK else visit.queued.controls_checksum


def _interval_days(visit: Visit) -> float:
    """Half as long after a change, twice as long after none."""
    before = visit.queued
    has_a_form = visit.sightings or (before.matched and visit.outcome == outcomes.NOT_MODIFIED)
    # A night re-checks one page of each result. Its other pages come due like any other.
    if has_a_form and (before.duty == Duty.RECHECK or not before.matched):
        return _LEAST_DAYS
    if outcomes.is_outage(visit.outcome) or visit.outcome in outcomes.PASSING:
        if before.outcome != visit.outcome:
            return _LEAST_DAYS
    elif before.interval_days is None:
        return _FIRST_DAYS_IF_PROMISING if before.priority >= PROMISING else _FIRST_DAYS
    changed = visit.checksum not in (None, before.digest)
    return min(max((before.interval_days or 1) * (0.5 if changed else 2), _LEAST_DAYS), _MOST_DAYS)
