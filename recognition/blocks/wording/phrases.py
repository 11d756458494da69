"""The stock phrases of pages, from phrases.toml."""

import re
import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_BADGE_WORDS = (*"])】）前次!", "ago", "views", "comments", "reads", "view", "comment", "NEW", "HOT")
BADGE_ENDS = frozenset(word[-1] for word in (*_BADGE_WORDS, *"0123456789"))
ORNAMENTS = " ×·•▪■□◆◇●○★☆►▶▸»«›‹<>|:：-–—+*→"


def _pattern(name: str, frame: str = "{}") -> re.Pattern[str]:
    return re.compile(frame.format(f"(?:{'|'.join(_LISTS[name])})"), re.IGNORECASE)


MORE = _pattern("more", r"\W*{}\W*")
_MORE_AT_AN_END = re.compile(
    r"^\W*(?:更多|more\b)\W+|\W*(?:(?:查看)?更多|\b(?:more|(?:see|view) all))\W*$", re.IGNORECASE
)
NAVIGATION = _pattern("navigation", r"\W*{}\W*")
ADVERT = _pattern("advert", r"\W*{}\W*")
_ADVERT_LABEL = _pattern("advert", r"[\[【(（]?{0}(?:[\]】)）:：|]| [-–])")
_ADVERT_TAG = _pattern("advert", r"[\[【(（]{0}[\]】)）]$")
_ADVERT_ADDRESS = re.compile("|".join(_LISTS["advert_address"]))
ARTICLE_ADDRESS = re.compile("|".join(_LISTS["article_address"]))
_COMMAND = _pattern("command")
SIGNATURE = _pattern("signature", r"[^\W\d]{{2,24}}{}")
RECENTLY = _pattern("recently")
COLUMN = _pattern("column")
_BYLINE = _pattern("byline")
PASSING = _pattern("passing")
_BADGE = _pattern("badge", r"{}[\])】）]?$")
NO_TITLE = _pattern("no_title")
_FIGURE = re.compile(r"[$€£¥￥₹₩₫] ?\d|\d ?[€元đ]|\b(?:USD|EUR|GBP|CNY) ?\d|\d:\d\d")
PRICE = re.compile(r"[$€£¥￥₹₩₫] ?\d|\d ?[€元đ]")
ROUTE = re.compile(r"\w{2,12} ?(?:-+>?|[–—→⇄⇀]) ?\w{2,12}")
_NO_LETTERS = re.compile(r"[\W\d]+")


def is_byline(text: str) -> bool:
    """Return whether the text tells of an article's author, source or readers."""
    return bool(_BYLINE.match(text))


def is_command(text: str) -> bool:
    """Return whether the text tells the visitor to use the site, as "Click here for all news" does."""
    return bool(_COMMAND.match(text))


def is_advert(title: str, url: str) -> bool:
    """Return whether an entry is labelled as an advert, or leads to an advertising network."""
    if _ADVERT_LABEL.match(title) or _ADVERT_ADDRESS.search(url):
        return True
    return title.endswith(("]", "】", ")", "）")) and bool(_ADVERT_TAG.search(title))


def without_more(title: str) -> str:
    """Without the "more" link that shares a title's bar."""
    lower = title.lower()
    return _MORE_AT_AN_END.sub("", title) if "more" in lower or " all" in lower or "更多" in title else title


def without_badges(title: str) -> str:
    """Return the title without what changes from day to day at its end, such as "3 hours ago"."""
    for _ in range(2):
        if len(title) <= 12 or not (title.endswith(_BADGE_WORDS) or title[-1].isdigit()):
            break
        badge = _BADGE.search(title, max(len(title) - 24, 1))
        if not badge:
            break
        title = title[: badge.start()].rstrip(ORNAMENTS + "[(【（")
    return title


def is_figures(title: str) -> bool:
    """Whether it is a price or a time with a word or two, as in a list of offers or departures."""
    return len(title) < 40 and bool(_FIGURE.search(title)) and len(_NO_LETTERS.sub("", title).encode()) < 20


def is_stock(link_text: str) -> bool:
    """Whether any site might have a link with these words."""
    return bool(NAVIGATION.fullmatch(link_text) or MORE.fullmatch(link_text))
