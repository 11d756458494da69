"""A page as a tree of boxes: an element with text is one box together with the wrappers that add no text to it.

Elements and text are flat arrays, so that the rest costs a few NumPy calls instead of a walk in Python.
"""

from bisect import bisect_left
from functools import cached_property
from itertools import repeat

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from recognition.blocks import markup_cues as cues

Ints = NDArray[np.int64]
_SPACE, _LETTER, _MARK, _IDEOGRAPH = range(4)


def _character_kinds() -> NDArray[np.uint8]:
    kinds = np.full(0x10000, _LETTER, np.uint8)
    kinds[[code for code in range(0x100) if not chr(code).isalnum()]] = _MARK
    for first, last, kind in (
        *((0x2010, 0x2BFF, _MARK), (0x3001, 0x303F, _MARK), (0xE000, 0xF8FF, _MARK), (0xFF01, 0xFF0F, _MARK)),
        *((0xFF1A, 0xFF20, _MARK), (0x3040, 0x30FF, _IDEOGRAPH), (0x3400, 0x9FFF, _IDEOGRAPH)),
        *((0, 0x20, _SPACE), (0x7F, 0xA0, _SPACE), (0x2000, 0x200B, _SPACE), (0x2028, 0x202F, _SPACE)),
    ):
        kinds[first : last + 1] = kind
    kinds[[0x3000, 0xFEFF]] = _SPACE
    return kinds


_KINDS = _character_kinds()


class FlatPage:
    """A page's elements, numbered in document order, and its text, of which each element's is a slice."""

    def __init__(self, root: etree._Element) -> None:
        self.elements = elements = list(root.iter())
        count = len(elements)
        self.tag_cues = np.fromiter(map(cues.OF_TAG.get, [e.tag for e in elements], repeat(0)), np.int64, count)  # type: ignore[arg-type]
        self.element_end = subtree_ends(np.fromiter(map(len, elements), np.int64, count))
        self.element_depth, self.element_parent = _depths_and_parents(self.element_end)
        self._read_text()

    def cuts(self, passed_over: int) -> Ints:
        """Return the places in the text, in order, where a tag has none of the cues `passed_over`."""
        places = self._tag_places[self._tag_cues_in_order & passed_over == 0]
        return np.concatenate([places[:1], places[1:][places[1:] != places[:-1]]])

    def _read_text(self) -> None:
        """Set `text`, and for each element where its text starts and stops there and how many words it has."""
        count = len(self.elements)
        # Each start tag and end tag, in source order, is followed by one piece of text.
        opens = 2 * np.arange(count) - self.element_depth
        closes = 2 * self.element_end - self.element_depth - 1
        texts = self._pieces(opens, closes)
        self._tag_cues_in_order = np.empty(2 * count, np.int64)
        self._tag_cues_in_order[opens] = self._tag_cues_in_order[closes] = self.tag_cues
        tags_at = running_total(np.fromiter(map(len, texts), np.int64, 2 * count) + 1)[:-1]
        codes = np.frombuffer((" " + " ".join(texts)).encode("utf-32-le", "replace"), np.uint32)
        kinds = _KINDS.take(codes, mode="clip")
        # Of the spaces that stand for tags, those within a word go. Of each run of spaces the first stays.
        glued = np.flatnonzero(self.tag_cues & cues.GLUED)
        is_there = np.ones(len(codes), bool)
        is_there[tags_at[opens[glued]]] = is_there[tags_at[closes[glued]]] = False
        there = np.flatnonzero(is_there)
        inked = kinds[there] != _SPACE
        inked[1:] |= inked[:-1].copy()
        kept = there[inked]
        kinds = kinds[kept]
        codes = codes[kept]
        codes[kinds == _SPACE] = 32
        self.text: str = codes.tobytes().decode("utf-32-le")
        begins_word = kinds == _IDEOGRAPH
        begins_word[:1] |= kinds[:1] == _LETTER
        begins_word[1:] |= (kinds[1:] == _LETTER) & (kinds[:-1] != _LETTER)
        self.words_before = running_total(begins_word)  # by place in the text; an ideograph counts as a word
        self._tag_places = places = np.searchsorted(kept, tags_at)
        self.element_start, self.element_stop = places[opens], places[closes]
        self.element_words = self.words_before[self.element_stop] - self.words_before[self.element_start]

    def _pieces(self, opens: Ints, closes: Ints) -> list[str]:
        """Return the text after each tag, or nothing where a reader sees none."""
        count = len(self.elements)
        found = [element.text or "" for element in self.elements]
        found += [element.tail or "" for element in self.elements]
        found.append("")
        order = np.empty(2 * count, np.int64)
        order[opens], order[closes] = np.arange(count), np.arange(count, 2 * count)
        silent = np.flatnonzero(self.tag_cues & cues.SILENT)
        order[coverage(opens[silent], closes[silent], 2 * count) > 0] = -1
        return [found[place] for place in order.tolist()]


def subtree_ends(child_counts: Ints) -> Ints:
    """Return the first node after each subtree, in document order: there the count of awaited nodes first drops."""
    count = len(child_counts)
    awaited = running_total(child_counts - 1)
    keys = np.sort(awaited * (count + 1) + np.arange(count + 1))
    return keys[np.searchsorted(keys, (awaited[:-1] - 1) * (count + 1) + np.arange(count))] % (count + 1)


