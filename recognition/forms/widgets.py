"""Fields drawn with <div>, <a> or <button>: a label or a telling name on something that can be clicked."""

import re
from collections.abc import Callable, Container
from functools import cache
from itertools import chain, islice, takewhile
from typing import Any

from lxml.etree import XPath
from lxml.etree import _Element as Element

from recognition.forms.controls import Controls
from recognition.forms.surroundings import is_swap
from recognition.forms.texts import UNREAD, leads_away, text_of, texts_in
from recognition.text.dates import shows_date

_LONGEST_LABEL = 40
_MOST_TEXTS = 5  # a label, a value and a few notes
_MAX_WIDGETS = 200
_MOST_PAIRS = 12
_ROLES = frozenset({"button", "combobox", "textbox", "listbox", "searchbox"})
_HANDLERS = frozenset({"onclick", "tabindex", "contenteditable", "aria-haspopup", "@click", "ng-click", "bindtap"})
_FIELD_CLASS = re.compile(
    r"input|select|\b(?:sel|ipt|inp)\b|placeholder|picker|field|dropdown|combo|choose|search|form[-_]?(?:item|group|control)",
    re.I,
)
_MENU = re.compile(r"(?<![\w-])(?:nav|navbar-nav|menu|menubar|tabs|tablist|sort|breadcrumbs?)(?![\w-])", re.IGNORECASE)
_NAMES = frozenset(
    {
        "aria-label",
        "data-placeholder",
        "placeholder",
        "data-testid",
        "data-test-id",
        "data-qa",
        "data-cy",
        "id",
        "class",
    }
)
_NEVER_IN = frozenset({"th", "thead", "nav", "footer", "h1", "h2", "svg", "select"})
_NEVER = UNREAD | _NEVER_IN | {"input", "title", "html", "body", "form", "meta", "link", "img", "i"}
_TEXTS = XPath(
    "descendant::text()[normalize-space()][not(parent::option or parent::script or parent::a[contains(@href, '/')])]"
)
_IS_LARGE = XPath("boolean(descendant::*[not(self::option)][400])")
Test = Callable[[str, bool], bool]  # of a name, and whether its element can be clicked


def short_texts(root: Element) -> list[tuple[str, Any]]:
    """All that could be a widget's label, each with the text node that it is in."""
    texts = ((node.strip(), node) for node in _TEXTS(root))
    return [(text, node) for text, node in texts if len(text) <= _LONGEST_LABEL]


def holders_of(labels: set[str], texts: list[tuple[str, Any]]) -> list[Element]:
    return [node.getparent() for text, node in texts if text in labels][:_MAX_WIDGETS]


def regions_around(elements: list[Element]) -> list[Element]:
    """The parts of the page that could be one form with any of `elements`. Only these are searched for widgets."""
    is_large = cache(_IS_LARGE)
    return list({[one, *takewhile(lambda box: not is_large(box), one.iterancestors())][-1]: None for one in elements})


def find_widgets(
    regions: list[Element], controls: Controls, labels: Container[str], is_name: Test, with_pairs: bool
) -> dict[Element, str]:
    """Each widget, with its label if it was known by one. `with_pairs` adds those that show only a value."""
    widgets: dict[Element, str] = {}
    taken = set(controls.spans)  # what is or holds a field already

    def add(widget: Element, label: str = "") -> None:
        around = [widget, *widget.iterancestors()]
        if not _is_menu_entry(widget) and not any(
            box in widgets or box.tag in _NEVER_IN or leads_away(box) for box in around
        ):
            widgets[widget] = label
            taken.update(around)

    for element in chain.from_iterable(region.iter() for region in regions):
        if element.tag in _NEVER or element in taken:
            continue
        label = _label(element, labels)
        widget = _box_of(element, taken, labels) if label else element if _is_named(element, is_name) else None
        if widget is not None:
            add(widget, label)
            if len(widgets) == _MAX_WIDGETS:
                break
    for widget in list(widgets)[:_MOST_PAIRS] if with_pairs else ():
        for box in _swapped_before(widget, taken):
            add(box)
    return widgets


def _swapped_before(widget: Element, taken: set[Element]) -> list[Element]:
    """Two boxes with a swap button between them, just before a widget such as a date's."""
    boxes = (widget, *islice(widget.iterancestors(), 2))
    earlier = next((box for box in (one.getprevious() for one in boxes) if box is not None), None)
    if earlier is None:
        return []
    for row in ([earlier, *islice(earlier.itersiblings(preceding=True), 2)], list(islice(earlier, 4))):
        if len(row) == 3 and row[0].tag == row[2].tag and any(map(is_swap, islice(row[1].iter(), 3))):
            return [box for box in row[::2] if box not in taken and _is_small(box) and text_of(box, 1)]
    return []


def _label(element: Element, labels: Container[str]) -> str:
    text = (element.text or "").strip()
    if not text and (icon := next(iter(element), None)) is not None:
        text = (icon.tail or "").strip()
    return text if text in labels else ""


def _is_named(element: Element, is_name: Test) -> bool:
    names = [
        text
        for key, text in element.items()
        if key in _NAMES and len(text) <= 2 * _LONGEST_LABEL and is_name(text, True)
    ]
    if not names:
        return False
    clickable = can_be_clicked(element)
    if not any(is_name(name, clickable) for name in names) or not _is_small(element):
        return False
    return next(texts_in(element), None) is not None or (clickable and "aria-label" in element.attrib)


def _box_of(label: Element, taken: set[Element], labels: Container[str]) -> Element | None:
    """The thing to click: around the label, or next to it."""
    around = [box for box in (label, *islice(label.iterancestors(), 3)) if box not in taken and _is_small(box)]
    siblings = (box for box in islice(label.itersiblings(), 3) if box.tag != "input" or box in taken)
    following = islice((box for box in siblings if box.get("type") != "submit"), 1)
    beside = [box for box in following if box not in taken and _is_small(box) and not _has_other(box, label, labels)]
    if shows_date(_label(label, labels)):  # a value, so what follows is the next field or the search button
        beside = []
    clickable = (box for box in around + beside if can_be_clicked(box))
    styled = (box for box in beside + around[1:] + around[:1] if _FIELD_CLASS.search(box.get("class", "")))
    with_a_value = (box for box in around[1:] if len(list(texts_in(box))) > 1 and not _has_other(box, label, labels))
    return next(chain(clickable, styled, with_a_value, beside if label.tag == "label" else ()), None)


def _has_other(box: Element, label: Element, labels: Container[str]) -> bool:
    """Whether `box` holds a label of its own, as a table's next heading does. A date is a value."""
    texts = {text.strip() for text in texts_in(box)} - {_label(label, labels)}
    return not can_be_clicked(box) and any(text in labels and len(text) < 6 and not shows_date(text) for text in texts)


def _is_menu_entry(widget: Element) -> bool:
    holders = (box for box in islice(widget.iterancestors(), 2) if box.tag != "li")
    holder = next(holders, widget)
    return widget.get("role", "").lower() in ("tab", "menuitem") or bool(
        _MENU.search(f"{holder.get('class')} {holder.get('role')}")
    )


def _is_small(box: Element) -> bool:
    return len(list(islice(texts_in(box, 40), _MOST_TEXTS + 1))) <= _MOST_TEXTS


def can_be_clicked(element: Element) -> bool:
    return (
        element.tag in ("a", "button")
        or element.get("role", "").lower() in _ROLES
        or not _HANDLERS.isdisjoint(element.keys())
        or "cursor-pointer" in element.get("class", "")
    )
