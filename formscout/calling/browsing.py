"""Make one search in the browser, and tell which of the page's requests it was."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from crawler.download.failures import FetchFailed
from crawler.download.messages import HttpReply, HttpRequest
from crawler.render.chromium import Chromium
from crawler.render.routine import Routine
from crawler.render.tab import Tab
from crawler.render.traffic import Traffic
from formscout.calling.fields import LiveForm, steps_for
from formscout.calling.network import Answer, PoliteNetwork, SearchFailed, text_of
from formscout.calling.request import FormRequest
from formscout.calling.stored import StoredForm, check_is_search
from formscout.inputs.fetch import MAX_SECONDS, REDIRECTS
from recognition.forms.filling import has_choices, typed_date
from recognition.links.extract import resolve_location
from recognition.links.promises import link_words_of
from recognition.meaning.scripted import is_tracker
from recognition.page import parse_page
from recognition.text.dates import clock_times
from recognition.text.words import fold
from storage import outcomes

_SECONDS = 120
_MOST_CALLS = 30
_NO_CONTENT = HttpReply(204, [], b"")  # leaves the page as it is
_OF_THE_BROWSER = (b"cookie", b"user-agent", b"accept-", b"sec-", b"upgrade-")


@dataclass
class _Exchange:
    """A request of the page's, and the reply at the end of its redirects."""

    request: HttpRequest
    has_values: bool
    reply: HttpReply
    url: str  # of that reply

    @property
    def leads_to(self) -> str | None:
        return resolve_location(self.url, self.reply.header(b"location")) if self.reply.status in REDIRECTS else None


@dataclass
class _Press:
    """What a page sends after one press: one new page at most, and nothing after departures have come."""

    network: PoliteNetwork
    carries_values: Callable[[HttpRequest], bool]
    exchanges: list[_Exchange] = field(default_factory=list)
    departures: _Exchange | None = None
    failure: FetchFailed | None = None
    has_left: bool = False  # the form's page
    under_way: int = 0

    async def answer(self, request: HttpRequest, is_page: bool) -> HttpReply | None:
        redirected = next((one for one in self.exchanges if one.leads_to == request.url), None)
        has_values = self.carries_values(request) or (is_page and not self.has_left)
        has_searched = any(one.has_values for one in self.exchanges)
        goes_further = self.has_left if is_page else has_searched and request.method != "GET" and not has_values
        if self.departures or len(self.exchanges) >= _MOST_CALLS or (goes_further and not redirected):
            return None
        self.has_left |= is_page
        self.under_way += 1
        try:
            reply = await self.network.send(request)
        except FetchFailed as failure:
            self.failure = failure if has_values or redirected else self.failure
            return None
        finally:
            self.under_way -= 1
        exchange = redirected or _Exchange(request, has_values, reply, request.url)
        exchange.reply, exchange.url = reply, request.url
        self.exchanges += [] if redirected else [exchange]
        if (has_searched or has_values) and reply.status < 300 and clock_times(text_of(reply)[:500_000]):
            self.departures = exchange
        return None if self.departures else reply

    def search(self) -> _Exchange | None:
        """Return the exchange with the values and the most to say. A page may also report them to its own counter."""
        with_values = [one for one in self.exchanges if one.has_values]
        if self.failure and not self.departures:
            raise self.failure
        return max(with_values or self.exchanges, key=self._merit, default=None)

    def _merit(self, exchange: _Exchange) -> tuple[bool, int]:
        return exchange is self.departures, len(exchange.reply.body)


class _SearchTraffic(Traffic):
    """A visit's requests. While there is a `press`, that decides on the page's calls and navigations."""

    press: _Press | None = None

    async def _reply_to(self, request: HttpRequest, kind: str, frame: str) -> HttpReply | None:
        is_page = kind == "Document" and frame == self.main_frame
        is_call = kind in ("XHR", "Fetch") and request.method != "OPTIONS" and not is_tracker(request.url)
        if self.press and (is_page or is_call):
            return await self.press.answer(request, is_page) or (_NO_CONTENT if is_page else None)
        return await super()._reply_to(request, kind, frame)


