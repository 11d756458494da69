"""Make one search in the browser, and tell which of the page's requests it was."""

import asyncio
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote_plus, urlsplit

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
from recognition.meaning.loaded_scripts import is_tracker
from recognition.page import Page, parse_page
from recognition.text.dates import clock_times
from recognition.text.vocabulary import built_in_vocabulary
from recognition.text.words import fold
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict
from storage import outcomes

_SECONDS, _MOST_TURNS, _MOST_CALLS = 120, 4, 30
_NO_CONTENT = HttpReply(204, [], b"")  # leaves the page as it is
_OF_THE_BROWSER = (b"cookie", b"user-agent", b"accept-", b"sec-", b"upgrade-")
_LONGEST_RECEIPT = 2000  # characters
_ROWS = re.compile(r"(?:^|\":)\s*\[\s*[^\s\]]")  # a list in JSON that is not empty
_NO_ROWS = re.compile(r"(?:^|\":)\s*\[\s*\]")
_KEY = re.compile(r"(?=[\w-]*\d)[\w-]{3,64}")
_ALLOW_SUBMISSION = "window.__maySubmit = true"  # see page.js
_STAMP = re.compile(r"-\d\d[T ](\d\d:\d\d)")


@dataclass
class _Exchange:
    """A request of the page's, and the reply at the end of its redirects."""

    request: HttpRequest
    is_page: bool
    marks: set[str]  # the search's values that it holds
    is_search: bool = False  # or a later part of one
    url: str = ""  # of the reply
    reply: HttpReply = field(default_factory=lambda: _NO_CONTENT)

    def leads_to(self, url: str) -> bool:
        return self.reply.status in REDIRECTS and resolve_location(self.url, self.reply.header(b"location")) == url

    def is_continued_by(self, new: "_Exchange") -> bool:
        """Return whether the reply only acknowledges the search, so that what comes next cannot pick a departure."""
        if new.marks - self.marks:  # it looked something up
            return True
        text = reply_text(self.reply).strip()
        if len(text) > _LONGEST_RECEIPT or _ROWS.search(text):
            return False
        sent, sent_next = _values_in(self.request), _values_in(new.request)
        keys = [key for key in map(fold, _KEY.findall(text)) if key not in sent]
        return not _NO_ROWS.search(text) or any(key in sent_next for key in keys)


@dataclass
class _Press:
    """What a page may send after one press. `marks` are texts that the search is likely to hold."""

    network: PoliteNetwork
    marks: set[str]
    exchanges: list[_Exchange] = field(default_factory=list)
    departures: _Exchange | None = None
    failure: FetchFailed | None = None
    held_back: list[str] = field(default_factory=list)
    under_way: int = 0

    def marks_in(self, request: HttpRequest) -> set[str]:
        sent = _values_in(request)
        return {mark for mark in self.marks if re.search(rf"(?<![\da-z]){re.escape(mark)}", sent)}

    async def answer(self, request: HttpRequest, is_page: bool) -> HttpReply | None:
        exchange = next((one for one in self.exchanges if one.leads_to(request.url)), None)
        if self.departures or len(self.exchanges) >= _MOST_CALLS:
            return None
        if exchange is None:
            exchange = _Exchange(request, is_page, self.marks_in(request))
            if self._goes_further(exchange):
                self.held_back.append(request.url)
                return None
            # A new page is the search, whatever it holds.
            exchange.is_search = is_page or bool(exchange.marks or (self._searches and request.method != "GET"))
            self.exchanges.append(exchange)
        self.under_way += 1
        try:
            reply = await (self.network.send_in_turn if is_page else self.network.send)(request)
        except FetchFailed as failure:
            self.failure = failure if exchange.is_search else self.failure
            return None
        finally:
            self.under_way -= 1
        exchange.url, exchange.reply = request.url, reply
        if self._searches and reply.status < 300 and _lists_times(reply):
            self.departures = self.departures or exchange
        return None if self.departures else reply

    @property
    def _searches(self) -> list[_Exchange]:
        return [one for one in self.exchanges if one.is_search]

    def _goes_further(self, new: _Exchange) -> bool:
        """Return whether it is a second page, or writes something after a search has its answer, as an order would."""
        is_get = new.request.method == "GET"
        earlier = [one for one in self._searches if one.is_page or not new.is_page]
        if is_get or not earlier:
            return new.is_page and bool(earlier)
        if new.marks and not new.is_page and all(one.request.method == "GET" or one.is_page for one in earlier):
            return False  # the first call that posts the values
        address = urlsplit(new.request.url)
        name = address.path.rstrip("/").rpartition("/")[2]
        is_order = "order" in built_in_vocabulary("calling").cues(f"{name} {address.query}")
        return is_order or new.request.method != "POST" or not all(one.is_continued_by(new) for one in earlier)

    def search(self) -> tuple[_Exchange, _Exchange] | None:
        """Return the exchange that is likeliest to be the search, and the one that has its answer."""
        if self.failure and not self.departures:
            raise self.failure
        answered = [one for one in self._searches if one.url] or [one for one in self.exchanges if one.url]
        if not answered:
            return None

        def likelihood(one: _Exchange) -> tuple[bool, int, int]:  # a page may also report the values to its counter
            return one is self.departures and bool(one.marks), len(one.marks), len(one.reply.body)

        search = max(answered, key=likelihood)
        return search, self.departures or max(answered[answered.index(search) :], key=lambda one: len(one.reply.body))


