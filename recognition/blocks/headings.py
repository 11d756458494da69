"""The parts of a page that its author marked off: by a heading, a line that looks like one, a label or a rule."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from recognition.blocks import markup_cues as cues
from recognition.blocks import stock_phrases
from recognition.blocks.box_outline import Outline
from recognition.text.dates import has_date, split_date

LONGEST_TITLE = 40  # words; an ideograph is one
_MOST_CHARACTERS = 400  # of a title, since one word may be of any length
_LONGEST_LOOKALIKE = 16
_LONGEST_UNMARKED = 8
_SURE = cues.HEADING | cues.CAPTION
_LIKELY = cues.TITLE | cues.BOLD | cues.LARGE
_FAINT = cues.COLOURED | cues.BACKGROUND
_LOWEST_SURE_RANK = 5
Rules = dict[int, list[int]]  # where the horizontal rules are in the text, by the box that they cut
_RANK_OF_TAG = {f"h{level}": 12 - level for level in range(1, 7)} | {"caption": 12, "legend": 12, "summary": 12}


@dataclass(slots=True)
class Section:
    """A span of the page's text that its author marked off, with its title."""

    title: str  # empty between two rules
    start: int  # in the page's text
    body: int  # where what follows the title starts
    stop: int
    box: int  # the first box of it
    heading: int = 0  # the title's box, if it stands at the start
    is_headline: bool = False  # it names one item, not a topic of several


@dataclass(slots=True)
class _Bar:
    """A title with whatever only decorates it."""

    box: int
    heading: int
    rank: int
    text: str


def titled_sections(outline: Outline, tab_bars: set[int], rules: Rules) -> Iterator[Section]:
    """Yield a section for each title. It runs to the next title of its rank, to a rule, or to its parent's end."""
    start, stop = outline.start, outline.stop
    later: dict[int, list[_Bar]] = {}
    for bar in reversed(list(_bars(outline, tab_bars))):
        parent = outline.parents[bar.box]
        rivals = later.setdefault(parent, [])
        while rivals and rivals[-1].rank < bar.rank:
            rivals.pop()
        until = start[rivals[-1].box] if rivals else stop[parent]
        own_rules = rules.get(parent, ())
        # A rule may underline a title. Under a real heading, rules part the entries and end nothing.
        if bar.rank <= _LOWEST_SURE_RANK and (rule := bisect_left(own_rules, stop[bar.box] + 3)) < len(own_rules):
            until = min(until, own_rules[rule])
        rivals.append(bar)
        if outline.words_in(stop[bar.box], until):
            yield Section(bar.text, start[bar.box], stop[bar.box], until, bar.box, bar.heading)


def ruled_sections(outline: Outline, rules: Rules) -> Iterator[Section]:
    """Yield the untitled sections between horizontal rules."""
    for parent, places in rules.items():
        edges = [outline.start[parent], *places, outline.stop[parent]]
        runs = [(a, b) for a, b in pairwise(edges) if outline.words_in(a, b)]
        for start, stop in runs if len(runs) > 1 else ():
            box = bisect_left(outline.start, start, parent + 1)
            yield Section(
                "", start, start, stop, box if box < outline.ends[parent] and outline.start[box] < stop else parent
            )


def rules_of(outline: Outline) -> Rules:
    rules: Rules = {}
    elements = np.flatnonzero(outline.tag_cues & cues.RULE)
    for box, place in zip(
        outline.boxes_around(elements).tolist(), outline.element_start[elements].tolist(), strict=True
    ):
        rules.setdefault(box, []).append(place)
    return rules


def _bars(outline: Outline, tab_bars: set[int]) -> Iterator[_Bar]:
    own, words = outline.cues, outline.words
    sure = (own & _SURE != 0) & (words <= LONGEST_TITLE)
    titled = (own & cues.TITLE != 0) & (words <= LONGEST_TITLE)
    styled = (own & (_LIKELY | _FAINT) != 0) & (words <= _LONGEST_LOOKALIKE)
    plain = own & (cues.ENTRY | cues.FIELD | cues.META) == 0
    is_marked = sure | ((titled | styled) & plain)
    unmarked = _unmarked_headings(outline, plain & ~is_marked)
    is_marked[unmarked] = True
    boxes, unmarked_set = np.flatnonzero(is_marked).tolist(), set(unmarked)
    covered = 1
    for place, box in enumerate(boxes):
        if box < covered or box in tab_bars:
            continue
        inner = [other for other in boxes[place + 1 : place + 4] if other < outline.ends[box]]
        if tab_bars and any(other in tab_bars for other in range(box + 1, min(box + 5, outline.ends[box]))):
            continue
        heading = box
        if inner and not sure[box]:
            is_a_wrapper = words[box] > words[inner[0]] + 3 or sure[inner[0]]
            if is_a_wrapper and not (titled[box] and _is_bar(outline, box, inner[0])):
                continue
            if outline.words_in(outline.start[box], outline.start[inner[0]]) <= 2:
                heading = inner[0]
        if (bar := _bar(outline, box, heading, box in unmarked_set)) and bar.box:
            covered = outline.ends[bar.box]
            yield bar


