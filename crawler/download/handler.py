"""Scrapy's download handler for http and https, on aiohttp.

It replaces the stock handler and its middlewares, which take twice the CPU and cannot check the address connected to.
"""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import aiohttp
from cachetools import LRUCache
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from crawler.download.body import read_body
from crawler.download.failures import FetchFailed, outcome_of
from crawler.download.guard import AddressGuard, PrivateAddress
from crawler.download.proxies import Proxies
from crawler.urls import site_of
from storage import outcomes

_HEADERS_READ = frozenset({b"content-type", b"location", b"etag", b"last-modified", b"retry-after", b"refresh"})
_MAY_BE_HTML = frozenset(
    {"text/html", "application/xhtml+xml", "application/xml", "text/xml", "application/octet-stream"}
)
_MAX_COOKIES = 50  # for each site


class HttpHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._guard: AddressGuard = crawler.spider.crawl.guard  # type: ignore[union-attr]
        self._proxies = Proxies()
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._cookies: LRUCache[str, aiohttp.CookieJar] = LRUCache(2000)
        # The user's proxy may well be on a private address, so only direct connections are resolved by the guard.
        self._direct, self._proxied = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    resolver=resolver,
                    keepalive_timeout=5,
                    ssl=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
                ),
                headers={**settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": settings["USER_AGENT"]},
                timeout=aiohttp.ClientTimeout(total=settings.getfloat("DOWNLOAD_TIMEOUT")),
                cookie_jar=aiohttp.DummyCookieJar(),
                max_field_size=2**16,
            )
            for resolver in (self._guard, aiohttp.ThreadedResolver())
        )
        _make_room_for_many_hosts(settings.getint("CONCURRENT_REQUESTS"))

    async def download_request(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except (aiohttp.ClientError, OSError, ValueError, PrivateAddress) as error:
            raise FetchFailed(outcome_of(error)) from None

    async def _download(self, request: Request) -> Response:
        url = URL(request.url, encoded=True)
        host, port = url.raw_host or "", url.port or 0
        self._guard.check(host, port)
        proxy = self._proxies.choose(url.scheme, host, port)
        jar = self._cookies.get(site_of(request.url))
        async with (self._proxied if proxy else self._direct).get(
            url,
            headers=request.meta.get("conditions"),
            cookies=jar.filter_cookies(url) if jar else None,
            proxy=proxy,
            allow_redirects=False,
        ) as reply:
            if "Set-Cookie" in reply.headers:
                self._keep_cookies(site_of(request.url), reply)
            body = await self._read(reply, request.meta.get("html_only", False)) if reply.status < 300 else b""
            headers = {name: value for name, value in reply.raw_headers if name.lower() in _HEADERS_READ}
        return Response(request.url, reply.status, headers, body)

    async def _read(self, reply: aiohttp.ClientResponse, html_only: bool) -> bytes:
        if html_only and reply.content_type not in _MAY_BE_HTML:
            raise FetchFailed(outcomes.NOT_HTML)
        body = await read_body(reply, self._max_size)
        if len(body) > self._max_size:
            raise FetchFailed(outcomes.TOO_LARGE)
        return body

    def _keep_cookies(self, site: str, reply: aiohttp.ClientResponse) -> None:
        jar = self._cookies.get(site)
        if jar is None or len(jar) > _MAX_COOKIES:
            jar = self._cookies[site] = aiohttp.CookieJar(unsafe=True)  # "unsafe" lets an IP address have cookies
        jar.update_cookies(reply.cookies, reply.url)

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()


def _make_room_for_many_hosts(concurrency: int) -> None:
    """A slow name look-up must not hold up the others, nor idle connections use up the open files."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(max(concurrency, 8)))
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 10_000)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
