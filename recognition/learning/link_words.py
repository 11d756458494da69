"""Learn what a link to a new topic's form is likely to say."""

from collections import Counter
from collections.abc import Sequence

from recognition.links.promises import stem_of, tells_of_target
from recognition.text.words import words_in

_KEYWORD = 1.2
_ACTIONS = ("login", "register", "recover", "contact", "newsletter", "cart", "logout")
_OTHER_ACTION = -0.15
# The words that often lead to an action's form without naming it. A page with one account form often has another.
_NEAR = {
    "login": {"account": 0.45, "register": 0.1, "recover": 0.1},
    "register": {"account": 0.3, "login": 0.15, "recover": 0.05},
    "recover": {"password": 0.5, "login": 0.15, "account": 0.1, "register": 0.05},
    "contact": {"support": 0.3},
    "newsletter": {"register": 0.15},
}


def link_cues(kindred: Sequence[str]) -> dict[str, float]:
    """Return the [links] table of a topic whose keywords stand for the cues `kindred`."""
    cues = dict.fromkeys(_ACTIONS, _OTHER_ACTION)
    for action in kindred:
        cues |= _NEAR.get(action, {})
    return {"keyword": _KEYWORD, "aside": -0.4} | {cue: weight for cue, weight in cues.items() if cue not in kindred}


def link_words(having: Sequence[str], lacking: Sequence[str]) -> dict[str, float]:
    """Return the words that the titles and actions of several examples have, and other pages' seldom do."""
    wanted, unwanted = _pages_by_word(having), _pages_by_word(lacking)
    lifts = {
        word: count / len(having) - 2 * unwanted[word] / max(len(lacking), 1)
        for word, count in wanted.items()
        if count > 1 and len(word) > 1 and tells_of_target(word)
    }
    return {word: round(lift, 2) for word, lift in sorted(lifts.items()) if lift > 0.12}


def _pages_by_word(texts: Sequence[str]) -> Counter[str]:
    return Counter(stem for text in texts for stem in set(map(stem_of, words_in(text))))
