"""The HTTP client of the crawl, `classify URL` and search. It follows no redirect and keeps no cookie."""

import asyncio
import sys
from collections.abc import Coroutine
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeVar

import pycurl
from cachetools import LRUCache

from crawler.download import tls
from crawler.download.failures import E_WEIRD_SERVER_REPLY, FetchFailed
from crawler.download.guard import host_and_port
from crawler.download.messages import HttpReply, HttpRequest
from crawler.download.proxies import Proxies
from crawler.download.resolver import Resolver
from crawler.download.transfer import Route, Transfer
from storage import outcomes

# Beside those in use. By default a process may open 1,024 files on Linux and 256 on macOS; Windows watches 512 sockets.
_CONNECTIONS_KEPT = 600 if sys.platform == "linux" else 64
_IDLE_SECONDS = 5
_T = TypeVar("_T")
_MAX_CERTIFICATE_BYTES = 2**17


def run_blocking(work: Coroutine[Any, Any, _T]) -> _T:
    """Like asyncio.run, whose loop on Windows cannot watch libcurl's sockets."""
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(work)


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
        self._multi.setopt(pycurl.M_MAXCONNECTS, _CONNECTIONS_KEPT)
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
        if code in (E_WEIRD_SERVER_REPLY, pycurl.E_BAD_CONTENT_ENCODING) and can_be_lenient:
            self._sloppy.add(server)
            await asyncio.sleep(self._pause)
            return await self._fetch_by(route, request)
        if is_ordinary:
            self._spare_handles.append(curl)
        return transfer.reply(code)

    async def _perform(self, curl: pycurl.Curl) -> int:
        """Gives libcurl's error code, or 0."""
        try:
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
        curl.setopt(pycurl.SSL_CIPHER_LIST, tls.CIPHERS)
        curl.setopt(pycurl.SSL_VERIFYPEER, self._verify)
        curl.setopt(pycurl.SSL_VERIFYHOST, 2 * self._verify)
        for file, folder in ((pycurl.CAINFO, pycurl.CAPATH), (pycurl.PROXY_CAINFO, pycurl.PROXY_CAPATH)):
            curl.setopt(file, self._authorities)
            curl.setopt(folder, tls.authorities_folder())
        if issuers := self.issuers.get((route.host, route.port)):
            curl.setopt(pycurl.CAINFO_BLOB, issuers)
            curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_PARTIALCHAIN)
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
        wanted = HttpRequest(url, headers=agent, proxy=request.proxy, max_size=_MAX_CERTIFICATE_BYTES)
        # A private server that the user named may keep its issuer on another of its own ports.
        is_named = request.guard and request.guard.names(route.host, route.port)
        if not (is_named and host_and_port(url)[0] == route.host):
            wanted = replace(wanted, guard=request.guard)
        try:
            return (await self.fetch(wanted)).body
        except FetchFailed:
            return b""
