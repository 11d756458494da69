"""The leased sites and their hosts, and the order in which hosts get a turn."""

from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from itertools import count
from typing import TYPE_CHECKING

from storage.crawl.frontier import Waiting

if TYPE_CHECKING:
    from crawler.visit import Visit


@dataclass(slots=True, eq=False)
class Site:
    id: int
    name: str
    fetches: int  # in this run
    renders_paid: int
    renders_wasted: int
    hosts: list["Host"] = field(default_factory=list)
    found: bool = False
    blocked: bool = False
    entry: tuple["Host", Waiting, bytes, str | None] | None = None  # its entry page, packed, and that page's type


@dataclass(slots=True, eq=False)
class Host:
    id: int
    name: str
    site: Site
    found: bool
    ready_at: float  # on the monotonic clock
    page: Waiting | None = None  # its best waiting page
    unfinished: "Visit | None" = None  # to be tried again, or rendered
    busy: bool = False  # from the start of a visit until it is committed
    asked: bool = False  # a request to it is under way
    crawl_delay: float = 0.0
    lost_seconds: float = 0.0  # to failures, in this run
    failures: int = 0  # in a row
    trouble: str | None = None  # the outcome for which it is left alone for the rest of the run
    ticket: int = 0  # of its place in the queue; 0 if it has none


class HostQueue:
    """Gives the best of the hosts that are ready. Putting a host in again voids its earlier place."""

    def __init__(self) -> None:
        self._ready: list[tuple[float, int, Host]] = []
        self._resting: list[tuple[float, int, float, Host]] = []
        self._tickets = count(1)
        self._tidy_at = 1000

    def put(self, host: Host, priority: float) -> None:
        host.ticket = next(self._tickets)
        heappush(self._resting, (host.ready_at, host.ticket, priority, host))

    def best(self, now: float) -> tuple[float, Host] | None:
        """The host stays first until its ticket is voided."""
        while self._resting and self._resting[0][0] <= now:
            _, ticket, priority, host = heappop(self._resting)
            heappush(self._ready, (-priority, ticket, host))
        if len(self._ready) > self._tidy_at:
            self._ready = [place for place in self._ready if place[1] == place[2].ticket]
            heapify(self._ready)
            self._tidy_at = 1000 + 2 * len(self._ready)
        while self._ready and self._ready[0][1] != self._ready[0][2].ticket:
            heappop(self._ready)
        return (-self._ready[0][0], self._ready[0][2]) if self._ready else None

    def next_ready_at(self) -> float:
        return self._resting[0][0] if self._resting else float("inf")
