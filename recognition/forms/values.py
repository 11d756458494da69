"""The controls of a form and their values before anyone touches them, by the HTML standard."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import filterfalse, islice, takewhile
from math import floor, inf, isfinite
from unicodedata import bidirectional

from lxml.etree import XPath
from lxml.etree import _Element as Element

from recognition.forms.controls import Owners
from recognition.page import Page, fact
from recognition.verdict import ControlDescription

BUTTONS = frozenset({"submit", "image", "button", "reset"})
_NUMBER = re.compile(r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_CLOCK = r"\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?"
_DAY = r"\d{4}-\d\d-\d\d"
# An input of these types forgets a value that has another shape, or that is no moment once it is put in the blank.
_MOMENTS = {
    "date": (_DAY, "{}"),
    "month": (r"\d{4}-\d\d", "{}-01"),
    "week": (r"\d{4}-W\d\d", "{}-1"),
    "time": (_CLOCK, "2000-01-01T{}"),
    "datetime-local": (f"{_DAY}[T ]{_CLOCK}", "{}"),
}
_TEXT_TYPES = {"text", "search", "tel", "url", "email", "password", "hidden"}
_INPUT_TYPES = {*BUTTONS, *_MOMENTS, *_TEXT_TYPES, "number", "checkbox", "radio", "file", "range", "color"}
_COLOUR = re.compile(r"#(?:[0-9a-f]{3}){1,2}")
_SPACES = re.compile(r"[ \t\n\r\f]+")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_TEXTS_OUTSIDE_SCRIPTS = XPath("descendant::text()[not(parent::script)]")
_IS_INERT = XPath("boolean(ancestor::noscript | ancestor::template)")
_NO_FIRST_LEGEND = "not(self::legend) or preceding-sibling::legend"
_IS_DISABLED = XPath(f"@disabled or ancestor-or-self::*[parent::fieldset/@disabled][{_NO_FIRST_LEGEND}]")
_IS_DISABLED_OPTION = XPath("@disabled or parent::optgroup/@disabled")
_TAGS = ("input", "select", "textarea", "button")


@fact
def _controls_by_form(page: Page) -> dict[Element | None, list[Element]]:
    by_form = defaultdict(list)
    for element, form in Owners(page.root).walk(*_TAGS):
        by_form[form].append(element)
    return by_form


def elements_of(page: Page, form: Element | None) -> list[Element]:
    """Return the form's controls in source order, without those that a browser with scripts never builds."""
    elements = _controls_by_form(page)[form]
    return list(filterfalse(_IS_INERT, elements)) or elements  # a framework's template may hold the whole form


def kind_of(element: Element) -> str:
    """Return an input's or a button's type, or else the tag."""
    kind = element.get("type", "").lower()
    if element.tag == "button":
        return kind if kind in ("button", "reset") else "submit"
    if element.tag == "input":
        return kind if kind in _INPUT_TYPES else "text"
    return str(element.tag) if element.tag in _TAGS else "widget"


def read_control(element: Element, is_disabled: bool = False) -> ControlDescription:
    """Return what the element's own markup says of it."""
    kind = kind_of(element)
    control = ControlDescription(
        name=element.get("name") or None,
        id=element.get("id") or None,
        kind=kind,
        label=None,
        role=None,
        part=None,
        default=None,
        options=[],
        required="required" in element.attrib or element.get("aria-required") == "true",
        disabled=is_disabled or _IS_DISABLED(element),
        format=None,
        fresh=False,
    )
    if kind == "select":
        control["options"] = options_of(element)
        control["default"] = _selected(element)
    elif kind in ("checkbox", "radio"):
        value = element.get("value", "on")
        control["options"] = [[value, value]]
        control["default"] = value if "checked" in element.attrib else None
    elif kind == "textarea":
        control["default"] = _LINE_BREAK.sub("\n", element.text or "").removeprefix("\n")
    elif kind != "widget":
        control["default"] = _input_value(element, kind)
    if (dirname := element.get("dirname")) and kind in (*_TEXT_TYPES, "textarea"):
        control["direction"] = [dirname, "rtl" if _is_right_to_left(element, str(control["default"])) else "ltr"]
    return control


def join_radio_buttons(controls: list[ControlDescription]) -> list[ControlDescription]:
    """Return `controls` with one control for each group of radio buttons, in the place of the checked one."""
    groups: defaultdict[str, list[ControlDescription]] = defaultdict(list)
    for control in controls:
        if control["kind"] == "radio" and control["name"]:
            groups[control["name"]].append(control)
    dropped: set[int] = set()
    for buttons in groups.values():
        kept = next((button for button in reversed(buttons) if button["default"] is not None), buttons[0])
        kept["options"] = [option for button in buttons for option in button["options"]]
        kept["required"] = any(button["required"] for button in buttons)
        kept["label"] = None  # each button's label is that of its option
        dropped.update(id(button) for button in buttons if button is not kept)
    return [control for control in controls if id(control) not in dropped]


