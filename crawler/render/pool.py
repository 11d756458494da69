"""Run scrapy-playwright's requests with a deadline, in a browser that is replaced now and then."""

import asyncio
import logging
import os
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.internals import in_playwright_loop, start_playwright

logger = logging.getLogger(__name__)
_CLOSING_SECONDS = 5
_STARTING_SECONDS = 30
_RENDERS_PER_BROWSER = 40
_SWITCHES = [
    # The crawl's client answers the tabs' requests. Anything else, such as a WebSocket, finds no way out.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
]
_NO_NETWORK = {"server": "http://nowhere.invalid", "bypass": "<-loopback>"}


class BrowserPool:
    """Each browser is one of scrapy-playwright's download handlers. Only one takes new pages."""

    def __init__(self, crawler: Crawler, program: str) -> None:
        self._crawler = crawler
        self._program = program
        self._starting = asyncio.Lock()
        self._current: Any = None
        self._users: dict[Any, int] = {}  # the renders under way in each browser
        self._renders = 0
        self._has_warned = False

    async def run(self, request: Request, drawn: Future[None], seconds: float) -> None:
        """Load the request in a context of its own, until it is `drawn` or the time is up.

        scrapy-playwright is not left to finish: it would wait for the page's load event, which may never come.
        """
        browser = await self._take_browser()
        request.meta["playwright_include_page"] = True
        name = request.meta["playwright_context"] = f"render-{self._renders}"
        # Cancelling would not reach into another thread. Closing the context ends the download wherever it runs.
        download = asyncio.create_task(browser.download_request(request))
        download.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            await _until_started(browser, download)
            ends = [download, asyncio.wrap_future(drawn)]
            ended, _ = await asyncio.wait(ends, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if not ended:
                raise TimeoutError
            ended.pop().result()
        except Exception as error:
            if not hasattr(browser, "browser"):
                self._warn_once(error)
            raise
        finally:
            await self._leave(browser, name)

    def _warn_once(self, error: Exception) -> None:
        if not self._has_warned:
            self._has_warned = True
            reason = str(error).partition("\n")[0]
            if "sandbox" in str(error).lower().replace("--no-sandbox", ""):
                reason = "its sandbox cannot start here; FORMSCOUT_CHROMIUM_SANDBOX=off does without"
            logger.warning("Could not start %s: %s", self._program, reason)

    async def _take_browser(self) -> Any:
        async with self._starting:
            if self._current is None or self._renders % _RENDERS_PER_BROWSER == 0:
                self._current = await self._start()
                await self._close_unused()
            self._renders += 1
            self._users[self._current] += 1
            return self._current

    async def _start(self) -> Any:
        from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

        browser = ScrapyPlaywrightDownloadHandler.from_crawler(self._crawler)
        browser.config.target_closed_max_retries = 0
        browser.config.launch_options = {
            "executable_path": self._program,
            "args": _SWITCHES,
            "chromium_sandbox": _wants_sandbox(),
            "proxy": _NO_NETWORK,
        }
        self._users[browser] = 0
        await start_playwright(browser)
        return browser

    async def _leave(self, browser: Any, name: str) -> None:
        try:
            if wrapper := browser.context_wrappers.get(name):
                await asyncio.wait_for(in_playwright_loop(browser, wrapper.context.close()), _CLOSING_SECONDS)
        except Exception:
            if browser is self._current:  # it no longer answers
                self._current = None
        self._users[browser] -= 1
        await self._close_unused()

    async def _close_unused(self) -> None:
        # scrapy-playwright's thread ends for good with its last handler, so one is always kept.
        if self._current is None:
            return
        unused = [browser for browser, users in self._users.items() if not users and browser is not self._current]
        for browser in unused:
            del self._users[browser]
        await asyncio.gather(*map(_close, unused))

    async def close(self) -> None:
        for browser in list(self._users):
            await _close(browser)


async def _until_started(browser: Any, download: asyncio.Task[Any]) -> None:
    """The browser's start, which is slow on a busy machine, does not count against its first page."""
    async with asyncio.timeout(_STARTING_SECONDS):
        while not hasattr(browser, "browser") and not download.done():
            await asyncio.wait([download], timeout=0.1)


def _wants_sandbox() -> bool:
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium refuses its sandbox to root
    return not is_root and os.environ.get("FORMSCOUT_CHROMIUM_SANDBOX", "").lower() != "off"


async def _close(browser: Any) -> None:
    try:
        await asyncio.wait_for(browser.close(), _CLOSING_SECONDS)
    except Exception:
        with suppress(Exception):  # stopping Playwright's driver kills what it started
            await asyncio.wait_for(in_playwright_loop(browser, browser.browser_provider.close()), _CLOSING_SECONDS)