async def search_in_browser(
    program: str, network: PoliteNetwork, stored: StoredForm, values: Mapping[str, str]
) -> Answer:
    await network.wait_for_turn(stored.url)
    browser, traffic = Chromium(program), _SearchTraffic(stored.url, network)
    try:
        return await browser.visit(traffic, lambda tab: _search(tab, traffic, network, stored, values), _SECONDS)
    finally:
        await browser.close()


async def _search(
    tab: Tab, traffic: _SearchTraffic, network: PoliteNetwork, stored: StoredForm, values: Mapping[str, str]
) -> Answer:
    await tab.load()
    if traffic.sent_to:
        raise FetchFailed(await network.refusal(traffic.sent_to) or outcomes.REDIRECT)
    routine = Routine(tab, link_words_of(stored.topic), lambda html: bool(stored.find_in(parse_page(html))))
    form = stored.find_in(parse_page(await routine.run() or "<p>", url=stored.url))
    if form is None or form.description is None:
        raise SearchFailed(f"{stored.url} does not show the form now")
    check_is_search(form, stored.topic)
    live, button = LiveForm(tab, form.fields), form.description.get("button_xpath")
    for xpath in filter(None, [*(one["xpath"] for one in form.fields.values()), button]):
        await live.element(xpath)  # before suggestions and calendars add elements
    traffic.has_clicked = False  # suggestions may be asked for by POST
    untouched = set(await live.ask("values"))
    steps = steps_for(form.description, values)
    for place, step in enumerate(steps):
        # To fill a later list, an old site posts its whole form.
        fills_a_list = any(one["kind"] == "select" and not has_choices(one) for one, _, _ in steps[place + 1 :])
        if fills_a_list and form.description["posts_back"] and step[0]["kind"] == "select":
            await _allow(tab, traffic, _Press(network, lambda _: False))
        await live.set(*step)
        await tab.settle(1)
        if traffic.press and traffic.press.has_left:
            live.forget_elements()
        traffic.press = None
    marks = _marks(values, set(await live.ask("values")) - untouched)
    press = _Press(network, lambda request: _has_any(request, marks))
    await _allow(tab, traffic, press)
    await live.ask("keepHere")
    await live.ask("look")
    tab.page.on("dialog", lambda dialog: live.notes.append(f"The page says: {dialog.message}") or dialog.dismiss())
    if button:
        await live.ask("click", await live.element(button))
    else:
        await (await live.element(next(iter(form.fields.values()))["xpath"])).press("Enter")
    await _until_answered(tab, press)
    if (search := press.search()) is None:
        said = " ".join([*live.notes, *await live.ask("complaints")])
        raise SearchFailed(f"the page sent nothing when its button was pressed. {said[:2000]}".strip())
    last = press.departures or search
    return Answer(_as_written(search.request, live.notes), last.url, last.reply)


async def _allow(tab: Tab, traffic: _SearchTraffic, press: _Press) -> None:
    await press.network.wait_for_turn(traffic.url)
    await tab.ask("allowSubmission()")
    traffic.press = press


async def _until_answered(tab: Tab, press: _Press) -> None:
    await tab.settle()
    if not press.exchanges and not press.under_way:
        for url in (await tab.ask("takeOpened()"))[:1]:  # the page meant it for a new window
            await tab.page.evaluate("url => { location = url }", url)
            await tab.settle()
    async with asyncio.timeout(2 * MAX_SECONDS):
        while press.under_way and not press.departures:  # a search may take longer than a tab waits
            await asyncio.sleep(0.1)
            await tab.settle()


def _marks(values: Mapping[str, str], in_fields: set[str]) -> set[str]:
    """Return texts that the search is likely to hold. A date's format is not known, but most have its year."""
    years = {str(moment.year) for moment in map(typed_date, values.values()) if moment}
    return {fold(text) for text in (*values.values(), *in_fields, *years) if len(text) > 1}


def _has_any(request: HttpRequest, marks: set[str]) -> bool:
    sent = fold(unquote_plus(f"{request.url.split('/', 3)[-1]} {request.body.decode(errors='replace')}"))
    return any(mark in sent for mark in marks)


def _as_written(request: HttpRequest, notes: list[str]) -> FormRequest:
    own = [pair for pair in request.headers if not pair[0].lower().startswith(_OF_THE_BROWSER)]
    headers = {name.decode(): value.decode() for name, value in own}
    return FormRequest(
        request.method, request.url, headers, request.body, notes=["The page made this request.", *notes]
    )
