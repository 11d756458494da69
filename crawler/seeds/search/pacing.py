"""Asking a search service no faster than it allows, and again when it is busy."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from crawler.seeds.search.service import Answer, SearchError

_RETRIES = 3
_LONGEST_WAIT = 30  # seconds; a service that asks for more has a quota that tonight cannot wait for
_FAILURES_IN_A_ROW = 2


class Pacer:
    """Keeps `pause` seconds between a reply and the next request, through all the queries of a run."""

    def __init__(self, pause: float) -> None:
        self._pause = pause
        self._ready_at = 0.0
        self._failures = 0

    async def send(self, ask: Callable[[], Awaitable[Answer]]) -> Answer:
        """Return the first answer that is not worth retrying, or else the last."""
        if self._failures >= _FAILURES_IN_A_ROW:
            raise SearchError("it keeps refusing, so it is not asked again in this run")
        for attempt in range(_RETRIES + 1):
            await asyncio.sleep(max(self._ready_at - monotonic(), 0))
            try:
                answer = await ask()
            finally:
                self._ready_at = monotonic() + self._pause
            if not answer.is_busy:
                self._failures = 0
                return answer
            if answer.retry_after > _LONGEST_WAIT:
                self._failures = _FAILURES_IN_A_ROW
                break
            self._ready_at = monotonic() + max(answer.retry_after, self._pause * 2**attempt)
        self._failures += 1
        return answer
