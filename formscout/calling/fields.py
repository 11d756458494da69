"""Fill in a form in the browser as a visitor does: type, pick the suggestion, and find the day in the calendar."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from operator import ne
from pathlib import Path
from typing import Any

from playwright.async_api import Dialog, ElementHandle, Error

from crawler.render.tab import Tab
from formscout.calling.polite_client import SearchFailed
from recognition.errors import InputError
from recognition.forms.date_fields import DATE_PARTS
from recognition.forms.filling import fill, has_choices, options_called, typed_date, value_for
from recognition.forms.indirect_roles import CODE
from recognition.forms.journeys import trip_choice, with_route
from recognition.forms.places import PLACE_ROLES, search_key
from recognition.forms.values import BUTTONS
from recognition.text.dates import month_shown
from recognition.verdict import ControlDescription, Description, FormVerdict

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_BEFORE_REGION = re.compile(r"[,(，（|]| [-–—] ")
_TYPED_IN = ("text", "search", "tel", "textarea", "widget")
_MOST_TURNS, _MOST_SHOWN = 25, 8
PAUSES = (0.1, 0.2, 0.4, 0.8)  # seconds. On a busy machine a page may seem to have settled before it has begun
Step = tuple[ControlDescription, str, str | None]  # a control, what the user calls it, and its value


def steps_for(description: Description, values: Mapping[str, str], title: str) -> list[Step]:
    """Return what to set, in the form's order. The kind of trip is first, since it may bring a field into view."""
    controls = [control for control in description["controls"] if control["kind"] not in BUTTONS]
    values = with_route(controls, values)
    by_role = [(one, str(one["role"])) for one in controls if one["role"] in values and one["kind"] != "hidden"]
    others = [key for key in values if all(key != role for _, role in by_role)]
    fill(description, {key: values[key] for key in others}, title)  # it refuses what the form does not take
    by_name = [(one, key) for key in others for one in controls if one["name"] == key]
    steps: list[Step] = [(control, key, values[key]) for control, key in by_role + by_name]
    trip = trip_choice(controls, values)
    return [(trip[0], "", trip[1]), *steps] if trip else steps


def _suggestions_for(typed: str, shown: list[str]) -> list[str]:
    """Return those that fit best: the name alone, before a comma or the like, at the start, or anywhere."""
    key = search_key(typed)
    return (
        options_called([[text, text] for text in shown], typed)
        or [text for text in shown if search_key(_BEFORE_REGION.split(text)[0]) == key]
        or [text for text in shown if search_key(text).startswith(key)]
        or [text for text in shown if f" {key}" in search_key(text)]
    )


