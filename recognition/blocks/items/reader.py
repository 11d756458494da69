"""A page's items: its links and entries, each with its address and its topic path."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from lxml import etree

from recognition.blocks.boxes import cues
from recognition.blocks.items.entries import LONGEST_TITLE, Entry, EntryReader
from recognition.blocks.items.kinds import Kind, kinds_of, notices_of
from recognition.blocks.items.signs import may_have_notices
from recognition.blocks.parts.layout import Layout, Part
from recognition.blocks.sections.structure import Structure
from recognition.blocks.wording import phrases
from recognition.page import Page
from recognition.urls import base_url, resolve

_ALL = frozenset(Kind)
_LONGEST_ADDRESS = 2000


class Item(NamedTuple):
    title: str
    url: str | None  # None for an entry that links nowhere
    path: tuple[str, ...] = ()
    kind: Kind = Kind.CONTENT
    date: str | None = None  # YYYY-MM-DD, or --MM-DD if the page gives no year


def page_items(page: Page, url: str | None = None, kinds: Container[Kind] = _ALL) -> list[Item]:
    """Return the page's links and entries of these kinds, in its order."""
    return [item for _, item in placed_items(page, url, Layout(Structure(page))) if item.kind in kinds]


def page_notices(page: Page, url: str | None = None) -> list[Item]:
    """Return the page's notices, in its order. This is quicker than `page_items`, since it needs no blocks."""
    if not may_have_notices(page):
        return []
    structure = Structure(page)
    if structure.is_blank:
        return []
    maker = _ItemMaker(page, url, structure)
    entries = EntryReader(structure, menus=False).entries
    items = [maker.item(entry, Kind.NOTICE, None) for entry in notices_of(entries, structure.outline)]
    return [item for item in items if item.kind is Kind.NOTICE]


def placed_items(page: Page, url: str | None, layout: Layout) -> Iterator[tuple[Part | None, Item]]:
    """Yield each item with the innermost block that holds it."""
    structure = layout.structure
    if structure.is_blank:
        return
    maker = _ItemMaker(page, url, structure)
    entries = EntryReader(structure).entries
    parts = layout.parts_at([entry.start for entry in entries])
    for entry, kind, part in zip(entries, kinds_of(entries, structure.outline), parts, strict=True):
        yield part, maker.item(entry, kind, part)


class _ItemMaker:
    def __init__(self, page: Page, url: str | None, structure: Structure) -> None:
        self._outline = structure.outline
        self._page_topic = structure.page_topic
        self._base, self._encoding = base_url(page, url), page.encoding

    def item(self, entry: Entry, kind: Kind, part: Part | None) -> Item:
        title, url, anchor = entry.title, None, None
        if entry.link is not None:
            anchor = self._outline.anchor(entry.link)
            url = self._address(anchor.get("href", ""))
        if kind is not Kind.NAVIGATION:
            if _is_advert(title, anchor, url):
                kind = Kind.ADVERT
            if anchor is not None:
                title = _whole_title(title, anchor)
        # A block without a title is named by its words, which change with its notices. A notice's path must last.
        path = entry.path or (part.topic if part and kind is not Kind.NOTICE else self._page_topic,)
        return Item(title, url, path, kind, entry.date or None)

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
            if names and cues.of_names(names[:300]) & cues.ADVERT:
                return True
    return phrases.is_advert(title, url or "")


def _whole_title(shown: str, anchor: etree._Element) -> str:
    """Lists cut a long title short, and keep all of it in the link's `title`, unless that is a "label: 123" note."""
    whole = anchor.get("title")
    if not whole or whole == shown:
        return shown
    whole, stem = " ".join(whole.split())[:LONGEST_TITLE], shown.rstrip(".… ")
    is_cut = (stem != shown or not stem.isascii()) and whole.startswith(stem)
    return whole if is_cut and not any(map(str.isdigit, whole[len(stem) :].partition("：")[2])) else shown
