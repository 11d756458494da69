"""What the stock phrases of pages say. They are in templates/words/blocks.toml and notices.toml."""

import re

from recognition.text.vocabulary import built_in_vocabulary

ORNAMENTS = " ×·•▪■□◆◇●○★☆►▶▸»«›‹<>|:：-–—+*→"
_LONGEST_READ = 200  # characters of a text
_LONGEST_HEADING = 45  # bytes; a sentence is no heading, whatever its words
_LONGEST_MORE = 24  # characters
_SHORTEST_TITLE = 12
_OF_CHANGE = frozenset({"stop", "change", "label"})
_OF_DATED_TRAVEL = frozenset({"travel", "occasion"})
_LABEL = re.compile(r"^[\[【(（]?([^\]】)）:：|]{2,24}?)(?:[\]】)）:：|]| [-–])|[\[【(（]([^\[【(（]{2,24})[\]】)）]$")
_ADVERT_ADDRESS = re.compile(
    r"doubleclick\.net|googleadservices|googlesyndication|taboola\.com|outbrain\.com"
    r"|/(?:ads?|adserver|adclick|cpro)\d*\.\w+\.|/(?:ads?|adclick|adverts?)/"
)
# What may be a badge at a title's end, by the cue that its words must have.
_BADGES = [
    ("flag", re.compile(r"(?:[\[(【（]\w{1,3}[\])】）]|(?<![A-Z])[A-Z]{3}!?)$")),
    ("badge", re.compile(r"[\[(【（]?\d[\d,]*\D{2,13}$")),
    ("badge", re.compile(r"[ \[(【（][^\W\d]{2,4}[:： ]*\d+ ?\w?[\])】）]?$")),
]
_COUNT = re.compile(r"[(（]\d+[)）]$")
PRICE = re.compile(r"[$€£¥￥₹₩₫] ?\d|\d ?[€元đ]|\b(?:USD|EUR|GBP|CNY) ?\d")
CLOCK = re.compile(r"\d:\d\d")
_NO_LETTERS = re.compile(r"[\W\d]+")


def cues_in(text: str) -> frozenset[str]:
    """Return the kinds of furniture that the text is or has, such as "more" or "byline"."""
    return built_in_vocabulary("blocks").cues(text[:_LONGEST_READ])


def notice_cues_in(text: str) -> frozenset[str]:
    """Return the cues by which a notice is told from other text, such as "stop" or "rule"."""
    return built_in_vocabulary("notices").cues(text[:_LONGEST_READ])


def tells_of_change(text: str) -> bool:
    """Return whether the text has a word for a change, calls itself a notice, or speaks of travel at some time."""
    found = notice_cues_in(text)
    return not found.isdisjoint(_OF_CHANGE) or found >= _OF_DATED_TRAVEL


def heading_kind(title: str) -> str | None:
    """Return what a heading stands over, if its words tell: a "board" of notices, "news", or what is "standing"."""
    if len(title.encode()) > _LONGEST_HEADING:
        return None
    found = notice_cues_in(title)
    if {"standing", "board"} <= found:
        return None  # "Notices and help", or "Legal notices"
    return next((kind for kind in ("standing", "board", "news") if kind in found), None)


def is_news(title: str) -> bool:
    """Return whether this is a heading over notices or news."""
    return heading_kind(title) in ("board", "news")


def is_more(link_text: str) -> bool:
    """Return whether a link with these words only leads on."""
    return len(link_text) <= _LONGEST_MORE and "more" in cues_in(link_text)


def is_stock(link_text: str) -> bool:
    """Return whether any site might have a link with these words."""
    return not cues_in(link_text).isdisjoint(("navigation", "more"))


def is_advert(title: str, url: str) -> bool:
    """Return whether an entry is labelled as an advert, or leads to an advertising network."""
    is_labelled = any("advert" in cues_in(before or after) for before, after in _LABEL.findall(title))
    return is_labelled or bool(_ADVERT_ADDRESS.search(url))


def is_figures(title: str) -> bool:
    """Return whether it is a price or a time with a word or two, as in a list of offers or departures."""
    has_figure = PRICE.search(title) or CLOCK.search(title)
    return bool(has_figure) and len(title) < 40 and len(_NO_LETTERS.sub("", title).encode()) < 20


def without_more(title: str) -> str:
    """Return the title without a "more" link that shares its bar."""
    words = title.strip(ORNAMENTS).split()
    rest = " ".join(words[1:])
    # A floated link comes first. But in "More buses on Sunday" the word is the title's own.
    if rest and is_more(words[0]) and (is_news(rest) or not words[0].isascii()):
        return rest
    for count in (3, 2, 1):
        if len(words) > count and is_more(" ".join(words[-count:])):
            return " ".join(words[:-count])
    return title


def without_badges(title: str) -> str:
    """Return the title without what changes from day to day at its end, such as "3 hours ago"."""
    for cue, shape in _BADGES:
        badge = len(title) > _SHORTEST_TITLE and shape.search(title, max(len(title) - 24, 1))
        if badge and cue in cues_in(badge[0]):
            title = title[: badge.start()].rstrip(ORNAMENTS)
    return _COUNT.sub("", title).rstrip(ORNAMENTS)
