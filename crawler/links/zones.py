"""Judge a link by where it stands on its page. This helps most where its own words are unknown or vague."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lxml import etree

from recognition.links.extract import Written, label_of
from recognition.links.promises import LinkWords

# Log-odds. They were fitted to real pages with the links' own words hidden, and rounded.
_BOX, _FORM = 1.6, 2.0  # times the promise of the box's names, and of a password in the form around the link
_EARLY, _NEIGHBOUR = 0.7, 0.6
_MOST = 2.2
_EACH_LEVEL = 0.75  # the part of a box's promise that reaches the named boxes inside it
_EARLY_LINKS = 15
_ZONE = re.compile(r"head|foot|nav|menu|side")
_TELLING_TAGS = ("header", "footer", "nav", "aside", "form")
_LONGEST_NAME = 80
_DEEPEST = 40


class Position(NamedTuple):
    bonus: float = 0.0  # log-odds
    markup: float = 0.0  # the promise of the link's id, class, tooltip and icon, which are in English on most sites
    zone: str = ""  # the part of the page, such as "foot"; the crawl learns a weight for each


NOWHERE = Position()


class _Box(NamedTuple):
    promise: float = 0.0
    zone: str = ""
    has_password: bool = False


class Places:
    """The places of one page's links."""

    def __init__(self, links: list[Written], words: LinkWords) -> None:
        self._words = words
        self._boxes: dict[etree._Element, _Box] = {}
        elements = [element for _, element in links]
        self._early = set(elements[:_EARLY_LINKS])
        # "Log in" stands beside "Register", and the ticket search beside the timetables.
        self._beside_promising: set[etree._Element] = set()
        for number, element in enumerate(elements):
            if words.read(label_of(element))[0] > 0:
                self._beside_promising.update(elements[max(number - 1, 0) : number], elements[number + 1 : number + 2])

    def of(self, element: etree._Element, label: str) -> Position:
        box = self._box(element.getparent(), _DEEPEST)
        bonus = _BOX * box.promise
        if box.has_password:
            bonus += _FORM * max(self._words.promise("password"), 0)
        if element in self._early:
            bonus += _EARLY
        if element in self._beside_promising:
            bonus += _NEIGHBOUR
        markup = 0 if self._words.read(label)[0] else self._markup_promise(element)
        return Position(min(bonus, _MOST), markup, box.zone or "text")

    def _markup_promise(self, element: etree._Element) -> float:
        names = [_names(element), element.get("title", "")]
        for icon in islice(element, 2):
            names += [_names(icon), icon.get("src", "").rpartition("/")[2]]
        text = " ".join(names).strip()
        return max(self._words.promise(text), 0) if text else 0

    def _box(self, element: etree._Element | None, levels: int) -> _Box:
        if element is None or not levels or element.tag == "body":
            return _Box()
        if element not in self._boxes:
            box, tag = self._box(element.getparent(), levels - 1), element.tag
            names = _names(element)
            if names or tag in _TELLING_TAGS:
                promise = max(self._words.promise(names), _EACH_LEVEL * box.promise)
                has_password = box.has_password or (tag == "form" and _has_password(element))
                box = _Box(promise, _zone_of(f"{tag!s} {names}") or box.zone, has_password)
            self._boxes[element] = box
        return self._boxes[element]


def _names(element: etree._Element) -> str:
    return f"{element.get('id', '')} {element.get('class', '')}"[:_LONGEST_NAME].strip()


def _has_password(form: etree._Element) -> bool:
    return any(field.get("type", "").lower() == "password" for field in islice(form.iter("input"), 50))


@lru_cache(maxsize=2000)
def _zone_of(names: str) -> str:
    zone = _ZONE.search(names.lower())
    return zone[0].replace("menu", "nav") if zone else ""
