"""Fields drawn with <div>, <a> or <button>: a label or a telling name on something that can be clicked."""

import re
from collections.abc import Callable, Container
from functools import cache
from itertools import chain, islice, takewhile

from lxml.etree import XPath
from lxml.etree import _Element as Element

from recognition.forms.captions import TEST_IDS
from recognition.forms.controls import Controls
from recognition.forms.surroundings import is_swap
from recognition.forms.texts import leads_away, text_of, texts_after, texts_before, texts_in
from recognition.page import UNSEEN_TAGS
from recognition.text.dates import shows_date

_LONGEST_LABEL = 40
_MOST_TEXTS = 5  # a label, a value and a few notes
_MAX_WIDGETS = 200
_MOST_PAIRS = 12
_FEWEST_CHOICES = 4
_ROLES = frozenset({"button", "combobox", "textbox", "listbox", "searchbox"})
_HANDLERS = frozenset({"onclick", "tabindex", "contenteditable", "aria-haspopup", "@click", "ng-click", "bindtap"})
_FIELD_CLASS = re.compile(
    r"input|select|\b(?:sel|ipt|inp)\b|placeholder|picker|field|dropdown|combo|choose|search|form[-_]?(?:item|group|control)",
    re.I,
)
_MENU = re.compile(r"(?<![\w-])(?:nav|navbar-nav|menu|menubar|tabs|tablist|sort|breadcrumbs?)(?![\w-])", re.IGNORECASE)
_NAMES = {"id", "class", "aria-label", "placeholder", "data-placeholder"} | TEST_IDS
_NEVER_IN = frozenset({"th", "thead", "nav", "footer", "h1", "h2", "svg", "select"})
_NEVER = UNSEEN_TAGS | (_NEVER_IN - {"th"}) | {"input", "html", "body", "form", "meta", "link", "img", "i"}
_IS_LARGE = XPath("boolean(descendant::*[not(self::option)][400])")
Test = Callable[[str, bool], bool]  # of a name, and whether its element can be clicked


def short_texts(root: Element) -> dict[str, list[Element]]:
    """Return the texts that could be a widget's label, each with the elements that have it in or after them."""
    holders: dict[str, list[Element]] = {}
    for element in root.iter():
        if (text := element.text) and 0 < len(text := text.strip()) <= _LONGEST_LABEL and _may_hold_label(element):
            holders.setdefault(text, []).append(element)
        if (text := element.tail) and 0 < len(text := text.strip()) <= _LONGEST_LABEL:
            parent = element.getparent()
            if parent is not None and _may_hold_label(parent):
                holders.setdefault(text, []).append(element)
    return holders


def _may_hold_label(element: Element) -> bool:
    tag = element.tag
    return tag not in ("option", "script") and not (tag == "a" and "/" in element.get("href", ""))


def links_before(field: Element) -> dict[Element, list[str]]:
    """Return the links to other pages that stand just before a field, with their texts. A place may be picked there."""
    boxes = [box for box in islice(field.iterancestors(), 4) if box.tag not in ("body", "html")]
    top = next((box for box in boxes if box.tag == "form"), boxes[-1] if boxes else field)
    links: dict[Element, list[str]] = {}
    for text, holder in islice(texts_before(field, top, (), 60), 10):
        for link in filter(leads_away, (holder, *islice(holder.iterancestors(), 3))):
            links.setdefault(link, []).append(text.strip()[:_LONGEST_LABEL])
    return links


def regions_around(elements: list[Element]) -> list[Element]:
    """Return the parts of the page that could be one form with any of `elements`, to be searched for widgets."""
    is_large, elements = cache(_IS_LARGE), elements[:_MAX_WIDGETS]
    return list({[one, *takewhile(lambda box: not is_large(box), one.iterancestors())][-1]: None for one in elements})


def find_widgets(
    regions: list[Element], controls: Controls, labels: Container[str], is_name: Test, links: Container[Element]
) -> dict[Element, str]:
    """Return each widget, with its label if it was known by one. Of links to other pages, only `links` may be one."""
    widgets: dict[Element, str] = {}
    taken = set(controls.spans)  # what is or holds a field already

    def add(widget: Element, label: str = "") -> None:
        around = [widget, *widget.iterancestors()]
        is_misplaced = any(box in widgets or box.tag in _NEVER_IN for box in around)
        is_plain_link = any(leads_away(box) and box not in links for box in around)
        if not (is_misplaced or is_plain_link or _is_menu_entry(widget)):
            widgets[widget] = label
            taken.update(around)

    for element in chain.from_iterable(region.iter() for region in regions):
        if element.tag in _NEVER or element in taken:
            continue
        if (text := _first_text(element)) in labels:
            if (box := _box_of(element, text, taken)) is not None:
                add(box, text)
        elif _is_named(element, is_name):
            add(element)
        if len(widgets) == _MAX_WIDGETS:
            break
    for widget in list(widgets)[:_MOST_PAIRS]:
        for box in _swapped_before(widget, taken):
            add(box)
    return widgets


