"""A page's items: its links and entries, each with its topic path."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from lxml import etree

from recognition.blocks import cues, phrases
from recognition.blocks.addresses import Addresses
from recognition.blocks.entries import LONGEST_TITLE, Entry, EntryReader
from recognition.blocks.layout import Layout
from recognition.page import Page

_SHORT_LIST = 15  # mean bytes of a title, below which a list is one of shortcuts


class Kind(StrEnum):
    NOTICE = "notice"  # dated, or under a heading for news
    CONTENT = "content"
    SHORTCUT = "shortcut"  # one of a list of short links under a topic
    NAVIGATION = "navigation"
    ADVERT = "advert"


@dataclass(slots=True)
class Item:
    title: str
    url: str | None  # None for an entry that links nowhere
    path: tuple[str, ...] = ()
    kind: str = Kind.CONTENT
    date: str | None = None  # YYYY-MM-DD, or --MM-DD if the page gives no year


def page_items(page: Page, url: str | None = None) -> list[Item]:
    """Every link and entry of the page, in its order."""
    return [item for _, item in placed_items(Layout(page), Addresses(page, url))]


def placed_items(layout: Layout, addresses: Addresses) -> list[tuple[int, Item]]:
    """Each item with its place in the page's text."""
    if layout.is_blank:
        return []
    outline, entries = layout.outline, [entry for entry in EntryReader(layout).entries if entry.title]
    lists: defaultdict[int, list[int]] = defaultdict(list)
    for entry in entries:
        lists[outline.parents[entry.line.box]].append(len(entry.title.encode()))
    mean_lengths = {parent: sum(lengths) / len(lengths) for parent, lengths in lists.items()}
    placed = []
    for entry in entries:
        anchor = None if entry.link is None else outline.anchor(entry.link)
        url = None if anchor is None else addresses.resolve(anchor.get("href", ""))
        kind = _kind(entry, mean_lengths[outline.parents[entry.line.box]])
        title = entry.title
        if kind is not Kind.NAVIGATION:
            kind = Kind.ADVERT if _is_advert(entry, anchor, url) else kind
            title = _whole_title(title, anchor)
        path = entry.path or (layout.topic_at(entry.start),)
        placed.append((entry.start, Item(title, url, path, kind.value, entry.date or None)))
    return placed


def _kind(entry: Entry, mean_length: float) -> Kind:
    line, length = entry.line, len(entry.title.encode())
    is_dated = entry.date is not None and length > 8
    heading = _heading_kind(entry.path[-1]) if entry.path else None
    if line.in_advert or heading is Kind.ADVERT:
        return Kind.ADVERT
    is_news = heading is Kind.NOTICE and length > 8 and (mean_length > 10 or is_dated)
    if line.in_landmark or entry.is_aside or heading is Kind.NAVIGATION:
        return Kind.NAVIGATION
    if line.in_menu and not is_dated and not (is_news and mean_length > 24):
        return Kind.NAVIGATION
    if not (
        is_dated
        or is_news
        or entry.is_headline
        or length > 24
        or (entry.path and mean_length >= _SHORT_LIST)
        or mean_length > 24
    ):
        return Kind.SHORTCUT if entry.path and not phrases.is_stock(entry.title) else Kind.NAVIGATION
    if length < 60 and phrases.is_stock(entry.title):
        return Kind.NAVIGATION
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
    """Lists cut a long title short, and keep all of it in the link's `title`."""
    if anchor is None or not (whole := anchor.get("title")):
        return shown
    whole, stem = " ".join(whole.split())[:LONGEST_TITLE], shown.rstrip(".… ")
    is_cut = stem != shown or not stem.isascii()
    return (
        whole
        if is_cut and whole.startswith(stem) and not any(map(str.isdigit, whole[len(stem) :].partition("：")[2]))
        else shown
    )
