"""Scrapy's download handler for rendered pages."""

import asyncio
import logging
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.download.client import HttpClient
from crawler.download.failures import FetchFailed
from crawler.download.messages import Headers, HttpReply, HttpRequest
from crawler.politeness.robots import robots_url
from crawler.render.pool import BrowserPool
from recognition.judge import judge
from recognition.page import parse_page
from storage import outcomes

logger = logging.getLogger(__name__)
INCOMPLETE = "incomplete"  # a response's flag: a script or its data did not arrive
_FOR_DRAWING = 0.75  # of the time-out; the rest is for reading the page
_RENDERS_AT_ONCE = 2
_MAX_SCRIPT_BYTES = 20 * 2**20


class RenderHandler(BaseDownloadHandler):
    """Renders with scrapy-playwright. Settings: DOWNLOAD_TIMEOUT, DOWNLOAD_VERIFY_CERTIFICATES, HTTPPROXY_ENABLED."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl: Any = crawler.spider.crawl  # type: ignore[union-attr]
        self._browsers = BrowserPool(crawler, self._crawl.browser)
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._room = asyncio.Semaphore(_RENDERS_AT_ONCE)
        self._loop = asyncio.get_running_loop()
        self._client = HttpClient(
            verify=crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            use_proxies=crawler.settings.getbool("HTTPPROXY_ENABLED"),
        )

    async def download_request(self, request: Request) -> Response:
        # These import Playwright, which a crawl without the render extra lacks.
        from crawler.render.tab import Tab
        from crawler.render.traffic import Traffic

        rules = self._crawl.robots.get(robots_url(request.url))
        traffic = Traffic(request.url, partial(self._fetch, request), rules)
        tab = Tab(traffic, self._crawl.links.words, self._has_form, _FOR_DRAWING * self._timeout)
        try:
            async with self._room:
                await self._browsers.run(self._request_for(request, tab), tab.drawn, self._timeout)
        except Exception as error:
            logger.debug("Could not render %s: %r", request.url, error)
        if traffic.sent_to:
            return Response(request.url, 302, {"Location": traffic.sent_to})
        if not (tab.html and traffic.status):
            raise FetchFailed(outcomes.RENDER_FAILED)
        headers, body = {"Content-Type": "text/html; charset=utf-8"}, tab.html.encode(errors="replace")
        return Response(request.url, traffic.status, headers, body, [INCOMPLETE] if traffic.is_incomplete else None)

    def _request_for(self, request: Request, tab: Any) -> Request:
        from scrapy_playwright.page import PageMethod

        agent, languages, referer = (_header(request, name) for name in ("User-Agent", "Accept-Language", "Referer"))
        context = {
            "user_agent": agent,
            "locale": (languages or "en").partition(",")[0].partition(";")[0],
            "service_workers": "block",
            "accept_downloads": False,
        }
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_context_kwargs": context,
            "playwright_page_init_callback": tab.prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "referer": referer},
            "playwright_page_methods": [PageMethod(tab.draw)],
        }
        return Request(request.url, headers={"Cookie": request.headers.get("Cookie")}, meta=meta)

    async def _fetch(self, page: Request, url: str, headers: Headers) -> HttpReply:
        """The tab calls this from Playwright's event loop, which on Windows is another thread's."""
        proxy = (page.meta["proxy"] or "") if "proxy" in page.meta else None
        guard = self._crawl.guard
        request = HttpRequest(url, headers=headers, proxy=proxy, max_size=_MAX_SCRIPT_BYTES, guard=guard)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._client.fetch(request), self._loop))

    def _has_form(self, html: str) -> bool:
        options = self._crawl.options
        return bool(judge(parse_page(html), self._crawl.topic, options.method, options.threshold).match)

    async def close(self) -> None:
        await self._browsers.close()
        await self._client.close()


def _header(request: Request, name: str) -> str | None:
    value = request.headers.get(name)
    return value.decode(errors="replace") if value else None
