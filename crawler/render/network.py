"""The browser's only way out: the crawl's HTTP client, with its proxy, authorities, address guard and robots.txt."""

import asyncio
from collections.abc import Coroutine, MutableMapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from crawler.download.client import HttpClient
from crawler.download.failures import FetchFailed
from crawler.download.guard import AddressGuard
from crawler.download.messages import HttpReply, HttpRequest
from crawler.politeness import robots
from crawler.politeness.agent import NAME, request_headers, user_agent
from recognition.links.extract import resolve_location
from storage import outcomes

T = TypeVar("T")
_MAX_SCRIPT_BYTES = 20 * 2**20


async def in_loop(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Await work that belongs to another thread's event loop."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


@dataclass
class Network:
    """Make it in the client's event loop; it may be used from any. Without `rules`, robots.txt is not obeyed."""

    client: HttpClient
    guard: AddressGuard
    rules: MutableMapping[str, robots.Rules] | None = field(default_factory=dict)
    proxy: str | None = None
    user_agent: str = field(default_factory=user_agent)
    languages: str = request_headers()["Accept-Language"]
    robots_name: str = NAME
    _loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)
    _asking: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def fetch(self, request: HttpRequest) -> HttpReply:
        """Raises FetchFailed if there is no reply."""
        # A service worker would give the browser's own name.
        headers = [pair for pair in request.headers if pair[0].lower() not in (b"user-agent", b"accept-encoding")]
        headers += [(b"User-Agent", self.user_agent.encode()), (b"Accept-Encoding", b"gzip, br, zstd")]
        size = request.max_size or _MAX_SCRIPT_BYTES
        request = replace(request, headers=headers, proxy=self.proxy, guard=self.guard, max_size=size)
        return await in_loop(self._loop, self.client.fetch(request))

    async def refusal(self, url: str) -> str | None:
        """Return the outcome with which robots.txt stands in the way of the URL, if it does."""
        return await in_loop(self._loop, self._refusal(url))

    async def _refusal(self, url: str) -> str | None:
        if self.rules is None:
            return None
        file = robots.robots_url(url)
        if (rules := self.rules.get(file)) is None:
            async with self._asking:
                rules = self.rules[file] = self.rules.get(file) or await self._read_rules(file)
        return rules.refusal(url)

    async def _read_rules(self, url: str) -> robots.Rules:
        for _ in range(robots.MAX_REDIRECTS + 1):
            try:
                reply = await self.fetch(HttpRequest(url, max_size=robots.MAX_BYTES, truncate=True))
            except FetchFailed as failure:
                return robots.rules_after(failure.outcome)
            if reply.status < 300:
                return robots.parse(reply.body, self.robots_name)
            location = reply.header(b"location") if reply.status < 400 else None
            if not (target := location and resolve_location(url, location)):
                break
            url = target
        return robots.rules_after(outcomes.http(reply.status))
