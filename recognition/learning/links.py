"""What a link to the topic's form is likely to say."""

from collections import Counter
from collections.abc import Sequence

from recognition.learning.measuring import KEYWORD
from recognition.words import words_in

_OTHER_KINDS = ("login", "register", "recover", "contact", "newsletter", "cart")
_ACCOUNT = frozenset({"login", "register", "recover"})  # a page with one of these forms often has another
_IN_ANY_ADDRESS = {
    "http",
    "https",
    "www",
    "com",
    "php",
    "asp",
    "aspx",
    "html",
    "htm",
    "index",
    "the",
    "and",
    "to",
    "of",
}


def link_cues(kindred: Sequence[str]) -> dict[str, float]:
    near = _ACCOUNT if _ACCOUNT.intersection(kindred) else frozenset()
    others = {cue: 0.15 if cue in near else -0.15 for cue in _OTHER_KINDS if cue not in kindred}
    return {KEYWORD: 1.2, "aside": -0.4} | others


def link_words(having: Sequence[str], lacking: Sequence[str]) -> dict[str, float]:
    """Words that the titles and actions of several examples have, and other pages' seldom do."""
    wanted, unwanted = (Counter(word for text in texts for word in set(words_in(text))) for texts in (having, lacking))
    lifts = {
        word: count / len(having) - 2 * unwanted[word] / max(len(lacking), 1)
        for word, count in wanted.items()
        if count > 1 and len(word) > 1 and not word.isdigit() and word not in _IN_ANY_ADDRESS
    }
    return {word: round(lift, 2) for word, lift in sorted(lifts.items()) if lift > 0.12}
