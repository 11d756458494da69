"""The notices among titles. One title says little, so each is judged with the list that it is in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from recognition.blocks.boxes.outline import Outline
from recognition.blocks.items.entries import Entry
from recognition.blocks.items.lines import IN_ALERT, IN_FORM, IN_LANDMARK, IN_LIST, IN_MENU, IN_NEWS, IN_NOTICE
from recognition.blocks.wording import phrases, signals
from recognition.blocks.wording.signals import Heading

# Sizes of titles, as `Entry.size` counts them.
_SHORTEST_TITLE = 12  # 停运通知
_SECTION_NAME = 17  # a list with a smaller mean names the site's sections
_PHRASE = 24
_HEADLINE = 27

_GAP = 4  # entries, such as an author and a category, that may stand between two of one list
_DEEPEST_ROW = 5  # boxes from a title up to its list
_SAMPLE = 6  # titles that stand for a list
_DIGIT = re.compile(r"\d")
_HOME_PAGE = re.compile(r"(?:https?:)?//[^/?#]+/?(?:index\.\w+)?")
_NUMBER = re.compile(r"\d{1,18}")


@dataclass(slots=True)
class _List:
    entries: list[Entry]
    last_place: int  # among all titles
    stop: int  # of the smallest box that holds its first two


def listed_notices(entries: Sequence[Entry], outline: Outline) -> set[Entry]:
    titles = [entry for entry in entries if entry.size >= _SHORTEST_TITLE and _may_be_a_title(entry)]
    notices = {
        entry
        for listed in _lists(titles, outline)
        for entry in _notices_in(listed, outline)
        if not _is_furniture(entry, outline)
    }
    if not notices:
        return notices
    pairs = (pair for pair in pairwise(titles) if pair[1] in notices and pair[0] not in notices)
    return notices | {entry for entry, notice in pairs if _is_pinned_above(entry, notice, outline)}


def _may_be_a_title(entry: Entry) -> bool:
    is_one_word = entry.size == len(entry.title) and " " not in entry.title
    return not is_one_word and not entry.line.regions & IN_LANDMARK


def _lists(titles: Sequence[Entry], outline: Outline) -> list[list[Entry]]:
    """Group the titles that follow each other under one heading, at one depth of the markup, all dated or none."""
    lists: list[list[Entry]] = []
    latest: dict[object, _List] = {}
    depths = outline.element_depth[outline.outer].tolist()
    for place, entry in enumerate(titles):
        line = entry.line
        key = entry.path, line.regions, entry.is_headline, entry.date is None, depths[entry.link or line.box]
        found = latest.get(key)
        if found is None or place - found.last_place > _GAP or entry.start >= found.stop:
            found = latest[key] = _List([], place, len(outline.text))
            lists.append(found.entries)
        elif len(found.entries) == 1:
            found.stop = _stop_of_box_around(found.entries[0], entry, outline)
        found.entries.append(entry)
        found.last_place = place
    return lists


def _stop_of_box_around(first: Entry, second: Entry, outline: Outline) -> int:
    box = first.line.box
    for _ in range(_DEEPEST_ROW):
        if outline.stop[box] > second.start + 1:
            return outline.stop[box]
        box = outline.parents[box]
    return len(outline.text)


def _notices_in(listed: list[Entry], outline: Outline) -> list[Entry]:
    """The evidence, from the strongest: dates, a heading, a box for notices, the look of a list, each title alone."""
    first = listed[0]
    heading, regions = signals.heading_over(first.path), first.line.regions
    mean_size = sum(entry.size for entry in listed) / len(listed)
    is_dated, is_linked = first.date is not None, first.link is not None
    if heading is Heading.STANDING and is_dated and signals.is_about_the_company(first.path[-1]):
        heading = None
    if heading is Heading.STANDING or not (is_dated or heading or mean_size >= _SECTION_NAME):
        return []
    if is_dated and (heading or (is_linked and len(listed) > 1 and not _are_offers(listed))):
        return listed
    if regions & (IN_MENU | IN_FORM) and not is_dated and not (heading and mean_size >= _PHRASE):
        if regions & IN_FORM:
            return []
        return [entry for entry in listed if entry.size >= _PHRASE and _reads_as_notice(entry)]
    if heading is Heading.NOTICES and _is_latest_first(listed[:_SAMPLE], outline):
        return listed
    if heading:
        return [entry for entry in listed if _fits_heading(entry, mean_size)]
    if regions & (IN_ALERT | IN_NOTICE) and any(entry.is_timely for entry in listed):
        return [entry for entry in listed if is_linked or entry.is_timely]
    if is_linked and len(listed) > 1 and mean_size >= _PHRASE and _looks_like_news(listed, mean_size, outline):
        return listed
    return [entry for entry in listed if _reads_as_notice(entry) or _is_lead_story(entry, outline)]


def _reads_as_notice(entry: Entry) -> bool:
    found = entry.signals
    if not found & (signals.CHANGE | signals.NOTICE) or entry.size < _SECTION_NAME:
        return False
    return signals.names_a_notice(entry.title) or signals.announces(entry.title, found)


def _fits_heading(entry: Entry, mean_size: float) -> bool:
    """Under "News" there may also be the names of sections, and bare subheadings."""
    if entry.link is None:
        return entry.size >= _PHRASE and not entry.signals & signals.ROUTINE
    if entry.title.isascii() and entry.title.count(" ") < 2 and mean_size < _PHRASE:
        return bool(entry.signals & signals.CHANGE)
    return mean_size >= _SECTION_NAME or bool(entry.signals & (signals.CHANGE | signals.NOTICE))


def _looks_like_news(listed: list[Entry], mean_size: float, outline: Outline) -> bool:
    """Judge a list that has neither dates nor a telling heading, by its wording and its addresses."""
    sample = listed[:_SAMPLE]
    timely = sum(entry.is_timely for entry in sample)
    if (timely >= 2 and 2 * timely >= len(sample)) or 3 * sum(map(_reads_as_notice, sample)) >= len(sample):
        return not _are_offers(sample)
    is_chinese = sample[0].size > 2 * len(sample[0].title)
    if mean_size < _HEADLINE and not is_chinese:
        return False
    addresses = [_address(entry, outline) for entry in sample]
    is_in_news = sample[0].line.regions & IN_NEWS or all(map(phrases.ARTICLE_ADDRESS.search, addresses[:3]))
    if not (is_in_news or is_chinese) or _are_offers(sample):
        return False
    if _is_latest_first(sample, outline):
        return True
    serials = [_last_number(address) for address in addresses]
    is_standing = all(0 < earlier == later - 1 for earlier, later in pairwise(serials))
    return bool(is_in_news) and mean_size >= _HEADLINE and not is_standing


def _is_latest_first(listed: list[Entry], outline: Outline) -> bool:
    """Articles are numbered as they are written, and listed in reverse. Standing pages are listed in order."""
    serials = [_last_number(_address(entry, outline)) for entry in listed]
    return len(serials) > 2 and all(newer > older > 0 for newer, older in pairwise(serials))


def _are_offers(listed: list[Entry]) -> bool:
    return 2 * sum(bool(phrases.PRICE.search(entry.title)) for entry in listed) > len(listed)


def _is_lead_story(entry: Entry, outline: Outline) -> bool:
    """Judge a long link that has no list to speak for it."""
    if entry.link is None or entry.size < _HEADLINE:
        return False
    if entry.date is not None and entry.line.regions & IN_LIST:
        return not _are_offers([entry])
    has_label = 1 < entry.start - entry.line.start < 12
    if has_label and signals.signals_in(outline.text[entry.line.start : entry.start]) & signals.NOTICE:
        return True
    is_prominent = entry.is_headline or entry.date is not None or entry.title.startswith("【")
    return is_prominent and bool(phrases.ARTICLE_ADDRESS.search(_address(entry, outline)))


def _is_pinned_above(entry: Entry, notice: Entry, outline: Outline) -> bool:
    """A featured or pinned notice is laid out unlike the next one, but has an address like it."""
    if entry.path != notice.path or entry.size < _PHRASE:
        return False
    own, other = (_DIGIT.sub("0", _address(one, outline)) for one in (entry, notice))
    return own == other and "0" in own and not _is_furniture(entry, outline)


def _is_furniture(entry: Entry, outline: Outline) -> bool:
    """Return whether it is a link that any list has, or a row of a timetable or of offers."""
    title, line = entry.title, entry.line
    if title in entry.path:
        return True
    if entry.date is None and _HOME_PAGE.fullmatch(_address(entry, outline)) and not _reads_as_notice(entry):
        return True
    is_dated_news = entry.date is not None and signals.heading_over(entry.path) is not None
    if not is_dated_news and (phrases.is_command(title) or phrases.is_figures(title)):
        return True
    if len(title) < 60 and (phrases.is_stock(title) or phrases.is_byline(title)):
        return True
    if len(title) < 30 and (phrases.COLUMN.fullmatch(title) or phrases.ROUTE.fullmatch(title)):
        return True
    has_more = line.stop - line.start > len(title) + 3
    return has_more and bool(phrases.PRICE.search(outline.text[line.start : line.stop][:300].replace(title, "")))


def _address(entry: Entry, outline: Outline) -> str:
    if entry.link is None:
        return ""
    return outline.anchor(entry.link).get("href", "")[:300].lower()


def _last_number(address: str) -> int:
    numbers = _NUMBER.findall(address)
    return int(numbers[-1]) if numbers else 0