def _swapped_before(widget: Element, taken: set[Element]) -> list[Element]:
    """Return two boxes with a swap button between them, just before a widget such as a date's."""
    boxes = (widget, *islice(widget.iterancestors(), 2))
    earlier = next((box for box in (one.getprevious() for one in boxes) if box is not None), None)
    if earlier is None:
        return []
    for row in ([earlier, *islice(earlier.itersiblings(preceding=True), 2)], list(islice(earlier, 4))):
        if len(row) == 3 and row[0].tag == row[2].tag and any(map(is_swap, islice(row[1].iter(), 3))):
            return [box for box in row[::2] if box not in taken and _is_small(box) and text_of(box, 1)]
    return []


def _first_text(element: Element) -> str:
    """Return the text that the element starts with, perhaps after an icon."""
    text = (element.text or "").strip()
    if not text and len(element):
        return (element[0].tail or "").strip()
    return text


def _is_named(element: Element, is_name: Test) -> bool:
    """Return whether an attribute names a role. That of an element which cannot be clicked must do so plainly."""
    for key, name in element.items():
        if key in _NAMES and len(name) <= 2 * _LONGEST_LABEL and is_name(name, True):
            clickable = can_be_clicked(element)
            if is_name(name, clickable) and _is_small(element):
                return bool(text_of(element, 1)) or (clickable and "aria-label" in element.attrib)
    return False


def _box_of(label: Element, text: str, taken: set[Element]) -> Element | None:
    """Return the thing to click: around the label, or next to it."""
    is_value = shows_date(text)  # so it has no list, and what follows is the next field or the search button
    boxes = (label, *islice(label.iterancestors(), 3))

    def may_be_box(box: Element) -> bool:
        if _has_few_texts(box):
            return True
        is_later_entry = _choices_in(box) is box and box[0] not in boxes  # only the first may be a prompt
        return not (is_value or is_later_entry) and _is_small(box)

    around = list(takewhile(lambda box: box not in taken and may_be_box(box), boxes))
    if clickable := list(filter(can_be_clicked, around)):
        return clickable[0]
    siblings = (box for box in islice(label.itersiblings(), 3) if box.tag != "input" or box in taken)
    following = islice((box for box in siblings if box.get("type") != "submit"), 1)
    beside = [box for box in following if not is_value and box not in taken and _is_small(box)]
    inside = (box[0] for box in beside if len(box) == 1 and not _first_text(box))
    changeable = filter(can_be_changed, chain(beside, inside))
    if label.tag == "th":  # most head a table's facts
        return next(changeable, None)
    styled = (box for box in beside + around[1:] + around[:1] if _FIELD_CLASS.search(box.get("class", "")))
    with_a_value = (box for box in around[1:] if len(list(texts_in(box))) > 1)
    return next(chain(changeable, styled, with_a_value, beside if label.tag == "label" else ()), None)


def _is_menu_entry(widget: Element) -> bool:
    holders = (box for box in islice(widget.iterancestors(), 2) if box.tag != "li")
    holder = next(holders, widget)
    is_in_menu = _MENU.search(f"{holder.get('class')} {holder.get('role')}") is not None
    return is_in_menu or widget.get("role", "").lower() in ("tab", "menuitem")


def _has_few_texts(box: Element) -> bool:
    return len(list(islice(texts_in(box, 40), _MOST_TEXTS + 1))) <= _MOST_TEXTS


def _is_small(box: Element) -> bool:
    """Return whether it has few texts, besides one list to choose from."""
    if _has_few_texts(box):
        return True
    if (choices := _choices_in(box)) is None:
        return False
    others = chain(texts_before(choices, box, ()), texts_after(choices, box, 200))
    return len(list(islice(others, _MOST_TEXTS))) < _MOST_TEXTS


def _choices_in(box: Element) -> Element | None:
    """Return the element that holds a list drawn with like tags, each with one short text and none a plain link."""
    for holder in islice(box.iter(), 12):
        entries = holder[:_FEWEST_CHOICES]
        is_long_enough = len(entries) == _FEWEST_CHOICES or (len(entries) > 1 and entries[0].tag == "li")
        if is_long_enough and all(entry.tag == entries[0].tag and _is_choice(entry) for entry in entries):
            return holder
    return None


def _is_choice(entry: Element) -> bool:
    pieces = list(islice(texts_after(entry, entry, entering=True), 2))
    is_one_name = len(pieces) == 1 and len(pieces[0][0].strip()) <= _LONGEST_LABEL
    return is_one_name and entry.tag not in ("td", "th", "p") and not leads_away(pieces[0][1])


def can_be_changed(element: Element) -> bool:
    """Return whether it answers a click, or holds or opens a list to choose from."""
    boxes = (element, *islice(element.itersiblings(), 1))
    return can_be_clicked(element) or any(_choices_in(box) is not None for box in boxes)


def can_be_clicked(element: Element) -> bool:
    """Return whether its markup shows that it answers a click."""
    return (
        element.tag in ("a", "button")
        or element.get("role", "").lower() in _ROLES
        or not _HANDLERS.isdisjoint(element.keys())
        or "cursor-pointer" in element.get("class", "")
    )
