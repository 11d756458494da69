"""What a visitor does to get to a form, short of typing or submitting anything."""

import re
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from html import escape

from crawler.render.tab import Clickable, Tab
from recognition.errors import UnreadablePage
from recognition.hosts import origin_of
from recognition.links.promises import LinkWords
from recognition.meaning.kinds import PageKind, kind_of
from recognition.meaning.scripted import asks_consent
from recognition.page import parse_page
from recognition.text.vocabulary import built_in_vocabulary

_MOST_CLICKS = 16
_WORTH_A_CLICK = 0.45
_LONG_WAIT = 8.0  # seconds on the page's clock
_FEW_CONTROLS = 60  # a page with more has no need of a language choice or a menu to show its way
_GATE_CONTROLS = 8  # on a page with no more, any button may be the way in


class Step(IntEnum):
    """Why something is clicked. The lowest goes first."""

    REFUSE = 0
    TOPIC = 1
    LANGUAGE = 2
    MENU = 3
    ACCEPT = 4
    EXPLORE = 5  # the other views of an application


_ANSWERS = (Step.REFUSE, Step.ACCEPT)
_MOST = {Step.REFUSE: 1, Step.TOPIC: 5, Step.LANGUAGE: 2, Step.MENU: 2, Step.ACCEPT: 2, Step.EXPLORE: 6}