def parameters_of(controls: Iterable[ControlDescription]) -> list[list[str]]:
    """Return the [name, value] pairs that a browser sends for `controls`, without a submit button."""
    pairs = []
    for control in controls:
        name, default = control["name"], control["default"]
        if name and default is not None and not control["disabled"] and control["kind"] not in BUTTONS:
            values = [default] if isinstance(default, str) else default
            pairs += [[name, value] for value in values]
            pairs += [control["direction"]] if "direction" in control else []
    return pairs


def options_of(box: Element, limit: int | None = None) -> list[list[str]]:
    """Return the [value, label] of each option of a <select> or a <datalist>."""
    options = islice(_options(box), limit)
    return [[_option_value(option), option.get("label") or _option_text(option)] for option in options]


def _options(box: Element) -> Iterator[Element]:
    """Yield them up to the next list, whose start ends one that was left open."""
    return takewhile(lambda element: element.tag == "option", box.iterdescendants("option", "select"))


def _option_text(option: Element) -> str:
    has_only_markup = len(option) and option.find(".//option") is None
    text = "".join(_TEXTS_OUTSIDE_SCRIPTS(option)) if has_only_markup else option.text
    return _SPACES.sub(" ", text or "").strip(" ")


def _option_value(option: Element) -> str:
    value = option.get("value")
    return _option_text(option) if value is None else value


def _selected(select: Element) -> str | list[str] | None:
    chosen = [option for option in _options(select) if "selected" in option.attrib]
    if "multiple" in select.attrib:
        return list(map(_option_value, filterfalse(_IS_DISABLED_OPTION, chosen)))
    is_drop_down = not re.match(r"\s*\+?0*(?:[2-9]|1\d)", select.get("size", ""))
    shown = _options(select) if is_drop_down and not chosen else chosen[-1:]
    return next(map(_option_value, filterfalse(_IS_DISABLED_OPTION, shown)), None)


def _input_value(element: Element, kind: str) -> str:
    value = element.get("value", "")
    if kind == "hidden" or kind in BUTTONS:
        return value
    if kind == "file":
        return ""
    if kind == "range":
        return _slider_value(element)
    if kind == "color":
        digits = value[1:].lower() if _COLOUR.fullmatch(value.lower()) else "000"
        return "#" + "".join(digit * (6 // len(digits)) for digit in digits)
    if kind == "number":
        return value if isfinite(_number(element, "value", inf)) else ""
    if kind in _MOMENTS:
        return _moment_value(value, kind)
    value = _LINE_BREAK.sub("", value)
    parts = value.split(",") if kind == "email" and "multiple" in element.attrib else [value]
    return ",".join(part.strip(" \t\f") for part in parts) if kind in ("email", "url") else value


def _moment_value(value: str, kind: str) -> str:
    shape, blank = _MOMENTS[kind]
    try:
        moment = datetime.fromisoformat(blank.format(value))
    except ValueError:
        return ""
    if not re.fullmatch(shape, value):
        return ""
    shortest = moment.isoformat(timespec="milliseconds").rstrip("0").removesuffix(".").removesuffix(":00")
    return shortest if kind == "datetime-local" else value


def _slider_value(element: Element) -> str:
    low, step = _number(element, "min", 0), _number(element, "step", 1)
    high = max(_number(element, "max", 100), low)
    value = min(max(_number(element, "value", low / 2 + high / 2), low), high)
    base = _number(element, "min", _number(element, "value", 0))
    if step > 0 and element.get("step") != "any" and isfinite(steps := (value - base) / step):
        value = base + floor(steps + 0.5) * step
        value -= step if value > high else 0
    return f"{value:.15g}"


def _is_right_to_left(element: Element, value: str) -> bool:
    direction = next((box.get("dir", "").lower() for box in (element, *element.iterancestors()) if box.get("dir")), "")
    first = next((kind for kind in map(bidirectional, value) if kind in ("L", "R", "AL")), "L")
    return first != "L" if direction == "auto" else direction == "rtl"


def _number(element: Element, attribute: str, default: float) -> float:
    text = element.get(attribute, "")
    return float(text) if _NUMBER.fullmatch(text) and isfinite(float(text)) else default
