"""The checks that every request passes before a page sees it, and the headers that every reply carries."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawler.seeds.formats import MAX_FILE_BYTES
from formscout.web.access import Access
from formscout.web.pages.sign_in import ask_to_sign_in
from formscout.web.rendering import refusal, too_large
from recognition.page import MAX_PAGE_BYTES

_MAX_FORM_BYTES = 64 * 2**10
_UPLOAD_LIMITS = {"/try": MAX_PAGE_BYTES, "/sheets": MAX_FILE_BYTES}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


class Guard:
    """Middleware that refuses a request from the wrong host, origin or person, or one that is too large."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app = app
        self.access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(Request(scope)) if scope["type"] == "http" else None
        await (objection or self.app)(scope, receive, send_with_headers)

    def _objection(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if not self.access.answers_to(request.headers.get("host", "")):
            return PlainTextResponse("Unknown host name. `formscout serve --allow-host NAME` adds one.\n", 400)
        # Following a link of the digest teaches the reader's tree, so that is a change too.
        if (request.method not in ("GET", "HEAD") or path.startswith("/open/")) and _from_elsewhere(request):
            return refusal(request, 403, "Another site may not change anything here.")
        if not _is_open_to_all(path) and not self.access.admits(request):
            return ask_to_sign_in(request)
        if "transfer-encoding" in request.headers:
            return refusal(request, 411, "A request must state its length.")
        limit = _UPLOAD_LIMITS.get(path, _MAX_FORM_BYTES)
        if int(request.headers.get("content-length", 0)) > limit * 3 // 2:  # a file that is sent again is in Base64
            return too_large(request, limit)
        return None


def _is_open_to_all(path: str) -> bool:
    return path in ("/sign-in", "/sign-out") or path.startswith("/static/")


def _from_elsewhere(request: Request) -> bool:
    """Going by what browsers add and pages cannot forge. A program that sends none of it is the user's own."""
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return True
    source = request.headers.get("origin") or request.headers.get("referer")
    return source is not None and source.lower().split("/")[2:3] != [request.headers["host"].lower()]
