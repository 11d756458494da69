"""A page's elements and text as flat arrays, so that the rest costs a few NumPy calls instead of a walk in Python."""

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
