"""What is measured of a whole page, for a topic whose results are pages. Each feature is from 0 to 1."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from lxml import etree

from recognition.forms.signature import page_address
from recognition.links.extract import label_of
from recognition.matching.scorer import Terms, chance, weigh, with_rules
from recognition.page import UNSEEN_TAGS, Page, fact
from recognition.text.dates import clock_times
from recognition.text.words import words_in
from recognition.topics.topic import Topic

_HEADING, _LINK = "\ue000", "\ue001"  # these start a line of such a text
# A walk in Python takes five times as long.
_AS_LINES = etree.XSLT(
    etree.XML(f"""<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
    <output method="text" encoding="utf-8"/>
    <template match="{"|".join(sorted(UNSEEN_TAGS))}|nav|footer|aside"/>
    <template match="h1|h2|h3|h4|caption">
        <value-of select="concat('{_HEADING}', normalize-space(), '&#10;')"/>
    </template>
    <template match="a[@href]"><value-of select="concat('{_LINK}', normalize-space(), '&#10;')"/></template>
    <template match="text()"><value-of select="."/><text>&#10;</text></template>
    </stylesheet>""")
)
_LONGEST_TEXT, _LONGEST_LINE, _OPENING, _WORDED = 60_000, 120, 300, 4000  # characters
_MOST_HEADINGS, _MOST_TIMED_LINES, _MOST_FILES, _MOST_PICTURES = 12, 60, 40, 8
_SHORT_PAGE = 1000  # characters that are in no link
_SOME_TIMES, _MANY_TIMES, _MANY_NUMBERS, _MANY_CELLS = 3, 15, 15, 10
_MANY_LINES = 20  # for each with a time or a number
_LONGEST_NUMBER, _LONGEST_LABEL = 12, 40
_FILE = re.compile(r"\.(?:pdf|xlsx?|docx?|jpe?g|png)(?![^?#\"'])", re.IGNORECASE)
_MENU = re.compile(r"nav|menu|foot|aside|sidebar")
_TIME = r"\d(?:[:：.]|[^\W\d] ?)[0-5]\d(?!\d|[:./-]\d\d\d)"  # loosely, as a quick first look
_may_have_time = re.compile(_TIME).search
_has_span = re.compile(rf"{_TIME}\D{{0,6}}[-–—~～〜] ?\d?{_TIME}").search


@fact
def lines_of(page: Page) -> list[str]:
    """Return the texts that the page shows outside its menus and footer."""
    lines = str(_AS_LINES(page.root)).split("\n")
    return "\n".join(filter(None, map(str.strip, lines)))[:_LONGEST_TEXT].split("\n")


class MeasuredPage:
    """A page with its features, each worked out when first asked for."""

    def __init__(self, page: Page, topic: Topic) -> None:
        self._page, self._topic = page, topic
        self.lines = lines_of(page)
        headings = [place for place, line in enumerate(self.lines) if line[:1] == _HEADING][:_MOST_HEADINGS]
        from_heading = (line for line in self.lines[headings[0] if headings else 0 :] if not line.startswith(_LINK))
        self.zones = {
            "title": [page.title[:_LONGEST_LINE]],
            "heading": [self.lines[place][1:_LONGEST_LINE] for place in headings],
            "opening": [" ".join(islice(from_heading, 40))[:_OPENING].replace(_HEADING, "")],
        }

    @cached_property
    def terms(self) -> Terms:
        """What each feature adds to the log-odds."""
        topic = self._topic
        return weigh(topic, {**with_rules(topic, self.features), **(self.wording if topic.weighs_wording else {})})

    @property
    def score(self) -> float:
        return round(chance(sum(self.terms.values())), 4)

    @cached_property
    def wording(self) -> dict[str, float]:
        """The page's own words. Those of its title, headings and opening count apart."""
        texts = {zone: " ".join(self.zones[zone]) for zone in ("title", "heading", "opening")}
        texts["page"] = " ".join(set(" ".join(self.lines)[:_WORDED].replace(_HEADING, "").replace(_LINK, "").split()))
        return {f"{zone}={word[:7]}": 1.0 for zone in texts for word in words_in(texts[zone]) if not word.isdigit()}

    @cached_property
    def features(self) -> dict[str, float]:
        """The cues of each zone, and for a topic with rules, the page's shape."""
        shape = self._read_shape() if self._topic.rules else {}
        cues = self._topic.vocabulary.cues
        return shape | {
            f"{zone}:{cue}": 1.0 for zone, texts in self.zones.items() for one in texts for cue in cues(one)
        }

    @property
    def all_features(self) -> dict[str, float]:
        return self.features | self.wording

    def _read_shape(self) -> dict[str, float]:
        """Also add the zones of times, files and pictures."""
        lines = [line for line in self.lines if line[:1] != _LINK]
        is_short = sum(map(len, lines)) < _SHORT_PAGE
        timed = list(islice((at for at, line in enumerate(lines) if _may_have_time(line)), _MOST_TIMED_LINES))
        times = set(clock_times("\n".join(lines[at][:_OPENING] for at in timed))) if timed else ()
        before = (near for at in timed for near in range(max(at - 4, 0), at) if len(lines[near]) <= _LONGEST_LABEL)
        around = sorted({*timed, *before}) if times else ()
        self.zones["times"] = [lines[at][:_LONGEST_LINE].lstrip(_HEADING) for at in around]
        for zone, label in islice(self._files(), _MOST_FILES):
            self.zones.setdefault(zone, []).append(label)
        self.zones["picture"] = list(islice(self._pictures(), _MOST_PICTURES)) if is_short else []
        numbers = sum(len(line) <= _LONGEST_NUMBER and line[:1].isdigit() for line in lines)
        shape = {
            "shape:grid": min(_rising_cells(lines, timed) / _MANY_CELLS, 1) if times else 0,
            "shape:times": min(len(times) / _SOME_TIMES, 1),
            "shape:many_times": min(len(times) / _MANY_TIMES, 1),
            "shape:spans": sum(bool(_has_span(lines[at])) for at in timed) / len(timed) if times else 0,
            "shape:numbers": min(numbers / _MANY_NUMBERS, 1),
            "shape:long": min(len(lines) / (len(timed) + numbers + 1) / _MANY_LINES, 1),
            "shape:pictured": bool(self.zones["picture"]),
            "shape:file": "file" in self.zones,
            "shape:home": bool(self._page.url and "/" not in page_address(self._page.url)),
        }
        return {name: value for name, value in shape.items() if value}

    def _files(self) -> Iterator[tuple[str, str]]:
        """Yield the zone of each link to a document or a picture, and its label with the file's name."""
        for link in self._page.root.iter("a"):
            if _FILE.search(address := link.get("href", "")):
                yield "menu" if _is_in_menu(link) else "file", f"{label_of(link)} {_file_name(address)}"

    def _pictures(self) -> Iterator[str]:
        """Yield the label and the file's name of each picture or embedded document that follows a heading."""
        elements = self._page.root.iter("h1", "h2", "h3", "img", "embed", "object", "iframe")
        is_below_heading = not self.zones["heading"]
        for element in islice(elements, _MOST_FILES):
            address = element.get("src") or element.get("data")
            is_below_heading |= address is None
            if address and is_below_heading and not _is_in_menu(element):
                yield f"{label_of(element)} {_file_name(address)}"


def _rising_cells(lines: list[str], timed: list[int]) -> int:
    """Return how many more lone times are followed by a later one than not. Those of news and videos do not rise."""
    cells = {at: list(map(int, re.findall(r"\d+", lines[at]))) for at in timed if len(lines[at]) <= _LONGEST_NUMBER}
    return max(sum(1 if cells[at + 1] > time else -1 for at, time in cells.items() if at + 1 in cells), 0)


def _file_name(address: str) -> str:
    return unquote(address[:500].partition("?")[0].rpartition("/")[2][:_LONGEST_LINE])


def _is_in_menu(element: etree._Element) -> bool:
    boxes = (box for box in islice(element.iterancestors(), 6) if box.tag not in ("body", "html"))
    return any(_MENU.search(f"{box.tag!s} {box.get('id', '')} {box.get('class', '')}".lower()) for box in boxes)


def quote_if_matching(page: Page, topic: Topic) -> str | None:
    """Return words of the page that name the topic, or else its title. None says that it does not match."""
    measured = MeasuredPage(page, topic)
    if measured.score < topic.threshold:
        return None
    texts = (text for zone, texts in measured.zones.items() if zone != "opening" for text in texts)
    return next((text for text in texts if topic.is_named_in([text])), page.title)
