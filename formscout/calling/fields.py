"""Fill in a form in the browser as a visitor does: type, pick the suggestion, and find the day in the calendar."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from playwright.async_api import ElementHandle

from crawler.render.tab import Tab
from recognition.errors import InputError
from recognition.forms.date_fields import DATE_PARTS
from recognition.forms.filling import FilledForm, fill, has_choices, options_called, typed_date, value_for
from recognition.forms.journeys import trip_choice, with_route
from recognition.forms.places import PLACE_ROLES, search_key
from recognition.forms.values import BUTTONS
from recognition.text.dates import month_shown
from recognition.verdict import ControlDescription, Description, Field

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_XPATH = re.compile(r"\(?//(?P<tag>[^\[)]+)(?:\[@(?P<test>.*)\]|\)\[(?P<number>\d+)\])")  # as Locator writes one
_TYPED_IN = ("text", "search", "tel", "textarea", "widget")
_MOST_TURNS, _MOST_SHOWN = 25, 8
Step = tuple[ControlDescription, str, str | None]  # a control, what the user calls it, and its value


def steps_for(description: Description, values: Mapping[str, str]) -> list[Step]:
    """Return what to set, in the form's order. The kind of trip is first, since it may bring a field into view."""
    controls = [control for control in description["controls"] if control["kind"] not in BUTTONS]
    values = with_route(controls, values)
    by_role = [(one, str(one["role"])) for one in controls if one["role"] in values and one["kind"] != "hidden"]
    others = [key for key in values if all(key != role for _, role in by_role)]
    fill(description, {key: values[key] for key in others})  # it refuses what the form does not take
    by_name = [(one, key) for key in others for one in controls if one["name"] == key]
    steps: list[Step] = [(control, key, values[key]) for control, key in by_role + by_name]
    trip = trip_choice(controls, values)
    return [(trip[0], "", trip[1]), *steps] if trip else steps


class LiveForm:
    """A form in a tab. `fields` are those of its roles."""

    def __init__(self, tab: Tab, fields: Mapping[str, Field]) -> None:
        self.notes: list[str] = []
        self._tab, self._fields = tab, fields
        self._handles: dict[str, ElementHandle] = {}

    async def ask(self, name: str, *arguments: object) -> Any:
        """Return the value of a call to fields.js."""
        return await self._tab.page.evaluate(f"given => {_SCRIPT}.{name}(...given)", list(arguments))

    async def element(self, xpath: str) -> ElementHandle:
        """Return the element that had this path when it was first asked for. CSS reaches into shadow trees."""
        known, parts = self._handles.get(xpath), _XPATH.fullmatch(xpath)
        if known is None or not await known.evaluate("element => element.isConnected"):
            assert parts
            selector = parts["tag"] + (f"[{parts['test']}]" if parts["test"] else "")
            located = self._tab.page.locator(selector).nth(int(parts["number"] or 1) - 1)
            known = self._handles[xpath] = await located.element_handle(timeout=5000)
        return known

    def forget_elements(self) -> None:
        self._handles.clear()

    async def set(self, control: ControlDescription, key: str, typed: str | None) -> None:
        field = await self._field_of(control)
        if control["kind"] == "select":
            control = control | {"options": await self.ask("options", field)}  # another list may have filled it
        is_drawn_list = control["kind"] == "select" and not await self.ask("isShown", field)
        moment = typed_date(typed or "") if control["part"] not in DATE_PARTS else None
        if typed is None or not key:
            await self.ask("set", field, typed)
        elif moment and control["kind"] in _TYPED_IN:
            await self._set_date(field, key, moment, value_for(control, key, typed, FilledForm()))
        elif is_drawn_list and not moment and not options_called(control["options"], typed):
            await self._choose(field, key, typed, takes_text=False)
        elif control["kind"] == "widget" or (control["kind"] in _TYPED_IN and key in PLACE_ROLES):
            await self._choose(field, key, typed, takes_text=True)
        elif control["kind"] == "select" and not has_choices(control):
            raise InputError(f"the page offers nothing for {key}; that may depend on another value")
        else:
            await self.ask("set", field, value_for(control, key, typed, FilledForm()))

    async def _field_of(self, control: ControlDescription) -> ElementHandle:
        own = self._fields.get(control["role"] or "")
        if own and (own["name"] or None, own["id"] or None) == (control["name"], control["id"]):
            return await self.element(own["xpath"])
        first = await self.element(next(iter(self._fields.values()))["xpath"])
        name = json.dumps(control["name"] or control["id"], ensure_ascii=False)
        selector = f"[{'name' if control['name'] else 'id'}={name}]"
        found = await self._tab.page.evaluate_handle(f"given => {_SCRIPT}.near(...given)", [first, selector])
        if (element := found.as_element()) is None:
            raise InputError(f"the page does not show the field for {control['role'] or control['name']}")
        return element

    async def _open(self, field: ElementHandle) -> None:
        await self.ask("look")
        await self.ask("open", field)
        await self._tab.settle(0.5)

    async def _type(self, text: str) -> bool:
        """Type into whatever has the focus, and return whether that takes text."""
        if not await self.ask("selectTyped"):
            return False
        await self._tab.page.keyboard.insert_text(text[:-1])  # each key might ask the server
        await self._tab.page.keyboard.type(text[-1:])
        await self._tab.page.keyboard.press("End")  # a letter that no key has is typed without one
        await self._tab.settle(1)
        return True

    async def _choose(self, field: ElementHandle, key: str, typed: str, takes_text: bool) -> None:
        await self._open(field)
        was_typed = await self._type(typed)
        shown = [" ".join(text.strip().partition("\n")[0].split()) for text in await self.ask("entries")]
        exact = options_called([[text, text] for text in shown], typed)
        near = [text for text in shown if search_key(text).startswith(search_key(typed))]
        names = exact or list(dict.fromkeys(near))
        if len(names) == 1:
            await self.ask("pick", shown.index(names[0]))
            self.notes += [] if exact else [f"The page's suggestion for {key} is {names[0]}."]
        elif names or not (takes_text and was_typed):
            offered = ", ".join((names or shown)[:_MOST_SHOWN]) or "nothing"
            raise InputError(f"{key} has no one option {typed}; the page suggests: {offered}")
        else:
            await self.ask("leave")

    async def _set_date(self, field: ElementHandle, key: str, moment: datetime, written: str) -> None:
        """A calendar writes the date in its own format, and into any hidden twin, so it is asked first."""
        await self._open(field)
        for _ in range(_MOST_TURNS):
            count, texts = await self.ask("calendar") or (0, [])
            if not (first := month_shown(texts)):
                break
            ahead = 12 * (moment.year - first.year) + moment.month - first.month
            if 0 <= ahead < count and await self.ask("pickDay", ahead, moment.day):
                return
            if 0 <= ahead < count or not await self.ask("turn", ahead > 0):
                break
            await self._tab.settle(0.5)
            if await self.ask("calendar") == [count, texts]:
                break
        if first:
            raise InputError(f"the page's calendar does not offer {moment:%Y-%m-%d} for {key}")
        if await self._type(written):
            await self.ask("leave")
        else:
            await self.ask("set", field, written)