def _depths_and_parents(ends: Ints) -> tuple[Ints, Ints]:
    count = len(ends)
    numbers = np.arange(count)
    depths = coverage(numbers, ends, count) - 1
    keys = np.sort(depths * count + numbers)
    parents = keys[np.searchsorted(keys, (depths - 1) * count + numbers) - 1] % count
    parents[0] = 0
    return depths, parents


def coverage(starts: Ints, stops: Ints, length: int) -> Ints:
    """Return how many of the ranges hold each place."""
    return (np.bincount(starts, minlength=length + 1) - np.bincount(stops, minlength=length + 1)).cumsum()[:length]


def running_total(values: NDArray[np.integer] | NDArray[np.bool_]) -> Ints:
    """Return the sum of all before each place, and last of all the whole sum."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), np.int64)
    values.cumsum(axis=0, out=totals[1:])
    return totals


class Outline(FlatPage):
    """A page's boxes, numbered in document order from 0 for the whole page, with their extents, cues and links."""

    def __init__(self, root: etree._Element) -> None:
        super().__init__(root)
        words = self.element_words
        worded = np.flatnonzero(words)
        is_outer = words[worded] != words[self.element_parent[worded]]
        is_outer[:1] = True
        firsts = np.flatnonzero(is_outer)
        self._box_of = box_of = np.zeros(len(words), np.int64)
        box_of[worded] = np.cumsum(is_outer) - 1
        self.outer: Ints = worded[firsts]  # each box's outermost element
        self.inner: Ints = worded[np.append(firsts, len(worded))[1:] - 1]
        self.parent: Ints = box_of[self.element_parent[self.outer]]
        self.end: Ints = np.searchsorted(self.outer, self.element_end[self.outer])  # the first box after its subtree
        self.words: Ints = words[self.outer]
        self.first_word: Ints = self.words_before[self.element_start[self.outer]]
        self.start: list[int] = self.element_start[self.outer].tolist()
        self.stop: list[int] = self.element_stop[self.outer].tolist()
        own = self.tag_cues[worded]
        # A link's attributes are mostly its address, and those of <html> and <body> describe no one part.
        read = np.flatnonzero((own & cues.LINK == 0) & (self.element_depth[worded] > 1))
        elements = self.elements
        attributes = (elements[at].items() for at in worded[read].tolist())
        own[read] |= np.array([cues.of_attributes(pairs) if pairs else 0 for pairs in attributes], np.int64)
        self.cues: Ints = np.bitwise_or.reduceat(own, firsts)
        # Lists, which are quicker than arrays to read one at a time.
        self.parents: list[int] = self.parent.tolist()
        self.ends: list[int] = self.end.tolist()
        self.marks: list[int] = self.cues.tolist()
        self.sizes: list[int] = self.words.tolist()
        self.links: list[int] = np.flatnonzero(self.cues & cues.LINK).tolist()
        self._link_starts = [self.start[link] for link in self.links]
        anchors = worded[self.tag_cues[worded] & cues.LINK != 0]
        self._anchors: dict[int, int] = dict(zip(box_of[anchors].tolist(), anchors.tolist(), strict=True))

    def text_of(self, box: int) -> str:
        return self.text[self.start[box] : self.stop[box]].strip()

    def words_in(self, start: int, stop: int) -> int:
        return self.words_before.item(stop) - self.words_before.item(start)

    def links_in(self, start: int, stop: int) -> list[int]:
        return self.links[bisect_left(self._link_starts, start) : bisect_left(self._link_starts, stop)]

    def count_links(self, start: int, stop: int) -> int:
        return bisect_left(self._link_starts, stop) - bisect_left(self._link_starts, start)

    def chain(self, box: int) -> list[etree._Element]:
        """Return the box's elements, the outermost first."""
        first, last = self.outer.item(box), self.inner.item(box)
        if first == last:
            return [self.elements[first]]
        return [self.elements[at] for at in range(first, last + 1) if self.element_end.item(at) > last]

    def anchor(self, link: int) -> etree._Element:
        """Return the <a> of a box that is a link."""
        return self.elements[self._anchors[link]]

    def children(self, box: int, most: int = 20) -> list[int]:
        return self.siblings_from(box + 1, self.ends[box], most)

    def siblings_from(self, box: int, end: int, most: int) -> list[int]:
        siblings: list[int] = []
        while box < end and len(siblings) < most:
            siblings.append(box)
            box = self.ends[box]
        return siblings

    def boxes_around(self, elements: Ints) -> Ints:
        """Return the innermost box that holds each of `elements`."""
        while (empty := (self.element_words[elements] == 0) & (elements > 0)).any():
            elements = np.where(empty, self.element_parent[elements], elements)
        return self._box_of[elements]

    def is_line(self, box: int) -> bool:
        """Return whether no other words share the box's lines."""
        edges = self._line_edges
        return bool(edges[self.words_before[self.start[box]]] and edges[self.words_before[self.stop[box]]])

    @cached_property
    def _line_edges(self) -> Ints:
        return np.bincount(self.words_before[self.cuts(cues.INLINE)])
