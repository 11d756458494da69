"""A page's items: its links and entries, each with its address and its topic path."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from lxml import etree

from recognition.blocks import markup_cues as cues
from recognition.blocks import stock_phrases
from recognition.blocks.block_layout import BlockLayout, Part
from recognition.blocks.box_outline import Outline
from recognition.blocks.entries import LONGEST_TITLE, EntryReader, PageEntry
from recognition.blocks.notice_classifier import has_hint_of_notices, notices_among
from recognition.blocks.sections import Structure
from recognition.blocks.text_lines import IN_ADVERT, IN_FORM, IN_LANDMARK, IN_MENU
from recognition.page import Page
from recognition.urls import base_url, resolve

# Sizes of titles, as `PageEntry.size` counts them.
_SHORT_LIST = 15  # the mean, below which a list is one of shortcuts
_PHRASE = 24
_SENTENCE = 40
_MOST_REPEATS = 2  # words that a page says more often are a button's or a column's
_LONGEST_ADDRESS = 2000


class ItemKind(StrEnum):
    """What an item is to a visitor."""

    NOTICE = "notice"  # tells customers of a change, or announces something for a time. The digest is made of these
    CONTENT = "content"  # any other headline or entry, such as press news
    SHORTCUT = "shortcut"  # a short link, a caption or a price, under a topic
    NAVIGATION = "navigation"
    ADVERT = "advert"


POSTED = frozenset({ItemKind.NOTICE, ItemKind.CONTENT})
_ALL = frozenset(ItemKind)


class PageItem(NamedTuple):
    """A link or an entry of a page, with the topics that it stands under."""

    title: str
    url: str | None  # None for an entry that links nowhere
    path: tuple[str, ...] = ()
    kind: ItemKind = ItemKind.CONTENT
    date: str | None = None  # YYYY-MM-DD, or --MM-DD if the page gives no year


def page_items(page: Page, url: str | None = None, kinds: Container[ItemKind] = _ALL) -> list[PageItem]:
    """Return the page's links and entries of these kinds, in its order."""
    return [item for _, item in placed_items(page, url, BlockLayout(Structure(page))) if item.kind in kinds]


def page_notices(page: Page, url: str | None = None) -> list[PageItem]:
    """Return the page's notices, in its order. This is quicker than `page_items`, since it needs no blocks."""
    if not has_hint_of_notices(page):
        return []
    structure = Structure(page)
    if structure.is_blank:
        return []
    maker = _ItemMaker(page, url, structure)
    entries = EntryReader(structure, menus=False).entries
    notices = notices_among(entries, structure)
    items = [maker.item(entry, ItemKind.NOTICE, None) for entry in entries if entry in notices]
    return [item for item in items if item.kind is ItemKind.NOTICE]


def placed_items(page: Page, url: str | None, layout: BlockLayout) -> Iterator[tuple[Part | None, PageItem]]:
    """Yield each item with the innermost block that holds it."""
    structure = layout.structure
    if structure.is_blank:
        return
    maker = _ItemMaker(page, url, structure)
    entries = EntryReader(structure).entries
    notices = notices_among(entries, structure) if has_hint_of_notices(page) else set()
    entries = [entry for entry in entries if entry in notices or not entry.is_prose]
    parts = layout.parts_at([entry.start for entry in entries])
    for entry, kind, part in zip(entries, _kinds_of(entries, structure.outline), parts, strict=True):
        yield part, maker.item(entry, ItemKind.NOTICE if entry in notices else kind, part)


def _kinds_of(entries: Sequence[PageEntry], outline: Outline) -> list[ItemKind]:
    """Return the kind that each entry has unless it is a notice."""
    repeats = Counter((entry.title, entry.date) for entry in entries)
    kinds = [_furniture_kind(entry, repeats[entry.title, entry.date]) for entry in entries]
    lists = [outline.parents[entry.line.box] for entry in entries]
    sizes: defaultdict[int, list[int]] = defaultdict(list)
    for entry, kind, box in zip(entries, kinds, lists, strict=True):
        if not kind:
            sizes[box].append(entry.size)
    means = {box: sum(own) / len(own) for box, own in sizes.items()}
    return [kind or _listed_kind(entry, means[box]) for entry, kind, box in zip(entries, kinds, lists, strict=True)]


