"""The lines of a page that might be items. A table's row is one line."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recognition.blocks import cues
from recognition.blocks.flat import coverage
from recognition.blocks.outline import Outline

_MENUS = cues.MENU | cues.FOOTER


class Line(NamedTuple):
    start: int
    stop: int
    words: int
    box: int  # the innermost one at its first word
    in_menu: bool  # by the names and tags around it
    in_landmark: bool  # within <nav> or <footer>, which leaves no doubt
    in_advert: bool
    in_list: bool


def lines_of(outline: Outline) -> Iterator[Line]:
    cuts = outline.cuts(cues.INLINE | cues.CELL)
    words = np.diff(outline.words_before[cuts])
    worded = np.flatnonzero(words)
    starts, stops = cuts[worded], cuts[worded + 1]
    first_words = outline.words_before[starts]
    firsts = outline.first_word
    boxes = np.searchsorted(firsts, first_words, "right") - 1

    def within(cue: int, most: float) -> list[bool]:
        """A name such as "has-menu" on most of the page says nothing."""
        marked = np.flatnonzero((outline.cues & cue != 0) & (outline.words <= most * outline.sizes[0]))
        covered = coverage(firsts[marked], firsts[marked] + outline.words[marked], outline.sizes[0])
        return (covered[first_words] > 0).tolist()  # type: ignore[no-any-return]

    regions = (
        within(_MENUS, 0.6),
        within(cues.LANDMARK, 1),
        within(cues.ADVERT, 0.6),
        within(cues.ENTRY | cues.ROW, 0.6),
    )
    return map(Line, starts.tolist(), stops.tolist(), words[worded].tolist(), boxes.tolist(), *regions)
