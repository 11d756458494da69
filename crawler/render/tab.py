"""Draw one page: wait for its scripts, click what names the topic, and read the result."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from html import escape
from pathlib import Path
from time import monotonic
from typing import Any

from playwright.async_api import Error, Page
from scrapy import Request

from crawler.render.traffic import Traffic
from recognition.hosts import origin_of
from recognition.links import extract
from recognition.links.extract import label_of
from recognition.links.promises import LinkWords
from recognition.page import parse_page

_HELPER = Path(__file__).with_name("page.js")
# Seconds. Many pages never fall quiet, so each wait has an end.
_QUIET, _FOR_NETWORK, _POLL = 0.4, 8.0, 0.1
_SHORT_TIMER, _LONG_TIMER = 2.0, 5.0  # long ones are waited for only while there is no form
_MAX_CLICKS, _MAX_SCROLLS = 3, 6
_WORTH_A_CLICK = 0.45


class Tab:
    """`has_form` tells whether some HTML has the topic's form. After `draw`, `html` is the page, or empty."""

    def __init__(self, traffic: Traffic, words: LinkWords, has_form: Callable[[str], bool], seconds: float) -> None:
        self.html = ""
        self.drawn: Future[None] = Future()  # it may be awaited from another thread
        self._traffic = traffic
        self._words = words
        self._has_form = has_form
        self._seconds = seconds  # what is drawn by then is taken

    async def prepare(self, page: Page, request: Request) -> None:
        self._page = page
        self._deadline = monotonic() + self._seconds
        await page.add_init_script(path=_HELPER)
        await self._traffic.attach(page)
        # The site may show the page only to a visitor who has been to its others.
        for cookie in (request.headers.get("Cookie") or b"").decode(errors="replace").split("; "):
            name, _, value = cookie.partition("=")
            with suppress(Error):  # one that the browser would not have kept
                await page.context.add_cookies([{"name": name, "value": value, "url": origin_of(request.url)}])

    async def draw(self, _page: Page) -> None:
        try:
            await self._settle()
            if not self._traffic.sent_to:
                self._traffic.stays = True
                self.html = await self._search()
        finally:
            self._traffic.close()
        self.drawn.set_result(None)

    async def _search(self) -> str:
        """Return the page once it shows the form. Failing that, as it was at first, with the links that clicks gave."""
        first = await self._ask("html()")
        if self._has_form(first):
            return str(first)
        if await self._scroll() or await self._is_busy(_LONG_TIMER):
            await self._settle(_LONG_TIMER, patience=_LONG_TIMER - _SHORT_TIMER)
            first = await self._ask("html()")
            if self._has_form(first):
                return str(first)
        ways_on = await self._ways_on("")
        clicked: set[str] = set()
        while len(clicked) < _MAX_CLICKS and monotonic() < self._deadline and (label := await self._click(clicked)):
            clicked.add(label)
            await self._settle()
            html = await self._ask("html()")
            if self._has_form(html):
                return str(html)
            ways_on += _new_links(first, html) + await self._ways_on(label)
        return str(first + ways_on)

    async def _scroll(self) -> bool:
        for screens in range(_MAX_SCROLLS):
            if not await self._ask("scroll()"):
                return screens > 0
            await asyncio.sleep(_POLL)
        return True

    async def _click(self, clicked: set[str]) -> str | None:
        """Click the most promising tab or button that has not been tried, and return its label."""
        choices = [
            (is_control, promise, -number, label)
            for number, (label, is_control) in enumerate(await self._ask("labels()"))
            if label not in clicked and (promise := self._words.read(label)[0]) >= _WORTH_A_CLICK
        ]
        if not choices:
            return None
        _, _, minus_number, label = max(choices)
        await self._ask(f"click({-minus_number})")
        return str(label)

    async def _ways_on(self, label: str) -> str:
        """Return, as links, the pages that scripts have tried to open."""
        addresses = [*self._traffic.asked_for, *await self._ask("takeOpened()")]
        self._traffic.asked_for.clear()
        return "".join(_link(address, label) for address in addresses)

    async def _settle(self, longest_timer: float = _SHORT_TIMER, patience: float = _SHORT_TIMER) -> None:
        """Wait until no request is under way, and for at most `patience` seconds until no such timer is set."""
        started_at = monotonic()
        while not self._traffic.sent_to and monotonic() < min(started_at + _FOR_NETWORK, self._deadline):
            await asyncio.sleep(_POLL)
            is_busy = await self._is_busy(longest_timer)  # first, so that a slow page's next request is known by now
            waited = monotonic() - started_at
            if min(self._traffic.quiet_seconds(), waited) >= _QUIET and (not is_busy or waited >= patience):
                return

    async def _is_busy(self, longest_timer: float) -> bool:
        try:
            return bool(await self._ask(f"isBusy({1000 * longest_timer})"))
        except Error:
            if self._page.is_closed():
                raise
            return True  # it is between two documents

    async def _ask(self, call: str) -> Any:
        return await self._page.evaluate(f"__formscout.{call}")


def _new_links(before: str, after: str) -> str:
    """Return the links and frames that a click has added to the page."""
    known = {address for address, _ in extract.link_elements(parse_page(before))}
    added = []
    for address, element in extract.link_elements(parse_page(after)):
        if address in known:
            continue
        if extract.is_embedded(element):
            added.append(f'<iframe src="{escape(address)}"></iframe>')
        else:
            added.append(_link(address, label_of(element)))
    return "".join(added)


def _link(address: str, label: str) -> str:
    return f'<p><a href="{escape(address)}">{escape(label)}</a></p>'
