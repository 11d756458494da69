"""What one rendered page may load, and when it counts as drawn."""

from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Page, Route
from playwright.async_api import TimeoutError as WaitedInVain
from scrapy import Request

from crawler.urls import normalise, origin_of

_LOADED = frozenset({"document", "script", "stylesheet", "xhr", "fetch"})
_NETWORK_MS, _DRAWING_MS, _SETTLING_MS = 6000, 2500, 300
_HAS_CONTROLS = "document.querySelectorAll('input:not([type=hidden]), select, [role=combobox]').length > 1"
_NO_SUBMITTING = """
HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = window.open = () => null;
addEventListener("submit", event => event.preventDefault(), true);
"""


class Tab:
    def __init__(self, url: str, is_allowed: Callable[[str], bool]) -> None:
        self._origin = origin_of(url)
        self._is_allowed = is_allowed
        self.sent_to: str | None = None  # another origin, which the crawl must visit by its own rules

    async def prepare(self, page: Page, _request: Request) -> None:
        await page.add_init_script(_NO_SUBMITTING)
        await page.route("**", self._filter)

    async def _filter(self, route: Route) -> None:
        request = route.request
        url = normalise(request.url)
        wanted = request.method == "GET" and request.resource_type in _LOADED and (not url or self._is_allowed(url))
        if request.is_navigation_request():
            if request.frame.parent_frame:
                wanted = False  # a frame is followed as a link
            elif url and origin_of(url) != self._origin:
                self.sent_to = url
                await route.fulfill(body="")  # an aborted navigation would leave the page loading for ever
                return
        await (route.fallback() if wanted else route.abort("aborted"))

    async def wait_until_drawn(self, page: Page) -> None:
        with suppress(WaitedInVain):
            await page.wait_for_load_state("networkidle", timeout=_NETWORK_MS)
        with suppress(WaitedInVain):
            await page.wait_for_function(f"() => {_HAS_CONTROLS}", polling=100, timeout=_DRAWING_MS)
            await page.wait_for_timeout(_SETTLING_MS)
