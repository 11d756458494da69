"""What a page shows, sentence by sentence, with its main part told from its margins."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from recognition.page import UNSEEN_TAGS, Page, fact

_MOST_TAGS = 8000  # opening and closing ones
_LONGEST_BLOCK, _LONGEST_SENTENCE = 2000, 300
_INLINE = frozenset({"a", "b", "i", "u", "em", "strong", "span", "font", "small", "big", "mark", "img", "label", "br"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "caption", "legend"})
_MARGIN_TAGS = frozenset({"header", "footer", "nav", "aside"})
_MARGIN_NAME = re.compile(
    r"(?<!has-)(?<!with-)(?<!no-)(?:foot|bottom|copyright|(?<![a-z])(?:top|head(?:er)?|nav|side)(?:bar)?(?![a-z]))"
)
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?]) (?=[^a-z\d])|\|")


class Sentence(NamedTuple):
    """A sentence, a heading or a cell of a table. A link inside a sentence is part of it; those of a menu are none."""

    text: str
    is_in_margin: bool  # in the page's header, menus, side bar or footer
    is_heading: bool


class Spot(NamedTuple):
    """Where a link, a picture, a frame, a script or a form stands among the page's sentences."""

    place: int  # of the sentence that it is in, or else of the next one
    is_in_sentence: bool
    is_in_margin: bool


@dataclass(slots=True)
class PageText:
    """The text of a page, as far as its first few thousand elements."""

    sentences: list[Sentence] = field(default_factory=list)
    spots: dict[Element, Spot] = field(default_factory=dict)

    @property
    def main(self) -> list[str]:
        return [sentence.text for sentence in self.sentences if not sentence.is_in_margin]

    @property
    def headings(self) -> list[str]:
        return [sentence.text for sentence in self.sentences if sentence.is_heading and not sentence.is_in_margin]

    def in_main(self, tag: str) -> list[Element]:
        return [element for element, spot in self.spots.items() if element.tag == tag and not spot.is_in_margin]

    def is_in_margin(self, element: Element) -> bool:
        return element in self.spots and self.spots[element].is_in_margin

    def beside(self, element: Element) -> str:
        """Return the sentence that the element is in, or else the one before it in the same part of the page."""
        spot = self.spots.get(element)
        if spot is None or not (spot.is_in_sentence or spot.place):
            return ""
        sentence = self.sentences[spot.place - (not spot.is_in_sentence)]
        return sentence.text if sentence.is_in_margin == spot.is_in_margin else ""


_SPOTTED = frozenset({"a", "img", "iframe", "script", "form", "input", "button"})


@fact
def text_of(page: Page) -> PageText:
    text = PageText()
    block = _Block(text)
    margin = link = None
    walk = etree.iterwalk(page.root, events=("start", "end"))
    for event, element in islice(walk, _MOST_TAGS):
        tag = element.tag
        if tag not in _INLINE and (block.parts or block.elements):
            block.end(margin is not None, is_heading=event == "end" and tag in _HEADINGS)
        if event == "end":
            if element is margin:
                margin = None
            elif element is link:
                link = None
            words = element.tail
        else:
            if tag in _SPOTTED:
                block.elements.append((element, len(block.parts)))
            if tag in UNSEEN_TAGS:
                walk.skip_subtree()
                continue
            if tag == "a":
                link = element if element.get("href") else link
            elif margin is None and tag not in _INLINE and _is_margin(element):
                margin = element
            words = " " if tag == "br" else element.text
        if words and (block.parts or not words.isspace()):
            block.parts.append(words[:_LONGEST_BLOCK])
            if link is None:
                block.unlinked.append(words[:40])
    return text


def _is_margin(element: Element) -> bool:
    tag = element.tag
    if tag not in _MARGIN_TAGS and not (_names_a_margin(element.get("id")) or _names_a_margin(element.get("class"))):
        return False
    parent = element.getparent()
    if parent is None or tag in ("body", "main"):
        return False
    wraps_the_page = parent.tag == "body" and element.getprevious() is None and element.getnext() is None
    return not wraps_the_page


@lru_cache(maxsize=5000)
def _names_a_margin(names: str | None) -> bool:
    return bool(names and _MARGIN_NAME.search(names[:200].lower()))


class _Block:
    """Gathers what stands between two block-level tags, and adds it to the page's text."""

    def __init__(self, text: PageText) -> None:
        self._text = text
        self.parts: list[str] = []
        self.unlinked: list[str] = []
        self.elements: list[tuple[Element, int]] = []  # each with the number of parts before it

    def end(self, is_in_margin: bool, is_heading: bool) -> None:
        sentences, first = self._text.sentences, len(self._text.sentences)
        if self.unlinked and sum(map(str.isalnum, "".join(self.unlinked)[:200])) > len(self.elements):
            sentences += [Sentence(one, is_in_margin, is_heading) for one in _split(self.parts)]
        added = len(sentences) - first
        for element, parts_before in self.elements:
            place = max(len(_split(self.parts[: parts_before + 1])) - 1, 0) if added > 1 and parts_before < 50 else 0
            self._text.spots[element] = Spot(first + place, added > 0, is_in_margin)
        self.parts, self.unlinked, self.elements = [], [], []


def _split(parts: list[str]) -> list[str]:
    whole = " ".join("".join(parts).split())[:_LONGEST_BLOCK]
    return [sentence[:_LONGEST_SENTENCE] for piece in _SENTENCE_END.split(whole) if (sentence := piece.strip())]
