"""How many concurrent requests to allow.

A request that is started before the CPU can take its reply is a choice made too early: a better link may have turned up
meanwhile. So the number grows only while the event loop has time to spare, and shrinks while it has none. But requests
that pass each stage together cost less CPU, so a long run may choose a small share of its pages early.
"""

from time import monotonic, thread_time

TICK_SECONDS = 0.005
_LEAST_AT_FIRST, _LEAST_LATER = 8, 64
_SHARE_CHOSEN_EARLY = 0.05
_GROWTH, _DECAY = 3, 0.25  # for each tick; they balance where one tick in thirteen is idle


class ConcurrencyLimit:
    def __init__(self) -> None:
        self._least: float = _LEAST_AT_FIRST
        self._allowed: float = _LEAST_AT_FIRST
        self._pages = 0
        self._since = monotonic(), thread_time()

    def has_room(self, under_way: int) -> bool:
        return under_way < self._allowed

    def count_page(self) -> None:
        self._pages += 1
        self._least = min(max(self._pages * _SHARE_CHOSEN_EARLY, _LEAST_AT_FIRST), _LEAST_LATER)
        self._allowed = max(self._allowed, self._least)

    def begin_tick(self) -> None:
        """Ticks pass only while there is no room."""
        self._since = monotonic(), thread_time()

    def end_tick(self) -> None:
        """A tick that ends late was starved of CPU by another process, which is no time to spare either."""
        clock, cpu = self._since
        ticks = (monotonic() - clock) / TICK_SECONDS
        if ticks < 2 and thread_time() - cpu < TICK_SECONDS / 2:
            self._allowed += _GROWTH
        else:  # many replies at once make one long tick, and wait in memory meanwhile
            self._allowed = max(self._allowed - _DECAY * ticks, self._least)
