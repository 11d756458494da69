"""Answer a tab's requests: which are sent, which are held back, and whether the page got all that it asked for."""

import asyncio
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection
from contextlib import suppress
from time import monotonic
from typing import Any

from w3lib.encoding import html_to_unicode

from crawler.download.failures import FetchFailed
from crawler.download.messages import Headers, HttpReply, HttpRequest
from crawler.render.network import Network
from recognition.hosts import normalise, origin_of
from recognition.meaning.loaded_scripts import is_tracker
from recognition.meaning.scripted import asks_consent
from recognition.platforms import FONTS, platform_at
from storage import outcomes

_CALLS = frozenset({"XHR", "Fetch"})
_DRAWS = _CALLS | {"Script", "EventSource", "Other"}  # the last are workers and modules of data
_MAX_REQUESTS, _AT_ONCE = 500, 6  # for the tab; for each origin
_MOST_KEPT, _LARGEST_KEPT = 20, 2**20  # replies to calls, in which a form's places may be listed
# Seconds for which a request holds up the visit. Some are never answered.
_FOR_NEEDED, _FOR_OTHERS = 8.0, 2.0
_NO_CONTENT = HttpReply(204, [], b"")  # leaves the page as it is
_BLANK = HttpReply(200, [(b"Content-Type", b"text/html")], b"")
# No picture is fetched, but some pages wait for theirs.
_PICTURE = HttpReply(
    200,
    [(b"Content-Type", b"image/gif"), (b"Access-Control-Allow-Origin", b"*")],
    b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"),
)
# The client has undone these.
_OF_THE_TRANSFER = re.compile(rb"content-length|transfer-encoding|connection", re.IGNORECASE)
_HEADER_NAME = re.compile(rb"[\w-]+")


class Traffic:
    """The requests of one visit to `url`. `came_from` are the pages that redirected to it."""

    def __init__(self, url: str, network: Network, came_from: Collection[str] = ()) -> None:
        self.url, self.network = url, network
        self.main_frame = ""
        self.status = 0  # of the page; 0 if it did not arrive
        self.refusal: str | None = None  # the outcome for which it did not
        self.sent_to: str | None = None  # a page that the crawl must visit by its own rules
        self.follows: Callable[[str], bool] | None = None  # once set, other navigations are only noted in `asked_for`
        self.asked_for: list[str] = []
        self.has_clicked = False  # since the page loaded. A POST may then be an order, and is not sent
        self.missing: list[str] = []  # scripts and data that failed, or are still on their way
        self.held_back: list[str] = []  # those that were not asked for
        self.data: dict[str, str] = {}  # what the page's calls fetched, by URL
        self.requests = self.documents = 0
        self._origin, self._came_from = origin_of(url), came_from
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._answering: dict[asyncio.Task[Any], float] = {}  # until when each is waited for
        self._files: dict[str, HttpReply] = {}  # scripts and styles, for when the page is loaded again

    async def until_quiet(self, deadline: float) -> None:
        """Wait until no request is under way that is worth waiting for."""
        while (seconds := min(max(self._answering.values(), default=0), deadline) - monotonic()) > 0:
            await asyncio.wait(self._answering, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)

    async def page_at(self, url: str) -> bytes:
        """Return what the server itself has at a route of an application, which may be nothing."""
        with suppress(FetchFailed):
            if not await self.network.refusal(url) and (reply := await self._send(HttpRequest(url))).status == 200:
                return reply.body
        return b""

    def close(self) -> None:
        self.requests = _MAX_REQUESTS
        for task in self._answering:
            task.cancel()

    def answer(self, session: Any, paused: dict[str, Any]) -> None:
        """Take a request that the DevTools `session` has paused."""
        task = asyncio.create_task(self._answer(session, paused))
        self._answering[task] = monotonic() + _FOR_NEEDED
        task.add_done_callback(self._answering.pop)

    async def _answer(self, session: Any, paused: dict[str, Any]) -> None:
        request, reply = _request_in(paused["request"]), None
        if paused["resourceType"] == "Image":
            reply = _PICTURE
        elif request:
            with suppress(FetchFailed):
                reply = await self._reply_to(request, paused["resourceType"], paused["frameId"])
        await resume(session, paused, reply)

    async def _reply_to(self, request: HttpRequest, kind: str, frame: str) -> HttpReply | None:
        if request.method == "OPTIONS":
            return await self._preflight(request)
        if kind == "Document" and frame == self.main_frame:
            return await self._navigate(request)
        if kind in _DRAWS and not is_tracker(request.url):
            return await self._load_needed(request, kind)
        # Any other frame is followed as a link.
        is_question = kind == "Document" and asks_consent(request.url)
        is_style = kind == "Stylesheet" and platform_at(request.url).kind != FONTS  # no font is fetched
        is_wanted = is_question or is_style or kind == "Script"
        if not is_wanted or request.method != "GET" or await self._is_refused(request):
            return None
        if not is_question and (task := asyncio.current_task()):
            self._answering[task] = monotonic() + _FOR_OTHERS
        return await self._load(request, kind)

    async def _preflight(self, request: HttpRequest) -> HttpReply | None:
        """Only the server can allow a POST from another origin. A call that is not sent is noted when it comes."""
        is_for_post = (b"Access-Control-Request-Method", b"POST") in request.headers
        may_post = not (self.has_clicked or is_tracker(request.url))
        if not (is_for_post and may_post) or await self._is_refused(request):
            return _preflight_reply(request.headers)
        return await self._load_needed(request, "Preflight")

    async def _navigate(self, request: HttpRequest) -> HttpReply:
        url = request.url
        if request.method != "GET":
            self.held_back.append(url)
            return _NO_CONTENT
        if self.follows and not self.follows(url):
            self.asked_for.append(url)
            return _NO_CONTENT
        # A page that only asks about cookies sends its visitor back.
        is_way_back = self.follows and url != self.url and url in self._came_from
        if is_way_back or origin_of(url) != self._origin or await self._is_refused(request):
            if self.follows and not is_way_back:
                self.asked_for.append(url)
                return _NO_CONTENT
            self.sent_to = url
            return _BLANK
        try:
            reply = await self._send(request)
        except FetchFailed as failure:
            self.status, self.refusal = 0, failure.outcome
            return _BLANK
        if reply.status != 204 and not reply.header(b"location"):
            self.status = 0 if reply.cut_short else reply.status
            self.missing, self.held_back, self.has_clicked = [], [], False
            self.documents += 1
        return reply

    async def _load_needed(self, request: HttpRequest, kind: str) -> HttpReply | None:
        missing, held_back = self.missing, self.held_back  # those of this document
        is_own_post = request.method == "POST" and kind in _CALLS and not self.has_clicked
        may_be_sent = (request.method in ("GET", "OPTIONS") or is_own_post) and self.requests < _MAX_REQUESTS
        missing.append(request.url)
        if not may_be_sent or await self._is_refused(request):
            held_back.append(request.url)
            return None
        reply = await self._load(request, kind)
        if not _has_failed(reply, kind):
            missing.remove(request.url)
            if kind in _CALLS and len(self.data) < _MOST_KEPT and 0 < len(reply.body) <= _LARGEST_KEPT:
                self.data[request.url] = html_to_unicode(reply.header(b"content-type").decode("latin-1"), reply.body)[1]
        return reply

    async def _is_refused(self, request: HttpRequest) -> bool:
        """Another site's robots.txt is not fetched for the sake of a script, but it is before a POST."""
        is_asked = request.method != "GET" or origin_of(request.url) == self._origin
        return is_asked and bool(await self.network.refusal(request.url))

    async def _load(self, request: HttpRequest, kind: str) -> HttpReply:
        if kind not in ("Script", "Stylesheet"):
            return await self._send(request)
        if request.url not in self._files:
            self._files[request.url] = await self._send(request)
        return self._files[request.url]

    async def _send(self, request: HttpRequest) -> HttpReply:
        self.requests += 1
        if self.requests > _MAX_REQUESTS:
            raise FetchFailed(outcomes.RENDER_FAILED)
        async with self._turns.setdefault(origin_of(request.url), asyncio.Semaphore(_AT_ONCE)):
            return await self.network.fetch(request)


