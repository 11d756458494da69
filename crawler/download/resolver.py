"""Looking up host names without overloading the system's resolver."""

import asyncio
import random
import socket
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

from cachetools import TTLCache

from crawler.download.failures import SHORTAGES, FetchFailed, own_fault
from storage import outcomes

_LOOK_UPS_AT_ONCE = 16
_SLOW, _MOST_SLOW = 1.0, 240  # seconds; look-ups that go on beside the others
_ATTEMPTS, _GIVE_UP = 4, 8.0  # seconds after which no attempt begins
_FIRST_PAUSE = 0.2  # seconds, on average; it doubles with each attempt


class Resolver:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_LOOK_UPS_AT_ONCE + _MOST_SLOW, "resolver")
        self._room = asyncio.Semaphore(_LOOK_UPS_AT_ONCE)
        self._known: TTLCache[str, list[str]] = TTLCache(10_000, ttl=300)

    async def addresses(self, host: str) -> list[str]:
        """The host's IP addresses, the best first. Raises FetchFailed if it has none."""
        if addresses := self._known.get(host):
            return addresses
        # A look-up keeps its place while it pauses, so a resolver that is failing is asked less. But a lapsed domain's
        # name servers never answer, and must not keep the other names waiting.
        async with self._room:
            look_up = asyncio.ensure_future(self._look_up(host))
            look_up.add_done_callback(lambda done: done.cancelled() or done.exception())  # its caller may be gone
            await asyncio.wait([look_up], timeout=_SLOW)
        addresses = self._known[host] = await look_up
        return addresses

    async def _look_up(self, host: str) -> list[str]:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + _GIVE_UP
        for attempt in takewhile(lambda _: loop.time() < deadline, range(_ATTEMPTS)):
            if attempt:
                await asyncio.sleep(random.uniform(0, _FIRST_PAUSE * 2**attempt))
            try:
                found = await loop.run_in_executor(self._threads, socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM)
            except (OSError, UnicodeError) as error:
                if isinstance(error, OSError) and error.errno in (*SHORTAGES, socket.EAI_MEMORY):
                    raise FetchFailed(own_fault(str(error.strerror))) from None
                if getattr(error, "errno", None) not in (socket.EAI_AGAIN, socket.EAI_FAIL):
                    break
            else:
                return list(dict.fromkeys(str(place[0]) for *_, place in found))
        raise FetchFailed(outcomes.DNS)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
