"""The lines of a page that might be items. A table's row is one line."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recognition.blocks import cues
from recognition.blocks.outline import Outline

_MOST_OF_A_PAGE = 0.6


class Line(NamedTuple):
    start: int
    stop: int
    words: int
    box: int  # the innermost one at its first word
    in_menu: bool  # by the names and tags around it
    in_landmark: bool  # within <nav> or <footer>, which leaves no doubt
    in_advert: bool
    in_list: bool
    in_form: bool


def lines_of(outline: Outline) -> Iterator[Line]:
    cuts = outline.cuts(cues.INLINE | cues.CELL)
    words = np.diff(outline.words_before[cuts])
    worded = np.flatnonzero(words)
    starts, stops = cuts[worded], cuts[worded + 1]
    first_words = outline.words_before[starts]
    boxes = np.searchsorted(outline.first_word, first_words, "right") - 1
    regions = (
        outline.within(cues.MENU | cues.FOOTER, _MOST_OF_A_PAGE),
        outline.within(cues.LANDMARK, 1),
        outline.within(cues.ADVERT, _MOST_OF_A_PAGE),
        outline.within(cues.ENTRY | cues.ROW, _MOST_OF_A_PAGE),
        outline.within(cues.FORM, _MOST_OF_A_PAGE),
    )
    columns = starts, stops, words[worded], boxes, *(region[first_words] for region in regions)
    return map(Line._make, zip(*(column.tolist() for column in columns), strict=True))
