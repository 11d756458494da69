"""Fetching a page outside a crawl."""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from urllib.parse import unquote_to_bytes, urlsplit

from ada_url import normalize_url

from crawler.download.client import HttpClient, run_blocking
from crawler.download.cookie_jar import Cookies
from crawler.download.failures import FetchFailed
from crawler.download.guard import AddressGuard
from crawler.download.messages import HttpReply, HttpRequest
from crawler.settings import DEFAULT_REQUEST_HEADERS, REDIRECT_MAX_TIMES, USER_AGENT
from formscout.inputs.source import READ_LIMIT, Source
from recognition.errors import InputError, UnreadablePage
from recognition.hosts import normalise, origin_of, without_password
from recognition.links.extract import resolve_location
from storage import outcomes

MAX_SECONDS = 30
REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS = {**DEFAULT_REQUEST_HEADERS, "User-Agent": USER_AGENT, "Accept-Encoding": "gzip, deflate"}
REASONS = {
    outcomes.DNS: "the host's name is not known",
    outcomes.TLS: "the connection is not secure: its certificate or handshake was refused",
    outcomes.TIMEOUT: f"no full answer came within {MAX_SECONDS} seconds",
    outcomes.CONNECTION: "the connection failed",
    outcomes.PROXY: "the proxy cannot be reached, or refuses",
    outcomes.PRIVATE_ADDRESS: "it leads to a private address",
    outcomes.ROBOTS: "robots.txt forbids it",
    outcomes.ROBOTS_UNAVAILABLE: "the site's robots.txt cannot be read",
    outcomes.REDIRECT: "the page has moved to another site",
    outcomes.RENDER_FAILED: "the page did not work in the browser",
}


def check_url(typed: str) -> str:
    """The URL as it is requested."""
    url = normalise(typed)
    if url is None:
        raise InputError(f"{without_password(typed)[:200]} is not an http or https URL")
    return url


def fetch(typed: str) -> Source:
    try:
        return run_blocking(asyncio.wait_for(_fetch(typed), MAX_SECONDS))
    except UnreadablePage as error:
        failure = error
    except (FetchFailed, TimeoutError) as error:
        outcome = error.outcome if isinstance(error, FetchFailed) else outcomes.TIMEOUT
        failure = UnreadablePage(outcome, REASONS[outcome])
    return Source(without_password(typed), failure, check_url(typed))


async def _fetch(typed: str) -> Source:
    url = check_url(typed)
    guard = AddressGuard([url])
    async with HttpClient() as client:

        async def send(request: HttpRequest) -> HttpReply:
            headers = [*request.headers, *_login(request.url, typed)]
            return await client.fetch(replace(request, headers=headers, guard=guard))

        return source_of(typed, *await follow(send, page_request(url), Cookies()))


def page_request(url: str, more_headers: Mapping[str, str] | None = None) -> HttpRequest:
    headers = [(name.encode(), value.encode()) for name, value in {**_HEADERS, **(more_headers or {})}.items()]
    # One that is too long is refused by the parser, by name.
    return HttpRequest(url, headers=headers, timeout=MAX_SECONDS, max_size=READ_LIMIT + 1, truncate=True)


async def follow(
    send: Callable[[HttpRequest], Awaitable[HttpReply]], request: HttpRequest, cookies: Cookies
) -> tuple[str, HttpReply]:
    """Return the address and the reply at the end of the request's redirects."""
    for _ in range(REDIRECT_MAX_TIMES + 1):
        cookie = cookies.header_for(request.url)
        reply = await send(replace(request, headers=[*request.headers, (b"Cookie", cookie)]) if cookie else request)
        cookies.keep(request.url, [value for name, value in reply.headers if name.lower() == b"set-cookie"])
        if reply.status not in REDIRECTS:
            return request.url, reply
        location = reply.header(b"location")
        if not (following := location.strip() and resolve_location(request.url, location)):
            raise UnreadablePage(outcomes.BAD_REDIRECT, "it redirects to something that is no http or https URL")
        request = replace(request, url=following)
        if reply.status < 307:
            headers = [pair for pair in request.headers if pair[0] not in (b"Content-Type", b"Origin")]
            request = replace(request, method="GET", headers=headers, body=b"")
    raise UnreadablePage(outcomes.BAD_REDIRECT, f"it redirects more than {REDIRECT_MAX_TIMES} times")


def _login(url: str, typed: str) -> list[tuple[bytes, bytes]]:
    """A name and password in the typed URL go to its own host only."""
    given = urlsplit(normalize_url(typed))
    if not given.username or origin_of(url) != origin_of(check_url(typed)):
        return []
    return [(b"Authorization", b"Basic " + b64encode(unquote_to_bytes(f"{given.username}:{given.password or ''}")))]


def source_of(typed: str, url: str, reply: HttpReply) -> Source:
    if reply.status >= 300:
        raise UnreadablePage(outcomes.http(reply.status), f"the server answered with status {reply.status}")
    return Source(without_password(typed), reply.body, url, reply.header(b"content-type").decode("latin-1") or None)