async def resume(session: Any, paused: dict[str, Any], reply: HttpReply | None) -> None:
    """Give the browser the reply to a request that it has paused, or tell it that there is none."""
    with suppress(Exception):  # the page may have moved on
        if reply is None:
            await session.send("Fetch.failRequest", {"requestId": paused["requestId"], "errorReason": "Aborted"})
        else:
            await session.send("Fetch.fulfillRequest", _fulfilment(paused["requestId"], reply))


def _request_in(described: dict[str, Any]) -> HttpRequest | None:
    """Return the request that DevTools describes, unless it is for an icon or for a page that may be wanted later."""
    url = normalise(described["url"] + described.get("urlFragment", ""))
    headers = {name.lower(): value for name, value in described["headers"].items()}
    if not url or headers.get("accept", "").startswith("image/") or "prefetch" in headers.get("sec-purpose", ""):
        return None
    body = b"".join(b64decode(part.get("bytes", "")) for part in described.get("postDataEntries", ()))
    sent = [(name.encode(), value.encode()) for name, value in described["headers"].items()]
    return HttpRequest(url, described["method"], sent, body)


def _has_failed(reply: HttpReply, kind: str) -> bool:
    if reply.cut_short:
        return True
    if kind != "Script":
        return reply.status >= 400 and reply.status != 401  # many pages ask whether the visitor is logged in
    # An error page in a script's place may come with status 200.
    return reply.status >= 400 or (reply.status < 300 and reply.body[:99].lstrip().lower().startswith((b"<!d", b"<h")))


def _preflight_reply(headers: Headers) -> HttpReply:
    """Allow a cross-origin call without asking its server. The call itself is judged next."""
    asked = {name.lower(): value for name, value in headers}
    allowed = [
        (b"Access-Control-Allow-Origin", asked.get(b"origin", b"*")),
        (b"Access-Control-Allow-Headers", asked.get(b"access-control-request-headers", b"*")),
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
