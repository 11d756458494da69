"""How long a host is left in peace after a request, and whether a failed one is tried again."""

from datetime import UTC
from email.utils import parsedate_to_datetime
from time import monotonic

from crawler.frontier.hosts import Host
from storage import outcomes
from storage.schema import now

LONGEST_WAIT = 60  # seconds; a host that asks for more is left for a later run
_LONGEST_PAUSE = 7 * 86400
_ATTEMPTS = 3
_FIRST_BACK_OFF = 2
# Seconds lost to one host's failures, after which a run stops retrying it, and then stops asking it.
_NO_MORE_RETRIES = 35
_NO_MORE_REQUESTS = 90
_FAILURES_IN_A_ROW = 5


def rest(host: Host, delay: float, at_least: float = 0) -> None:
    """The delay runs from the end of a reply, so that the host never sees a shorter one."""
    host.asked = False
    host.ready_at = monotonic() + max(delay, min(max(host.crawl_delay, at_least), _LONGEST_PAUSE))


def back_off(host: Host, outcome: str, attempts: int, seconds_taken: float, retry_after: float) -> float | None:
    """How long to wait before trying again, or None to give up."""
    if outcome not in outcomes.PASSING:
        return None
    host.lost_seconds += seconds_taken
    wait = max(retry_after, _FIRST_BACK_OFF * attempts)
    if attempts >= _ATTEMPTS or host.lost_seconds + wait > _NO_MORE_RETRIES:
        host.lost_seconds += retry_after
        return None
    host.lost_seconds += wait
    return float(wait)


def note_outcome(host: Host, outcome: str) -> None:
    failed = outcomes.is_outage(outcome) or outcome in outcomes.PASSING
    host.failures = host.failures + 1 if failed else 0
    if failed and (host.failures >= _FAILURES_IN_A_ROW or host.lost_seconds > _NO_MORE_REQUESTS):
        host.trouble = outcome


def retry_after_seconds(header: bytes | None) -> float:
    """Retry-After is a number of seconds or a date."""
    text = (header or b"").decode("latin-1").strip()
    if text.isascii() and text.isdigit():
        return min(float(text), _LONGEST_PAUSE)
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return 0
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - now()).total_seconds())
