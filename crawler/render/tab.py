"""One tab, and what a visitor can do in it: load, wait, look around, click and read."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, Literal, NamedTuple

from playwright.async_api import Error, Frame, Page, WebSocket

from crawler.download.failures import FetchFailed
from crawler.render.traffic import Traffic
from recognition.hosts import origin_of
from recognition.meaning.loaded_scripts import is_tracker
from recognition.meaning.scripted import asks_consent
from storage import outcomes

_HELPER = Path(__file__).with_name("page.js")
_STEP = 0.5  # seconds by which the page's clock is put forward at once. No script gives up on a request so soon
_MOST_RESTLESS_STEPS = 8  # a ticker never stops
_SCREENS_AT_ONCE, _MOST_SCROLLS = 10, 30
_CLICK_MILLISECONDS = 5000


class Clickable(NamedTuple):
    """Something in a frame of the page that can be clicked."""

    frame: Frame
    number: int
    label: str
    role: Literal["link", "menu", "close", "notice", "button", "text"]  # "notice" is any other part of one
    is_waiting: bool  # it can be seen, and has not been clicked


class Tab:
    """Every wait ends when `seconds` have passed. `page` is Playwright's."""

    def __init__(self, page: Page, traffic: Traffic, seconds: float) -> None:
        self.page, self.traffic = page, traffic
        self.form_frame = page.main_frame  # where a form is being filled in
        self._deadline = monotonic() + seconds
        self._cookies, self._referer = "", ""

    @property
    def has_time(self) -> bool:
        return monotonic() < self._deadline

    async def load(self, cookies: str = "", referer: str = "") -> None:
        """Open the page with this Cookie header, and let it settle. Raises FetchFailed if it does not arrive."""
        self._cookies, self._referer = cookies, referer
        await self.page.context.add_init_script(path=_HELPER)
        self._session = session = await self.page.context.new_cdp_session(self.page)
        self.traffic.main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        # Playwright's own routes are not asked about redirects.
        session.on("Fetch.requestPaused", lambda paused: self.traffic.answer(session, paused))
        await session.send("Fetch.enable")
        self.page.on("websocket", self._note_socket)
        await self.reload(as_stranger=True)

    async def reload(self, as_stranger: bool = False) -> None:
        """Load the page again, if need be as one whom the site has not yet met."""
        traffic, origin = self.traffic, origin_of(self.traffic.url)
        traffic.follows = None
        if traffic.status:
            await self.page.evaluate("sessionStorage.clear()" if as_stranger else "0")
            await self.page.goto("about:blank")
        if as_stranger and traffic.status:
            await self.page.context.clear_cookies()
            await self._session.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
        for cookie in self._cookies.split("; ") if as_stranger and self._cookies else ():
            name, _, value = cookie.partition("=")
            with suppress(Error):  # one that the browser would not have kept
                await self.page.context.add_cookies([{"name": name, "value": value, "url": origin}])
        with suppress(Error):  # as when the page moves on at once
            await self.page.goto(traffic.url, wait_until="commit", referer=self._referer or None)
        await self.settle()
        if not (traffic.status or traffic.sent_to):
            raise FetchFailed(traffic.refusal or outcomes.RENDER_FAILED)
        traffic.follows = lambda _: False

    async def settle(self, horizon: float = 2.0) -> None:
        """Wait until nothing is under way, and run the timers of the page's next `horizon` seconds."""
        still = restless = 0
        while still < 2 and restless < _MOST_RESTLESS_STEPS and self.has_time and not self.traffic.sent_to:
            await self.traffic.until_quiet(self._deadline)
            requests = self.traffic.requests
            states = [await self._advance(frame, horizon) for frame in self._frames()]
            if "working" in states:
                still = 0
                continue
            still = still + 1 if set(states) == {"still"} and self.traffic.requests == requests else 0
            restless += horizon <= 0
            horizon -= _STEP * (not still)
        await self.traffic.until_quiet(self._deadline)

    async def _advance(self, frame: Frame, horizon: float) -> str:
        try:
            return str(await self.ask(f"advance({1000 * _STEP}, {1000 * max(horizon, 0)})", frame))
        except Error:
            if self.page.is_closed():
                raise
            await asyncio.sleep(0.05)
            return "working" if frame is self.page.main_frame else "still"  # it is between two documents

    async def look_around(self, is_done: Callable[[str], bool]) -> bool:
        """Move the pointer, for which some scripts wait, and scroll until `is_done`. Return False if there's no end."""
        await self.ask("scrollBack()")
        await self.page.mouse.move(300, 200)
        await self.page.mouse.move(320, 240)
        await self.page.mouse.wheel(0, 1)
        await self.page.keyboard.press("Shift")
        await self.settle(0.5)
        for _ in range(_MOST_SCROLLS):
            if not self.has_time or not await self.ask(f"scroll({_SCREENS_AT_ONCE})"):
                return True
            await self.settle(0.5)
            if is_done(await self.html()):
                return True
        return False

    async def controls(self) -> list[Clickable]:
        """Return what can be clicked. They hold until the next call."""
        found = []
        for frame in self._frames():
            with suppress(Error):
                found += [
                    Clickable(frame, number, *row) for number, row in enumerate(await self.ask("labels()", frame))
                ]
        return found

    async def click(self, control: Clickable, follows: Callable[[str], bool]) -> None:
        """Click and let the page settle. Of the pages that it then asks for, load those that `follows` allows."""
        self.traffic.has_clicked, self.traffic.follows = True, follows
        with suppress(Error):  # the click may take its own frame away
            aimed = await control.frame.evaluate_handle(f"__formscout.aimAt({control.number})")
            if element := aimed.as_element():
                await element.click(force=True, no_wait_after=True, timeout=_CLICK_MILLISECONDS)
        await self.settle()
        self.traffic.follows = lambda _: False

    async def html(self) -> str:
        """Return the page as one tree, with its shadow trees and the frames that its scripts have filled."""
        return str(await self.ask("html()"))

    async def ask(self, call: str, frame: Frame | None = None) -> Any:
        """Return the value of a call to page.js."""
        return await (frame or self.page).evaluate(f"__formscout.{call}")

    def _frames(self) -> list[Frame]:
        """Return the page, the form's frame, and those that were loaded since they may ask about cookies."""
        own = (self.page.main_frame, self.form_frame)
        return [frame for frame in self.page.frames if frame in own or asks_consent(frame.url)]

    def _note_socket(self, socket: WebSocket) -> None:
        url = socket.url.replace("ws", "http", 1)
        if not is_tracker(url):
            self.traffic.missing.append(url)
