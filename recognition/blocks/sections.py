"""All of a page's sections, nested: those under a heading, and those named by a tab, an ARIA label or a picture."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from recognition.blocks import markup_cues as cues
from recognition.blocks import stock_phrases
from recognition.blocks.box_outline import Outline
from recognition.blocks.headings import Section, is_short, ruled_sections, rules_of, titled_sections
from recognition.page import Page

MAX_DEPTH = 12
_LONGEST_TAB = 10  # words
_MOST_TABS = 12
_LONGEST_LABEL = 100  # characters
_POINTERS = ("aria-controls", "href", "data-target", "data-bs-target", "data-tab", "for")
_HEADS = cues.HEADING | cues.TITLE | cues.BOLD | cues.BACKGROUND


class Span(Protocol):
    """A stretch of the page's text."""

    start: int
    stop: int


S = TypeVar("S", bound=Span)


class Structure:
    """A page's boxes, and the sections that its author marked off among them."""

    def __init__(self, page: Page) -> None:
        self.outline = Outline(page.root)
        self.encoding = page.encoding
        self.is_blank = not self.outline.sizes
        self.page_topic = page.title[:60] or "Page"  # for what lies under no other
        self.sections: list[Section] = []  # each before those within it
        self.tabs: set[int] = set()  # the boxes of the tabs that name some of them
        if not self.is_blank:
            self.sections, self.tabs = _find_sections(self.outline, page.title)


def _find_sections(outline: Outline, page_title: str) -> tuple[list[Section], set[int]]:
    labels, rules = SectionLabels(outline), rules_of(outline)
    found = [*labels.sections, *titled_sections(outline, labels.tab_bars, rules), *ruled_sections(outline, rules)]
    sections = [section for section, _ in nested(found)]
    titled = [section for section in sections if section.heading]
    starts = [section.start for section in titled]
    for place, section in enumerate(titled):
        section.is_headline = _is_headline(outline, section, bisect_left(starts, section.stop) - place - 1)
    if len(titled) > 1 and _names_the_site(outline, titled[0], titled[1], page_title):
        titled[0].title, titled[0].is_headline = "", False
    return sections, labels.tab_bars


def nested(spans: Iterable[S]) -> Iterator[tuple[S, Sequence[S]]]:
    """Yield each span in order, with those around it. One that crosses another, or lies too deep, is left out."""
    around: list[S] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.stop)):
        while around and around[-1].stop <= span.start:
            around.pop()
        if (not around or span.stop <= around[-1].stop) and len(around) < MAX_DEPTH:
            yield span, around
            around.append(span)


def _is_headline(outline: Outline, section: Section, subsections: int) -> bool:
    """Return whether the title names one item, and not a topic of several."""
    heading, title = section.heading, section.title
    is_link = outline.marks[heading] & cues.LINK or outline.count_links(outline.start[heading], outline.stop[heading])
    if is_link and not is_short(title):
        return True
    reads_as_topic = len(title.split()) < 3 or stock_phrases.is_news(title) or outline.marks[heading] & cues.CAPTION
    if subsections or (is_short(title) and reads_as_topic and not is_link):
        return False
    links = outline.links_in(section.body, min(section.stop, section.body + 1000))
    links = [link for link in links if not stock_phrases.is_more(outline.text_of(link))]
    listed = sum(outline.sizes[link] >= 3 or outline.marks[link] & cues.ENTRY != 0 for link in links)
    following = outline.ends[section.box]
    has_more = following < len(outline.ends) and outline.start[following] < section.stop
    return listed < 2 and not (has_more and outline.marks[following] & (cues.LIST | cues.TABLE))


def _names_the_site(outline: Outline, first: Section, second: Section, page_title: str) -> bool:
    """Return whether the first title is a name or a "Sign in" at the top, which would start every path."""
    heads_the_page = second.start < first.stop and outline.words_in(first.start, first.stop) > 0.7 * outline.sizes[0]
    is_logo = outline.marks[first.box] & (cues.LOGO | cues.HEADER)
    is_name = first.title in page_title or is_logo or stock_phrases.is_stock(first.title)
    return bool(heads_the_page and is_name and not second.is_headline and not stock_phrases.is_news(first.title))


