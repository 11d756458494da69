"""The notices among lines of text: banners, tickers, and the paragraphs on a notice board."""

import re
from collections.abc import Sequence

from recognition.blocks.boxes import cues
from recognition.blocks.boxes.outline import Outline
from recognition.blocks.items.entries import Entry
from recognition.blocks.items.lines import IN_ALERT, IN_FORM, IN_HIDDEN, IN_LANDMARK, IN_LIST, IN_MENU, IN_NOTICE
from recognition.blocks.wording import phrases, signals
from recognition.blocks.wording.dates import has_date
from recognition.blocks.wording.signals import Heading

_SHORTEST, _SENTENCE = 17, 24  # as `Entry.size` counts
_MOST_CELLS = 4  # a longer row is one of a timetable
_ARTICLE = 150  # words of prose around a paragraph
_PUNCTUATION = re.compile(r"[.。!！，,；]")
_NUMBERED = re.compile(r"\W?\w{1,2}[、.．)）]")
_CLOCK = re.compile(r"\d:\d\d")


def text_notices(entries: Sequence[Entry], titled: set[Entry], outline: Outline) -> set[Entry]:
    """`titled` are the notices that have a title. Text that only says more of one of them is no second notice."""
    notices: set[Entry] = set()
    last_titled: Entry | None = None
    board = -1  # the box around the last text that was a notice
    for entry in entries:
        if not entry.is_text:
            if entry in titled:
                last_titled = entry
            continue
        parent = outline.parents[_row_of(entry, outline)]
        if parent == board and not entry.announces:
            is_notice = _is_next_on_the_board(entry, outline)
        else:
            is_notice = _is_notice(entry, outline)
        if is_notice and entry.under:
            is_notice = entry.under not in titled and entry.under not in notices
        elif is_notice and last_titled:
            is_notice = not _is_summary(entry, last_titled, outline)
        if is_notice:
            notices.add(entry)
            board = parent
    return notices


def _row_of(entry: Entry, outline: Outline) -> int:
    """Return the box of the whole line, which may begin with a smaller one, such as its date."""
    box = entry.line.box
    parent = outline.parents[box]
    return parent if outline.sizes[box] < outline.sizes[parent] <= entry.line.words else box


def _is_next_on_the_board(entry: Entry, outline: Outline) -> bool:
    """After a notice comes another, if they are listed; a plain paragraph more often goes on with the first."""
    is_listed = outline.marks[_row_of(entry, outline)] & (cues.ENTRY | cues.ROW) or _NUMBERED.match(entry.title)
    if is_listed and (entry.date is not None or entry.line.regions & (IN_ALERT | IN_NOTICE)):
        return True
    return bool(is_listed or entry.is_timely) and _is_notice(entry, outline)


def _is_notice(entry: Entry, outline: Outline) -> bool:
    title, regions = entry.title, entry.line.regions
    heading = signals.heading_over(entry.path)
    is_answer = entry.under and entry.under.title.endswith(("?", "？"))
    if entry.size < _SHORTEST or is_answer:
        return False
    if entry.announces:
        is_on_a_board = regions & IN_ALERT or heading is Heading.NOTICES
        is_notice = bool(is_on_a_board) or _stands_alone(entry, heading, outline)
    elif regions & (IN_HIDDEN | IN_FORM | IN_MENU | IN_LANDMARK) or heading is Heading.STANDING:
        return False
    else:
        is_notice = _is_notice_by_its_place(entry, heading, outline) and not _is_routine(entry)
    return is_notice and not phrases.is_byline(title) and not _is_long_row(entry, outline)


def _is_notice_by_its_place(entry: Entry, heading: Heading | None, outline: Outline) -> bool:
    """Judge text whose words alone do not make it a notice. The surer its place, the less they need to say."""
    title, regions = entry.title, entry.line.regions
    if heading is Heading.NOTICES:
        return bool(regions & IN_LIST and entry.size >= _SENTENCE) or entry.is_timely or _is_sentence(entry)
    if regions & IN_ALERT and _is_sentence(entry):
        return not entry.signals & signals.RULE and not phrases.is_command(title)
    if regions & (IN_ALERT | IN_NOTICE):
        return entry.is_timely
    if not heading and entry.date is None:
        return False
    if entry.signals & (signals.CHANGE | signals.RULE) == signals.CHANGE:
        return True
    if entry.date is not None:
        return bool(heading) or signals.names_a_notice(title)
    return bool(outline.marks[entry.line.box] & cues.ENTRY) and title.endswith(("。", "！", ".", "!"))


def _is_routine(entry: Entry) -> bool:
    """Return whether it is a greeting, a message of the site's software, a price or a signature."""
    title = entry.title
    if entry.signals & signals.ROUTINE or phrases.PASSING.search(title) or phrases.is_figures(title):
        return True
    return not entry.signals & (signals.CHANGE | signals.OCCASION) and bool(phrases.SIGNATURE.fullmatch(title))


def _is_sentence(entry: Entry) -> bool:
    return entry.size > 2 * _SENTENCE or (entry.size >= _SENTENCE and bool(_PUNCTUATION.search(entry.title)))


def _stands_alone(entry: Entry, heading: Heading | None, outline: Outline) -> bool:
    """A report on a strike, or a page of terms, has sentences that read as notices. A banner is set off from them."""
    box = entry.line.box
    if outline.marks[box] & (cues.COLOURED | cues.BACKGROUND | cues.BORDER):
        return True
    if _is_a_departure(entry.title):
        return False
    is_beyond_doubt = entry.signals & signals.OUTRIGHT and (entry.signals & signals.OCCASION or has_date(entry.title))
    if not is_beyond_doubt and (heading is Heading.STANDING or entry.line.regions & (IN_HIDDEN | IN_FORM)):
        return False
    around = box if outline.sizes[box] > 2 * entry.line.words else outline.parents[box]
    is_prose = outline.count_links(outline.start[around], outline.stop[around]) * 20 < outline.sizes[around]
    return not (is_prose and around and outline.sizes[around] - entry.line.words > _ARTICLE)


def _is_a_departure(text: str) -> bool:
    """A row of a timetable may say "cancelled" too, but is no sentence."""
    return bool(_CLOCK.search(text)) and text.count(" ") >= 2 and not text.isascii() and not _PUNCTUATION.search(text)


def _is_long_row(entry: Entry, outline: Outline) -> bool:
    parent = outline.parents[entry.line.box]
    for row in (parent, outline.parents[parent]):
        if outline.marks[row] & cues.ROW and outline.sizes[row] == entry.line.words:
            return len(outline.children(row, _MOST_CELLS + 1)) > _MOST_CELLS
    return False


def _is_summary(entry: Entry, titled: Entry, outline: Outline) -> bool:
    """Return whether the text closely follows that title, in a box that holds little else."""
    box = entry.line.box
    start = outline.start[outline.parents[box]]
    if outline.marks[box] & (cues.ENTRY | cues.ALERT) or titled.start < start:
        return False
    return outline.words_in(titled.line.stop, entry.start) <= 12 and outline.count_links(start, entry.start) <= 3
