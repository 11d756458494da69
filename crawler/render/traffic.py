"""Answer a tab's requests with the crawl's own HTTP client. The browser has no network of its own.

So the address guard, the proxy and the trusted authorities are the crawl's, and every hop of a redirect is seen here.
"""

import asyncio
import re
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from playwright.async_api import Error, Page

from crawler.download.failures import FetchFailed
from crawler.download.messages import Headers, HttpReply
from crawler.politeness.robots import Rules
from recognition.hosts import normalise, origin_of
from recognition.meaning.scripted import is_tracker

Fetch = Callable[[str, Headers], Awaitable[HttpReply]]
_DRAWS = frozenset({"Script", "XHR", "Fetch"})
_LOADED = _DRAWS | {"Stylesheet"}
_MAX_REQUESTS, _AT_ONCE = 300, 6
_NO_CONTENT = HttpReply(204, [], b"")  # leaves the page as it is
_BLANK = HttpReply(200, [(b"Content-Type", b"text/html")], b"")
# The client has undone these.
_OF_THE_TRANSFER = re.compile(rb"content-length|transfer-encoding|connection", re.IGNORECASE)
_HEADER_NAME = re.compile(rb"[\w-]+")


class Traffic:
    """The requests of one tab. Only GET is sent, and only for the page, its scripts, their data and its styles."""

    def __init__(self, url: str, fetch: Fetch, rules: Rules | None) -> None:
        self.status = 0  # of the page
        self.sent_to: str | None = None  # a page that the crawl must visit by its own rules
        self.stays = False  # once set, navigations are only noted in `asked_for`
        self.asked_for: list[str] = []
        self._origin = origin_of(url)
        self._fetch = fetch
        self._rules = rules  # of the page's own robots.txt, unless that is not obeyed
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._requests = 0
        self._missing: list[str] = []  # scripts and data that failed, or are still on their way
        self._answering: set[asyncio.Task[None]] = set()
        self._quiet_since = monotonic()

    async def attach(self, page: Page) -> None:
        # Playwright's own routes are not asked about redirects.
        await page.unroute_all()
        self._session = await page.context.new_cdp_session(page)
        self._main_frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable")

    @property
    def is_incomplete(self) -> bool:
        """Whether something that might draw the form has not arrived."""
        return bool(self._missing)

    def quiet_seconds(self) -> float:
        return 0 if self._answering else monotonic() - self._quiet_since

    def close(self) -> None:
        self._requests = _MAX_REQUESTS
        for task in self._answering:
            task.cancel()

    def _on_request(self, paused: dict[str, Any]) -> None:
        task = asyncio.create_task(self._answer(paused))
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)

    async def _answer(self, paused: dict[str, Any]) -> None:
        reply = await self._reply_to(paused)
        with suppress(Error):  # the page may have moved on
            if reply is None:
                await self._session.send(
                    "Fetch.failRequest", {"requestId": paused["requestId"], "errorReason": "Aborted"}
                )
            else:
                await self._session.send("Fetch.fulfillRequest", _fulfilment(paused["requestId"], reply))

    async def _reply_to(self, paused: dict[str, Any]) -> HttpReply | None:
        request, kind = paused["request"], paused["resourceType"]
        url = normalise(request["url"] + request.get("urlFragment", ""))
        if url and request["method"] == "OPTIONS":
            return _preflight_reply(request["headers"])
        if not url or request["method"] != "GET":
            return None
        if kind == "Document":
            # A frame is followed as a link.
            return await self._navigate(url, request["headers"]) if paused["frameId"] == self._main_frame else None
        if kind not in _LOADED:
            return None
        if kind not in _DRAWS or is_tracker(url):
            return await self._download(url, request["headers"])
        missing = self._missing
        missing.append(url)
        reply = await self._download(url, request["headers"])
        if not _has_failed(reply, kind):
            missing.remove(url)
        return reply

    async def _navigate(self, url: str, headers: dict[str, str]) -> HttpReply:
        if self.stays:
            self.asked_for.append(url)
            return _NO_CONTENT
        if origin_of(url) != self._origin or not self._is_allowed(url):
            self.sent_to = url
            return _BLANK
        reply = await self._download(url, headers)
        self.status = reply.status if reply and not reply.cut_short else 0
        self._missing = []
        return reply or _BLANK

    def _is_allowed(self, url: str) -> bool:
        return self._rules is None or origin_of(url) != self._origin or not self._rules.refusal(url)

    async def _download(self, url: str, headers: dict[str, str]) -> HttpReply | None:
        self._requests += 1
        if self._requests > _MAX_REQUESTS or not self._is_allowed(url):
            return None
        sent = [(name.encode(), value.encode()) for name, value in headers.items() if name.lower() != "accept-encoding"]
        try:
            async with self._turns:
                return await self._fetch(url.partition("#")[0], [*sent, (b"Accept-Encoding", b"gzip")])
        except FetchFailed:
            return None
        finally:
            self._quiet_since = monotonic()


def _has_failed(reply: HttpReply | None, kind: str) -> bool:
    if reply is None or reply.cut_short:
        return True
    if kind != "Script":
        return reply.status >= 400 and reply.status != 401  # many pages ask whether the visitor is logged in
    # An error page in a script's place may come with status 200.
    return reply.status >= 400 or (reply.status < 300 and reply.body[:99].lstrip().lower().startswith((b"<!d", b"<h")))


def _preflight_reply(headers: dict[str, str]) -> HttpReply:
    """Allow a cross-origin call without asking its server. If it is no GET, it is refused next."""
    asked = {name.lower(): value.encode() for name, value in headers.items()}
    allowed = [
        (b"Access-Control-Allow-Origin", asked.get("origin", b"*")),
        (b"Access-Control-Allow-Headers", asked.get("access-control-request-headers", b"*")),
        (b"Access-Control-Allow-Credentials", b"true"),
    ]
    return HttpReply(204, allowed, b"")


def _fulfilment(request_id: str, reply: HttpReply) -> dict[str, Any]:
    headers = [
        b"%s: %s" % (name, value.replace(b"\0", b""))
        for name, value in reply.headers
        if _HEADER_NAME.fullmatch(name) and not _OF_THE_TRANSFER.fullmatch(name)
    ]
    return {
        "requestId": request_id,
        "responseCode": reply.status,
        "responsePhrase": "Status",
        "binaryResponseHeaders": b64encode(b"\0".join(headers)).decode(),
        "body": b64encode(reply.body).decode(),
    }
