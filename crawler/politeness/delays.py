"""When a host may be asked: the delays for each host, site and server address, and the cost of failures."""

import math
from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic

from recognition.hosts import site_of_host
from storage import outcomes

LONGEST_WAIT = 60  # seconds; a host that asks for more is left for a later run
_LONGEST_PAUSE = 7 * 86400
# Requests for each delay. A little under 4 and 10, so that a network's jitter does not add one.
_PER_SITE, _PER_ADDRESS = 3.7, 9.3
_BACK_OFF = (2, 4)  # seconds before the first retry, and before each later one
# Seconds lost to one host's failures, after which a run stops retrying it, and then stops asking it.
_LOST_FOR_EACH_RETRY, _LOST_IF_SILENT = 17.5, 10.5
_NO_MORE_REQUESTS = 45
_RETRIED_IN_A_ROW, _FAILURES_IN_A_ROW = 2, 5  # pages that fail, after which the same holds
_FOR_FIRST_ANSWER, _LEAST_TRY = 1.5, 0.4  # time-outs: for all tries at a host that is silent, and for one of them


@dataclass(slots=True)
class _Host:
    site: str
    address: str = ""
    requests: int = 0  # under way
    rested_at: float = 0.0
    away_until: float = 0.0  # a pause too long for a run to wait out
    crawl_delay: float = 0.0
    has_answered: bool = False
    lost_seconds: float = 0.0
    failures: int = 0  # pages in a row
    given_up: str | None = None  # the outcome for which it is left alone for the rest of the run


class Delays:
    """Hosts are known by name, and times are on `clock`. A server address's share is split among the `workers`."""

    def __init__(self, delay: float, workers: int = 1, clock: Callable[[], float] = monotonic) -> None:
        self._delay = delay
        self._site_gap = delay / _PER_SITE
        self._address_gap = delay * workers / _PER_ADDRESS
        self._clock = clock
        self._hosts: dict[str, _Host] = {}
        self._site_turns: dict[str, float] = {}
        self._address_turns: dict[str, float] = {}

    def _host(self, name: str) -> _Host:
        host = self._hosts.get(name)
        if host is None:
            host = self._hosts[name] = _Host(site_of_host(name))
        return host

    def ready_at(self, name: str) -> float:
        """When the next request may start; infinity while one is under way."""
        host = self._host(name)
        if host.given_up:
            return 0  # nothing will be sent
        if host.requests:
            return math.inf
        return max(host.rested_at, self._site_turns.get(host.site, 0), self._address_turns.get(host.address, 0))

    def is_away(self, name: str) -> bool:
        """Whether the host has asked for so long a pause that its other pages are left for a later run."""
        host = self._host(name)
        return not host.given_up and host.away_until > self._clock()

    def given_up(self, name: str) -> str | None:
        return self._host(name).given_up

    def begin_request(self, name: str) -> None:
        host = self._host(name)
        host.requests += 1
        self._site_turns[host.site] = self._clock() + self._site_gap

    def take_address_turn(self, name: str, address: str) -> float:
        """Gives the seconds to wait. The address is known only after the look-up, when the request is under way."""
        host, now = self._host(name), self._clock()
        host.address = address
        turn = max(now, self._address_turns.get(address, 0))
        self._address_turns[address] = turn + self._address_gap
        self._site_turns[host.site] = max(turn + self._site_gap, self._site_turns.get(host.site, 0))
        return turn - now

    def end_request(self, name: str, was_sent: bool) -> None:
        """The delay runs from the end of a reply, so that the host never sees a shorter one."""
        host = self._host(name)
        host.requests -= 1
        if was_sent:
            self.pause(name, self._delay)
            self.pause(name, host.crawl_delay)
        elif host.site in self._site_turns:
            self._site_turns[host.site] -= self._site_gap

    def pause(self, name: str, seconds: float) -> None:
        host, until = self._host(name), self._clock() + min(seconds, _LONGEST_PAUSE)
        if seconds > LONGEST_WAIT + self._delay:
            host.away_until = max(host.away_until, until)
        else:
            host.rested_at = max(host.rested_at, until)

    def set_crawl_delay(self, name: str, seconds: float) -> None:
        self._host(name).crawl_delay = seconds

    def note_failed_request(self, name: str, outcome: str, seconds_taken: float, retry_after: float) -> None:
        host = self._host(name)
        host.lost_seconds += seconds_taken
        self.pause(name, retry_after)
        if retry_after and host.lost_seconds + retry_after > LONGEST_WAIT:
            host.given_up = outcome

    def note_answer(self, name: str) -> None:
        self._host(name).has_answered = True

    def timeout_for(self, name: str, usual: float, is_wanted: bool) -> float:
        """Return the seconds that a request may take. A host that may be dead gets fewer, and fewest if unwanted."""
        host = self._host(name)
        if host.has_answered:
            return usual
        left = _FOR_FIRST_ANSWER * usual - host.lost_seconds if is_wanted else usual / 2
        return min(max(left, _LEAST_TRY * usual), usual)

    def is_worth_retrying(self, name: str, retry_times: int, is_wanted: bool = True) -> bool:
        """`is_wanted` says that an answer may rest on the page, as none does on a host that was merely linked to."""
        host = self._host(name)
        if host.given_up or host.failures >= _RETRIED_IN_A_ROW or not (host.has_answered or is_wanted):
            return False
        each = _LOST_FOR_EACH_RETRY if host.has_answered else _LOST_IF_SILENT
        return host.lost_seconds < each * max(retry_times, 2)

    def back_off(self, name: str, retries: int) -> None:
        """Pause before the retry with this number, counted from 1."""
        host = self._host(name)
        self.pause(name, _BACK_OFF[min(retries, len(_BACK_OFF)) - 1])
        host.lost_seconds += host.rested_at - self._clock()

    def note_outcome(self, name: str, outcome: str) -> None:
        """Give up a host whose pages keep failing."""
        host = self._host(name)
        if not outcomes.is_outage(outcome) and outcome not in outcomes.PASSING:
            host.failures = 0
            return
        host.failures += 1
        is_costly = host.failures >= _RETRIED_IN_A_ROW and host.lost_seconds > _NO_MORE_REQUESTS
        if is_costly or host.failures >= _FAILURES_IN_A_ROW:
            host.given_up = host.given_up or outcome

    def rest_left(self, name: str) -> float:
        """The seconds for which another process must leave the host alone."""
        host, now = self._host(name), self._clock()
        return max(host.rested_at - now, host.away_until - now, self._delay * bool(host.requests), 0)

    def forget_all_but(self, names: Container[str]) -> None:
        """Free the memory of hosts, sites and addresses whose delays are over."""
        now = self._clock()
        self._hosts = {
            name: host for name, host in self._hosts.items() if name in names or host.requests or host.rested_at > now
        }
        self._site_turns = {site: turn for site, turn in self._site_turns.items() if turn > now}
        self._address_turns = {address: turn for address, turn in self._address_turns.items() if turn > now}


def retry_after_seconds(header: bytes | None) -> float:
    """Retry-After is a number of seconds or a date."""
    text = (header or b"").decode("latin-1").strip()
    if text.isascii() and text.isdigit():
        return min(float(text), _LONGEST_PAUSE)
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return 0
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
