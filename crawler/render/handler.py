"""Scrapy's download handler for rendered pages: scrapy-playwright, with a deadline and a browser that is replaced."""

import asyncio
import logging
import os
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.download.failures import FetchFailed
from crawler.internals import start_playwright
from crawler.politeness.robots import robots_url
from crawler.render.gate import Gate
from storage import outcomes

logger = logging.getLogger(__name__)
RENDER_SECONDS = 20
_CLOSING_SECONDS = 5
_RENDERS_PER_BROWSER = 40
_RENDERS_AT_ONCE = 2
_SWITCHES = [
    "--disable-quic",
    # Autofill would describe each form to Google. This list replaces Playwright's, so it repeats what matters of that.
    "--disable-features=AutofillServerCommunication,HttpsUpgrades,MediaRouter,OptimizationHints,Translate",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
]


class RenderHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl: Any = crawler.spider.crawl  # type: ignore[union-attr]
        self._gate = Gate(self._crawl.guard)
        self._gate_url = ""
        self._starting = asyncio.Lock()
        self._room = asyncio.Semaphore(_RENDERS_AT_ONCE)
        self._current: Any = None
        self._users: dict[Any, int] = {}  # the renders under way in each browser
        self._renders = 0

    async def download_request(self, request: Request) -> Response:
        async with self._room:
            return await self._download(request)

    async def _download(self, request: Request) -> Response:
        browser = await self._browser()
        name = f"render-{self._renders}"
        try:
            async with asyncio.timeout(RENDER_SECONDS):
                return await self._render(browser, name, request.url)
        except Exception as error:
            launch_failed = not hasattr(browser, "browser")
            logger.log(
                logging.WARNING if launch_failed else logging.DEBUG, "Could not render %s: %r", request.url, error
            )
            raise FetchFailed(outcomes.RENDER_FAILED) from None
        finally:
            await self._leave(browser, name)

    async def _render(self, browser: Any, name: str, url: str) -> Response:
        from scrapy_playwright.page import PageMethod

        from crawler.render.tab import Tab

        tab = Tab(url, self._is_allowed)
        context = {
            "proxy": {"server": self._gate_url, "bypass": "<-loopback>"},
            "user_agent": self.crawler.settings["USER_AGENT"],
            "ignore_https_errors": not self.crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            "service_workers": "block",
            "accept_downloads": False,
        }
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_context": name,
            "playwright_context_kwargs": context,
            "playwright_page_init_callback": tab.prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [PageMethod(tab.wait_until_drawn)],
        }
        try:
            reply = await browser.download_request(Request(url, meta=meta))
        except Exception:
            if not tab.sent_to:
                raise
        if tab.sent_to:
            return Response(url, 302, {"Location": tab.sent_to})
        return Response(
            url, reply.status, {"Content-Type": "text/html; charset=utf-8"}, reply.text.encode(errors="replace")
        )

    def _is_allowed(self, url: str) -> bool:
        rules = self._crawl.robots.get(robots_url(url))
        return not rules or not rules.refusal(url)

    async def _browser(self) -> Any:
        async with self._starting:
            self._gate_url = self._gate_url or await self._gate.open()
            if self._current is None or self._renders % _RENDERS_PER_BROWSER == 0:
                self._current = await self._start()
                await self._close_unused()
            self._renders += 1
            self._users[self._current] += 1
            return self._current

    async def _start(self) -> Any:
        from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

        browser = ScrapyPlaywrightDownloadHandler.from_crawler(self.crawler)
        browser.process_request_headers = None
        browser.config.launch_options = {
            "executable_path": self._crawl.browser,
            "args": _SWITCHES,
            "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),  # it cannot start so as root
            "proxy": {"server": "http://nowhere.invalid"},  # for the browser's own traffic; pages get the gate
        }
        self._users[browser] = 0
        await start_playwright(browser)
        return browser

    async def _leave(self, browser: Any, name: str) -> None:
        try:
            if wrapper := browser.context_wrappers.get(name):
                await asyncio.wait_for(wrapper.context.close(), _CLOSING_SECONDS)
        except Exception:
            self._current = None if browser is self._current else self._current
        self._users[browser] -= 1
        await self._close_unused()

    async def _close_unused(self) -> None:
        for browser in [
            browser for browser, users in self._users.items() if not users and browser is not self._current
        ]:
            if self._users.pop(browser, None) is not None:
                await _close(browser)

    async def close(self) -> None:
        await asyncio.gather(*map(_close, self._users))
        if self._gate_url:
            self._gate.close()


async def _close(browser: Any) -> None:
    try:
        await asyncio.wait_for(browser.close(), _CLOSING_SECONDS)
    except Exception:
        with suppress(Exception):  # stopping Playwright's driver kills what it started
            await asyncio.wait_for(browser.browser_provider.close(), _CLOSING_SECONDS)
