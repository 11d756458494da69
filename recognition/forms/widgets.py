"""Fields drawn with <div>, <a> or <button>: a label on something that can be clicked."""

import re
from collections.abc import Callable
from itertools import islice

from lxml.etree import _Element as Element

from recognition.forms.controls import Controls
from recognition.forms.texts import UNREAD

_LONGEST_LABEL = 32
_MAX_WIDGETS = 200
_ROLES = frozenset({"button", "combobox", "textbox", "listbox", "searchbox"})
_HANDLERS = frozenset({"onclick", "tabindex", "contenteditable", "aria-haspopup", "@click", "ng-click", "bindtap"})
_FIELD_CLASS = re.compile(
    r"input|select|picker|field|dropdown|combo|choose|search|form[-_]?(?:item|group|control)", re.I
)
_NAMES = ("aria-label", "data-placeholder", "placeholder", "data-testid", "id", "class")
_NEVER_IN = ("th", "thead", "nav", "footer", "h1", "h2", "svg", "select")
_NEVER = UNREAD | {"input", "title", "html", "body", "form", "meta", "link"}


def find_widgets(controls: Controls, names_a_role: Callable[[str], bool]) -> dict[Element, str]:
    """Each widget, with the text that shows it to be one."""
    widgets: dict[Element, str] = {}
    taken: set[Element] = set()  # the widgets and all that is around them
    for element in controls.root.iter():
        if element.tag in _NEVER or not (wording := _wording(element, names_a_role)):
            continue
        widget = _clickable(element, controls, taken)
        if widget is not None and not any(
            above in widgets or above.tag in _NEVER_IN for above in widget.iterancestors()
        ):
            widgets[widget] = wording
            taken.update([widget], widget.iterancestors())
            if len(widgets) == _MAX_WIDGETS:
                break
    return widgets


def _wording(element: Element, names_a_role: Callable[[str], bool]) -> str:
    text = element.text
    if (not text or text.isspace()) and (icon := next(iter(element), None)) is not None:
        text = icon.tail
    if text and 0 < len(text := text.strip()) <= _LONGEST_LABEL and names_a_role(text):
        return text
    if _can_be_clicked(element):
        for name in _NAMES:
            if (text := element.get(name)) and len(text) <= 2 * _LONGEST_LABEL and names_a_role(text):
                return text
    return ""


def _clickable(label: Element, controls: Controls, taken: set[Element]) -> Element | None:
    """The thing to click: around the label, or next to it. None if the label is that of a real field."""
    around = []
    for element in (label, *islice(label.iterancestors(), 3)):
        if element in taken or element.tag in _NEVER_IN or _leads_away(element):
            if element.tag in _NEVER_IN or _leads_away(element):
                return None
            break
        if element in controls.spans:
            if len(controls.spans[element]) == 1 or label.getnext() in controls.spans:
                return None
            break
        around.append(element)
    if not around:
        return None
    beside = [box for box in (label.getnext(),) if box is not None and box not in controls.spans and box not in taken]
    clickable = next((element for element in around + beside if _can_be_clicked(element)), None)
    if clickable is not None:
        return clickable
    return next((element for element in beside + around if _FIELD_CLASS.search(element.get("class", ""))), None)


def _leads_away(element: Element) -> bool:
    return element.tag == "a" and not element.get("href", "#").lower().startswith(("#", "javascript"))


def _can_be_clicked(element: Element) -> bool:
    if element.tag in ("a", "button"):
        return not _leads_away(element)
    return element.get("role") in _ROLES or not _HANDLERS.isdisjoint(element.keys())