def _values_in(request: HttpRequest) -> str:
    return fold(unquote_plus(f"{request.url.split('/', 3)[-1]} {request.body.decode(errors='replace')}"))


def _lists_times(reply: HttpReply) -> bool:
    text = reply_text(reply)[:500_000]
    return bool(clock_times(text)) or len(set(_STAMP.findall(text))) > 1  # one stamp may be the reply's own


class _SearchTraffic(Traffic):
    """A visit's requests. While there is a `press`, that decides on the page's calls and navigations."""

    network: PoliteNetwork
    press: _Press | None = None
    is_in_frame = False  # the form is, and so its reply may go there

    async def allow(self, tab: Tab, marks: set[str]) -> _Press:
        await self.network.wait_for_turn(self.url)
        await tab.form_frame.evaluate(_ALLOW_SUBMISSION)
        await tab.page.add_init_script(_ALLOW_SUBMISSION)  # the next page may pass the search on
        self.is_in_frame = tab.form_frame is not tab.page.main_frame
        self.press = _Press(self.network, marks)
        return self.press

    async def _reply_to(self, request: HttpRequest, kind: str, frame: str) -> HttpReply | None:
        may_hold_form = frame == self.main_frame or (self.is_in_frame and not is_tracker(request.url))
        is_page = kind == "Document" and may_hold_form
        if self.press and request.method != "OPTIONS" and (is_page or not is_tracker(request.url)):
            # JSONP, or a frame for the departures.
            is_search_in_disguise = kind in ("Script", "Document") and len(self.press.marks_in(request)) > 1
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
    if (found := press.search()) is None:
        said = " ".join([*live.notes, *await live.ask("complaints")])
        raise SearchFailed(f"the page sent nothing when its button was pressed. {said[:2000]}".strip())
    sent, last = found[0].request, found[1]
    headers = {key.decode(): text.decode() for key, text in sent.headers if not key.lower().startswith(_OF_THE_BROWSER)}
    notes = ["The page made this request.", *live.notes]
    notes += [f"The page then asked for {url}, which may be an order and was not sent." for url in press.held_back[:1]]
    return SearchReply(FormRequest(sent.method, sent.url, headers, sent.body, notes=notes), last.url, last.reply)


async def _until_answered(tab: Tab, press: _Press) -> None:
    pauses = list(PAUSES)
    while not press.departures and (pauses or press.under_way):  # a search may take longer than a tab waits
        await asyncio.sleep(PAUSES[0] if press.under_way else pauses.pop(0))
        await tab.settle()
        for_new_window = [] if press.exchanges else await tab.ask("takeOpened()", tab.form_frame)
        for url in for_new_window[-1:]:
            await tab.page.evaluate("url => { location = url }", url)
