"""Where a field is on its page."""

import re
from collections import Counter

from lxml.etree import _Element as Element

_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_PLAIN_VALUE = re.compile(r'[^"\x00-\x1f\ufffe\uffff]+')


class Locator:
    """XPaths that also hold in another parser's tree, which a path of positions from the root would not."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._by_tag: dict[str, tuple[dict[Element, int], Counter[tuple[str, str | None]]]] = {}

    def xpath(self, element: Element) -> str:
        tag = str(element.tag) if _PLAIN_TAG.fullmatch(str(element.tag)) else "*"
        if tag not in self._by_tag:
            numbers = {same: number for number, same in enumerate(self._root.iter(tag), 1)}
            self._by_tag[tag] = numbers, Counter((key, same.get(key)) for same in numbers for key in ("id", "name"))
        numbers, uses = self._by_tag[tag]
        for key in ("id", "name"):
            value = element.get(key, "")
            if uses[key, value] == 1 and _PLAIN_VALUE.fullmatch(value):
                return f'//{tag}[@{key}="{value}"]'
        return f"(//{tag})[{numbers[element]}]"
