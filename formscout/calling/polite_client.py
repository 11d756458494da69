"""The way out for one search, which keeps robots.txt, the delay and the address guard."""

import asyncio
from dataclasses import dataclass, field, replace
from math import inf
from time import monotonic
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from crawler.download.failures import FetchFailed
from crawler.download.messages import HttpReply, HttpRequest
from crawler.politeness.delays import LONGEST_WAIT
from crawler.politeness.robots import robots_url
from crawler.render.network import Network
from formscout.calling.form_request import FormRequest
from formscout.inputs.fetch import MAX_SECONDS
from recognition.hosts import host_of


class SearchFailed(OSError):
    """A search that could not be made, through no mistake of the user's."""


class SearchReply(NamedTuple):
    """A search that was sent, and the reply at the end of its redirects."""

    request: FormRequest
    url: str
    reply: HttpReply


def reply_text(reply: HttpReply) -> str:
    return html_to_unicode(reply.header(b"content-type").decode("latin-1"), reply.body)[1]


@dataclass
class PoliteNetwork(Network):
    """As in a crawl, pages wait for their turn, and what a page loads does not."""

    delay: float = 1
    _last_asked: dict[str, float] = field(default_factory=dict)  # by host

    async def fetch(self, request: HttpRequest) -> HttpReply:
        try:
            return await super().fetch(request)
        finally:
            self._last_asked[host_of(request.url)] = monotonic()

    async def send(self, request: HttpRequest) -> HttpReply:
        """Fetch it if robots.txt allows. Raises FetchFailed."""
        if refusal := await self.refusal(request.url):
            raise FetchFailed(refusal)
        return await self.fetch(replace(request, timeout=MAX_SECONDS))

    async def send_in_turn(self, request: HttpRequest) -> HttpReply:
        await self.wait_for_turn(request.url)
        return await self.send(request)

    async def wait_for_turn(self, url: str) -> float:
        """Return the seconds that the host wants between pages, once they have passed."""
        if refusal := await self.refusal(url):
            raise FetchFailed(refusal)
        seconds = max(self.delay, (self.rules or {})[robots_url(url)].crawl_delay)
        if seconds > LONGEST_WAIT:
            raise FetchFailed(f"the site's robots.txt asks for {seconds:g} seconds between requests, which is too long")
        await asyncio.sleep(max(self._last_asked.get(host_of(url), -inf) + seconds - monotonic(), 0))
        return seconds
