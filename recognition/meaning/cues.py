"""The words by which selling is told, and a quick way to pass over texts that have none of them."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path

from recognition.text.automaton import automaton_of
from recognition.text.vocabulary import TEMPLATES, Vocabulary, read_phrases
from recognition.text.words import fold_letters, plain
from recognition.topics.topic import Topic

# Each of these cues also stands for "passing": the state that the sentence tells of will not last.
_PASSING = ("temporary", "resumes", "maintenance", "error", "busy", "holiday")
# The classifier does not weigh these, and their phrases hide no other cue: "buy now" is still about buying.
SIGN_CUES = frozenset(
    {"reserve", "checkout", "price", "code", "login", "staff", "timetable", "lookup", "lines", "season", "event"}
) | {"onward"}
_GATED = ("buy", "reserve", "checkout", "ticket", "pay", "code", "login", "timetable")
_NONE: frozenset[str] = frozenset()
_DIGIT, _CURRENCY = re.compile(r"\d").search, re.compile("[$£¥￥€₩₽₺₫฿₹₱]").search
_PRICE_TAG = 60  # characters
_SHORT_WORD = re.compile("(?=.*[aeiou])[a-z]{1,3}")  # one such as "ve" is in most texts, as a part of some other


class Cues:
    """The vocabulary in templates/words/meanings.toml, with any words that a topic's folder adds."""

    def __init__(self, *files: Path) -> None:
        phrases = read_phrases([TEMPLATES / "words" / "meanings.toml", *files])
        vocabulary = Vocabulary(phrases, dict.fromkeys(_PASSING, ("passing",)), dict.fromkeys(SIGN_CUES, (*phrases,)))
        self.of = vocabulary.cues
        self.if_telling = lru_cache(maxsize=5000)(self._if_telling)  # a site's pages share their margins
        self._may_matter = gate_of(phrase for cue in _GATED for phrase in phrases[cue])
        self.may_be_spam = gate_of(phrase for cue in ("spam", "domain", "hosting") for phrase in phrases[cue])

    def has_price(self, text: str) -> bool:
        return bool(_DIGIT(text) and (_CURRENCY(text) or "price" in self.of(text[-_PRICE_TAG:])))

    def _if_telling(self, text: str) -> frozenset[str]:
        """Return the text's cues, or none if it clearly speaks neither of buying nor of a code, a login or times."""
        return self.of(text) if self._may_matter(text) else _NONE


def cues_for(topic: Topic) -> Cues:
    return _with_words_in(topic.folder / "signs.toml")


@cache
def built_in_cues() -> Cues:
    return Cues()


@lru_cache(maxsize=4)
def _with_words_in(file: Path) -> Cues:
    return Cues(file) if file.is_file() else built_in_cues()


def gate_of(phrases: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether a text may have one of the phrases. It costs a fraction of a search for cues."""
    stems = set()
    for phrase in phrases:
        letters = plain(phrase)
        is_short_word = _SHORT_WORD.fullmatch(letters) and phrase[:1] != "*"
        stems.add(f" {letters}" if is_short_word else letters)
    stems |= {stem.replace(" ", mark) for stem in stems for mark in "-_"}
    search = automaton_of(dict.fromkeys(stems - {""}, 1)).iter
    return lambda text: next(search(" " + fold_letters(text)), None) is not None
