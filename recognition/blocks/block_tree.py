"""What callers get: a page's tree of blocks, and its items, each with its kind, address and topic path."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from lxml import etree

from recognition.blocks import markup_cues as cues
from recognition.blocks import stock_phrases
from recognition.blocks.block_layout import BlockLayout, Part
from recognition.blocks.block_model import BlockModel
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


class PageItem(NamedTuple):
    """A link or an entry of a page, with the topics that it stands under."""

    title: str
    url: str | None  # None for an entry that links nowhere
    path: tuple[str, ...] = ()
    kind: ItemKind = ItemKind.CONTENT
    date: str | None = None  # YYYY-MM-DD, or --MM-DD if the page gives no year


@dataclass(slots=True)
class Block:
    """A part of a page that a visitor sees as one, with its topic and the blocks within it."""

    level: int  # 0 for the page
    topic: str
    path: tuple[str, ...]  # the topics from level 1 down to its own
    xpath: str  # of its element; for a run of siblings, of the first
    text: str
    items: list[PageItem] = field(default_factory=list)  # those in none of its children
    children: list["Block"] = field(default_factory=list)

    def walk(self) -> Iterator["Block"]:
        """Yield every block below this one, each before its children."""
        for child in self.children:
            yield child
            yield from child.walk()


def page_tree(
    page: Page, url: str | None = None, level: int | None = None, items: bool = True, model: BlockModel | None = None
) -> Block:
    """Return the page as a root block, cut down to `level` if given; `items=False` leaves the items unread."""
    layout = BlockLayout(Structure(page), model)
    outline = layout.outline
    steps: dict[etree._Element, str] = {}
    root = Block(0, page.title, (), "/html", "" if layout.structure.is_blank else outline.text_of(0))
    blocks: dict[Part | None, Block] = {None: root}
    for part in layout.parts:
        blocks[part] = outer = blocks[part.outer]
        if level is None or part.level <= level:
            text = outline.text[part.start : part.stop].strip()
            xpath = _xpath(outline.chain(part.box)[0 if part.box else -1], steps)
            blocks[part] = Block(part.level, part.topic, (*outer.path, part.topic), xpath, text)
            outer.children.append(blocks[part])
    if items:
        for holder, item in _placed_items(page, url, layout):
            blocks[holder].items.append(item)
    return root


def page_items(page: Page, url: str | None = None) -> list[PageItem]:
    """Return the page's links and entries, in its order."""
    return [item for _, item in _placed_items(page, url, BlockLayout(Structure(page)))]


def page_notices(page: Page, url: str | None = None, is_off_topic: bool = False) -> list[PageItem]:
    """Return the page's notices, in its order. This is quicker than `page_items`, since it needs no blocks."""
    if not has_hint_of_notices(page, is_off_topic) or (structure := Structure(page)).is_blank:
        return []
    entries, base = EntryReader(structure, menus=False).entries, base_url(page, url)
    notices = notices_among(entries, structure)
    items = [_item(entry, ItemKind.NOTICE, None, structure, base) for entry in entries if entry in notices]
    return [item for item in items if item.kind is ItemKind.NOTICE]


def _placed_items(page: Page, url: str | None, layout: BlockLayout) -> Iterator[tuple[Part | None, PageItem]]:
    """Yield each item with the innermost block that holds it."""
    structure = layout.structure
    if structure.is_blank:
        return
    entries, base = EntryReader(structure).entries, base_url(page, url)
    notices = notices_among(entries, structure) if has_hint_of_notices(page) else set()
    entries = [entry for entry in entries if entry in notices or not entry.is_prose]
    parts = layout.parts_at([entry.start for entry in entries])
    for entry, kind, part in zip(entries, _kinds_of(entries, structure.outline), parts, strict=True):
        yield part, _item(entry, ItemKind.NOTICE if entry in notices else kind, part, structure, base)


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


def _item(entry: PageEntry, kind: ItemKind, part: Part | None, structure: Structure, base: str | None) -> PageItem:
    """Return the entry with its whole title, its address and its path."""
    title, url, names = entry.title, None, ""
    if entry.link is not None:
        anchor = structure.outline.anchor(entry.link)
        url = _address(anchor.get("href", "").strip(), base, structure.encoding)
        names = f"{anchor.get('rel', '')} {anchor.get('class', '')}"
        if kind is not ItemKind.NAVIGATION:
            title = _whole_title(title, anchor)
    if kind is not ItemKind.NAVIGATION and _is_advert(entry.title, names, url):
        kind = ItemKind.ADVERT
    # A block without a title is named by its words, which change with its notices. A notice's path must last.
    path = entry.path or (part.topic if part and kind is not ItemKind.NOTICE else structure.page_topic,)
    return PageItem(title, url, path, kind, entry.date or None)


def _address(href: str, base: str | None, encoding: str) -> str | None:
    """Return the http(s) URL of a link that leaves the page. In a page with no URL, a relative one stays so."""
    if not href or len(href) > _LONGEST_ADDRESS or (href[0] == "#" and not href.startswith(("#/", "#!"))):
        return None
    if not base and ":" not in href.partition("/")[0]:
        return href
    return resolve(base, href, encoding)


def _is_advert(title: str, names: str, url: str | None) -> bool:
    return bool(cues.of_names(names) & cues.ADVERT) or stock_phrases.is_advert(title, url or "")


def _whole_title(shown: str, anchor: etree._Element) -> str:
    """Return a title that a list cut short as the link's `title` has it, unless that adds a "label: 123" note."""
    whole = anchor.get("title")
    if not whole or whole == shown:
        return shown
    whole, stem = " ".join(whole.split())[:LONGEST_TITLE], shown.rstrip(".… ")
    is_cut = (stem != shown or not stem.isascii()) and whole.startswith(stem)
    return whole if is_cut and not any(map(str.isdigit, whole[len(stem) :].partition("：")[2])) else shown


def _xpath(element: etree._Element, steps: dict[etree._Element, str]) -> str:
    """Return the element's XPath, keeping its `steps` for others. lxml's `getpath` would count all siblings anew."""
    path = ""
    for parent in element.iterancestors():
        if element not in steps:
            seen: Counter[str] = Counter()
            for place, child in enumerate(parent, 1):
                tag = str(child.tag)
                seen[tag] += 1
                # A name such as o:p cannot be written in XPath.
                steps[child] = f"/{tag}[{seen[tag]}]" if tag.isalnum() and tag.isascii() else f"/*[{place}]"
        path, element = steps[element] + path, parent
    return f"/html{path}"
