"""What a page without the topic's form shows in its place: a QR code, a login, a timetable or a parked domain.

The words are in templates/signs. A sign needs two things together, such as a QR code and buying in one sentence:
most sites have a code to follow them by, and a login box, without selling anything through either.
"""

import re
from enum import StrEnum

from recognition.page import Page
from recognition.signs.content import read_content
from recognition.topics.folder import BUILT_IN, read_phrases
from recognition.topics.topic import Topic
from recognition.topics.vocabulary import Vocabulary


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
    content = read_content(page)
    titles = [words.cues(text[:200]) for text in (page.title, anchor, *content.headings)]
    sentences = [*titles, *map(words.cues, content.sentences)]
    main = [words.cues(text) for text in content.main]
    is_bare = sum(map(len, content.main)) < _BARE_PAGE_CHARACTERS
    if is_entry and _is_parked([*titles, *main] if is_bare else titles):
        return Sign.PARKED

    is_for_buying = is_promised or (not is_entry and _has(titles, "buy"))
    is_for_customers = not _has(titles, "staff")
    stands_alone = is_entry and is_bare and content.links <= _FEW_LINKS and len(content.main) <= _FEW_LINKS
    is_login_page = _has(titles[:1], "login") or (content.asks_password and _has(titles, "login"))
    if is_for_customers and is_login_page and (is_for_buying or (stands_alone and content.asks_password)):
        return Sign.LOGIN
    if _has(sentences, "buy", "code"):
        return Sign.QR_CODE
    if _has([cues for cues in sentences if cues.isdisjoint(("elsewhere", "staff"))], "buy", "login"):
        return Sign.LOGIN
    # A page that is for buying need not say so again, unless it sends its reader to the ticket office.
    if is_for_buying and not _has(main, "elsewhere"):
        if _has([*main, *map(words.cues, content.pictures)], "code"):
            return Sign.QR_CODE
        if is_for_customers and is_bare and (content.asks_password or _has(main, "login")):
            return Sign.LOGIN

    labels = [words.cues(text) for text in content.main if len(text) <= _LONGEST_LABEL]
    if _has([*titles, *labels], "timetable") and _count_times(content.main) >= _TIMES_IN_A_TABLE:
        return Sign.TIMETABLE
    is_picture_of_one = not is_entry and is_bare and bool(content.pictures) and _has(titles[:1], "timetable")
    if is_picture_of_one or _has([words.cues(text) for text in content.documents], "timetable"):
        return Sign.TIMETABLE
    return None


def _has(texts: list[frozenset[str]], *cues: str) -> bool:
    """Return whether one of the texts has all of these cues."""
    return any(found.issuperset(cues) for found in texts)


def _is_parked(texts: list[frozenset[str]]) -> bool:
    return _has(texts, "parked") or _has(texts, "domain", "lapsed")


def _count_times(texts: list[str]) -> int:
    return len({time for time in _TIME.findall("\n".join(texts)[:_LONGEST_TEXT]) if time})
