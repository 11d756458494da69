"""What a page shows, sentence by sentence, with its main part told from its margins."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import chain, islice, pairwise
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from recognition.page import UNSEEN_TAGS, Page, fact

_MOST_TAGS = 8000  # opening and closing ones
_MOST_OF_A_TAG = 200
_LONGEST_BLOCK, _LONGEST_SENTENCE, _LONGEST_HEADING = 2000, 300, 80
_SENTENCES_UNDER_HEADING = 8
_LEVELS_IN_A_LINK = 4
_INLINE = frozenset({"a", "b", "i", "u", "em", "strong", "span", "font", "small", "big", "mark", "img", "label", "br"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "caption", "legend", "summary"})
_SPECIAL = UNSEEN_TAGS | {"a", "br", "img", "form", "input", "button", "ul"}  # their places are kept
_MARGIN_TAGS = frozenset({"header", "footer", "nav", "aside"})
_MARGIN_NAME = re.compile(
    r"(?<!has-)(?<!with-)(?<!no-)(?:foot|bottom|copyright|(?<![a-z])(?:top|head(?:er)?|nav|side)(?:bar)?(?![a-z]))"
)
# Names that only place a box, or a part of a card: "margin-top", "card-footer".
_INNER_NAME = re.compile(r"(?:margin|padding|border|align|card|panel|section|entry|post|page|modal)[-_]+[a-z]+")
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?]) (?=[^a-z\d])|\||(?=©)")
_MAY_END = re.compile(r"[。！？|©]|[.!?] ").search
_HAS_MORE_THAN_LINKS = etree.XPath("boolean(li/*[not(self::a)] | li/text()[normalize-space()] | *[not(self::li)])")
_HAS_WORDS = re.compile(r"\w\W*\w").search


class Sentence(NamedTuple):
    """A sentence, a heading or a cell of a table. A link inside a sentence is part of it; those of a menu are none."""

    text: str
    is_in_margin: bool  # in the page's header, menus, side bar or footer
    is_heading: bool

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？", "؟"))


class PageText:
    """The text of a page, as far as its first few thousand elements."""

    def __init__(self, root: Element) -> None:
        self.sentences: list[Sentence] = []
        self._root = root
        self._places: dict[Element, int] = {}  # the number of sentences before the block that each stands in
        self._blocks: dict[Element, int] = {}  # of the links inside a block of text: the number of sentences with it
        self._margins: dict[Element | None, bool] = {None: False}
        self._read()

    @cached_property
    def main(self) -> list[str]:
        return [sentence.text for sentence in self.sentences if not sentence.is_in_margin]

    @cached_property
    def headings(self) -> list[str]:
        return [self.sentences[place].text for place in self._heading_places if not self.sentences[place].is_in_margin]

    def in_main(self, tag: str) -> list[Element]:
        return [element for element in islice(self._root.iter(tag), _MOST_OF_A_TAG) if not self.is_in_margin(element)]

    def is_in_margin(self, element: Element) -> bool:
        known, unknown = self._margins, []
        box: Element | None = element
        while box is not None and box not in known:
            unknown.append(box)
            box = box.getparent()
        is_margin = known[box]
        for box in reversed(unknown):
            known[box] = is_margin = is_margin or _is_margin(box)
        return is_margin

    def around(self, link: Element) -> str:
        """Return the sentence that the link is a part of, if any."""
        if link not in self._blocks:
            return ""
        block, words = self.sentences[self._places[link] : self._blocks[link]], " ".join(_words_of(link).split())
        return next((one for one in reversed(block) if words in one.text), block[-1]).text

    def beside(self, element: Element) -> str:
        """Return the sentence that the element is in, or else the one before it in the same part of the page."""
        if element in self._blocks:
            return self.around(element)
        place = self._place_of(element)
        before = self.sentences[place - 1] if place else None
        return before.text if before and before.is_in_margin == self.is_in_margin(element) else ""

    def heading_above(self, element: Element) -> str:
        """Return the heading or the question that the element stands under, if that is near."""
        return self.heading_before(self._place_of(element), self.is_in_margin(element))

    def heading_before(self, place: int, is_in_margin: bool) -> str:
        count = bisect_left(self._heading_places, place)
        if not count or place - self._heading_places[count - 1] > _SENTENCES_UNDER_HEADING:
            return ""
        heading = self.sentences[self._heading_places[count - 1]]
        return heading.text if heading.is_in_margin == is_in_margin else ""

    @cached_property
    def _heading_places(self) -> list[int]:
        return [place for place, sentence in enumerate(self.sentences) if sentence.is_heading]

    def _place_of(self, element: Element) -> int:
        boxes = islice(chain([element], element.iterancestors()), _LEVELS_IN_A_LINK)
        return next((self._places[box] for box in boxes if box in self._places), 0)

    def _read(self) -> None:
        """Most elements have no text but that of their links, which is read only if it stands among other words."""
        sentences, places = self.sentences, self._places
        parts: list[str | Element] = []
        holder = None  # the element that has the first of the block's own words
        walk = etree.iterwalk(self._root, events=("start", "end"))
        for event, element in islice(walk, _MOST_TAGS):
            tag, is_end = element.tag, event == "end"
            if parts and tag not in _INLINE:
                if holder is not None:
                    self._add_block(parts, holder, is_end and tag in _HEADINGS)
                parts, holder = [], None
            if is_end:
                words = element.tail
            elif tag not in _SPECIAL:
                words = element.text
            else:
                places[element] = len(sentences)
                is_link = tag == "a" and element.get("href")
                if is_link or tag in UNSEEN_TAGS or (tag == "ul" and not _HAS_MORE_THAN_LINKS(element)):
                    parts += [element] if is_link else ()
                    walk.skip_subtree()
                    continue
                words = " " if tag == "br" else element.text
            if words and (parts or not words.isspace()):
                parts.append(words)
                if holder is None and _HAS_WORDS(words, 0, _LONGEST_HEADING * 10):
                    holder = element.getparent() if is_end else element

    def _add_block(self, parts: list[str | Element], holder: Element, is_heading: bool) -> None:
        is_in_margin = self.is_in_margin(holder)
        if is_in_margin and _is_row_of_links(parts):
            parts = [part for part in parts if isinstance(part, str)]
        whole = "".join([part if isinstance(part, str) else _words_of(part) for part in parts])
        whole = " ".join(whole[: 2 * _LONGEST_BLOCK].split())[:_LONGEST_BLOCK]
        for piece in _SENTENCE_END.split(whole) if _MAY_END(whole) else (whole,):
            if text := piece.strip()[:_LONGEST_SENTENCE]:
                asks = text[-1] in "?？" and len(text) <= _LONGEST_HEADING
                self.sentences.append(Sentence(text, is_in_margin, is_heading or asks))
        for part in parts:
            if not isinstance(part, str) and self._places[part] < len(self.sentences):
                self._blocks[part] = len(self.sentences)


@fact
def text_of(page: Page) -> PageText:
    return PageText(page.root)


def _is_row_of_links(parts: list[str | Element]) -> bool:
    """Links with no word between them make no sentence with the address or the copyright beside them."""
    worded = (part for part in parts if not isinstance(part, str) or any(map(str.isalpha, part)))
    return any(not (isinstance(one, str) or isinstance(after, str)) for one, after in pairwise(worded))


def _words_of(link: Element) -> str:
    return "".join(map(str, islice(link.itertext(), 10))) if len(link) else link.text or ""


def _is_margin(element: Element) -> bool:
    tag = element.tag
    if tag in _INLINE:
        return False
    if tag not in _MARGIN_TAGS and not (_names_a_margin(element.get("id")) or _names_a_margin(element.get("class"))):
        return False
    parent = element.getparent()
    if parent is None or tag in ("body", "main"):
        return False
    wraps_the_page = parent.tag == "body" and element.getprevious() is None and element.getnext() is None
    return not wraps_the_page


@lru_cache(maxsize=5000)
def _names_a_margin(names: str | None) -> bool:
    return bool(names and _MARGIN_NAME.search(_INNER_NAME.sub("", names[:200].lower())))
