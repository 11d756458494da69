"""Scrapy's download handler for rendered pages."""

from functools import partial
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.download.client import HttpClient
from crawler.download.failures import FetchFailed
from crawler.items import HELD_BACK, INCOMPLETE
from crawler.politeness.agent import NAME
from crawler.render.chromium import Chromium
from crawler.render.network import Network
from crawler.render.routine import Routine
from crawler.render.tab import Tab
from crawler.render.traffic import Traffic
from recognition.errors import UnreadablePage
from recognition.judge import judge
from recognition.page import parse_page
from storage import outcomes

_TIME_OUTS_FOR_A_VISIT = 1.5  # it may load the page more than once


class RenderHandler(BaseDownloadHandler):
    """Settings: DOWNLOAD_TIMEOUT, DOWNLOAD_VERIFY_CERTIFICATES, HTTPPROXY_ENABLED, ROBOTSTXT_*."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl: Any = crawler.spider.crawl  # type: ignore[union-attr]
        self._settings = settings = crawler.settings
        self._browser = Chromium(self._crawl.browser)
        self._client = HttpClient(
            verify=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"), use_proxies=settings.getbool("HTTPPROXY_ENABLED")
        )

    async def download_request(self, request: Request) -> Response:
        settings, meta = self._settings, request.meta
        network = Network(
            self._client,
            self._crawl.guard,
            self._crawl.robots if settings.getbool("ROBOTSTXT_OBEY") else None,
            (meta["proxy"] or "") if "proxy" in meta else None,
            _header(request, "User-Agent"),
            _header(request, "Accept-Language") or "en",
            settings["ROBOTSTXT_USER_AGENT"] or NAME,
        )
        traffic = Traffic(request.url, network, (meta["visit"].queued.chain or "").split())
        seconds = _TIME_OUTS_FOR_A_VISIT * settings.getfloat("DOWNLOAD_TIMEOUT")
        return await self._browser.visit(traffic, partial(self._draw, request), seconds)

    async def _draw(self, request: Request, tab: Tab) -> Response:
        await tab.load(_header(request, "Cookie"), _header(request, "Referer"))
        routine, traffic = Routine(tab, self._crawl.links.words, self._has_form), tab.traffic
        html = await routine.page_for_crawl()
        cookies = await tab.page.context.cookies(request.url) if routine.has_moved else []
        headers: dict[str, Any] = {"Set-Cookie": list(map(_set_cookie, cookies))} if cookies else {}
        if traffic.sent_to:
            return Response(request.url, 302, headers | {"Location": traffic.sent_to})
        if not traffic.status:
            raise FetchFailed(outcomes.RENDER_FAILED)
        request.meta["loaded"] = traffic.data
        flags = [INCOMPLETE] * bool(traffic.missing) + [HELD_BACK] * bool(traffic.held_back or routine.is_stopped)
        headers["Content-Type"] = "text/html; charset=utf-8"
        return Response(request.url, traffic.status, headers, html.encode(errors="replace"), flags)

    def _has_form(self, html: str) -> bool:
        options = self._crawl.options
        try:
            return bool(judge(parse_page(html), self._crawl.topic, options.method, options.threshold).match)
        except UnreadablePage:
            return False

    async def close(self) -> None:
        await self._browser.close()
        await self._client.close()


def _header(request: Request, name: str) -> str:
    return (request.headers.get(name) or b"").decode(errors="replace")


def _set_cookie(cookie: Any) -> str:
    domain = f"; Domain={cookie['domain']}" if cookie["domain"].startswith(".") else ""
    return f"{cookie['name']}={cookie['value']}; Path={cookie['path']}{domain}"
