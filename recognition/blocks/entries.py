"""Read a page's lines into entries: a title, perhaps a link, perhaps a date."""

from bisect import bisect_left
from dataclasses import dataclass

from recognition.blocks import markup_cues as cues
from recognition.blocks import stock_phrases
from recognition.blocks.headings import Section, is_short
from recognition.blocks.sections import Structure
from recognition.blocks.text_lines import IN_ALERT, IN_LANDMARK, IN_LIST, IN_NOTICE, TextLine, lines_of
from recognition.interests.interest_tree import TopicPath
from recognition.text.dates import date_in, split_date

LONGEST_TITLE = 200  # characters
_LONGEST_TEXT = 1000  # characters of a line that are read
_BYLINE = 12  # words at most, in a line that only gives a date
_FEW_WORDS = 7  # fewer, in a link beside a title, name its author or its category
_SHORTEST_TEXT = 14  # bytes


@dataclass(slots=True, eq=False)
class PageEntry:
    """A link, a headline or a line of text that may be an item of the page."""

    start: int
    title: str
    link: int | None  # a box
    line: TextLine
    path: TopicPath
    size: int  # of the title, in bytes of UTF-8, which weighs a Chinese character about as it weighs in meaning
    date: str | None = None  # empty if it has one that cannot be told, such as "3 hours ago"
    is_headline: bool = False  # its title is a heading
    is_aside: bool = False  # a lesser link of another entry
    is_text: bool = False  # its title is a line of text, not a link's words
    is_prose: bool = False  # text that is an item only if it is a notice
    under: "PageEntry | None" = None  # the headline or link that this text says more of


