"""A page as a tree of boxes: an element with text is one box together with the wrappers that add no text to it."""

from bisect import bisect_left
from functools import cached_property

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from recognition.blocks import markup_cues as cues
from recognition.blocks.flat_page import FlatPage, Ints, coverage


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
        self._regions: dict[tuple[int, float], NDArray[np.bool_]] = {}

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

    def within(self, cue: int, most: float) -> NDArray[np.bool_]:
        """Return for each word whether it is in a box with this cue that holds at `most` this share of the page."""
        if (cue, most) not in self._regions:
            marked = np.flatnonzero((self.cues & cue != 0) & (self.words <= most * self.sizes[0]))
            first = self.first_word[marked]
            self._regions[cue, most] = coverage(first, first + self.words[marked], self.sizes[0]) > 0
        return self._regions[cue, most]

    def is_line(self, box: int) -> bool:
        """Return whether no other words share the box's lines."""
        edges = self._line_edges
        return bool(edges[self.words_before[self.start[box]]] and edges[self.words_before[self.stop[box]]])

    @cached_property
    def _line_edges(self) -> Ints:
        return np.bincount(self.words_before[self.cuts(cues.INLINE)])
