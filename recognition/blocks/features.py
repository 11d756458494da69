"""What the model knows of each box that might be a block."""

import numpy as np
from numpy.typing import NDArray

from recognition.blocks import cues
from recognition.blocks.flat import Ints, running_total
from recognition.blocks.outline import Outline

Floats = NDArray[np.float32]
_COUNTED_TAGS = np.array(
    [cues.LINK, cues.IMAGE, cues.FIELD, cues.BREAK, cues.HEADING, cues.LIST, cues.ENTRY, cues.PARAGRAPH, cues.CELL]
)
_BITS = 1 << np.arange(cues.LEARNED_BITS)
_OF_NEIGHBOURS = np.array(
    [cues.HEADING | cues.TITLE, cues.LIST, cues.PARAGRAPH, cues.DIVISION, cues.INLINE, cues.ENTRY]
)
_REGIONS = np.array(
    [
        cues.HEADER,
        cues.FOOTER,
        cues.MENU,
        cues.MAIN,
        cues.SIDE,
        cues.LIST,
        cues.HIDDEN | cues.SLIDES,
        cues.FORM,
        cues.BOX,
        cues.STORY,
        cues.TABLE,
    ]
)


def candidates(outline: Outline) -> Ints:
    """The boxes worth judging: not the page, a phrase within a line, or a lone link in a list."""
    inline = outline.tag_cues[outline.outer] & (cues.INLINE | cues.ENTRY) != 0
    has_parts = outline.end - np.arange(len(inline)) > 3
    return np.flatnonzero(
        ~inline | has_parts | (outline.words >= 10) | (outline.cues & (cues.LOGO | cues.HEADING) != 0)
    )


def describe(outline: Outline, boxes: Ints) -> Floats:
    """One row for each of `boxes`."""
    count = len(outline.outer)
    numbers = np.arange(count)
    parent, end, words, own = outline.parent, outline.end, outline.words, outline.cues
    first, last = outline.outer, outline.element_end[outline.outer]
    is_link = outline.tag_cues & cues.LINK != 0
    totals = running_total(
        np.column_stack([outline.tag_cues[:, None] & _COUNTED_TAGS != 0, outline.element_words * is_link])
    )
    held = totals[last] - totals[first]
    link_share = np.minimum(held[:, -1] / words, 1)
    children = np.bincount(parent[1:], minlength=count)
    largest = np.zeros(count, np.int64)
    np.maximum.at(largest, parent[1:], words[1:])
    in_children = np.bincount(parent[1:], words[1:], count)
    alike = np.bincount(
        parent[1:], (own[1:] == own[np.minimum(end[1:], count - 1)]) & (end[1:] < end[parent[1:]]), count
    )
    big_children = np.bincount(parent[1:], words[1:] >= 12, count)
    has_next = end < end[parent]
    following = np.where(has_next, end, 0)
    preceding = np.zeros(count, np.int64)
    preceding[following] = numbers
    preceding[0] = 0
    marks = np.zeros((count + 1, len(_REGIONS) + 1), np.int64)
    marks[:-1, :-1] = (own[:, None] & _REGIONS != 0) & (words < 0.9 * words[0])[:, None]
    marks[:-1, -1] = words < 0.9 * words[0]
    np.subtract.at(marks, end, marks[:-1].copy())
    within = marks.cumsum(axis=0)[parent[boxes]]
    before = outline.words_before[outline.element_start[first]]
    shape = np.column_stack(
        [
            np.log1p(
                np.column_stack([words, children, big_children, alike, held[:, :-1], last - first, end - numbers])
            ),
            words / words[0],
            link_share,
            largest / words,
            in_children / words,
            words / words[parent],
            np.log1p(words / (held[:, 0] + 1)),
            np.log1p(words / (end - numbers)),
            before / words[0],
            1 - (before + words) / words[0],
        ]
    ).astype(np.float32)
    up, nxt, prev = parent[boxes], following[boxes], preceding[boxes]
    child = np.where(children[boxes] > 0, boxes + 1, 0)
    starts, stops = outline.element_start[first[boxes]], outline.element_stop[first[boxes]]
    found = []
    for chars in ("©", ".。", ",，", "|", "0123456789"):
        at = np.flatnonzero(np.isin(outline.codes, [ord(c) for c in chars]))
        found.append(np.searchsorted(at, stops) - np.searchsorted(at, starts))
    signs = np.column_stack(found)
    near = np.column_stack([up, nxt, prev, child])
    return np.column_stack(
        [
            shape[boxes],
            shape[up],
            shape[parent[up]][:, [0, 1, 15, 16]],
            shape[nxt][:, [0, 16]] * (nxt > 0)[:, None],
            shape[prev][:, [0, 16]] * (prev > 0)[:, None],
            shape[child][:, [0, 16]] * (child > 0)[:, None],
            own[boxes, None] & _BITS != 0,
            ((own[near] * (near > 0))[:, :, None] & _OF_NEIGHBOURS != 0).reshape(len(boxes), 4 * len(_OF_NEIGHBOURS)),
            own[up, None] & _REGIONS != 0,
            np.log1p(within),
            signs[:, 0] > 0,
            np.minimum(signs / words[boxes, None], 1),
            own[boxes] == own[nxt],
            own[boxes] == own[prev],
            np.log1p(before[boxes]),
            np.log1p(words[0] - before[boxes] - words[boxes]),
            np.log1p(outline.inner[boxes] - first[boxes]),
            np.log1p(outline.element_depth[first[boxes]]),
            np.full(len(boxes), np.log(words[0])),
        ]
    ).astype(np.float32)
