"""The boxes of a page that stand empty, for a script to fill."""

import re
from collections.abc import Iterable
from itertools import islice

from lxml import etree

from recognition.forms.groups import APP_ROOTS
from recognition.links.extract import FRAMES, label_of
from recognition.page import Page, fact

_ADDRESS_OF_PART = re.compile(r"/[\w/-]+(?:\.(?:html?|php|json))?(?:\?.*)?")
_LOADING = re.compile(r"spinner|skeleton|shimmer|(?<![a-z])load(?:er|ing)", re.IGNORECASE)
_SHOWN = ("a", "img", "input", "select", "button", "video", *FRAMES)
_IN_THE_TEXT = etree.XPath(
    "not(ancestor::header or ancestor::nav or ancestor::footer or ancestor::form or preceding::footer[1])"
    " and (preceding::a[1] or preceding::h1[1])"
)
LONGEST_NOTE = 60
_BOXES = ("div", "section", "span", "main", "p", "td", "ins")
_MOST_READ, _MOST_PLACED = 5000, 30


def app_roots(page: Page) -> list[etree._Element]:
    return [box for box in boxes_on(page) if box.tag == "app-root" or box.get("id") in APP_ROOTS]


@fact
def boxes_on(page: Page) -> list[etree._Element]:
    return list(islice(page.root.iter("div", "main", "section", "app-root"), _MOST_READ))


def has_empty_root(page: Page) -> bool:
    return any(len(label_of(root)) < LONGEST_NOTE for root in app_roots(page))


def names_its_part(box: etree._Element) -> bool:
    values = (value for name, value in box.items() if name.startswith("data-"))
    return any(map(_ADDRESS_OF_PART.fullmatch, values)) and is_blank(box)


def is_any_in_the_text(boxes: Iterable[etree._Element]) -> bool:
    """What covers a page as it loads stands before its text or after. To tell may take a walk over the page."""
    return any(map(_IN_THE_TEXT, islice(boxes, _MOST_PLACED)))


def has_empty_component(page: Page) -> bool:
    custom = (each for each in islice(page.root.iter(), _MOST_READ) if "-" in str(each.tag))
    return is_any_in_the_text(each for each in custom if is_empty_box(each) and "icon" not in str(each.tag))


def has_loading_box(page: Page) -> bool:
    marked = (box for box in boxes_on(page) if box.get("aria-busy") == "true" or _LOADING.search(box.get("class", "")))
    has_note = any((box.text or "").strip() for box in filter(is_empty_box, boxes_on(page)))
    return has_note or is_any_in_the_text(filter(is_blank, marked))


def is_blank(box: etree._Element) -> bool:
    return next(box.iter(*_SHOWN), None) is None and len(label_of(box)) < LONGEST_NOTE // 2


def is_empty_box(element: etree._Element) -> bool:
    """Return whether a script could find the element and fill it. It may hold a few words, such as "Loading"."""
    is_custom = "-" in str(element.tag)
    if not (is_custom or element.tag in _BOXES) or len(element) > 1:
        return False
    if len(element) and element[0].tag not in ("noscript", "script", "img", "template"):
        return False
    text = (element.text or "").strip()
    if text and not (len(text) < LONGEST_NOTE and text.endswith(("...", "…"))):
        return False
    names = element.keys()
    has_hook = (
        "id" in names
        or any(name.startswith(("data-", "hx-", "x-", "v-")) for name in names)
        or "widget" in element.get("class", "")
    )
    return is_custom or has_hook