def _unmarked_headings(outline: Outline, is_eligible: NDArray[np.bool_]) -> list[int]:
    """Return the headings that only a style sheet sets off: a few words at the head of a box."""
    words, parent = outline.words, outline.parent
    is_first = parent == np.arange(len(words)) - 1
    is_block = outline.tag_cues[outline.outer] & cues.INLINE == 0
    heads_more = (words <= _LONGEST_UNMARKED) & (words[parent] >= words + _LONGEST_UNMARKED)
    is_in_a_list = (outline.cues | outline.cues[parent]) & (cues.LIST | cues.FOOTER) != 0
    is_in_sight = ~is_in_a_list & (outline.cues & cues.MENU == 0)
    found = []
    for box in np.flatnonzero(is_eligible & is_first & is_block & heads_more & is_in_sight).tolist():
        text = _clean(outline.text_of(box))
        if len(text) == outline.sizes[box] == 4 and not outline.marks[box] & cues.LINK:
            # The usual name of a Chinese column.
            heads_links = outline.count_links(outline.stop[box], outline.stop[box - 1]) > 1
            is_heading = heads_links or stock_phrases.is_news(text)
        else:
            is_heading = is_short(text) and stock_phrases.is_news(text) and not has_date(text)
        if is_heading:
            found.append(box)
    return found


def _is_bar(outline: Outline, box: int, heading: int) -> bool:
    """Return whether the box is a title bar: it may hold links beside its heading, but more follows it."""
    parent = outline.parents[box]
    return outline.words_in(outline.stop[box], outline.stop[parent]) > outline.sizes[box] - outline.sizes[heading]


def _bar(outline: Outline, box: int, heading: int, is_unmarked: bool) -> _Bar | None:
    own = outline.marks[box] | outline.marks[heading] | (cues.TITLE if is_unmarked else 0)
    text = _clean(outline.text_of(_first_of_a_row(outline, heading)))
    if not text or stock_phrases.is_more(text) or not any(map(str.isalpha, split_date(text)[0])):
        return None
    while (parent := outline.parents[box]) and outline.sizes[parent] - outline.sizes[box] <= 4:
        rest = (
            outline.text[outline.start[parent] : outline.start[box]]
            + outline.text[outline.stop[box] : outline.stop[parent]]
        )
        if not stock_phrases.is_more(rest):
            break
        box = parent
    if own & _SURE:
        elements = outline.chain(heading)
        return _Bar(box, heading, max(_RANK_OF_TAG.get(element.tag, _LOWEST_SURE_RANK) for element in elements), text)  # type: ignore[arg-type]
    if not _looks_like_a_title(outline, box, text, own):
        return None
    return _Bar(
        box, heading, 4 if own & (cues.TITLE | cues.LARGE) else 3 if own & (cues.BOLD | cues.BACKGROUND) else 2, text
    )


def _first_of_a_row(outline: Outline, heading: int) -> int:
    """Return the box with the title's words. In a row of links to several lists, the first names this one."""
    first, links = heading + 1, outline.count_links(outline.start[heading], outline.stop[heading])
    is_row = outline.ends[heading] - heading > 3 and links > 2
    is_named = is_row and outline.sizes[first] <= 8 and outline.first_word[first] == outline.first_word[heading]
    return first if is_named else heading


def _looks_like_a_title(outline: Outline, box: int, text: str, own: int) -> bool:
    """Return whether styled text is a title: it has a line to itself, and differs from what follows."""
    following, parent = outline.ends[box], outline.parents[box]
    has_twin = following < outline.ends[parent] and outline.marks[following] == outline.marks[box]
    is_adjacent = has_twin and not outline.words_in(outline.stop[box], outline.start[following])
    if is_adjacent and outline.sizes[following] <= _LONGEST_LOOKALIKE:
        return False
    if own & cues.TITLE:
        return outline.is_line(box)
    if own & cues.CELL and not own & cues.ROW:
        return bool(own & cues.BOLD) and outline.count_links(outline.stop[box], outline.stop[parent]) > 1
    is_row_of_cells = own & cues.ROW and outline.ends[box] - box > 3
    is_sentence = text.endswith((".", "。", "!", "！"))
    is_too_long = (own & cues.LINK or not own & _LIKELY) and not is_short(text)
    is_urgent_entry = own & cues.LINK and not own & cues.BACKGROUND and len(text.encode()) > 18
    return not (is_row_of_cells or is_sentence or is_too_long or is_urgent_entry) and outline.is_line(box)


def _clean(text: str) -> str:
    if len(text) >= 60:
        return text[:_MOST_CHARACTERS]
    text = stock_phrases.without_more(text).strip(stock_phrases.ORNAMENTS)
    is_bracketed = text[:1] + text[-1:] in ("【】", "[]") and text[0] not in text[1:]
    return text[1:-1].strip() if is_bracketed else text


def is_short(text: str) -> bool:
    """Return whether the text has at most about four English words, or eight Chinese characters."""
    return len(text.encode()) <= 24
