"""The stock phrases of pages, from phrases.toml."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_BADGE_ENDS = (*"])】）前次!", "ago", "views", "comments", "reads", "view", "comment", "NEW", "HOT")
ORNAMENTS = " ·•▪■□◆◇●○★☆►▶▸»«›‹<>|:：-–—+*→"


def _pattern(name: str, frame: str = "{}") -> re.Pattern[str]:
    return re.compile(frame.format(f"(?:{'|'.join(_LISTS[name])})"), re.IGNORECASE)


MORE = _pattern("more", r"\W*{}\W*")
_MORE_AT_AN_END = re.compile(
    r"^\W*(?:更多|more\b)\W+|\W*(?:(?:查看)?更多|\b(?:more|(?:see|view) all))\W*$", re.IGNORECASE
)
NEWS = _pattern("news")
NAVIGATION = _pattern("navigation", r"\W*{}\W*")
ADVERT = _pattern("advert", r"\W*{}\W*")
ADVERT_LABEL = _pattern("advert", r"[\[【(（]?{0}(?:[\]】)）:：|]| [-–])|.*[\[【(（]{0}[\]】)）]$")
ADVERT_ADDRESS = re.compile("|".join(_LISTS["advert_address"]))  # case counts, which is quicker
PASSING = _pattern("passing")
BADGE = _pattern("badge", r"{}[\])】）]?$")
NO_TITLE = _pattern("no_title")
_FIGURE = re.compile(r"[$€£¥￥₹₩₫] ?\d|\d ?[€元đ]|\b(?:USD|EUR|GBP|CNY) ?\d|\d:\d\d")
_NO_LETTERS = re.compile(r"[\W\d]+")


@lru_cache(maxsize=1000)
def is_news(topic: str) -> bool:
    return bool(NEWS.search(topic))


def without_more(title: str) -> str:
    """Without the "more" link that shares a title's bar."""
    lower = title.lower()
    return _MORE_AT_AN_END.sub("", title) if "more" in lower or " all" in lower or "更多" in title else title


def badge_at_end(title: str) -> int:
    """Where a badge such as "3 hours ago" starts, or 0."""
    found = title.endswith(_BADGE_ENDS) or title[-1].isdigit()
    badge = found and BADGE.search(title, max(len(title) - 24, 1))
    return badge.start() if badge else 0


def is_figures(title: str) -> bool:
    """Whether it is a price or a time with a word or two, as in a list of offers or departures."""
    return len(title) < 40 and bool(_FIGURE.search(title)) and len(_NO_LETTERS.sub("", title).encode()) < 20


def is_stock(link_text: str) -> bool:
    """Whether any site might have a link with these words."""
    return bool(NAVIGATION.fullmatch(link_text) or MORE.fullmatch(link_text))
