"""Read a page's lines into entries: a title, perhaps a link, perhaps a date."""

from bisect import bisect_left
from dataclasses import dataclass

from recognition.blocks.boxes import cues
from recognition.blocks.items.lines import IN_ALERT, IN_LANDMARK, IN_LIST, IN_NOTICE, Line, lines_of
from recognition.blocks.sections.headings import Section, is_short
from recognition.blocks.sections.structure import Structure
from recognition.blocks.wording import phrases, signals
from recognition.blocks.wording.dates import date_in, has_date, split_date

LONGEST_TITLE = 200  # characters
_LONGEST_TEXT = 1000  # characters of a line that are read
_BYLINE = 12  # words at most, in a line that only gives a date
_FEW_WORDS = 7  # fewer, in a link beside a title, name its author or its category
_BANNER = range(4, 200)  # words
_SHORTEST_TEXT = 14  # bytes
TopicPath = tuple[str, ...]


@dataclass(slots=True, eq=False)
class Entry:
    start: int
    title: str
    link: int | None  # a box
    line: Line
    path: TopicPath
    size: int  # of the title, in bytes of UTF-8, which weighs a Chinese character about as it weighs in meaning
    date: str | None = None  # empty if it has one that cannot be told, such as "3 hours ago"
    is_headline: bool = False  # its title is a heading
    is_aside: bool = False  # a lesser link of another entry
    is_text: bool = False  # its title is a line of text, not a link's words
    announces: bool = False  # text that is a notice by its words alone
    under: "Entry | None" = None  # the headline that this text follows
    _signals: int = -1

    @property
    def signals(self) -> int:
        """The kinds of telling word in the title. Few entries are asked for them."""
        if self._signals < 0:
            self._signals = signals.signals_in(self.title)
        return self._signals

    @property
    def is_timely(self) -> bool:
        """Whether it has a date, or any word of a change or a time, and is no standing rule."""
        found = self.signals
        if found & (signals.CHANGE | signals.OCCASION | signals.NOTICE) and not found & signals.RULE:
            return True
        return self.date is not None or has_date(self.title)


