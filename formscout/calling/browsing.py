"""Make one search in the browser, and tell which of the page's requests it was."""

import asyncio
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from crawler.download.failures import FetchFailed
from crawler.download.messages import HttpReply, HttpRequest
from crawler.render.chromium import Chromium
from crawler.render.routine import Routine
from crawler.render.tab import Tab
from crawler.render.traffic import Traffic
from formscout.calling.fields import PAUSES, LiveForm, steps_for
from formscout.calling.form_request import FormRequest
from formscout.calling.polite_client import PoliteNetwork, SearchFailed, SearchReply, reply_text
from formscout.inputs.fetch import REDIRECTS
from recognition.forms.filling import has_choices
from recognition.forms.places import PLACE_ROLES
from recognition.links.extract import resolve_location
from recognition.links.promises import link_words_of
from recognition.meaning.scripted import is_tracker
from recognition.page import Page, parse_page
from recognition.text.dates import clock_times
from recognition.text.words import fold
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict
from storage import outcomes

_SECONDS, _MOST_TURNS, _MOST_CALLS = 120, 4, 30
_NO_CONTENT = HttpReply(204, [], b"")  # leaves the page as it is
_OF_THE_BROWSER = (b"cookie", b"user-agent", b"accept-", b"sec-", b"upgrade-")
_STAMP = re.compile(r"-\d\d[T ](\d\d:\d\d)")


@dataclass
class _Exchange:
    """A request of the page's, and the reply at the end of its redirects."""

    request: HttpRequest
    is_page: bool
    marks: int  # how many of the search's values it holds
    url: str = ""  # of the reply
    reply: HttpReply = field(default_factory=lambda: _NO_CONTENT)

    def leads_to(self, url: str) -> bool:
        return self.reply.status in REDIRECTS and resolve_location(self.url, self.reply.header(b"location")) == url


@dataclass
class _Press:
    """What a page may send after one press. `marks` are texts that the search is likely to hold."""

    network: PoliteNetwork
    marks: set[str]
    exchanges: list[_Exchange] = field(default_factory=list)
    departures: _Exchange | None = None
    failure: FetchFailed | None = None
    under_way: int = 0

    def marks_in(self, request: HttpRequest) -> int:
        sent = fold(unquote_plus(f"{request.url.split('/', 3)[-1]} {request.body.decode(errors='replace')}"))
        return sum(bool(re.search(rf"(?<![\da-z]){re.escape(mark)}", sent)) for mark in self.marks)

    async def answer(self, request: HttpRequest, is_page: bool) -> HttpReply | None:
        exchange = next((one for one in self.exchanges if one.leads_to(request.url)), None)
        if self.departures or len(self.exchanges) >= _MOST_CALLS:
            return None
        if exchange is None:
            # A new page is the search, whatever it holds.
            exchange = _Exchange(request, is_page, max(self.marks_in(request), is_page))
            if self._goes_further(exchange):
                return None
            self.exchanges.append(exchange)
        self.under_way += 1
        try:
            reply = await (self.network.send_in_turn if is_page else self.network.send)(request)
        except FetchFailed as failure:
            self.failure = failure if exchange.marks else self.failure
            return None
        finally:
            self.under_way -= 1
        exchange.url, exchange.reply = request.url, reply
        if any(one.marks for one in self.exchanges) and reply.status < 300 and _lists_times(reply):
            self.departures = self.departures or exchange
        return None if self.departures else reply

    def _goes_further(self, new: _Exchange) -> bool:
        """Return whether it is a second page, or writes something after a search, as an order would."""
        if new.is_page:
            return any(one.is_page for one in self.exchanges)
        searches = [one for one in self.exchanges if one.marks]
        has_posted = any(one.reply.body and one.request.method != "GET" and not one.is_page for one in searches)
        return new.request.method != "GET" and (has_posted if new.marks else bool(searches))

    def search(self) -> _Exchange | None:
        """Return the likeliest exchange. A page may also report the values to its own counter."""
        if self.failure and not self.departures:
            raise self.failure
        answered = [one for one in self.exchanges if one.url]
        with_values = [one for one in answered if one.marks] or answered
        return max(with_values, key=lambda one: (one is self.departures, one.marks, len(one.reply.body)), default=None)


def _lists_times(reply: HttpReply) -> bool:
    text = reply_text(reply)[:500_000]
    return bool(clock_times(text)) or len(set(_STAMP.findall(text))) > 1  # one stamp may be the reply's own


