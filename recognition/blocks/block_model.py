"""The fitted model of how likely each box is to be a block that a person would mark.

It knows the same measures of a box and of each of its relatives. After a change to them,
`python -m benchmarks.blocks --shared PATH --refit` writes templates/blocks/model.npz.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recognition.blocks import markup_cues as cues
from recognition.blocks.box_outline import Ints, Outline, coverage, running_total
from recognition.text.vocabulary import TEMPLATES

MODEL_FILE = TEMPLATES / "blocks" / "model.npz"
LEAVES = 16
PRIOR = -2.0  # log-odds
_FIRST_TREES = 24  # these alone rule out most boxes
_HOPELESS = -2.3
_masks = np.arange(2**LEAVES)
_FIRST_CLEAR_BIT = np.bitwise_count(_masks & ~(_masks + 1))
Floats = NDArray[np.float32]
_BOXES_AT_ONCE = 256
_HEADS = cues.HEADING | cues.TITLE | cues.CAPTION


def _column(*values: int) -> Ints:
    return np.array(values)[:, None]


_OWN_CUES = _column(
    *(
        _HEADS,
        cues.INLINE,
        cues.LINK,
        cues.LIST,
        cues.ENTRY,
        cues.PARAGRAPH,
        cues.DIVISION,
        cues.HAS_ID,
        cues.HAS_CLASS,
    ),
    *(cues.MENU, cues.HEADER, cues.FOOTER, cues.MAIN, cues.SIDE, cues.BOX, cues.STORY, cues.WRAPPER, cues.LOGO),
    *(cues.TABLE, cues.CELL, cues.SPACED, cues.BACKGROUND | cues.BORDER, cues.LINKS),
)
_OF_CHILDREN = slice(1, 9)  # of those, the ones that are also asked of its children
_REGIONS = _column(cues.LIST, cues.HAS_ID, cues.SLIDES, cues.BOX, cues.MENU, cues.MAIN)


@dataclass(frozen=True)
class BlockModel:
    """Boosted trees, laid out so that none is walked.

    Every test is made at once. One that sends a box to the right rules out the leaves to its left, and the
    box ends in the first leaf that is not ruled out.
    """

    features: Ints  # by tree and test
    thresholds: Floats
    ruled_out: NDArray[np.uint16]  # a bit for each leaf
    values: Floats  # by tree and leaf

    def odds(self, described: Floats) -> Floats:
        """Return each box's odds of being a block. `described` has a row for each feature, a column for each box."""
        log_odds = PRIOR + self._votes(slice(_FIRST_TREES), described)
        hopeful = np.flatnonzero(log_odds > _HOPELESS)
        log_odds[hopeful] += self._votes(slice(_FIRST_TREES, None), described.take(hopeful, axis=1))
        odds: Floats = np.exp(log_odds)
        return odds

    def save(self, file: Path) -> None:
        np.savez_compressed(file, **{field.name: getattr(self, field.name) for field in fields(self)})

    def _votes(self, trees: slice, described: Floats) -> Floats:
        goes_right = described.take(self.features[trees].T, axis=0) > self.thresholds[trees].T[..., None]
        ruled_out = goes_right.astype(np.uint16)
        ruled_out *= self.ruled_out[trees].T[..., None]
        leaves = _FIRST_CLEAR_BIT.take(np.bitwise_or.reduce(ruled_out))
        return self.values[trees].take(leaves + LEAVES * np.arange(len(leaves))[:, None]).sum(axis=0)  # type: ignore[no-any-return]


@cache
def shipped_model() -> BlockModel:
    with np.load(MODEL_FILE) as arrays:
        return BlockModel(**arrays)


def candidates(outline: Outline) -> Ints:
    """Return the boxes worth judging: not a phrase within a line, or a lone link in a list."""
    inline = outline.tag_cues[outline.outer] & (cues.INLINE | cues.ENTRY) != 0
    has_parts = outline.end - np.arange(len(inline)) > 3
    return np.flatnonzero(
        ~inline | has_parts | (outline.words >= 10) | (outline.cues & (cues.LOGO | cues.HEADING) != 0)
    )


