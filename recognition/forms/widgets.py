"""Fields drawn with <div>, <a> or <button>: a label or a telling name on something that can be clicked."""

import re
from collections.abc import Callable, Container
from itertools import islice

from lxml.etree import XPath
from lxml.etree import _Element as Element

from recognition.forms.controls import Controls
from recognition.forms.texts import UNREAD, texts_in

_LONGEST_LABEL = 40
_MOST_TEXTS = 5  # a label, a value and a few notes
_MAX_WIDGETS = 200
_ROLES = frozenset({"button", "combobox", "textbox", "listbox", "searchbox"})
_HANDLERS = frozenset({"onclick", "tabindex", "contenteditable", "aria-haspopup", "@click", "ng-click", "bindtap"})
_FIELD_CLASS = re.compile(
    r"input|select|picker|field|dropdown|combo|choose|search|form[-_]?(?:item|group|control)", re.I
)
_NAMES = ("aria-label", "data-placeholder", "placeholder", "data-testid", "id", "class")
_NEVER_IN = frozenset({"th", "thead", "nav", "footer", "h1", "h2", "svg", "select"})
_NEVER = UNREAD | _NEVER_IN | {"input", "title", "html", "body", "form", "meta", "link", "img", "i"}
_TEXTS_OUTSIDE_LINKS = XPath(
    "descendant::text()[normalize-space()][not(parent::option or parent::script or parent::a[contains(@href, '/')])]",
    smart_strings=False,
)
Test = Callable[[str], bool]


def short_texts(root: Element) -> set[str]:
    """All that could be a widget's label."""
    texts = (text.strip() for text in _TEXTS_OUTSIDE_LINKS(root))
    return {text for text in texts if len(text) <= _LONGEST_LABEL}


def find_widgets(controls: Controls, labels: Container[str], is_name: Test) -> dict[Element, str]:
    """Each widget, with its label if it was known by one."""
    widgets: dict[Element, str] = {}
    taken = set(controls.spans)  # what is or holds a field already
    for element in controls.root.iter():
        if element.tag in _NEVER or element in taken:
            continue
        label = _label(element, labels)
        widget = _box_of(element, taken) if label else element if _is_named(element, is_name) else None
        if widget is None:
            continue
        around = [widget, *widget.iterancestors()]
        if not any(box in widgets or box.tag in _NEVER_IN or _leads_away(box) for box in around):
            widgets[widget] = label
            taken.update(around)
            if len(widgets) == _MAX_WIDGETS:
                break
    return widgets


def _label(element: Element, labels: Container[str]) -> str:
    text = (element.text or "").strip()
    if not text and (icon := next(iter(element), None)) is not None:
        text = (icon.tail or "").strip()
    return text if text in labels else ""


def _is_named(element: Element, is_name: Test) -> bool:
    names = (text for key, text in element.items() if key in _NAMES and len(text) <= 2 * _LONGEST_LABEL)
    return any(map(is_name, names)) and _is_small(element) and next(texts_in(element), None) is not None


def _box_of(label: Element, taken: set[Element]) -> Element | None:
    """The thing to click: around the label, or next to it."""
    around = [box for box in (label, *islice(label.iterancestors(), 3)) if box not in taken and _is_small(box)]
    beside = [box for box in (label.getnext(),) if box is not None and box not in taken and _is_small(box)]
    clickable = (box for box in around + beside if _can_be_clicked(box))
    styled = (box for box in beside + around[1:] + around[:1] if _FIELD_CLASS.search(box.get("class", "")))
    return next(clickable, next(styled, None))


def _is_small(box: Element) -> bool:
    return len(list(islice(texts_in(box, 40), _MOST_TEXTS + 1))) <= _MOST_TEXTS


def _leads_away(element: Element) -> bool:
    return element.tag == "a" and not element.get("href", "#").lower().startswith(("#", "javascript"))


def _can_be_clicked(element: Element) -> bool:
    return element.tag in ("a", "button") or element.get("role") in _ROLES or not _HANDLERS.isdisjoint(element.keys())
