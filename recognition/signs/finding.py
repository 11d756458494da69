"""What a page without the topic's form shows in its place: a QR code, a login, a timetable or a parked domain.

The words are in templates/signs. A sign needs two things together, such as a QR code and buying in one sentence:
most sites have a code to follow them by, and a login box, without selling anything through either.
"""

import re
from enum import StrEnum

from recognition.page import Page
from recognition.signs.content import read_content
from recognition.text.vocabulary import Vocabulary, read_phrases
from recognition.topics.folder import BUILT_IN
from recognition.topics.topic import Topic


class Sign(StrEnum):
    """Of a site's several signs, the first here is its reason."""

    PARKED = "parked"
    LOGIN = "login"
    QR_CODE = "qr_code"
    TIMETABLE = "timetable"


_WORDS = BUILT_IN / "signs"
_BARE_PAGE_CHARACTERS = 1500
_FEW_LINKS = 8
_LONGEST_TEXT = 50_000
_LONGEST_LABEL = 80
_TIMES_IN_A_TABLE = 3
_CLOCK = r"(?<![\d:.])(?:[01]?\d|2[0-3])(?:[:：hH時时点]|\.(?=\d\d(?!\s?[€$£元.,]))) ?[0-5]\d(?!\d)"
# Only the group counts. The first two branches use up dates and time stamps.
_TIME = re.compile(
    rf"\d{{4}}[-/.年]\d\d?[-/.月]\d\d?日? {{0,3}}{_CLOCK}|\d\d?[./]\d\d?[./]\d{{2,4}}(?:,? {_CLOCK})?|({_CLOCK})"
)


def sign_words(topic: Topic) -> Vocabulary:
    files = [_WORDS / "common.toml", _WORDS / f"{topic.name}.toml", topic.folder / "signs.toml"]
    return Vocabulary(read_phrases([file for file in files if file.is_file()]), {})


def names_a_sign(anchor: str, title: str, words: Vocabulary) -> bool:
    """Return whether a link's label or a page's title makes the page worth a look."""
    return any(not words.cues(text[:200]).isdisjoint(("code", "timetable", "buy")) for text in (anchor, title))


def sign_in_title(page: Page, words: Vocabulary) -> Sign | None:
    """Return what an entry page's title tells by itself."""
    return Sign.PARKED if _is_parked([words.cues(page.title[:200])]) else None


def find_sign(page: Page, words: Vocabulary, anchor: str, is_entry: bool, is_promised: bool) -> Sign | None:
    """`anchor` labels the link that led here, and `is_promised` says that it offered the topic's form."""
    reading = _Reading(page, words, anchor, is_entry, is_promised)
    if reading.is_parked():
        return Sign.PARKED
    if reading.is_login_page():
        return Sign.LOGIN
    return reading.stated_way_to_buy() or reading.implied_way_to_buy() or reading.timetable()


class _Reading:
    """The cues in each part of a page."""

    def __init__(self, page: Page, words: Vocabulary, anchor: str, is_entry: bool, is_promised: bool) -> None:
        self._content = content = read_content(page)
        self._words = words
        self._is_entry = is_entry
        self._titles = [words.cues(text[:200]) for text in (page.title, anchor, *content.headings)]
        self._main = [words.cues(text) for text in content.main]
        self._is_bare = sum(map(len, content.main)) < _BARE_PAGE_CHARACTERS
        self._is_for_buying = is_promised or (not is_entry and _has(self._titles, "buy"))
        self._is_for_customers = not _has(self._titles, "staff")

    def is_parked(self) -> bool:
        return self._is_entry and (_is_parked(self._titles) or (self._is_bare and _is_parked(self._main)))

    def is_login_page(self) -> bool:
        """Return whether the page is a login that stands behind the ticket link, or in place of the whole site."""
        content = self._content
        is_named_so = _has(self._titles[:1], "login") or (content.asks_password and _has(self._titles, "login"))
        is_all_there_is = content.links <= _FEW_LINKS and len(content.main) <= _FEW_LINKS and self._is_bare
        guards_site = self._is_entry and content.asks_password and is_all_there_is
        return is_named_so and self._is_for_customers and (self._is_for_buying or guards_site)

    def stated_way_to_buy(self) -> Sign | None:
        """Return what the page says of buying, in one sentence or in one and the next."""
        sentences = [*self._titles, *map(self._words.cues, self._content.sentences)]
        if _has(sentences, "buy", "code"):
            return Sign.QR_CODE
        if _has([cues for cues in sentences if cues.isdisjoint(("elsewhere", "staff"))], "buy", "login"):
            return Sign.LOGIN
        headings = set(self._content.headings)
        for before, cues, text in zip(self._main, self._main[1:], self._content.main[1:], strict=False):
            goes_on = "buy" in before and "elsewhere" not in before and text not in headings
            if goes_on and "code" in cues and "follow" not in cues:
                return Sign.QR_CODE
            if goes_on and "login" in cues and "staff" not in cues and self._content.asks_password:
                return Sign.LOGIN
        return None

    def implied_way_to_buy(self) -> Sign | None:
        """A page that is for buying need not say so again, unless it sends its reader to the ticket office."""
        if not self._is_for_buying or _has(self._main, "elsewhere"):
            return None
        if _has([*self._main, *map(self._words.cues, self._content.pictures)], "code"):
            return Sign.QR_CODE
        asks_to_log_in = self._content.asks_password or _has(self._main, "login")
        return Sign.LOGIN if asks_to_log_in and self._is_for_customers and self._is_bare else None

    def timetable(self) -> Sign | None:
        content, cues = self._content, self._words.cues
        labels = [cues(text) for text in content.main if len(text) <= _LONGEST_LABEL]
        lists_times = _has([*self._titles, *labels], "timetable") and _count_times(content.main) >= _TIMES_IN_A_TABLE
        is_named_so = not self._is_entry and _has(self._titles[:1], "timetable")
        is_picture = is_named_so and self._is_bare and bool(content.pictures)
        has_file = _has([cues(text) for text in content.documents], "timetable")
        return Sign.TIMETABLE if lists_times or is_picture or has_file else None


def _has(texts: list[frozenset[str]], *cues: str) -> bool:
    """Return whether one of the texts has all of these cues."""
    return any(found.issuperset(cues) for found in texts)


def _is_parked(texts: list[frozenset[str]]) -> bool:
    return _has(texts, "parked") or _has(texts, "domain", "lapsed")


def _count_times(texts: list[str]) -> int:
    return len({time for time in _TIME.findall("\n".join(texts)[:_LONGEST_TEXT]) if time})
