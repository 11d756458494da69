"""The order in which hosts get a turn, and every change of a host's state."""

import math
from collections import Counter
from heapq import heapify, heappop, heappush
from itertools import count

from crawler.frontier.held_sites import Host, State


class HostQueue:
    """Gives the host with the highest priority among those that are ready."""

    def __init__(self) -> None:
        self.counts: Counter[State] = Counter()  # of hosts in each state but IDLE
        self._resting: list[tuple[float, int, float, Host]] = []  # by the time at which they are ready
        self._ready: list[tuple[float, int, Host]] = []  # by priority
        # A heap cannot take an entry out, so each has a number, and only a host's latest one counts.
        self._entry_of: dict[Host, int] = {}
        self._numbers = count()

    def put(self, host: Host, priority: float, ready_at: float) -> None:
        """Queue a host that is not being visited, in place of any earlier entry. Priority 0 takes it out."""
        assert not host.is_in_visit
        if not priority:
            self._change(host, State.IDLE)
            return
        self._change(host, State.QUEUED)
        self._entry_of[host] = number = next(self._numbers)
        heappush(self._resting, (ready_at, number, priority, host))

    def best(self, now: float) -> tuple[float, Host] | None:
        """The best ready host with its priority. It stays in the queue."""
        while self._resting and self._resting[0][0] <= now:
            _, number, priority, host = heappop(self._resting)
            heappush(self._ready, (-priority, number, host))
        if len(self._ready) > 1000 + 2 * len(self._entry_of):
            self._ready = [entry for entry in self._ready if self._entry_of.get(entry[2]) == entry[1]]
            heapify(self._ready)
        while self._ready:
            priority, number, host = self._ready[0]
            if self._entry_of.get(host) == number:
                return -priority, host
            heappop(self._ready)
        return None

    def next_ready_at(self) -> float:
        return self._resting[0][0] if self._resting else math.inf

    def start_fetch(self, host: Host) -> None:
        assert host.state is State.QUEUED
        self._change(host, State.FETCHING)

    def end_fetch(self, host: Host) -> None:
        assert host.state is State.FETCHING
        self._change(host, State.FETCHED)

    def make_idle(self, host: Host) -> None:
        """After its page is committed, or when its site is given back."""
        self._change(host, State.IDLE)

    def _change(self, host: Host, state: State) -> None:
        self._entry_of.pop(host, None)
        self.counts[host.state] -= 1
        self.counts[state] += 1
        host.state = state