class EntryReader:
    """Reads `entries` in the page's order. Without `menus`, it skips the links of <nav> and <footer>."""

    def __init__(self, structure: Structure, menus: bool = True) -> None:
        self._outline = structure.outline
        self.entries: list[Entry] = []
        self._bylines: list[tuple[Line, str]] = []
        self._headlines: dict[int, Entry] = {}  # by their section's start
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

    def _read(self, line: Line, section: Section | None, path: TopicPath) -> None:
        outline = self._outline
        links = outline.links_in(line.start, line.stop)
        headline = None
        if section and line.start < section.body:
            if section.is_headline:
                if section.start not in self._headlines:
                    self._read_headline(line, section, path)
                return
            if self._read_banner(line, links, path[:-1], None) or line.stop <= section.body + 1:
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
        elif line.words in _BANNER and self._read_banner(line, links, path, headline):
            return
        elif links:
            self._read_links(line, links, path, headline)
        elif line.words > 1:
            self._read_text(line, path, None, headline)

    def _read_banner(self, line: Line, links: list[int], path: TopicPath, headline: Entry | None) -> bool:
        """Text is an entry wherever it stands if it announces something, or is marked up as an alert."""
        outline = self._outline
        if line.words not in _BANNER or len(links) > 2 or (self.entries and self.entries[-1].line is line):
            return False
        linked = sum(outline.sizes[link] for link in links)
        if links and line.words - linked < max(linked, 6):
            return False
        text = outline.text[line.start : line.stop][:_LONGEST_TEXT].strip()
        found = signals.signals_in(text)
        announces = bool(found) and signals.announces(text, found)
        if not announces and (
            links or not line.regions & (IN_ALERT | IN_NOTICE) or (has_date(text) and _is_byline(line, text))
        ):
            return False
        if links and outline.sizes[links[0]] > 4 and outline.words_in(line.start, outline.start[links[0]]) <= 6:
            return False  # a linked title, with a date or a summary beside it
        if links and outline.stop[links[-1]] + 3 >= line.stop and phrases.MORE.fullmatch(outline.text_of(links[-1])):
            text = outline.text[line.start : outline.start[links[-1]]][:_LONGEST_TEXT]
        entry = self._add(line.start, text, links[-1] if links else None, line, path)
        entry.is_text, entry.announces, entry.under = True, announces, headline
        return True

    def _read_headline(self, line: Line, section: Section, path: TopicPath) -> None:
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
            links = [link for link in below if len(below) == 1 or phrases.MORE.fullmatch(outline.text_of(link))][:1]
        link = max(links, key=outline.sizes.__getitem__, default=None)
        entry = self._add(section.start, section.title, link, line, path)
        entry.is_headline = True
        if link is None and line.regions & IN_ALERT:
            entry.is_text, entry.announces = True, signals.announces(entry.title, entry.signals)
        entry.date = entry.date or date_in(outline.text[section.body : min(line.stop, section.body + 60)])
        self._headlines[section.start] = entry

    def _read_links(self, line: Line, links: list[int], path: TopicPath, headline: Entry | None) -> None:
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
                if entry.date is None and beside <= _BYLINE and phrases.RECENTLY.search(rest):
                    entry.date = ""
                if headline:
                    headline.date = headline.date or entry.date

    def _prose_around(self, line: Line, link: int, links: list[int]) -> Line | None:
        """Return the line's text, without a closing "more", if the link is only a part of a sentence."""
        outline = self._outline
        is_more = outline.sizes[link] <= 4 and phrases.MORE.fullmatch(outline.text_of(link))
        if is_more and line.stop <= outline.stop[link] + 3:
            return Line(line.start, outline.start[link], line.words, line.box, line.regions)
        unlinked = line.words - sum(outline.sizes[other] for other in links)
        is_late = unlinked > 8 and outline.words_in(line.start, outline.start[link]) > 6
        if is_more or (is_late and not outline.marks[link] & cues.CELL):
            return line
        return None

    def _continue_card(self, line: Line) -> None:
        """A link of several lines is named by the first that says enough."""
        if not self.entries or self.entries[-1].link != self._last_link:
            return
        entry, text = self.entries[-1], self._outline.text[line.start : line.stop]
        day = date_in(text) if line.words <= _BYLINE else None
        if day is not None:
            entry.date = entry.date or day
        elif entry.size < 13 and line.words > 2 and not entry.is_headline:
            entry.title = _tidy(text) or entry.title
            entry.size = len(entry.title.encode())

    def _read_text(self, line: Line, path: TopicPath, link: int | None, headline: Entry | None) -> bool:
        """Text is an entry if it is dated, in a list under a topic, or under a heading for news."""
        if line.words < 2 or line.regions & IN_LANDMARK:
            return False
        outline = self._outline
        text = outline.text[line.start : line.stop][:_LONGEST_TEXT].strip()
        if headline:
            if line.words <= 2 * _BYLINE and not headline.date:
                headline.date = date_in(text)
            return False
        day = date_in(text)
        if day is None and not path:
            return False
        if day is not None and _is_byline(line, text):
            self._bylines.append((line, day))
            return False
        title, day = (text, None) if day is None else split_date(text)
        if line.words < 3 or len(title.encode()) < _SHORTEST_TEXT:
            return False
        is_news = bool(path) and signals.is_news(path[-1])
        is_listed = bool(path) and (line.regions & IN_LIST or link is not None)
        if not is_news and not (day is not None or is_listed):
            return False
        if phrases.PASSING.search(text, 0, 200) or self._is_summary(line):
            return False
        self._add(line.start, text, link, line, path).is_text = True
        return True

    def _is_summary(self, line: Line) -> bool:
        """Return whether the line shares a list entry or a teaser with the link before it."""
        if not self.entries or self.entries[-1].link is None:
            return False
        outline, row = self._outline, line.box
        parent = outline.parents[row]
        links = outline.count_links(outline.start[parent], outline.stop[parent])
        is_teaser = outline.marks[parent] & cues.STORY and links == 1
        if (outline.marks[parent] & cues.ENTRY or is_teaser) and not outline.marks[row] & cues.ENTRY:
            row = parent
        return self.entries[-1].start >= outline.start[row] and bool(outline.marks[row] & (cues.ENTRY | cues.STORY))

    def _add(self, start: int, text: str, link: int | None, line: Line, path: TopicPath) -> Entry:
        if len(text) < 12:
            title, day = text.strip(phrases.ORNAMENTS), None
        else:
            text, day = split_date(text.strip())
            title = _tidy(text)
        entry = Entry(start, title, link, line, path, len(title.encode()), day)
        if title:
            self.entries.append(entry)
        return entry

    def _attach_bylines(self) -> None:
        """A date on a line of its own belongs to the entry that shares the smallest box with it."""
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


def _is_byline(line: Line, dated_text: str) -> bool:
    """Return whether the line says little but its date, as "2026-12-10 312 views" does."""
    if line.words <= _BYLINE and len(split_date(dated_text)[0].encode()) < _SHORTEST_TEXT:
        return True
    return line.words <= 2 * _BYLINE and phrases.is_byline(dated_text)


def _may_have_a_byline(entry: Entry) -> bool:
    return not entry.is_aside and bool(entry.is_headline or entry.line.regions & IN_LIST or not is_short(entry.title))


def _tidy(text: str) -> str:
    title = text.strip(phrases.ORNAMENTS)
    if len(title) <= 12:
        return title
    if title[-1] in phrases.BADGE_ENDS:
        title = phrases.without_badges(title)
    return title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1] + "…"
