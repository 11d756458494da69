"""A topic for a block that has no title: its most telling words."""

from collections import Counter
from collections.abc import Sequence

from recognition.interests.terms import EMPTY_WORDS
from recognition.words import words_in

_SAMPLE = 240  # characters
_WORDS = 3


def telling_words(texts: Sequence[str]) -> list[str]:
    """For each text, the words that are frequent early in it and rare in the others. A short text is its own topic."""
    counts = [Counter(words_in(text[:_SAMPLE])) for text in texts]
    spread = Counter(word for count in counts for word in count)
    return [
        text if len(text.encode()) <= 24 else _best(text, count, spread)
        for text, count in zip(texts, counts, strict=True)
    ]


def _best(text: str, count: Counter[str], spread: Counter[str]) -> str:
    weights = {
        word: (times + 1) * times / (spread[word] + 3) * (len(word.encode()) > 3)
        for word, times in count.items()
        if word not in EMPTY_WORDS and word.isalpha()
    }
    chosen: list[str] = []
    for word in sorted(weights, key=weights.__getitem__, reverse=True):
        # Two bigrams that share an ideograph are one phrase, cut in two ways.
        if len(word) > 2 or not any(set(word) & set(other) for other in chosen):
            chosen.append(word)
        if len(chosen) == _WORDS:
            break
    return " ".join(chosen) or text[:24].strip()