class SectionLabels:
    """Finds a page's labelled `sections`, and the `tab_bars` that name some of them."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.tab_bars: set[int] = set()  # the boxes of the bars and of their tabs, which head nothing themselves
        titles = dict([*self._pictured(), *self._tabbed(), *self._aria_labelled()])
        self.sections = [
            Section(title, outline.start[box], outline.start[box], outline.stop[box], box)
            for box, title in titles.items()
            if title
        ]

    def _label(self, box: int) -> str:
        start = self._outline.start[box]
        return self._outline.text[start : min(self._outline.stop[box], start + _LONGEST_LABEL + 1)].strip()

    def _aria_labelled(self) -> Iterator[tuple[int, str]]:
        outline = self._outline
        is_labelled = outline.cues & (cues.LABELLED | cues.INLINE | cues.FIELD) == cues.LABELLED
        for box in np.flatnonzero(is_labelled).tolist():
            for element in outline.chain(box):
                named = [
                    self._by_id[name] for name in element.get("aria-labelledby", "").split()[:3] if name in self._by_id
                ]
                if any(box <= other < outline.ends[box] and outline.marks[other] & cues.HEADING for other in named):
                    continue  # its own heading says the same
                text = " ".join(self._label(other) for other in named if outline.sizes[other] < 20)
                if label := " ".join((text or element.get("aria-label", "")).split())[:_LONGEST_LABEL]:
                    yield box, label

    def _tabbed(self) -> Iterator[tuple[int, str]]:
        outline = self._outline
        own, words = outline.cues, outline.words
        near = own | own[outline.parent] | own[np.minimum(np.arange(len(own)) + 1, len(own) - 1)]
        small = (outline.end - np.arange(len(own)) > 2) & (words <= 4 * _MOST_TABS)
        hinted = (near & (cues.TAB | cues.TITLE) != 0) | ((own & cues.ROW != 0) & (near & _HEADS != 0))
        for bar in np.flatnonzero(small & hinted).tolist():
            tabs = outline.children(bar)
            if not 2 <= len(tabs) <= _MOST_TABS or any(words[tab] > _LONGEST_TAB for tab in tabs):
                continue
            tabs = [tab for tab in tabs if not stock_phrases.is_more(outline.text_of(tab))]
            is_marked = bool(near[bar] & cues.TAB)
            panels = (is_marked and self._pointed_at(tabs)) or self._following(bar, tabs, is_marked)
            if panels:
                self.tab_bars.update(range(bar, outline.ends[bar]))
                yield from ((panel, self._label(tab).strip(stock_phrases.ORNAMENTS)) for tab, panel in panels.items())

    def _pointed_at(self, tabs: list[int]) -> dict[int, int]:
        """Return the panel of each tab that names one by its id."""
        panels = {}
        for tab in tabs:
            for element in self._outline.chain(tab):
                for name, value in element.items():
                    is_pointer = name in _POINTERS and (name != "href" or value.startswith("#"))
                    target = value.lstrip("#") if is_pointer else ""
                    if target and target in self._by_id:
                        panels[tab] = self._by_id[target]
        return panels

    def _following(self, bar: int, tabs: list[int], is_marked: bool) -> dict[int, int]:
        """Return the panel of each tab, if as many panels as tabs follow the bar or lie within what follows it."""
        outline = self._outline
        if len(tabs) < 2 or not (is_marked or len({outline.elements[outline.outer[tab]].tag for tab in tabs}) == 1):
            return {}
        while (parent := outline.parents[bar]) and outline.sizes[parent] <= outline.sizes[bar] + 4:
            bar = parent
        after = outline.siblings_from(outline.ends[bar], outline.ends[parent], len(tabs) + 1)
        for panels in (after, outline.children(after[0], len(tabs) + 1) if after else []):
            holds_lists = all(outline.count_links(outline.start[panel], outline.stop[panel]) > 1 for panel in panels)
            is_list = any(outline.marks[panel] & cues.ENTRY for panel in panels)
            if len(panels) == len(tabs) and (holds_lists or (is_marked and not is_list)):
                return dict(zip(tabs, panels, strict=True))
        return {}

    def _pictured(self) -> Iterator[tuple[int, str]]:
        """Yield the lists that follow a picture of their heading, with its `alt`, as on old portals."""
        outline = self._outline
        images = np.flatnonzero(outline.tag_cues & cues.IMAGE)
        images = images[outline.tag_cues[outline.element_parent[images]] & cues.LINK == 0]
        found = []
        for image, box in zip(images.tolist(), np.searchsorted(outline.inner, images).tolist(), strict=True):
            alt = " ".join(outline.elements[image].get("alt", "").split())
            if len(alt) < 2 or not is_short(alt) or not 0 < box < len(outline.ends):
                continue
            if outline.words_in(outline.element_start.item(image), outline.start[box]) > 0:
                continue
            if outline.sizes[box] <= 4 and stock_phrases.is_more(outline.text_of(box)) and box + 1 < len(outline.ends):
                box += 1
            if outline.sizes[box] >= 8 and outline.count_links(outline.start[box], outline.stop[box]) > 1:
                found.append((box, alt))
        uses = Counter(alt for _, alt in found)
        return ((box, alt) for box, alt in found if uses[alt] == 1 and "picture" not in stock_phrases.cues_in(alt))

    @cached_property
    def _by_id(self) -> dict[str, int]:
        outline = self._outline
        boxes = np.flatnonzero(outline.cues & cues.HAS_ID).tolist()
        return {name: box for box in boxes for element in outline.chain(box) if (name := element.get("id"))}