def _furniture_kind(entry: PageEntry, repeats: int) -> ItemKind | None:
    """Return the kind of an entry that is an advert or navigation by its place, whatever it says."""
    heading = stock_phrases.cues_in(entry.path[-1]) if entry.path else frozenset()
    if entry.line.regions & IN_ADVERT or "advert" in heading:
        return ItemKind.ADVERT
    is_button = repeats > _MOST_REPEATS and (entry.link is None or entry.size <= _PHRASE)
    if is_button or entry.is_aside or entry.line.regions & IN_LANDMARK or "navigation" in heading:
        return ItemKind.NAVIGATION
    return None


def _listed_kind(entry: PageEntry, mean_length: float) -> ItemKind:
    """Return the kind of an entry in a list whose titles have this mean length."""
    regions, length = entry.line.regions, entry.size
    if regions & IN_MENU or (regions & IN_FORM and (entry.link is None or length <= _PHRASE)):
        return ItemKind.NAVIGATION
    is_listed = mean_length >= (_SHORT_LIST if entry.path else _PHRASE + 1)
    if not (is_listed or entry.is_headline or length > _PHRASE):
        return ItemKind.SHORTCUT if entry.path and not stock_phrases.is_stock(entry.title) else ItemKind.NAVIGATION
    if length < 60 and stock_phrases.is_stock(entry.title):
        return ItemKind.NAVIGATION
    is_caption = entry.link is None and length < _SENTENCE
    return ItemKind.SHORTCUT if is_caption or stock_phrases.is_figures(entry.title) else ItemKind.CONTENT


class _ItemMaker:
    """Gives a page's entries their whole titles, addresses and paths."""

    def __init__(self, page: Page, url: str | None, structure: Structure) -> None:
        self._outline = structure.outline
        self._page_topic = structure.page_topic
        self._base, self._encoding = base_url(page, url), page.encoding

    def item(self, entry: PageEntry, kind: ItemKind, part: Part | None) -> PageItem:
        title, url, anchor = entry.title, None, None
        if entry.link is not None:
            anchor = self._outline.anchor(entry.link)
            url = self._address(anchor.get("href", ""))
        if kind is not ItemKind.NAVIGATION:
            if _is_advert(title, anchor, url):
                kind = ItemKind.ADVERT
            if anchor is not None:
                title = _whole_title(title, anchor)
        # A block without a title is named by its words, which change with its notices. A notice's path must last.
        path = entry.path or (part.topic if part and kind is not ItemKind.NOTICE else self._page_topic,)
        return PageItem(title, url, path, kind, entry.date or None)

    def _address(self, href: str) -> str | None:
        """Return the http(s) URL of a link that leaves the page. In a page with no URL, a relative one stays so."""
        href = href.strip()
        if not href or len(href) > _LONGEST_ADDRESS or (href[0] == "#" and not href.startswith(("#/", "#!"))):
            return None
        if not self._base and ":" not in href.partition("/")[0]:
            return href
        return resolve(self._base, href, self._encoding)


def _is_advert(title: str, anchor: etree._Element | None, url: str | None) -> bool:
    if anchor is not None:
        for names in (anchor.get("class"), anchor.get("rel")):
            if names and cues.of_names(names) & cues.ADVERT:
                return True
    return stock_phrases.is_advert(title, url or "")


def _whole_title(shown: str, anchor: etree._Element) -> str:
    """Lists cut a long title short, and keep all of it in the link's `title`, unless that is a "label: 123" note."""
    whole = anchor.get("title")
    if not whole or whole == shown:
        return shown
    whole, stem = " ".join(whole.split())[:LONGEST_TITLE], shown.rstrip(".… ")
    is_cut = (stem != shown or not stem.isascii()) and whole.startswith(stem)
    return whole if is_cut and not any(map(str.isdigit, whole[len(stem) :].partition("：")[2])) else shown
