"""Reads a page's lines into entries: a title, perhaps a link, perhaps a date."""

from bisect import bisect_left
from dataclasses import dataclass

from recognition.blocks import cues, phrases
from recognition.blocks.dates import date_in, split_date
from recognition.blocks.layout import Layout
from recognition.blocks.lines import Line, lines_of
from recognition.blocks.sections import Section, is_short

LONGEST_TITLE = 200  # characters
_BYLINE = 12  # words at most, in a line that only gives a date


@dataclass(slots=True)
class Entry:
    start: int
    title: str
    link: int | None  # a box
    line: Line
    path: tuple[str, ...]
    date: str | None = None
    is_headline: bool = False
    is_aside: bool = False  # a lesser link of another entry


class EntryReader:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._outline = layout, layout.outline
        self.entries: list[Entry] = []
        self._bylines: list[tuple[Line, str]] = []
        self._headlines: dict[int, Entry] = {}  # by their section's start
        self._last_link = -1
        waiting = layout.sections[::-1]
        around: list[tuple[Section, tuple[str, ...]]] = []
        for line in lines_of(layout.outline):
            while around and around[-1][0].stop <= line.start:
                around.pop()
            while waiting and waiting[-1].start < line.stop - 1:
                section, path = waiting.pop(), around[-1][1] if around else ()
                is_topic = section.title and not section.is_headline and (section.title,) != path[-1:]
                around.append((section, (*path, section.title) if is_topic else path))
            if line.box not in layout.tabs:
                self._read(line, *(around[-1] if around else (None, ())))
        self._attach_bylines()

    def _read(self, line: Line, section: Section | None, path: tuple[str, ...]) -> None:
        outline = self._outline
        links = outline.links_in(line.start, line.stop)
        if section and line.start < section.body:
            if section.is_headline and section.start not in self._headlines:
                self._read_headline(line, section, path)
            if line.stop <= section.body + 1 or section.is_headline:
                return
            links = outline.links_in(section.body, line.stop)
        headline = self._headlines.get(section.start) if section else None
        if not links and self._last_link >= 0 and outline.stop[self._last_link] > line.start + 1:
            self._continue_card(line)
        elif links:
            self._read_links(line, links, path, headline)
        else:
            self._read_text(line, path, None, headline)

    def _read_headline(self, line: Line, section: Section, path: tuple[str, ...]) -> None:
        outline = self._outline
        links = outline.links_in(section.start, section.body)
        if not links and self._last_link >= 0 and outline.stop[self._last_link] > section.start + 1:
            links = [self._last_link]  # a card, whose first line was taken for its title
            if self.entries and self.entries[-1].link == self._last_link:
                self.entries.pop()
        parent = outline.parents[section.box]
        if not links and outline.marks[parent] & cues.LINK:
            links = [parent]
        links = links or outline.links_in(section.body, min(section.stop, section.body + 1000))[-1:]
        entry = self._add(
            section.start, section.title, max(links, key=outline.sizes.__getitem__, default=None), line, path
        )
        entry.is_headline = True
        entry.date = entry.date or date_in(outline.text[section.body : min(line.stop, section.body + 60)])
        self._headlines[section.start] = entry

    def _read_links(self, line: Line, links: list[int], path: tuple[str, ...], headline: Entry | None) -> None:
        outline = self._outline
        text, sizes, start, stop = outline.text, outline.sizes, outline.start, outline.stop
        self._last_link = links[-1]
        main = links[0] if len(links) == 1 else max(links, key=sizes.__getitem__)
        beside = line.words - sizes[main]
        is_prose = False
        if beside > 2 and len(links) <= 3:
            is_prose = beside > 8 and outline.words_in(line.start, start[main]) > 6 and not self._is_in_row(main)
            if is_prose or (sizes[main] <= 4 and phrases.MORE.fullmatch(outline.text_of(main))):
                is_prose = True
                stops = (
                    line.stop
                    if line.stop > stop[main] + 3 or not phrases.MORE.fullmatch(outline.text_of(main))
                    else start[main]
                )
                if self._read_text(line._replace(stop=stops), path, main, headline):
                    return
        for link in links:
            if headline and link == headline.link:
                continue
            entry = self._add(start[link], text[start[link] : min(stop[link], line.stop)], link, line, path)
            entry.is_aside = (
                is_prose or bool(headline) or (link != main and sizes[link] * 2 <= sizes[main] and sizes[link] < 7)
            )
            if link == main and beside > 1 and entry.date is None and not is_prose:
                rest = f"{text[line.start : start[link]][:60]} | {text[stop[link] : line.stop][-60:]}"
                entry.date = date_in(rest) if beside <= 2 * _BYLINE else split_date(rest)[1]
                if headline:
                    headline.date = headline.date or entry.date

    def _is_in_row(self, box: int) -> bool:
        return bool(self._outline.marks[box] & cues.CELL)

    def _continue_card(self, line: Line) -> None:
        """A link of several lines is named by the first that says enough."""
        text = self._outline.text[line.start : line.stop]
        if self.entries and (entry := self.entries[-1]).link == self._last_link:
            if line.words <= _BYLINE and (day := date_in(text)) is not None:
                entry.date = entry.date or day
            elif len(entry.title.encode()) < 13 and line.words > 2 and not entry.is_headline:
                entry.title = _tidy(text)

    def _read_text(self, line: Line, path: tuple[str, ...], link: int | None, headline: Entry | None) -> bool:
        """Text is an entry if it is dated, in a list under a topic, or under a heading for news."""
        if line.words < 2 or line.in_landmark:
            return False
        text = self._outline.text[line.start : line.stop].strip()
        title, day = split_date(text[:1000])
        is_byline = line.words <= _BYLINE and (len(title.encode()) < 14 or bool(headline))
        if is_byline and (found := date_in(text)) is not None:
            if headline:
                headline.date = headline.date or found
            else:
                self._bylines.append((line, found))
            return False
        if headline or line.words < 3 or len(title.encode()) < 14:
            return False
        is_news = bool(path and phrases.is_news(path[-1]))
        is_cell = self._is_in_row(line.box) and not self._outline.is_line(line.box)
        is_listed = bool(path) and (line.in_list or link is not None)
        if not (is_news or (not is_cell and (day is not None or is_listed))) or phrases.PASSING.search(text[:200]):
            return False
        previous = self.entries[-1] if self.entries else None
        row = self._row_of(line.box)
        if (
            previous
            and previous.link is not None
            and previous.start >= self._outline.start[row]
            and self._outline.marks[row] & (cues.ENTRY | cues.STORY)
        ):
            return False  # the summary of the entry above
        self._add(line.start, text[:1000], link, line, path)
        return True

    def _row_of(self, box: int) -> int:
        """The list entry or teaser that holds `box`, if it is near."""
        outline, parent = self._outline, self._outline.parents[box]
        is_row = outline.marks[parent] & cues.ENTRY or (
            outline.marks[parent] & cues.STORY and outline.count_links(outline.start[parent], outline.stop[parent]) == 1
        )
        return parent if is_row and not outline.marks[box] & cues.ENTRY else box

    def _add(self, start: int, text: str, link: int | None, line: Line, path: tuple[str, ...]) -> Entry:
        title, day = (text, None) if len(text) < 12 else split_date(text.strip())
        entry = Entry(start, _tidy(title), link, line, path, day)
        self.entries.append(entry)
        return entry

    def _attach_bylines(self) -> None:
        """A date on a line of its own belongs to the entry that shares the smallest box with it."""
        outline = self._outline
        entries = [
            entry
            for entry in self.entries
            if not entry.is_aside and (entry.is_headline or not is_short(entry.title) or entry.line.in_list)
        ]
        starts = [entry.start for entry in entries]
        first_byline: dict[int, int] = {}
        for line, day in self._bylines:
            box = line.box
            for _ in range(4):
                first, last = bisect_left(starts, outline.start[box]), bisect_left(starts, outline.stop[box] - 1)
                if first < last:
                    leads = first_byline.setdefault(box, line.start) < starts[first]
                    place = bisect_left(starts, line.start) - (not leads)
                    if box and first <= place < last and entries[place].date is None:
                        entries[place].date = day
                    break
                box = outline.parents[box]


def _tidy(text: str) -> str:
    title = text.strip(phrases.ORNAMENTS)
    for _ in range(2):
        if len(title) > 12 and (badge := phrases.badge_at_end(title)):
            title = title[:badge].rstrip(phrases.ORNAMENTS + "[(【（")
        else:
            break
    return title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1] + "…"
