"""A page's items: its links and entries, each with its topic path."""

from collections import Counter, defaultdict
from collections.abc import Container
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from recognition.blocks import cues, phrases
from recognition.blocks.addresses import Addresses
from recognition.blocks.entries import LONGEST_TITLE, Entry, EntryReader
from recognition.blocks.layout import Layout
from recognition.page import Page

# Lengths are in bytes of UTF-8, which weighs a Chinese character about as it weighs in meaning.
_LABEL = 8
_SHORT_DATED = 12
_SHORT_LIST = 15  # the mean, below which a list is one of shortcuts
_PHRASE = 24
_SENTENCE = 40
_MOST_REPEATS = 2  # words that a page says more often are a button's or a column's


class Kind(StrEnum):
    NOTICE = "notice"  # dated, or under a heading for news
    CONTENT = "content"
    SHORTCUT = "shortcut"  # a short link, a caption or a price, under a topic
    NAVIGATION = "navigation"
    ADVERT = "advert"


POSTED = frozenset({Kind.NOTICE, Kind.CONTENT})  # what a digest may show
_ALL = frozenset(Kind)


class Item(NamedTuple):
    title: str
    url: str | None  # None for an entry that links nowhere
    path: tuple[str, ...] = ()
    kind: Kind = Kind.CONTENT
    date: str | None = None  # YYYY-MM-DD, or --MM-DD if the page gives no year


def page_items(page: Page, url: str | None = None, kinds: Container[Kind] = _ALL) -> list[Item]:
    """The page's links and entries of these kinds, in its order."""
    return [item for _, item in placed_items(Layout(page), Addresses(page, url), kinds)]


def placed_items(layout: Layout, addresses: Addresses, kinds: Container[Kind] = _ALL) -> list[tuple[int, Item]]:
    """Each item with its place in the page's text."""
    if layout.is_blank:
        return []
    outline, entries = layout.outline, [entry for entry in EntryReader(layout).entries if entry.title]
    placed = []
    for entry, kind in zip(entries, _kinds(entries, outline.parents), strict=True):
        if kind not in kinds and kind is Kind.NAVIGATION:
            continue
        anchor = None if entry.link is None else outline.anchor(entry.link)
        url = None if anchor is None else addresses.resolve(anchor.get("href", ""))
        title = entry.title
        if kind is not Kind.NAVIGATION:
            kind = Kind.ADVERT if _is_advert(entry, anchor, url) else kind
            title = _whole_title(title, anchor)
        if kind in kinds:
            path = entry.path or (layout.topic_at(entry.start),)
            placed.append((entry.start, Item(title, url, path, kind, entry.date or None)))
    return placed


def _kinds(entries: list[Entry], parents: list[int]) -> list[Kind]:
    lengths = [len(entry.title.encode()) for entry in entries]
    lists = [parents[entry.line.box] for entry in entries]
    totals: defaultdict[int, int] = defaultdict(int)
    for own, length in zip(lists, lengths, strict=True):
        totals[own] += length
    counts, repeats = Counter(lists), Counter((entry.title, entry.date) for entry in entries)
    return [
        Kind.NAVIGATION
        if repeats[entry.title, entry.date] > _MOST_REPEATS and (length <= _PHRASE or entry.link is None)
        else _kind(entry, length, totals[own] / counts[own])
        for entry, length, own in zip(entries, lengths, lists, strict=True)
    ]


def _kind(entry: Entry, length: int, mean_length: float) -> Kind:
    line = entry.line
    heading = _heading_kind(entry.path[-1]) if entry.path else None
    if line.in_advert or heading is Kind.ADVERT:
        return Kind.ADVERT
    if line.in_landmark or entry.is_aside or heading is Kind.NAVIGATION:
        return Kind.NAVIGATION
    # A link may be as short as "停运通知". Other short text beside a date is more often a field's label.
    may_be_short = heading is Kind.NOTICE or (entry.link is not None and not entry.title.isascii())
    is_dated = entry.date is not None and length > (_LABEL if may_be_short else _SHORT_DATED)
    is_news = heading is Kind.NOTICE and length > _LABEL and (mean_length > 10 or is_dated)
    if line.in_menu and not is_dated and not (is_news and mean_length > _PHRASE):
        return Kind.NAVIGATION
    if line.in_form and not is_news and (entry.link is None or length <= _PHRASE):
        return Kind.NAVIGATION
    is_listed = mean_length >= (_SHORT_LIST if entry.path else _PHRASE + 1)
    if not (is_dated or is_news or is_listed or entry.is_headline or length > _PHRASE):
        return Kind.SHORTCUT if entry.path and not phrases.is_stock(entry.title) else Kind.NAVIGATION
    if length < 60 and phrases.is_stock(entry.title):
        return Kind.NAVIGATION
    is_caption = entry.link is None and length < (_PHRASE if is_dated else _SENTENCE)
    if not is_news and (is_caption or phrases.is_figures(entry.title)):
        return Kind.SHORTCUT
    return Kind.NOTICE if is_dated or is_news else Kind.CONTENT


@lru_cache(maxsize=1000)
def _heading_kind(topic: str) -> Kind:
    if phrases.ADVERT.fullmatch(topic):
        return Kind.ADVERT
    if phrases.NAVIGATION.fullmatch(topic):
        return Kind.NAVIGATION
    return Kind.NOTICE if phrases.is_news(topic) else Kind.CONTENT


def _is_advert(entry: Entry, anchor: etree._Element | None, url: str | None) -> bool:
    names = "" if anchor is None else f"{anchor.get('class', '')[:300]} {anchor.get('rel', '')[:100]}"
    return bool(
        cues.of_names(names) & cues.ADVERT
        or phrases.ADVERT_LABEL.match(entry.title)
        or (url and phrases.ADVERT_ADDRESS.search(url))
    )


def _whole_title(shown: str, anchor: etree._Element | None) -> str:
    """Lists cut a long title short, and keep all of it in the link's `title`, unless that is a "label: 123" note."""
    if anchor is None or not (whole := anchor.get("title")):
        return shown
    whole, stem = " ".join(whole.split())[:LONGEST_TITLE], shown.rstrip(".… ")
    is_cut = (stem != shown or not stem.isascii()) and whole.startswith(stem)
    return whole if is_cut and not any(map(str.isdigit, whole[len(stem) :].partition("：")[2])) else shown