class EntryReader:
    """Reads `entries` in the page's order. Without `menus`, it skips the links of <nav> and <footer>."""

    def __init__(self, structure: Structure, menus: bool = True) -> None:
        self._outline = structure.outline
        self.entries: list[PageEntry] = []
        self._bylines: list[tuple[TextLine, str]] = []
        self._headlines: dict[int, PageEntry] = {}  # by their section's start
        self._last_link = -1
        self._last_link_stop = 0
        waiting, tabs = structure.sections[::-1], structure.tabs
        section: Section | None = None
        path: TopicPath = ()
        outer: list[tuple[Section | None, TopicPath]] = []
        for line in lines_of(structure.outline):
            while section and section.stop <= line.start:
                section, path = outer.pop()
            while waiting and waiting[-1].start < line.stop - 1:
                outer.append((section, path))
                section = waiting.pop()
                if section.title and not section.is_headline and (section.title,) != path[-1:]:
                    path = (*path, section.title)
            is_skipped = not menus and line.regions & (IN_LANDMARK | IN_ALERT) == IN_LANDMARK
            if not is_skipped and line.box not in tabs:
                self._read(line, section, path)
        self._attach_bylines()

    def _read(self, line: TextLine, section: Section | None, path: TopicPath) -> None:
        outline = self._outline
        links = outline.links_in(line.start, line.stop)
        headline = None
        if section and line.start < section.body:
            if section.is_headline:
                if section.start not in self._headlines:
                    self._read_headline(line, section, path)
                return
            if not links:
                self._read_text(line, path[:-1], None, None, is_heading=True)
            if line.stop <= section.body + 1:
                return
            links = outline.links_in(section.body, line.stop)
        elif section and section.is_headline:
            headline = self._headlines.get(section.start)
        if len(links) == 1 and outline.sizes[links[0]] >= line.words and not headline:
            # Most lines are one link and nothing else.
            link = self._last_link = links[0]
            start = outline.start[link]
            stop = self._last_link_stop = outline.stop[link]
            self._add(start, outline.text[start : stop if stop < line.stop else line.stop], link, line, path)
        elif not links and self._last_link_stop > line.start + 1:
            self._continue_card(line)
        elif links:
            self._read_links(line, links, path, headline)
        elif line.words > 1:
            self._read_text(line, path, None, headline)

    def _read_headline(self, line: TextLine, section: Section, path: TopicPath) -> None:
        outline = self._outline
        links = outline.links_in(section.start, section.body)
        if not links and self._last_link_stop > section.start + 1:
            links = [self._last_link]  # a card, whose first line was taken for its title
            if self.entries and self.entries[-1].link == self._last_link:
                self.entries.pop()
        parent = outline.parents[section.box]
        if not links and outline.marks[parent] & cues.LINK:
            links = [parent]
            self._last_link, self._last_link_stop = parent, outline.stop[parent]
        if not links:
            below = outline.links_in(section.body, min(section.stop, section.body + _LONGEST_TEXT))
            links = [link for link in below if len(below) == 1 or stock_phrases.is_more(outline.text_of(link))][:1]
        link = max(links, key=outline.sizes.__getitem__, default=None)
        entry = self._add(section.start, section.title, link, line, path)
        entry.is_headline = True
        entry.date = entry.date or date_in(outline.text[section.body : min(line.stop, section.body + 60)])
        self._headlines[section.start] = entry

    def _read_links(self, line: TextLine, links: list[int], path: TopicPath, headline: PageEntry | None) -> None:
        outline = self._outline
        text, sizes, start, stop = outline.text, outline.sizes, outline.start, outline.stop
        self._last_link, self._last_link_stop = links[-1], stop[links[-1]]
        main = max(links, key=sizes.__getitem__)
        beside = line.words - sizes[main]
        prose = self._prose_around(line, main, links) if beside > 2 and len(links) <= 3 else None
        if prose and self._read_text(prose, path, main, headline):
            return
        for link in links:
            if headline and link == headline.link:
                continue
            entry = self._add(start[link], text[start[link] : min(stop[link], line.stop)], link, line, path)
            is_lesser = link != main and sizes[link] * 2 <= sizes[main] and sizes[link] < _FEW_WORDS
            entry.is_aside = bool(prose or is_lesser or (headline and sizes[link] < _FEW_WORDS))
            if link == main and beside > 1 and entry.date is None and not prose:
                rest = f"{text[line.start : start[link]][:60]} | {text[stop[link] : line.stop][-60:]}"
                entry.date = date_in(rest) if beside <= 2 * _BYLINE else split_date(rest)[1]
                if entry.date is None and beside <= _BYLINE and "recently" in stock_phrases.cues_in(rest):
                    entry.date = ""
                if headline:
                    headline.date = headline.date or entry.date

    def _prose_around(self, line: TextLine, link: int, links: list[int]) -> TextLine | None:
        """Return the line's text, without a closing "more", if the link is only a part of a sentence."""
        outline = self._outline
        is_more = outline.sizes[link] <= 4 and stock_phrases.is_more(outline.text_of(link))
        if is_more and line.stop <= outline.stop[link] + 3:
            return TextLine(line.start, outline.start[link], line.words, line.box, line.regions)
        unlinked = line.words - sum(outline.sizes[other] for other in links)
        is_mostly_text = unlinked >= max(line.words - unlinked, _FEW_WORDS)
        is_late = unlinked > _FEW_WORDS and outline.words_in(line.start, outline.start[link]) >= _FEW_WORDS
        is_title = outline.marks[link] & cues.CELL or (outline.sizes[link] > 4 and not is_late)
        return line if is_more or (not is_title and (is_mostly_text or is_late)) else None

    def _continue_card(self, line: TextLine) -> None:
        """Read a further line of a link that has several. The first that says enough names it."""
        if not self.entries or self.entries[-1].link != self._last_link:
            return
        entry, text = self.entries[-1], self._outline.text[line.start : line.stop]
        day = date_in(text) if line.words <= _BYLINE else None
        if day is not None:
            entry.date = entry.date or day
        elif entry.size < 13 and line.words > 2 and not entry.is_headline:
            entry.title = _tidy(text) or entry.title
            entry.size = len(entry.title.encode())

    def _read_text(
        self, line: TextLine, path: TopicPath, link: int | None, headline: PageEntry | None, is_heading: bool = False
    ) -> bool:
        """Add the text if it may be an item or a notice, and return whether it is an item in any case."""
        text = self._outline.text[line.start : line.stop][:_LONGEST_TEXT].strip()
        day = date_in(text) if line.words <= 2 * _BYLINE else split_date(text)[1]
        if day is not None and headline:
            headline.date = headline.date or day
        if day is not None and _is_byline(line, text):
            self._bylines += [] if headline else [(line, day)]
            return False
        if line.words < 3 or len(text.encode()) < _SHORTEST_TEXT:
            return False
        under = headline or self._teaser_around(line)
        is_dated = day is not None and split_date(text)[1] is not None
        is_listed = bool(path) and bool(line.regions & IN_LIST or link is not None or stock_phrases.is_news(path[-1]))
        is_item = (is_dated or is_listed) and not (under or is_heading or line.regions & IN_LANDMARK)
        is_worth_judging = line.regions & (IN_ALERT | IN_NOTICE) or stock_phrases.tells_of_change(text)
        if not (is_item or is_worth_judging) or "passing" in stock_phrases.cues_in(text):
            return False
        entry = self._add(line.start, text, link, line, path)
        entry.is_text, entry.is_prose, entry.under = True, not is_item, under
        return is_item

    def _teaser_around(self, line: TextLine) -> PageEntry | None:
        """Return the link before the line, if the two share a list's entry or a teaser."""
        last = self.entries[-1] if self.entries else None
        if last is None or last.link is None:
            return None
        outline, row = self._outline, line.box
        parent = outline.parents[row]
        has_one_link = outline.count_links(outline.start[parent], outline.stop[parent]) == 1
        is_teaser = has_one_link and parent and outline.words_in(outline.start[parent], last.start) <= _BYLINE
        if (outline.marks[parent] & cues.ENTRY or is_teaser) and not outline.marks[row] & cues.ENTRY:
            return last if last.start >= outline.start[parent] else None
        return last if last.start >= outline.start[row] and outline.marks[row] & (cues.ENTRY | cues.STORY) else None

    def _add(self, start: int, text: str, link: int | None, line: TextLine, path: TopicPath) -> PageEntry:
        if len(text) < 12:
            title, day = text.strip(stock_phrases.ORNAMENTS), None
        else:
            text, day = split_date(text.strip())
            title = _tidy(text)
        entry = PageEntry(start, title, link, line, path, len(title.encode()), day)
        if title:
            self.entries.append(entry)
        return entry

    def _attach_bylines(self) -> None:
        """Give each date on a line of its own to the entry that shares the smallest box with it."""
        if not self._bylines:
            return
        outline = self._outline
        entries = [entry for entry in self.entries if _may_have_a_byline(entry)]
        starts = [entry.start for entry in entries]
        first_byline: dict[int, int] = {}
        for line, day in self._bylines:
            box = line.box
            for _ in range(4):
                first, last = bisect_left(starts, outline.start[box]), bisect_left(starts, outline.stop[box] - 1)
                if first < last:
                    leads = first_byline.setdefault(box, line.start) < starts[first]
                    place = bisect_left(starts, line.start) - (not leads)
                    if not leads and first < place and entries[place].is_text and not entries[place - 1].is_text:
                        place -= 1  # past a summary
                    if box and first <= place < last and entries[place].date is None:
                        entries[place].date = day
                    break
                box = outline.parents[box]


def _is_byline(line: TextLine, dated_text: str) -> bool:
    """Return whether the line says little but its date, as "2026-12-10 312 views" does."""
    if line.words <= _BYLINE and len(split_date(dated_text)[0].encode()) < _SHORTEST_TEXT:
        return True
    return line.words <= 2 * _BYLINE and "byline" in stock_phrases.cues_in(dated_text)


def _may_have_a_byline(entry: PageEntry) -> bool:
    if entry.is_aside or entry.is_prose:
        return False
    return bool(entry.is_headline or entry.line.regions & IN_LIST or not is_short(entry.title))


def _tidy(text: str) -> str:
    title = text.strip(stock_phrases.ORNAMENTS)
    if len(title) <= 12:
        return title
    title = stock_phrases.without_badges(title)
    return title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1] + "…"