class _SearchTraffic(Traffic):
    """A visit's requests. While there is a `press`, that decides on the page's calls and navigations."""

    network: PoliteNetwork
    press: _Press | None = None

    async def allow(self, tab: Tab, marks: set[str]) -> _Press:
        await self.network.wait_for_turn(self.url)
        await tab.ask("allowSubmission()")
        self.press = _Press(self.network, marks)
        return self.press

    async def _reply_to(self, request: HttpRequest, kind: str, frame: str) -> HttpReply | None:
        is_page = kind == "Document" and frame == self.main_frame
        if self.press and request.method != "OPTIONS" and (is_page or not is_tracker(request.url)):
            is_search_in_disguise = kind in ("Script", "Document") and self.press.marks_in(request) > 1  # JSONP, frames
            if is_page or is_search_in_disguise or kind in ("XHR", "Fetch"):
                return await self.press.answer(request, is_page) or (_NO_CONTENT if is_page else None)
        return await super()._reply_to(request, kind, frame)


async def search_in_browser(
    program: str,
    network: PoliteNetwork,
    url: str,
    topic: Topic,
    find: Callable[[Page], FormVerdict | None],
    values: Mapping[str, str],
) -> SearchReply:
    """Go to the form that `find` picks, as the crawl did, and search for the values."""

    async def steps(tab: Tab) -> SearchReply:
        await tab.load()
        if traffic.sent_to:
            raise FetchFailed(await network.refusal(traffic.sent_to) or outcomes.REDIRECT)
        shown = await Routine(tab, link_words_of(topic), lambda html: bool(find(parse_page(html)))).run()
        if (form := find(parse_page(shown or "<p>", url=url))) is None:
            raise SearchFailed(f"{url} does not show the form now")
        return await _search(tab, traffic, form, values)

    seconds = _SECONDS + _MOST_TURNS * await network.wait_for_turn(url)
    browser, traffic = Chromium(program), _SearchTraffic(url, network)
    try:
        return await browser.visit(traffic, steps, seconds)
    finally:
        await browser.close()


async def _search(tab: Tab, traffic: _SearchTraffic, form: FormVerdict, values: Mapping[str, str]) -> SearchReply:
    assert form.description
    steps, live = steps_for(form.description, values, await tab.page.title()), LiveForm(tab, form)
    await live.find_elements()
    traffic.has_clicked = False  # suggestions may be asked for by POST
    untouched = set(await live.ask("values"))
    may_search_on_change = steps and not form.description.get("button_xpath") and steps[-1][1] not in PLACE_ROLES
    last_step = steps.pop() if may_search_on_change else None
    for place, step in enumerate(steps):
        # To fill a later list, an old site posts its whole form.
        fills_a_list = any(one["kind"] == "select" and not has_choices(one) for one, _, _ in steps[place + 1 :])
        if fills_a_list and form.description["posts_back"] and step[0]["kind"] == "select":
            await traffic.allow(tab, set())
        await live.set(*step)
        await tab.settle(1)
        traffic.press = None
    typed = " ".join(values.values())  # a date's format is not known, but most have its year
    marks = {*values.values(), *re.findall(r"\b\d{4}\b", typed), *set(await live.ask("values")) - untouched}
    press = await traffic.allow(tab, {fold(mark) for mark in marks if len(mark) > 1})
    if last_step:
        await live.set(*last_step)
        await tab.settle()
    if not (last_step and press.exchanges):
        await live.press()
    await _until_answered(tab, press)
    if (search := press.search()) is None:
        said = " ".join([*live.notes, *await live.ask("complaints")])
        raise SearchFailed(f"the page sent nothing when its button was pressed. {said[:2000]}".strip())
    sent, last = search.request, press.departures or search
    headers = {key.decode(): text.decode() for key, text in sent.headers if not key.lower().startswith(_OF_THE_BROWSER)}
    notes = ["The page made this request.", *live.notes]
    return SearchReply(FormRequest(sent.method, sent.url, headers, sent.body, notes=notes), last.url, last.reply)


async def _until_answered(tab: Tab, press: _Press) -> None:
    pauses = list(PAUSES)
    while not press.departures and (pauses or press.under_way):  # a search may take longer than a tab waits
        await asyncio.sleep(PAUSES[0] if press.under_way else pauses.pop(0))
        await tab.settle()
        for url in [] if press.exchanges else (await tab.ask("takeOpened()"))[-1:]:  # meant for a new window
            await tab.page.evaluate("url => { location = url }", url)
