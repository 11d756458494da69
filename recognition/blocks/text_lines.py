"""The lines of a page that might be items. A table's row is one line."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recognition.blocks import markup_cues as cues
from recognition.blocks.box_outline import Ints, Outline, coverage

# The regions that a line may lie in, as bits.
IN_MENU, IN_LANDMARK, IN_ADVERT, IN_LIST, IN_FORM, IN_HIDDEN = (1 << bit for bit in range(6))
IN_ALERT, IN_NOTICE, IN_NEWS = (1 << bit for bit in range(6, 9))
_MOST_OF_A_PAGE = 0.6  # a class such as "has-menu" may wrap a whole page, and then says nothing
_REGIONS = [
    (IN_MENU, cues.MENU | cues.FOOTER, _MOST_OF_A_PAGE),  # by the names and tags around it
    (IN_LANDMARK, cues.LANDMARK, 1),  # within <nav> or <footer>, which leaves no doubt
    (IN_ADVERT, cues.ADVERT, _MOST_OF_A_PAGE),
    (IN_LIST, cues.ENTRY | cues.ROW, _MOST_OF_A_PAGE),
    (IN_FORM, cues.FORM, _MOST_OF_A_PAGE),
    (IN_ALERT, cues.ALERT, 1),
    (IN_NOTICE, cues.NOTICE, 1),
    (IN_NEWS, cues.NEWS | cues.NOTICE, 0.9),
    (IN_HIDDEN, cues.HIDDEN, _MOST_OF_A_PAGE),
]
_BITS, _CUES, _SHARES = (np.array(column) for column in zip(*_REGIONS, strict=True))
_LONGEST_ALERT = 250  # words


@dataclass(slots=True)
class TextLine:
    """A line of the page's text, and the regions that it lies in. A table's row is one line."""

    start: int  # in the page's text
    stop: int
    words: int
    box: int  # the innermost one at its first word
    regions: int


def lines_of(outline: Outline) -> Iterator[TextLine]:
    """Return the lines that have words, in the page's order."""
    cuts = outline.cuts(cues.INLINE | cues.CELL)
    words = np.diff(outline.words_before[cuts])
    worded = np.flatnonzero(words)
    starts, stops = cuts[worded], cuts[worded + 1]
    first_words = outline.words_before[starts]
    boxes = np.searchsorted(outline.first_word, first_words, "right") - 1
    columns = starts, stops, words[worded], boxes, _regions(outline, first_words)
    return map(TextLine, *(column.tolist() for column in columns))


def _regions(outline: Outline, first_words: Ints) -> Ints:
    """Return the regions of the lines that begin at these words."""
    most_words = _SHARES * outline.sizes[0]
    most_words[_BITS & (IN_ALERT | IN_NOTICE) != 0] = _LONGEST_ALERT
    region, box = np.nonzero((outline.cues & _CUES[:, None] != 0) & (outline.words <= most_words[:, None]))
    count = len(first_words)
    first = region * count + np.searchsorted(first_words, outline.first_word[box])
    last = region * count + np.searchsorted(first_words, outline.first_word[box] + outline.words[box])
    is_within = coverage(first, last, len(_REGIONS) * count).reshape(-1, count) > 0
    regions: Ints = _BITS @ is_within
    return regions