class Routine:
    """Searches a tab that has been loaded. `has_form` tells whether some HTML has the form."""

    def __init__(self, tab: Tab, words: LinkWords, has_form: Callable[[str], bool]) -> None:
        self.is_stopped = False  # by the time limit, an endless page, or something that would have to be submitted
        self.has_moved = False  # an answer has led to another page, which needs the browser's cookies
        self._tab, self._words, self._has_form = tab, words, has_form
        self._clicked: list[tuple[Step, str]] = []
        self._accepts = self._has_plain_links = False
        self._seen = ""  # the page as it was before any click, and what each click added
        self._opened: dict[str, str] = {}  # the pages that clicks have asked for, with their labels
        self._routes: dict[str, tuple[Step, str]] = {}  # the addresses that an application's views have taken
        self._last: tuple[str, bool] = "", False

    async def run(self) -> str:
        """Leave the tab where it shows the form, and return that page. Failing that, return all that was seen."""
        tab = self._tab
        if tab.traffic.sent_to:
            return ""
        if await self._shows_form() or _kind_of(self._last[0], tab.traffic.url) is PageKind.CHALLENGE:
            return self._last[0]  # nothing is done to pass for a person
        if await self._look():
            return self._last[0]
        self._seen = self._last[0]
        await tab.ask("markRead()")
        await self._note_additions("")
        is_found = await self._click_through()
        if not is_found and self._count(Step.REFUSE) and self._can_go_on:
            self._accepts, self._clicked = True, []
            await tab.reload(as_stranger=True)
            is_found = await self._click_through()
        # Where no question showed or no answer was understood, do what agreeing would have done.
        if not is_found and self._can_go_on and await tab.ask("release()"):
            await tab.settle()
            is_found = await self._look_after("")
        self.is_stopped |= not (is_found or tab.has_time)
        return self._last[0] if is_found else self._seen

    async def page_for_crawl(self) -> str:
        """Run, and return the page. A form at a route that the server knows is left as a link, to keep its address."""
        html, here = await self.run(), self._tab.page.url
        is_found, links = self._last[1], self._opened
        if self._routes and not await self._is_served(here if here in self._routes else [*self._routes][-1]):
            html = re.sub(rf' href="(?:{re.escape(origin_of(here))})?/[\w%-][\w%/-]*"', "", html)  # they are errors
        else:
            offered = {url: label for url, (step, label) in self._routes.items() if step is Step.TOPIC}
            links |= offered
            if is_found and here in offered:
                html, is_found = self._seen, False
        return html if is_found else html + "".join(map(_link, links, links.values()))

    async def _is_served(self, route: str) -> bool:
        return _kind_of(await self._tab.traffic.page_at(route), route) in (PageKind.WORKING, PageKind.EMPTY)

    @property
    def _can_go_on(self) -> bool:
        return self._tab.has_time and not self._tab.traffic.sent_to

    async def _shows_form(self) -> bool:
        return self._judge(await self._tab.html())

    def _judge(self, html: str) -> bool:
        if html != self._last[0]:
            self._last = html, self._has_form(html)
        return self._last[1]

    async def _look(self) -> bool:
        self.is_stopped |= not await self._tab.look_around(self._judge)
        if not await self._shows_form():
            await self._tab.settle(_LONG_WAIT)
        return await self._shows_form()

    async def _look_after(self, label: str) -> bool:
        """Return whether the form shows after a click on `label`. If not, keep what the click has added."""
        if self._tab.traffic.sent_to:
            return False
        if await self._shows_form() or await self._look():
            return True
        await self._note_additions(label)
        return False

    async def _click_through(self) -> bool:
        for _ in range(_MOST_CLICKS):
            if not self._can_go_on:
                break
            if choice := await self._choose():
                if await self._click(*choice) and await self._look_after(choice[1].label):
                    return True
            elif self._routes and await self._tab.ask("goBack()"):
                await self._tab.settle()
            else:
                break
        return False

    async def _click(self, step: Step, control: Clickable) -> bool:
        """Return whether the click may have changed the page, as one on a plain link does not."""
        tab, traffic = self._tab, self._tab.traffic
        if step is Step.ACCEPT:  # what was tried before may work now
            self._clicked = [click for click in self._clicked if click[0] is Step.ACCEPT]
        self._clicked.append((step, control.label))
        here, documents, held = tab.page.url, traffic.documents, len(traffic.held_back)
        await tab.click(control, lambda url: step in _ANSWERS or (step is not Step.TOPIC and url == here))
        has_loaded = bool(traffic.sent_to) or traffic.documents > documents
        self.has_moved |= has_loaded or (step not in (Step.TOPIC, Step.EXPLORE) and bool(traffic.asked_for))
        if has_loaded:
            return True
        if control.role == "link" and traffic.asked_for:
            self._has_plain_links = True
            await self._note_additions(control.label)
            return False
        if tab.page.url.partition("#")[0] not in (here.partition("#")[0], traffic.url):
            self._routes[tab.page.url] = step, control.label
        # The page now remembers the answer, and may ask by itself for what it could not have after the click.
        is_remembered = step in (*_ANSWERS, Step.LANGUAGE)
        if is_remembered and len(traffic.held_back) > held and not await self._shows_form():
            await self._note_additions(control.label)
            await tab.reload()
            again = [each for each in await tab.controls() if each.label == control.label]
            self.is_stopped |= any([await self._is_answer(each) for each in again])  # only its server would remember
        return True

    async def _is_answer(self, control: Clickable) -> bool:
        """Return whether the control can be seen, beside a question about cookies."""
        return asks_consent(await self._tab.ask(f"question({control.number})", control.frame))

    async def _choose(self) -> tuple[Step, Clickable] | None:
        """Return the best control that has not been tried, and why."""
        controls = await self._tab.controls()
        marked_up = sum(control.role != "text" for control in controls)
        choices = [(step, each) for each in controls if (step := self._step_for(each, marked_up)) is not None]
        for step, control in sorted(choices, key=self._rank):
            if (step, control.label) in self._clicked or self._count(step) >= _MOST[step]:
                continue
            if step in _ANSWERS:
                if await self._is_answer(control):
                    return step, control
            elif not await self._tab.ask(f"sendsFields({control.number})"):
                return step, control
        return None

    def _step_for(self, control: Clickable, controls: int) -> Step | None:
        """Return why the control, one of so many, might be clicked."""
        cues = built_in_vocabulary("visitor").cues(control.label)
        if "refuse" in cues:
            return None if self._accepts else Step.REFUSE
        if "accept" in cues:
            return Step.ACCEPT
        if control.frame is not self._tab.page.main_frame:
            return None
        if self._words.read(control.label)[0] >= _WORTH_A_CLICK:
            return Step.TOPIC
        if controls <= _FEW_CONTROLS and "language" in cues:
            return Step.LANGUAGE
        if controls <= _FEW_CONTROLS and ("menu" in cues or control.role == "menu"):
            return Step.MENU
        may_lead_on = control.role == "link" or (control.role == "button" and controls <= _GATE_CONTROLS)
        return Step.EXPLORE if may_lead_on and not self._has_plain_links else None

    def _rank(self, choice: tuple[Step, Clickable]) -> tuple[int, bool, float]:
        step, control = choice
        order = -1 if step is Step.ACCEPT and self._accepts else step
        return order, control.role == "text", -self._words.read(control.label)[0] * (step not in _ANSWERS)

    def _count(self, step: Step) -> int:
        return sum(taken is step for taken, _ in self._clicked)

    async def _note_additions(self, label: str) -> None:
        """Keep what is new on the page, and the pages that its scripts have tried to open."""
        tab = self._tab
        self.is_stopped |= await tab.ask("hasStoppedSubmission()")
        self._seen += await tab.ask("html(true)")
        await tab.ask("markRead()")
        self._opened = dict.fromkeys([*tab.traffic.asked_for, *await tab.ask("takeOpened()")], label) | self._opened
        tab.traffic.asked_for.clear()


def _kind_of(html: str | bytes, url: str) -> PageKind | None:
    with suppress(UnreadablePage):
        return kind_of(parse_page(html, url=url)).kind if html else None
    return None


def _link(address: str, label: str) -> str:
    return f'<p><a href="{escape(address)}">{escape(label)}</a></p>'
