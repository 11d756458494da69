"""Fetching a URL that the user typed."""

import asyncio
from contextlib import suppress

import aiohttp
from ada_url import join_url, normalize_url
from yarl import URL

from crawler.download.body import read_body
from crawler.download.failures import outcome_of
from crawler.download.guard import AddressGuard, PrivateAddress
from crawler.download.proxies import Proxies
from crawler.replies import MAX_REDIRECTS, REDIRECTS
from crawler.settings import DEFAULT_REQUEST_HEADERS, USER_AGENT
from crawler.urls import normalise, without_password
from formscout.inputs.source import READ_LIMIT, Source
from recognition.errors import InputError, UnreadablePage
from storage import outcomes

MAX_SECONDS = 30
_HEADERS = {**DEFAULT_REQUEST_HEADERS, "User-Agent": USER_AGENT}
_REASONS = {
    outcomes.DNS: "the host's name is not known",
    outcomes.TLS: "the connection is not secure: its certificate or handshake was refused",
    outcomes.TIMEOUT: f"no full answer came within {MAX_SECONDS} seconds",
    outcomes.CONNECTION: "the connection failed",
    outcomes.PROXY: "the proxy cannot be reached",
    outcomes.PRIVATE_ADDRESS: "it redirects to a private address",
}


def check_url(typed: str) -> str:
    """The URL as it is requested."""
    url = normalise(typed)
    if url is None:
        raise InputError(f"{without_password(typed)[:200]} is not an http or https URL")
    return url


def fetch(typed: str) -> Source:
    try:
        return asyncio.run(asyncio.wait_for(_follow(typed, Proxies()), MAX_SECONDS))
    except UnreadablePage as error:
        failure = error
    except (aiohttp.ClientError, OSError, UnicodeError, PrivateAddress) as error:
        failure = UnreadablePage(outcome_of(error), _REASONS[outcome_of(error)])
    return Source(without_password(typed), failure, check_url(typed))


async def _follow(typed: str, proxies: Proxies) -> Source:
    url = check_url(typed)
    guard, cookies = AddressGuard([url]), aiohttp.CookieJar(unsafe=True)  # "unsafe" lets an IP address have cookies
    for _ in range(MAX_REDIRECTS + 1):
        target = URL(url, encoded=True)
        host, port = target.raw_host or "", target.port or 0
        guard.check(host, port)
        proxy = proxies.choose(target.scheme, host, port)
        async with (
            # The user's proxy may well be on a private address.
            aiohttp.TCPConnector(resolver=None if proxy else guard) as connector,
            aiohttp.ClientSession(connector=connector, cookie_jar=cookies, headers=_HEADERS) as session,
            session.get(_with_login(target, typed), proxy=proxy, allow_redirects=False) as reply,
        ):
            if reply.status not in REDIRECTS:
                return Source(without_password(typed), await _body(reply), url, reply.headers.get("Content-Type"))
            url = _next_url(url, reply.headers.get("Location", ""))
    raise UnreadablePage(outcomes.BAD_REDIRECT, f"it redirects more than {MAX_REDIRECTS} times")


def _with_login(target: URL, typed: str) -> URL:
    """A name and password in the typed URL go to its own host only."""
    given = URL(normalize_url(typed), encoded=True)
    if given.user and given.origin() == target.origin():
        return target.with_user(given.user).with_password(given.password)
    return target


def _next_url(url: str, location: str) -> str:
    with suppress(ValueError):
        if following := normalise(join_url(url, location)):
            return following
    raise UnreadablePage(outcomes.BAD_REDIRECT, "it redirects to something that is not a web address")


async def _body(reply: aiohttp.ClientResponse) -> bytes:
    if reply.status >= 300:
        raise UnreadablePage(outcomes.http(reply.status), f"the server answered with status {reply.status}")
    return await read_body(reply, READ_LIMIT)
