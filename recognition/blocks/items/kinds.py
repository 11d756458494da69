"""The kind of each entry: a notice, other content, or a part of the page's furniture."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

from recognition.blocks.boxes.outline import Outline
from recognition.blocks.items.entries import Entry
from recognition.blocks.items.lines import IN_ADVERT, IN_FORM, IN_LANDMARK, IN_MENU
from recognition.blocks.items.notices import notices_among
from recognition.blocks.wording import phrases

# Sizes of titles, as `Entry.size` counts them.
_SHORT_LIST = 15  # the mean, below which a list is one of shortcuts
_PHRASE = 24
_SENTENCE = 40
_MOST_REPEATS = 2  # words that a page says more often are a button's or a column's


class Kind(StrEnum):
    NOTICE = "notice"  # posted for a time: news, an announcement or an alert. The digest is made of these
    CONTENT = "content"  # any other headline or entry
    SHORTCUT = "shortcut"  # a short link, a caption or a price, under a topic
    NAVIGATION = "navigation"
    ADVERT = "advert"


POSTED = frozenset({Kind.NOTICE, Kind.CONTENT})


def notices_of(entries: Sequence[Entry], outline: Outline) -> list[Entry]:
    repeats = Counter((entry.title, entry.date) for entry in entries)
    eligible = [entry for entry in entries if not _furniture_kind(entry, repeats)]
    notices = notices_among(eligible, outline)
    return [entry for entry in eligible if entry in notices]


def kinds_of(entries: Sequence[Entry], outline: Outline) -> list[Kind]:
    repeats = Counter((entry.title, entry.date) for entry in entries)
    kinds = [_furniture_kind(entry, repeats) for entry in entries]
    eligible = [entry for entry, kind in zip(entries, kinds, strict=True) if not kind]
    notices = notices_among(eligible, outline)
    lengths: defaultdict[int, list[int]] = defaultdict(list)
    for entry in eligible:
        lengths[outline.parents[entry.line.box]].append(entry.size)
    means = {box: sum(own) / len(own) for box, own in lengths.items()}
    return [
        kind or (Kind.NOTICE if entry in notices else _lesser_kind(entry, means[outline.parents[entry.line.box]]))
        for entry, kind in zip(entries, kinds, strict=True)
    ]


def _furniture_kind(entry: Entry, repeats: Counter[tuple[str, str | None]]) -> Kind | None:
    """Return the kind of an entry that is an advert or navigation by its place, whatever it says."""
    if entry.line.regions & IN_ADVERT:
        return Kind.ADVERT
    if entry.is_aside or (entry.line.regions & IN_LANDMARK and not entry.announces):
        return Kind.NAVIGATION
    # A ticker repeats its text, to scroll without a gap.
    is_repeated = repeats[entry.title, entry.date] > _MOST_REPEATS and not entry.announces
    if is_repeated and (entry.link is None or entry.size <= _PHRASE):
        return Kind.NAVIGATION
    return _kind_under(entry.path[-1]) if entry.path and not entry.announces else None


@lru_cache(maxsize=1000)
def _kind_under(topic: str) -> Kind | None:
    if phrases.ADVERT.fullmatch(topic):
        return Kind.ADVERT
    return Kind.NAVIGATION if phrases.NAVIGATION.fullmatch(topic) else None


def _lesser_kind(entry: Entry, mean_length: float) -> Kind:
    """Return the kind of an entry that is no notice, in a list whose titles have this mean length."""
    regions, length = entry.line.regions, entry.size
    if regions & IN_MENU or (regions & IN_FORM and (entry.link is None or length <= _PHRASE)):
        return Kind.NAVIGATION
    is_listed = mean_length >= (_SHORT_LIST if entry.path else _PHRASE + 1)
    if not (is_listed or entry.is_headline or length > _PHRASE):
        return Kind.SHORTCUT if entry.path and not phrases.is_stock(entry.title) else Kind.NAVIGATION
    if length < 60 and phrases.is_stock(entry.title):
        return Kind.NAVIGATION
    is_caption = entry.link is None and length < _SENTENCE
    return Kind.SHORTCUT if is_caption or phrases.is_figures(entry.title) else Kind.CONTENT
