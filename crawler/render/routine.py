"""What a visitor does to get to a form, short of typing or submitting anything."""

import re
from collections.abc import Callable
from enum import IntEnum
from html import escape

from crawler.render.tab import Control, Tab
from recognition.links.promises import LinkWords
from recognition.meaning.scripted import asks_consent
from recognition.text.vocabulary import built_in_vocabulary

_ROUTE = re.compile(r' href="/[\w-][\w/-]*"')
_MOST_CLICKS = 8
_WORTH_A_CLICK = 0.45
_LONG_WAIT = 8.0  # seconds on the page's clock
_FEW_CONTROLS = 60  # a page with more has no need of a gate or a menu to show its way


class Step(IntEnum):
    """Why something is clicked. The lowest goes first."""

    REFUSE = 0
    TOPIC = 1
    LANGUAGE = 2
    MENU = 3
    ACCEPT = 4


_MOST = {Step.REFUSE: 1, Step.TOPIC: 5, Step.LANGUAGE: 2, Step.MENU: 2, Step.ACCEPT: 2}


class Routine:
    """Searches a tab that has been loaded. `has_form` tells whether some HTML has the form."""

    def __init__(self, tab: Tab, words: LinkWords, has_form: Callable[[str], bool]) -> None:
        self.is_stopped = False  # by the time limit, or by a question whose answer would have to be submitted
        self.has_moved = False  # an answer has led to another page, which needs the browser's cookies
        self._tab, self._words, self._has_form = tab, words, has_form
        self._clicked: list[tuple[Step, str]] = []
        self._accepts = False
        self._seen = ""  # the page as it was before any click, and what each click added
        self._start = ""  # its address then
        self._last: tuple[str, bool] = "", False

    async def run(self) -> str:
        """Leave the tab where it shows the form, and return that page. Failing that, return all that was seen."""
        tab = self._tab
        if tab.traffic.sent_to:
            return ""
        if await self._shows_form() or await self._look():
            return self._last[0]
        self._seen, self._start = self._last[0], tab.page.url.partition("#")[0]
        await self._note_additions("", is_first=True)
        is_found = await self._click_through()
        if not is_found and self._count(Step.REFUSE) and tab.has_time and not tab.traffic.sent_to:
            self._accepts, self._clicked = True, []
            await tab.reload(as_stranger=True)
            is_found = await self._click_through()
        self.is_stopped |= not (is_found or tab.has_time)
        return self._last[0] if is_found else self._seen

    async def page_for_crawl(self) -> str:
        """Run, and return the page. A form at a route that the server knows is left as a link, to keep its address."""
        html, tab = await self.run(), self._tab
        step, label = self._clicked[-1] if self._clicked else (None, "")
        here = tab.page.url
        if step is not Step.TOPIC or here.partition("#")[0] in (self._start, tab.traffic.url):
            return html
        if not await tab.traffic.is_served(here):
            return _ROUTE.sub("", html)  # the crawl would only collect errors there
        return self._seen + _link(here, label)

    async def _shows_form(self) -> bool:
        return self._judge(await self._tab.html())

    def _judge(self, html: str) -> bool:
        if html != self._last[0]:
            self._last = html, self._has_form(html)
        return self._last[1]

    async def _look(self) -> bool:
        await self._tab.look_around(self._judge)
        if not await self._shows_form():
            await self._tab.settle(_LONG_WAIT)
        return await self._shows_form()

    async def _click_through(self) -> bool:
        tab = self._tab
        for _ in range(_MOST_CLICKS):
            if tab.traffic.sent_to or not tab.has_time or not (choice := await self._choose()):
                break
            step, control = choice
            await self._click(step, control)
            if tab.traffic.sent_to:
                break
            if await self._shows_form() or await self._look():
                return True
            await self._note_additions(control.label)
        return False

    async def _click(self, step: Step, control: Control) -> None:
        tab, traffic = self._tab, self._tab.traffic
        is_answer, here = step in (Step.REFUSE, Step.ACCEPT), tab.page.url
        if step is Step.ACCEPT:  # what was tried before may work now
            self._clicked = [click for click in self._clicked if click[0] is Step.ACCEPT]
        self._clicked.append((step, control.label))
        held, stopped = len(traffic.held_back), await tab.ask("stopped()")
        await tab.click(control, lambda url: is_answer or (step is Step.LANGUAGE and url == here))
        self.has_moved |= step is not Step.TOPIC and bool(traffic.sent_to or traffic.asked_for)
        if traffic.sent_to:
            return
        self.is_stopped |= await tab.ask("stopped()") > stopped
        # The page now remembers the answer, and may ask by itself for what it could not have after the click.
        if step is not Step.TOPIC and len(traffic.held_back) > held and not await self._shows_form():
            await self._note_additions(control.label)
            await tab.reload()

    async def _choose(self) -> tuple[Step, Control] | None:
        """Return the best control that has not been tried, and why."""
        controls = await self._tab.controls()
        choices = [(step, control) for control in controls if (step := self._step_for(control)) is not None]
        is_way_shown = len(controls) > _FEW_CONTROLS
        for step, control in sorted(choices, key=self._rank):
            if (step, control.label) in self._clicked or self._count(step) >= _MOST[step]:
                continue
            if step in (Step.REFUSE, Step.ACCEPT):
                if asks_consent(await self._tab.ask(f"question({control.number})", control.frame)):
                    return step, control
            elif (step is Step.TOPIC or not is_way_shown) and not await self._tab.ask(f"sendsFields({control.number})"):
                return step, control
        return None

    def _step_for(self, control: Control) -> Step | None:
        cues = built_in_vocabulary("visitor").cues(control.label)
        if "refuse" in cues:
            return None if self._accepts else Step.REFUSE
        if "accept" in cues:
            return Step.ACCEPT
        if control.frame is not self._tab.page.main_frame:
            return None
        if self._words.read(control.label)[0] >= _WORTH_A_CLICK:
            return Step.TOPIC
        if "language" in cues:
            return Step.LANGUAGE
        return Step.MENU if "menu" in cues or control.opens_menu else None

    def _rank(self, choice: tuple[Step, Control]) -> tuple[int, bool, float]:
        step, control = choice
        order = -1 if step is Step.ACCEPT and self._accepts else step
        return order, not control.is_marked_up, -self._words.read(control.label)[0] * (step is Step.TOPIC)

    def _count(self, step: Step) -> int:
        return sum(taken is step for taken, _ in self._clicked)

    async def _note_additions(self, label: str, is_first: bool = False) -> None:
        """Keep what is new on the page, and as links, the pages that its scripts have tried to open."""
        tab = self._tab
        self._seen += "" if is_first else await tab.ask("html(true)")
        await tab.ask("markRead()")
        self._seen += "".join(_link(url, label) for url in [*tab.traffic.asked_for, *await tab.ask("takeOpened()")])
        tab.traffic.asked_for.clear()


def _link(address: str, label: str) -> str:
    return f'<p><a href="{escape(address)}">{escape(label)}</a></p>'
