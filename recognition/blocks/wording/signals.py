"""The words that tell a notice from other text, from signals.toml. One pass over a text finds them all."""

import re
import tomllib
from bisect import bisect_right
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from recognition.blocks.wording.dates import has_date
from recognition.text.automaton import automaton_of

CHANGE, OUTRIGHT, OCCASION, RULE, NOTICE, ROUTINE = (1 << bit for bit in range(6))
_NOTICES_HEADING, _NEWS_HEADING, _STANDING_HEADING, _ABOUT_HEADING = (1 << bit for bit in range(6, 10))
_SIGNAL_OF_LIST = {
    "outright": OUTRIGHT | CHANGE,
    "change": CHANGE,
    "occasion": OCCASION,
    "rule": RULE,
    "notice": NOTICE,
    "routine": ROUTINE,
    "notices_heading": _NOTICES_HEADING | _NEWS_HEADING,
    "news_heading": _NEWS_HEADING,
    "standing_heading": _STANDING_HEADING,
    "about_heading": _STANDING_HEADING | _ABOUT_HEADING,
}
_LONGEST_HEADING = 45  # bytes
_LONGEST_OUTRIGHT = 240  # bytes; longer text that only has such a word is more often a report or a rule
# "Important: ..." and "【停运通知】..." at the start, or "...的通知" at the end.
_LABEL = re.compile(r"[^:：】\]]{2,24}[:：】\]]")
_CLAUSE = re.compile(r"[^，。；,.;]+.?")
_ENDING = re.compile(r"(?:通知|公告|通告|公示|启事|啟事|告示|お知らせ)(?:[(（].{1,12}[)）])?$")


class Heading(Enum):
    """What a heading says of the entries under it."""

    NOTICES = auto()  # each is a notice, even a bare sentence
    NEWS = auto()  # the listed ones are
    STANDING = auto()  # they are always there, or are not the site's own: help, products, comments


def _signals_by_word() -> dict[str, int]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    signals: dict[str, int] = {}
    for name, signal in _SIGNAL_OF_LIST.items():
        for words in ",".join(lists[name]).split(","):
            signals[words] = signals.get(words, 0) | signal
    return signals


_find = automaton_of(_signals_by_word()).iter


def signals_in(text: str) -> int:
    """Return the kinds of word that the text has, as bits."""
    found = 0
    for _, signal in _find(f" {text.lower()} $"):
        found |= signal
    return found


def with_news_words(texts: Sequence[str]) -> list[str]:
    """Return those of many texts that have a word of a notice, or of a heading over them, in one pass."""
    padded = [f" {text} $".lower() for text in texts]
    ends = list(accumulate(map(len, padded)))
    hits = (end for end, signal in _find("".join(padded)) if signal & (CHANGE | NOTICE | _NEWS_HEADING))
    return [texts[place] for place in dict.fromkeys(bisect_right(ends, end) for end in hits)]


@lru_cache(maxsize=1000)
def is_news(topic: str) -> bool:
    return signals_in(topic) & (_NEWS_HEADING | _STANDING_HEADING) == _NEWS_HEADING


@lru_cache(maxsize=1000)
def heading_over(path: tuple[str, ...]) -> Heading | None:
    """Return what the nearest telling heading says, of the last two. A sentence is no heading, whatever its words."""
    for topic in path[:-3:-1]:
        if len(topic.encode()) > _LONGEST_HEADING:
            break
        found = signals_in(topic)
        if found & _STANDING_HEADING and found & _NOTICES_HEADING:
            return None  # "Notices and help", or "Legal notices"
        if found & _STANDING_HEADING:
            return Heading.STANDING
        if found & _NEWS_HEADING:
            return Heading.NOTICES if found & _NOTICES_HEADING else Heading.NEWS
    return None


def is_about_the_company(topic: str) -> bool:
    return bool(signals_in(topic) & _ABOUT_HEADING)


def announces(text: str, found: int) -> bool:
    """Return whether text with the signals `found` is a notice wherever it stands, as "No buses today" is."""
    if not found & (CHANGE | NOTICE) or text.endswith(("?", "？")):
        return False
    if found & RULE and found & OUTRIGHT and _before_any_rule(text) & (OUTRIGHT | OCCASION) == OUTRIGHT | OCCASION:
        return True  # "No ferries today. If you have a ticket, ..."
    if found & CHANGE and not found & RULE and (found & OCCASION or has_date(text)):
        return True
    if found & OUTRIGHT and not found & (RULE | ROUTINE) and len(text.encode()) <= _LONGEST_OUTRIGHT:
        return True
    if not found & NOTICE or found & ROUTINE:
        return False
    label = _LABEL.match(text)
    return bool(label and label.end() + 5 < len(text) and signals_in(label[0]) & NOTICE)


def _before_any_rule(text: str) -> int:
    """Return the signals of the whole clauses that come before the first with a word of a rule."""
    found = 0
    for clause in _CLAUSE.findall(text):
        own = signals_in(clause)
        if own & RULE:
            break
        found |= own
    return found


def names_a_notice(title: str) -> bool:
    """Return whether this is the title of one notice, such as 关于调整票价的通知, and not of a list of them."""
    return len(title) > 7 and bool(_ENDING.search(title, max(len(title) - 20, 0)))
