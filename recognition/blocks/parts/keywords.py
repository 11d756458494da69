"""A topic for a block that has no title: its most telling words."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from recognition.blocks.sections.headings import is_short
from recognition.interests.terms import EMPTY_WORDS
from recognition.text.words import UNSPACED

SAMPLE = 200  # characters of a block that are read
_MOST_WORDS = 3
_LONGEST_CLAUSE = 12
# Text without spaces is taken a label or a clause at a time: pieces cut from it blindly are no words.
_WORD = re.compile(rf"[{UNSPACED}]{{2,}}|[^\W\d_{UNSPACED}][^\s!-@\[-`{{-¿\u2000-\u303f\uff00-\uffef{UNSPACED}]{{2,}}")


def telling_words(texts: Sequence[str]) -> list[str]:
    """The words that are frequent or early in each text and rare in the others. A short text is its own topic."""
    counts = [Counter(_WORD.findall(text.lower())) for text in texts]
    spread = Counter(chain.from_iterable(counts))
    unwanted = set(EMPTY_WORDS)  # and those that name an earlier block, which is often the one around this one
    topics = []
    for text, count in zip(texts, counts, strict=True):
        weights = {word: times / (spread[word] + 6) for word, times in count.items() if word not in unwanted}
        topics.append(text if is_short(text) else _best(weights) or text[:24].strip())
        unwanted.update(topics[-1].split())
    return topics


def _best(weights: dict[str, float]) -> str:
    chosen = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_WORDS]
    while len(chosen) > 1 and len("".join(chosen).encode()) > 3 * _LONGEST_CLAUSE:
        chosen.pop()
    topic = " ".join(word for word in weights if word in chosen)
    return topic if len(topic.encode()) <= 4 * _LONGEST_CLAUSE else topic[:_LONGEST_CLAUSE] + "…"
