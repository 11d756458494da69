"""How many requests to have under way.

A request that is started before the CPU can take its reply is a choice made too early: a better link may have turned up
meanwhile. So beyond a few, requests are let in only when the event loop has had time to spare.
"""

from time import monotonic, thread_time

ALWAYS_ALLOWED = 8
TICK_SECONDS = 0.005
_LET_IN_WHEN_IDLE = 8


class Pace:
    def __init__(self) -> None:
        self._credit = 0
        self._since = monotonic(), thread_time()

    def has_room(self, under_way: int) -> bool:
        return under_way < ALWAYS_ALLOWED or self._credit > 0

    def start(self) -> None:
        self._credit -= 1

    def begin_tick(self) -> None:
        self._since = monotonic(), thread_time()

    def end_tick(self) -> None:
        """A tick that ends late was starved of CPU by another process, which is no time to spare either."""
        clock, cpu = self._since
        idle = thread_time() - cpu < TICK_SECONDS / 2 and monotonic() - clock < 2 * TICK_SECONDS
        self._credit = _LET_IN_WHEN_IDLE if idle else 0