def describe(outline: Outline, boxes: Ints) -> Iterator[Floats]:
    """Yield a row for each feature and a column for each of `boxes`, a few at a time, to spare memory."""
    has = outline.cues & _OWN_CUES != 0
    is_led = _starts_with(outline, has[0])
    nesting = _nesting(outline)
    measures = np.vstack(
        [has, is_led, nesting, *_extent(outline, nesting[0]), *_children(outline, has, is_led)],
        dtype=np.float32,
    )
    relatives = _relatives(outline, boxes)
    for start in range(0, len(boxes), _BOXES_AT_ONCE):
        some = relatives[:, start : start + _BOXES_AT_ONCE]
        yield measures.take(some, axis=1).reshape(-1, some.shape[1])


def _relatives(outline: Outline, boxes: Ints) -> Ints:
    """Return the boxes, their parents, the siblings before them, their first children and the whole page."""
    parent, end = outline.parent, outline.end
    preceding = np.zeros(len(end), np.int64)
    preceding[np.where(end < end[parent], end, 0)] = np.arange(len(end))
    preceding[0] = 0
    first_child = np.where(end[boxes] > boxes + 1, boxes + 1, 0)
    return np.array([boxes, parent[boxes], preceding[boxes], first_child, 0 * boxes])


def _starts_with(outline: Outline, is_wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    first = outline.first_word
    return (np.bincount(first[is_wanted], minlength=outline.sizes[0])[first] > 0) & ~is_wanted


def _nesting(outline: Outline) -> Ints:
    """Return how many boxes of each kind lie around it. One that is nearly the whole page says nothing."""
    words, count = outline.words, len(outline.words)
    kinds = np.vstack(
        [outline.cues & _REGIONS != 0, words > 0, words < 0.3 * words[0], words < 0.75 * words[outline.parent]]
    )
    kind, box = np.nonzero(kinds & (words < 0.9 * words[0]))
    row = kind * count
    return coverage(row + box + 1, row + outline.end[box], len(kinds) * count).reshape(-1, count)


def _extent(outline: Outline, lists_around: Ints) -> list[NDArray[np.number]]:
    """Return how much of the page each box takes, and where. People mark what they see, which a submenu is not."""
    words, first, end, total = outline.words, outline.first_word, outline.end, outline.sizes[0]
    hidden = np.flatnonzero((outline.cues & cues.HIDDEN != 0) | ((outline.cues & cues.LIST != 0) & (lists_around > 0)))
    seen_before = running_total(coverage(first[hidden], first[hidden] + words[hidden], total) == 0)
    seen_until, all_seen = seen_before[first + words], max(seen_before[-1], 1)
    seen = seen_until - seen_before[first]
    last_element = outline.element_end[outline.outer]
    elements = last_element - outline.outer
    numbers, large_before = np.arange(len(words)), running_total(words >= 0.1 * total)
    return [
        *(seen, seen / words, seen / all_seen, seen_until / all_seen, words / total, words / total**0.5),
        *(
            first / total,
            total - first - words,
            words / words[outline.parent],
            np.searchsorted(np.sort(-words), -words),
        ),
        *(elements, elements / len(outline.elements), last_element / len(outline.elements), end - numbers),
        *(large_before[end] - large_before[numbers + 1], outline.element_depth[outline.outer]),
        (outline.element_stop[outline.outer] - outline.element_start[outline.outer]) / words,
    ]


def _children(outline: Outline, has: NDArray[np.bool_], is_led: NDArray[np.bool_]) -> list[NDArray[np.number]]:
    """Return what share of each box's words lies in children of each kind, and how alike they are."""
    parent, words, count = outline.parent, outline.words, len(outline.words)
    looks = outline.cues & ~cues.OF_NOTICES
    in_order = np.sort(looks)
    look = np.searchsorted(in_order, looks)
    alike = np.bincount(look)
    twin = look * count + parent
    twins = np.sort(twin)
    has_twin = np.searchsorted(twins, twin, "right") - np.searchsorted(twins, twin) > 1
    share = words / words[parent]
    share[0] = 0
    kinds = np.vstack([has[_OF_CHILDREN], is_led, has_twin, share, words > 0]) * share
    places = np.arange(len(kinds))[:, None] * count + parent
    largest = np.zeros(count)
    np.maximum.at(largest, parent, share)
    return [np.bincount(places.ravel(), kinds.ravel(), kinds.size).reshape(-1, count), largest, alike[look]]
