"""The words by which topics and titles are compared."""

from functools import cache, lru_cache

from recognition.text.vocabulary import TEMPLATES, built_in_vocabulary, read_phrases
from recognition.text.words import words_in

_WORDS = read_phrases([TEMPLATES / "words" / "notices_interests.toml"])
EMPTY_WORDS = frozenset(_WORDS["empty"])
_PLURAL, _NO_PLURAL = tuple(_WORDS["plural"]), tuple(_WORDS["no_plural"])


def terms_in(text: str) -> frozenset[str]:
    """Return the words of a text, without numbers, plural endings and the words that any text has."""
    return frozenset(_singular(word) for word in words_in(text) if word not in EMPTY_WORDS and not word.isdigit())


@lru_cache(maxsize=20_000)
def topic_terms(topic: str, parent: str = "") -> frozenset[str]:
    """Return what a topic adds to its parent's: under "Fares", "Student fares" is about students."""
    terms = terms_in(topic)
    return (terms - topic_terms(parent) if parent else terms) or terms


@cache
def general_terms() -> frozenset[str]:
    """Return the terms of the headings that stand over every kind of notice."""
    return terms_in(" ".join(_WORDS["general"]))


def is_disruption(title: str) -> bool:
    """Return whether a notice says that service has stopped, which matters to a reader whatever their interests."""
    return "stop" in built_in_vocabulary("notices").cues(title)


def _singular(word: str) -> str:
    is_plural = len(word) > 3 and word.endswith(_PLURAL) and not word.endswith(_NO_PLURAL)
    return word[:-1] if is_plural else word
