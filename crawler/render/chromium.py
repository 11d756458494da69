"""A Chromium with no network of its own, which gives each visit a tab and a profile to itself."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from threading import Thread
from typing import Any, TypeVar

from playwright import async_api as playwright

from crawler.download.failures import FetchFailed
from crawler.render.network import in_loop
from crawler.render.tab import Tab
from crawler.render.traffic import Traffic, resume
from storage import outcomes

logger = logging.getLogger(__name__)
T = TypeVar("T")
Steps = Callable[[Tab], Awaitable[T]]
_CLOSING_SECONDS, _STARTING_SECONDS = 10, 60
_OVERTIME = 1.25  # to read the page when a visit's time is up. One that takes longer hangs
_TABS_AT_ONCE = min(2 * (os.cpu_count() or 1), 8)  # they mostly wait for the network
_FEATURES_OFF = [
    # Each profile would load its address bar's pop-ups and start a spare process: two thirds of a small page's CPU.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
    # Chromium heeds only the last such list, so this one needs what Playwright turns off to drive it.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect,ThirdPartyStoragePartitioning",
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding,TcpPortRandomizationWin",
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
    "msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn",
]
LIGHT_BROWSER = f"--disable-features={','.join(_FEATURES_OFF)}"
_SWITCHES = [
    LIGHT_BROWSER,
    # The crawl's client answers the tabs' requests. Anything else, such as a WebSocket, finds no way out.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
]


class Chromium:
    """Runs in a thread of its own, since on Windows no one event loop can serve both libcurl and Playwright."""

    def __init__(self, program: str) -> None:
        self._program = program
        self._loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)()  # the first is Windows'
        self._room, self._starting = asyncio.Semaphore(_TABS_AT_ONCE), asyncio.Lock()
        self._driver: playwright.Playwright | None = None
        self._browser: playwright.Browser | None = None
        self._traffic: dict[str, Traffic] = {}  # by the id of its profile
        self._has_warned = False
        Thread(target=self._loop.run_forever, name="browser", daemon=True).start()

    async def visit(self, traffic: Traffic, steps: Steps[T], seconds: float) -> T:
        """Return what `steps`, which run in the browser's thread, make of a new tab. Raises FetchFailed."""
        try:
            return await in_loop(self._loop, self._visit(traffic, steps, seconds))
        except (playwright.Error, TimeoutError) as error:
            logger.debug("Could not render %s: %r", traffic.url, error)
            raise FetchFailed(outcomes.RENDER_FAILED) from error

    async def _visit(self, traffic: Traffic, steps: Steps[T], seconds: float) -> T:
        async with self._room:
            browser, network, profile = await self._started(), traffic.network, ""
            locale = network.languages.partition(",")[0].partition(";")[0]
            context = await browser.new_context(user_agent=network.user_agent, locale=locale, accept_downloads=False)
            try:
                async with asyncio.timeout(_STARTING_SECONDS):
                    page = await context.new_page()
                    profile = await _profile_of(await context.new_cdp_session(page))
                self._traffic[profile] = traffic
                async with asyncio.timeout(_OVERTIME * seconds):
                    return await steps(Tab(page, traffic, seconds))
            finally:
                self._traffic.pop(profile, None)
                traffic.close()
                if not await _ends(context.close()):
                    await _ends(browser.close())  # it no longer answers, so the next visit starts another

    async def _started(self) -> playwright.Browser:
        async with self._starting:
            if self._browser and self._browser.is_connected():
                return self._browser
            try:
                self._driver = self._driver or await playwright.async_playwright().start()
                self._browser = await self._driver.chromium.launch(
                    executable_path=self._program,
                    args=_SWITCHES,
                    chromium_sandbox=_wants_sandbox(),
                    proxy={"server": "http://nowhere.invalid", "bypass": "<-loopback>"},
                    timeout=1000 * _STARTING_SECONDS,
                )
            except (playwright.Error, OSError) as error:
                self._warn_once(error)
                raise FetchFailed(outcomes.NEEDS_BROWSER) from error
            session = await self._browser.new_browser_cdp_session()
            session.on("Fetch.requestPaused", lambda paused: self._pass_on(session, paused))
            await session.send("Fetch.enable")
            return self._browser

    async def _pass_on(self, session: playwright.CDPSession, paused: dict[str, Any]) -> None:
        """A tab sees only the requests of its own process, not those of service workers or other sites' frames."""
        with suppress(playwright.Error, KeyError):
            self._traffic[await _profile_of(session, targetId=paused["frameId"])].answer(session, paused)
            return
        await resume(session, paused, None)

    def _warn_once(self, error: Exception) -> None:
        if not self._has_warned:
            self._has_warned = True
            reason = str(error).partition("\n")[0]
            if "sandbox" in str(error).lower().replace("--no-sandbox", ""):
                reason = "its sandbox cannot start here; FORMSCOUT_CHROMIUM_SANDBOX=off does without"
            logger.warning("Could not start %s: %s", self._program, reason)

    async def close(self) -> None:
        await in_loop(self._loop, self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _close(self) -> None:
        async with self._starting:
            if self._driver:
                await _ends(self._driver.stop())  # that closes what it started


async def _profile_of(session: playwright.CDPSession, **target: str) -> str:
    return str((await session.send("Target.getTargetInfo", target))["targetInfo"]["browserContextId"])


async def _ends(closing: Awaitable[None]) -> bool:
    """Return whether something could be closed in time."""
    with suppress(Exception):
        await asyncio.wait_for(closing, _CLOSING_SECONDS)
        return True
    return False


def _wants_sandbox() -> bool:
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium refuses its sandbox to root
    return not is_root and os.environ.get("FORMSCOUT_CHROMIUM_SANDBOX", "").lower() != "off"
