"""What a visitor does to get to a form, short of typing or submitting anything."""

import re
from collections.abc import Callable, Collection, Iterator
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
    SETTINGS = 1  # of a cookie question, where the way to refuse may be
    TOPIC = 2
    LANGUAGE = 3
    CLOSE = 4  # a notice or a pop-up
    MENU = 5
    ACCEPT = 6
    EXPLORE = 7  # the other views of an application


_ANSWERS = (Step.REFUSE, Step.ACCEPT)
_MOST = dict.fromkeys(Step, 2) | {Step.REFUSE: 1, Step.TOPIC: 5, Step.CLOSE: 4, Step.EXPLORE: 6}


class Routine:
    """Searches a tab that has been loaded. `has_form` tells whether some HTML has the form."""

    def __init__(self, tab: Tab, words: LinkWords, has_form: Callable[[str], bool]) -> None:
        self.is_stopped = False  # by the time limit, an endless page, or something that we may not do or cannot close
        self.has_moved = False  # an answer has led to another page, which needs the browser's cookies
        self._tab, self._words, self._has_form = tab, words, has_form
        self._clicked: list[tuple[Step, str]] = []
        self._accepts = self._has_plain_links = self._has_opened_settings = self._is_challenged = False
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
        was_covered = bool(await tab.ask("notice()"))
        is_found = await self._click_through() or (was_covered and await self._escape())
        if self._has_refused_in_settings:
            self.is_stopped |= not is_found  # what was refused may have been needed
        elif not is_found and self._count(Step.REFUSE) and self._can_go_on:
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
        return self._tab.has_time and not (self._tab.traffic.sent_to or self._is_challenged)

    @property
    def _has_refused_in_settings(self) -> bool:
        """Nothing is accepted after that."""
        return self._has_opened_settings and bool(self._count(Step.REFUSE))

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
            if _kind_of(await self._tab.ask("notice()"), self._tab.traffic.url) is PageKind.CHALLENGE:
                self.is_stopped = self._is_challenged = True
            if not self._can_go_on:
                break
            choice = await self._choose()
            while self._can_go_on and (not choice or choice[0] > Step.CLOSE) and await self._tab.ask("hover()"):
                await self._tab.settle(1)
                if await self._shows_form():
                    return True
                await self._note_additions("")
                choice = await self._choose()
            if choice:
                if await self._click(*choice) and await self._look_after(choice[1].label):
                    return True
            elif self._routes and await self._tab.ask("goBack()"):
                await self._tab.settle()
            else:
                break
        return False

    async def _escape(self) -> bool:
        """Return whether the form shows once that key has closed a notice. One that stays may hide anything."""
        if not (self._can_go_on and await self._tab.ask("notice()")):
            return False
        await self._tab.page.keyboard.press("Escape")
        await self._tab.settle()
        self.is_stopped |= bool(await self._tab.ask("notice()"))
        return await self._look_after("")

    async def _click(self, step: Step, control: Clickable) -> bool:
        """Return whether the click may have changed the page, as one on a plain link does not."""
        tab, traffic = self._tab, self._tab.traffic
        if step is Step.ACCEPT:  # what was tried before may work now
            self._clicked = [click for click in self._clicked if click[0] is Step.ACCEPT]
        if step is Step.CLOSE and not self._count(step):
            self._clicked = [click for click in self._clicked if click[0] is not Step.TOPIC]
        self._clicked.append((step, control.label))
        self._has_opened_settings |= step is Step.SETTINGS
        if step in _ANSWERS and not self._accepts:
            await tab.ask(f"untick({control.number})", control.frame)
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

    async def _text_around(self, control: Clickable) -> str:
        """Return the text beside a control that can be seen."""
        return str(await self._tab.ask(f"question({control.number})", control.frame))

    async def _is_answer(self, control: Clickable) -> bool:
        """Return whether the control can be seen, beside a question about cookies or in its settings."""
        text = await self._text_around(control)
        return bool(text) if self._has_opened_settings else asks_consent(text)

    async def _choose(self) -> tuple[Step, Clickable] | None:
        """Return the best control that has not been tried, and why."""
        controls = await self._tab.controls()
        marked_up = sum(control.role != "text" for control in controls)
        choices = sorted(((step, one) for one in controls for step in self._steps_for(one, marked_up)), key=self._rank)
        agreeing = [control for step, control in choices if step is Step.ACCEPT]
        for step, control in choices:
            is_tried = not control.is_waiting if step is Step.CLOSE else (step, control.label) in self._clicked
            if not is_tried and self._count(step) < _MOST[step] and await self._may_click(step, control, agreeing):
                return step, control
        return None

    async def _may_click(self, step: Step, control: Clickable, agreeing: list[Clickable]) -> bool:
        if step is Step.SETTINGS:  # a footer may offer them too, where nothing is being asked
            is_asked = control.role == "notice" or any([await self._is_answer(each) for each in agreeing])
            return is_asked and asks_consent(await self._text_around(control))
        if step in _ANSWERS:
            return not self._has_refused_in_settings and await self._is_answer(control)
        if step is Step.CLOSE and control in agreeing and await self._is_answer(control):
            return False
        return not await self._tab.ask(f"sendsFields({control.number})")

    def _steps_for(self, control: Clickable, controls: int) -> Iterator[Step]:
        """Yield why the control, one of so many, might be clicked."""
        cues = built_in_vocabulary("visitor").cues(control.label)
        is_saving = self._has_opened_settings and "save" in cues and "accept" not in cues
        is_refusal = "refuse" in cues or is_saving
        if is_refusal and self._accepts:
            return
        if is_reply := is_refusal or "accept" in cues:
            yield Step.REFUSE if is_refusal else Step.ACCEPT
        elif "settings" in cues and not (self._accepts or self._count(Step.REFUSE)):
            yield Step.SETTINGS
        if control.frame is not self._tab.page.main_frame:
            return
        says_so = ("close" in cues and control.role != "link") or (is_reply and control.role == "button")
        if says_so or control.role in ("close", "notice"):
            yield Step.CLOSE
        if not is_reply and (step := self._way_on(control, cues, controls)):
            yield step

    def _way_on(self, control: Clickable, cues: Collection[str], controls: int) -> Step | None:
        if self._words.read(control.label)[0] >= _WORTH_A_CLICK:
            return Step.TOPIC
        if controls <= _FEW_CONTROLS and "language" in cues:
            return Step.LANGUAGE
        if controls <= _FEW_CONTROLS and ("menu" in cues or control.role == "menu"):
            return Step.MENU
        may_lead_on = control.role == "link" or (control.role in ("button", "notice") and controls <= _GATE_CONTROLS)
        return Step.EXPLORE if may_lead_on and not self._has_plain_links else None

    def _rank(self, choice: tuple[Step, Clickable]) -> tuple[int, bool, float]:
        step, control = choice
        order = -1 if step is Step.ACCEPT and self._accepts else step
        if step is Step.CLOSE:  # what says that it closes goes before a notice's other parts
            return order, control.role == "notice" and not built_in_vocabulary("visitor").cues(control.label), 0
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
