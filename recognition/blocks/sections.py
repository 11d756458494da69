"""All of a page's sections, nested, with headlines told from topics."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from recognition.blocks import markup_cues as cues
from recognition.blocks import stock_phrases
from recognition.blocks.box_outline import Outline
from recognition.blocks.headings import Section, is_short, ruled_sections, titled_sections
from recognition.blocks.section_labels import SectionLabels
from recognition.page import Page

MAX_DEPTH = 12


class Span(Protocol):
    """A stretch of the page's text."""

    start: int
    stop: int


S = TypeVar("S", bound=Span)


class Structure:
    """A page's boxes, and the sections that its author marked off among them."""

    def __init__(self, page: Page) -> None:
        self.outline = Outline(page.root)
        self.is_blank = not self.outline.sizes
        self.page_topic = page.title[:60] or "Page"  # for what lies under no other
        self.sections: list[Section] = []  # each before those within it
        self.tabs: set[int] = set()  # the boxes of the tabs that name some of them
        if not self.is_blank:
            self.sections, self.tabs = _find_sections(self.outline, page.title)


def _find_sections(outline: Outline, page_title: str) -> tuple[list[Section], set[int]]:
    labels = SectionLabels(outline)
    found = [*labels.sections, *titled_sections(outline, labels.tab_bars), *ruled_sections(outline)]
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
    heading, title = section.heading, section.title
    is_link = bool(
        outline.marks[heading] & cues.LINK or outline.count_links(outline.start[heading], outline.stop[heading])
    )
    reads_as_topic = is_short(title) and (len(title.split()) < 3 or stock_phrases.is_news(title))
    if is_link and not is_short(title):
        return True
    if (
        subsections
        or (reads_as_topic and not is_link)
        or (outline.marks[heading] & cues.CAPTION and not is_link and is_short(title))
    ):
        return False
    links = outline.links_in(section.body, min(section.stop, section.body + 1000))
    listed = sum(
        outline.sizes[link] >= 3 or outline.marks[link] & cues.ENTRY != 0
        for link in links
        if not stock_phrases.is_more(outline.text_of(link))
    )
    following = outline.ends[section.box]
    has_list = (
        following < len(outline.ends)
        and outline.start[following] < section.stop
        and outline.marks[following] & (cues.LIST | cues.TABLE)
    )
    return listed < 2 and not has_list


def _names_the_site(outline: Outline, first: Section, second: Section, page_title: str) -> bool:
    """A name or a "Sign in" at the top is no topic: it would start every path."""
    heads_the_page = second.start < first.stop and outline.words_in(first.start, first.stop) > 0.7 * outline.sizes[0]
    is_logo = outline.marks[first.box] & (cues.LOGO | cues.HEADER)
    is_name = first.title in page_title or is_logo or stock_phrases.is_stock(first.title)
    return bool(heads_the_page and is_name and not second.is_headline and not stock_phrases.is_news(first.title))
