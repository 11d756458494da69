"""The HTTP client of the crawl, `classify URL` and search. It follows no redirect and keeps no cookie."""

import asyncio
import sys
from collections.abc import Coroutine
from contextlib import closing, suppress
from functools import partial
from typing import Any, Self, TypeVar

import pycurl
from cachetools import LRUCache

from crawler.download import tls
from crawler.download.failures import FetchFailed
from crawler.download.guard import host_and_port
from crawler.download.messages import HttpReply, HttpRequest
from crawler.download.proxies import Proxies
from crawler.download.resolver import Resolver
from crawler.download.transfer import Route, Transfer
from recognition.links.extract import resolve_location
from storage import outcomes

_MOST_CONNECTIONS = 728
_OTHER_FILES = 64  # the database, the log, the browser's pipes, look-ups
_ON_WINDOWS = 200  # its event loop watches at most 512 sockets
_MOST_REDIRECTS = 5  # on the way to a certificate
_IDLE_SECONDS = 5
_T = TypeVar("_T")
_MAX_CERTIFICATE_BYTES = 2**17


def run_blocking(work: Coroutine[Any, Any, _T]) -> _T:
    """Like asyncio.run, whose loop on Windows cannot watch libcurl's sockets."""
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(work)


def _connection_limit() -> int:
    """Return how many connections a client may hold, after raising the limit on open files as far as is needed.

    Half are left for the browser's client, and for second tries at a host's other address.
    """
    if sys.platform == "win32":
        return _ON_WINDOWS
    import resource

    files, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * _MOST_CONNECTIONS + _OTHER_FILES
    if 0 <= files < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, most) if most > 0 else wanted, most))
        return max((resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _OTHER_FILES) // 2, 4)
    return _MOST_CONNECTIONS


class HttpClient:
    """Use it within one event loop, and close it. `pause` is the wait before a server is asked the same again."""

    def __init__(self, *, verify: bool = True, use_proxies: bool = True, pause: float = 0) -> None:
        tls.allow_old_handshakes()
        self.resolver = Resolver()
        # The issuers that servers leave out of their chains, as PEM, by host and port.
        self.issuers: LRUCache[tuple[str, int], bytes] = LRUCache(1000)
        self._verify = verify
        self._pause = pause
        self._proxies = Proxies() if use_proxies else None
        self._authorities = tls.authorities_file()
        self._multi = pycurl.AsyncCurlMulti()
        connections = _connection_limit()
        self._multi.setopt(pycurl.M_MAXCONNECTS, connections)
        self._multi.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, connections)  # an idle one is closed to make room
        self._room = asyncio.Semaphore(connections)  # to wait in libcurl would count against the time-out
        self._spare_handles: list[pycurl.Curl] = []
        self._sloppy: set[tuple[str, int]] = set()  # servers whose replies libcurl refuses

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self.resolver.close()
        await self._multi.aclose()

    async def fetch(self, request: HttpRequest) -> HttpReply:
        """Raises FetchFailed if there is no reply. A reply of any status is returned."""
        route = await self._route(request)
        if request.before_sending and route.addresses:
            await request.before_sending(route.addresses[0])
        return await self._fetch_by(route, request)

    async def _route(self, request: HttpRequest) -> Route:
        route = Route(*host_and_port(request.url), request.proxy or "")
        if request.guard and not request.guard.allows(route.host, route.port):
            raise FetchFailed(outcomes.PRIVATE_ADDRESS)
        if request.proxy is None and self._proxies:
            route.proxy = self._proxies.choose(request.url.partition(":")[0], route.host, route.port) or ""
        if not route.proxy:
            route.addresses = await self.resolver.addresses(route.host)
        return route

    async def _fetch_by(self, route: Route, request: HttpRequest) -> HttpReply:
        server = route.host, route.port
        can_be_lenient = request.method == "GET"
        if can_be_lenient and server in self._sloppy:
            return await self._fetch_leniently(route, request)
        is_ordinary = server not in self.issuers
        curl = self._spare_handles.pop() if is_ordinary and self._spare_handles else self._new_handle(route)
        transfer = Transfer(curl, request, route)
        code = await self._perform(curl)
        if code == pycurl.E_PEER_FAILED_VERIFICATION and is_ordinary and await self._find_issuers(route, request):
            return await self._fetch_by(route, request)
        if code and can_be_lenient and transfer.was_too_sloppy(code):
            self._sloppy.add(server)
            await asyncio.sleep(self._pause)
            return await self._fetch_by(route, request)
        if is_ordinary:
            self._spare_handles.append(curl)
        return transfer.reply(code)

    async def _perform(self, curl: pycurl.Curl) -> int:
        """Gives libcurl's error code, or 0."""
        try:
            async with self._room:
                await self._multi.add_handle(curl)
        except pycurl.error as error:
            return int(error.args[0])
        return 0

    async def _fetch_leniently(self, route: Route, request: HttpRequest) -> HttpReply:
        transfer = Transfer(self._new_handle(route), request, route)
        try:
            await asyncio.to_thread(transfer.perform_leniently)
        except pycurl.error as error:
            return transfer.reply(int(error.args[0]))
        return transfer.reply(0)

    def _new_handle(self, route: Route) -> pycurl.Curl:
        curl = pycurl.Curl()
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.NOPROXY, "")  # libcurl would read no_proxy too, and pass over a request's own proxy
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.MAXAGE_CONN, _IDLE_SECONDS)
        curl.setopt(pycurl.BUFFERSIZE, 2**16)
        curl.setopt(pycurl.SSL_VERIFYPEER, self._verify)
        curl.setopt(pycurl.SSL_VERIFYHOST, 2 * self._verify)
        tls.set_up(curl, self._authorities)
        if issuers := self.issuers.get((route.host, route.port)):
            curl.setopt(pycurl.CAINFO_BLOB, issuers)
            curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_PARTIALCHAIN | pycurl.SSLOPT_NO_REVOKE)
        return curl

    async def _find_issuers(self, route: Route, request: HttpRequest) -> bool:
        from crawler.download.chains import complete_chain

        # A handshake alone, to read the certificates. Nothing is sent over it.
        with closing(self._new_handle(route)) as curl:
            Transfer(curl, request, route)
            curl.setopt(pycurl.SSL_VERIFYPEER, False)
            curl.setopt(pycurl.SSL_SESSIONID_CACHE, False)
            curl.setopt(pycurl.OPT_CERTINFO, True)
            curl.setopt(pycurl.CONNECT_ONLY, True)
            await self._perform(curl)
            sent = [dict(details)[b"Cert"] for details in curl.getinfo_raw(pycurl.INFO_CERTINFO)]
        issuers = await complete_chain(sent, partial(self._certificate_at, route, request)) if sent else None
        if issuers:
            self.issuers[route.host, route.port] = issuers
        return bool(issuers)

    async def _certificate_at(self, route: Route, request: HttpRequest, url: str) -> bytes:
        agent = [header for header in request.headers if header[0].lower() == b"user-agent"]
        # A private server that the user named may keep its issuer on another of its own ports.
        is_named = request.guard and request.guard.names(route.host, route.port)
        for _ in range(_MOST_REDIRECTS):
            guard = None if is_named and host_and_port(url)[0] == route.host else request.guard
            wanted = HttpRequest(url, headers=agent, proxy=request.proxy, max_size=_MAX_CERTIFICATE_BYTES, guard=guard)
            try:
                reply = await self.fetch(wanted)
            except FetchFailed:
                break
            if not 300 <= reply.status < 400:
                return reply.body
            url = resolve_location(url, reply.header(b"location")) or ""
            if not url.startswith("http:"):  # over https this could lead round in a circle
                break
        return b""
