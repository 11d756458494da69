"""Where a field is on its page."""

import re

from lxml.etree import _Element as Element

from recognition.page import Page

_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_PLAIN_VALUE = re.compile(r'[^"\x00-\x1f\ufffe\uffff]+')


def xpath_of(page: Page, element: Element) -> str:
    """Return an XPath that also holds in another parser's tree, which a path of positions from the root would not."""
    tag = str(element.tag) if _PLAIN_TAG.fullmatch(str(element.tag)) else "*"
    alike = list(page.root.iter(tag))
    for key in ("id", "name"):
        value = element.get(key, "")
        if _PLAIN_VALUE.fullmatch(value) and sum(other.get(key) == value for other in alike) == 1:
            return f'//{tag}[@{key}="{value}"]'
    return f"(//{tag})[{alike.index(element) + 1}]"
