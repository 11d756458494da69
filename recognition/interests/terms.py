"""The words by which topics and titles are compared."""

from functools import lru_cache

from recognition.text.words import words_in

_EMPTY = """
    a about after all an and are as at be been but by can for from has have he her his how i in into is it its more new
    no not of on or our out over s she that the their there these they this to up was we were what when which who why
    will with you your das de del der des die du el en et la le les und von 关于 的通 的公
"""
EMPTY_WORDS = frozenset(_EMPTY.split())


def terms_in(text: str) -> frozenset[str]:
    """Without numbers, plural endings and the words that any text has."""
    return frozenset(_singular(word) for word in words_in(text) if word not in EMPTY_WORDS and not word.isdigit())


@lru_cache(maxsize=20_000)
def topic_terms(topic: str, parent: str = "") -> frozenset[str]:
    """What a topic adds to its parent's: under "Fares", "Student fares" is about students."""
    terms = terms_in(topic)
    return (terms - topic_terms(parent) if parent else terms) or terms


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "news")) else word