class LiveForm:
    """A recognised form in a tab."""

    def __init__(self, tab: Tab, form: FormVerdict) -> None:
        self.notes: list[str] = []
        self._tab, self._form = tab, form
        self._paths = [one["xpath"] for one in form.fields.values()]
        self._button = form.description and form.description.get("button_xpath")
        self._handles: dict[str, ElementHandle] = {}
        tab.page.on("dialog", self._note_dialog)

    async def _note_dialog(self, dialog: Dialog) -> None:
        self.notes.append(f"The page says: {dialog.message}")
        await dialog.dismiss()

    async def find_elements(self) -> None:
        """Find them before suggestions and calendars add others, and bring them into view."""
        found = [await self._element(xpath) for xpath in filter(None, [*self._paths, self._button])]
        self._tab.form_frame = await found[0].owner_frame() or self._tab.form_frame
        await self.ask("reveal", *found[:2])

    async def press(self) -> None:
        """Press the button, or else Enter."""
        await self.ask("keepHere")
        await self.ask("look")
        if self._button:
            await self.ask("click", await self._element(self._button))
        else:
            await (await self._element(self._paths[0])).press("Enter")

    async def ask(self, name: str, *arguments: object) -> Any:
        """Return the value of a call to fields.js."""
        return await self._tab.form_frame.evaluate(f"given => {_SCRIPT}.{name}(...given)", list(arguments))

    async def _await(self, is_ready: Callable[[Any], object], name: str, *arguments: object) -> Any:
        """Ask until the answer `is_ready`, or for as long as a visitor would look."""
        for pause in PAUSES:
            if is_ready(await self.ask(name, *arguments)):
                break
            await asyncio.sleep(pause)
            await self._tab.settle(0.5)
        return await self.ask(name, *arguments)

    async def _element(self, xpath: str) -> ElementHandle:
        """Return the element that had this path when it was first asked for."""
        with suppress(KeyError, Error):  # the page may have been loaded again
            if await self._handles[xpath].evaluate("element => element.isConnected"):
                return self._handles[xpath]
        element = (await self._tab.page.evaluate_handle("path => __formscout.elementAt(path)", xpath)).as_element()
        if element is None:
            raise SearchFailed("the page has taken a part of its form away")
        frame = await element.owner_frame() or self._tab.form_frame
        self._handles[xpath] = (await frame.evaluate_handle("element => element", element)).as_element() or element
        return self._handles[xpath]

    async def set(self, control: ControlDescription, key: str, typed: str | None) -> None:
        field = await self._field_of(control)
        if control["kind"] == "select":
            # Another list may fill it.
            control = control | {"options": await self._await(lambda options: options[1:], "options", field)}
        is_drawn_list = control["kind"] == "select" and not await self.ask("isShown", field)
        may_suggest = control["kind"] in _TYPED_IN and key in PLACE_ROLES and not control["options"]
        moment = typed_date(typed or "") if control["part"] not in DATE_PARTS else None
        if typed is None or not key:
            await self.ask("set", field, typed)
        elif moment and control["kind"] in _TYPED_IN:
            await self._set_date(field, key, moment, value_for(control, key, typed, []))
        elif is_drawn_list and not moment and not options_called(control["options"], typed):
            await self._choose(field, key, typed, takes_text=False)
        elif control["kind"] == "widget" or may_suggest:
            await self._choose(field, key, typed, takes_text=True)
        elif control["kind"] == "select" and not has_choices(control):
            raise InputError(f"the page offers nothing for {key}; that may depend on another value")
        else:
            await self.ask("set", field, value_for(control, key, typed, []))

    async def _field_of(self, control: ControlDescription) -> ElementHandle:
        own = self._form.fields.get(control["role"] or "")
        if own and (own["name"] or None, own["id"] or None) == (control["name"], control["id"]):
            return await self._element(own["xpath"])
        first = await self._element(self._paths[0])
        name = json.dumps(control["name"] or control["id"], ensure_ascii=False)
        selector = f"[{'name' if control['name'] else 'id'}={name}]"
        found = await self._tab.form_frame.evaluate_handle(f"given => {_SCRIPT}.near(...given)", [first, selector])
        if (element := found.as_element()) is None:
            raise InputError(f"the page does not show the field for {control['role'] or control['name']}")
        return element

    async def _open(self, field: ElementHandle) -> None:
        await self.ask("look")
        await self.ask("open", field)
        await self._tab.settle(0.5)

    async def _type(self, pasted: str, keys: str) -> bool:
        """Overwrite whatever has the focus, and return whether that takes text."""
        if not await self.ask("takesText"):
            return False
        await self._tab.page.keyboard.press("ControlOrMeta+a")
        if pasted:
            await self._tab.page.keyboard.insert_text(pasted)
        await self._tab.page.keyboard.type(keys)
        if not keys.isascii():  # a letter that no key has is typed without one, and some pages wait for a key
            await self._tab.page.keyboard.press("End")
        await self._tab.settle(1)
        return True

    async def _choose(self, field: ElementHandle, key: str, typed: str, takes_text: bool) -> None:
        await self._open(field)
        requests = self._tab.traffic.requests
        was_typed = await self._type(typed[:-1], typed[-1:])  # each key might ask the server
        shown = await self._await(lambda entries: _suggestions_for(typed, entries), "entries")
        names = list(dict.fromkeys(_suggestions_for(typed, shown)))
        if len(names) == 1:
            await self.ask("pick", shown.index(names[0]))
            self.notes += [] if names == [typed] else [f"The page's suggestion for {key} is {names[0]}."]
            return
        await self.ask("leave")
        await self._tab.settle(0.5)
        is_unknown = self._tab.traffic.requests > requests and await self._lacks_code(key)
        if names or is_unknown or not (takes_text and was_typed):
            offered = ", ".join((names or shown)[:_MOST_SHOWN]) or "nothing"
            raise InputError(f"{key} has no one option {typed}; the page suggests: {offered}")

    async def _lacks_code(self, role: str) -> bool:
        codes = [await self._field_of(one) for one in self._form.controls if (one["role"], one["part"]) == (role, CODE)]
        return bool(codes) and not any([await code.input_value() for code in codes])

    async def _set_date(self, field: ElementHandle, key: str, moment: datetime, written: str) -> None:
        """A calendar writes the date in its own format, and into any hidden twin, so it is asked first."""
        await self._open(field)
        for _ in range(_MOST_TURNS):
            count, texts = await self._await(bool, "calendar") or (0, [])
            if not (first := month_shown(texts)):
                break
            ahead = 12 * (moment.year - first.year) + moment.month - first.month
            if 0 <= ahead < count and await self.ask("pickDay", ahead, moment.day):
                return
            if 0 <= ahead < count or not await self.ask("turn", ahead > 0):
                break
            await self._tab.settle(0.5)
            if await self._await(partial(ne, [count, texts]), "calendar") == [count, texts]:
                break
        if first:
            raise InputError(f"the page's calendar does not offer {moment:%Y-%m-%d} for {key}")
        if await self._type("", written):  # a masked field takes one key at a time
            await self.ask("leave")
        else:
            await self.ask("set", field, written)
        if (shown := await field.evaluate("field => field.value ?? field.innerText")) != written:
            self.notes.append(f"The page's field for {key} reads {shown!r}.")
