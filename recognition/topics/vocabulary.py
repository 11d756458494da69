"""A topic's phrases, each standing for a cue such as "origin" or "bus", all searched for in one pass.

A phrase matches whole words. `*` at either end lets it be part of a word, `^` and `$` tie it to the text's start or
end, and `=` before it to both. A phrase inside a longer match is passed over, unless that is only one word:
"Bustickets" is about both buses and tickets. The cue "nothing" silences what is inside one word too.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import itemgetter

from recognition.text.automaton import automaton_of
from recognition.text.words import UNSPACED, plain

_is_unspaced = re.compile(f"[{UNSPACED}]").match

_SILENCE = "nothing"
_PLACE = itemgetter(0, 1)
_NONE: frozenset[str] = frozenset()
ByCue = Mapping[str, Iterable[str]]


class Vocabulary:
    def __init__(self, phrases: ByCue, implied: ByCue, kept: ByCue | None = None) -> None:
        """`implied` gives the wider cues that a cue stands for too: a bus is transport. `kept` gives those that still
        count inside its phrases: the origin "departure station" is a stop."""
        self.phrases, self.implied = phrases, implied
        cues_by_key: defaultdict[str, set[str]] = defaultdict(set)
        for cue, spellings in phrases.items():
            for phrase in spellings:
                if key := _key(phrase):
                    cues_by_key[key].update([cue], implied.get(cue, ()))
        entries = {}
        shared: dict[frozenset[str], frozenset[str]] = {}  # thousands of phrases stand for a few dozen sets of cues
        for key, cues in cues_by_key.items():
            # Only the letters count when matches are compared.
            lead, trail = len(key) - len(key.lstrip("^ ")), len(key) - len(key.rstrip("$ "))
            letters = key.strip("^ $")
            covers = _SILENCE in cues or " " in letters or bool(_is_unspaced(letters))
            inner = _NONE.union(*[kept.get(cue, ()) for cue in cues]) if kept else _NONE
            entries[key] = len(key) - lead, trail, shared.setdefault(frozenset(cues), frozenset(cues)), covers, inner
        self._automaton = automaton_of(entries)
        self.cues = lru_cache(maxsize=15_000)(self._cues)

    def _cues(self, text: str) -> frozenset[str]:
        matches = [
            (end - length, trail - end, cues, covers, inner)
            for end, (length, trail, cues, covers, inner) in self._automaton.iter(f"^ {plain(text)} $")
        ]
        if len(matches) < 2:
            return matches[0][2] if matches else _NONE
        found = kept = _NONE
        widest = (-1, 1)
        for start, minus_end, cues, covers, inner in sorted(matches, key=_PLACE):
            if minus_end < widest[1] or (start, minus_end) == widest:
                widest, kept = ((start, minus_end), inner) if covers else (widest, kept)
                found |= cues
            else:
                found |= cues & kept
        return found


def _key(phrase: str) -> str:
    if not (letters := plain(phrase)):
        return ""
    start = "^ " if phrase[0] in "^=" else "" if phrase[0] == "*" or _is_unspaced(letters[0]) else " "
    end = (
        " $" if phrase[0] == "=" or phrase[-1] == "$" else "" if phrase[-1] == "*" or _is_unspaced(letters[-1]) else " "
    )
    return start + letters + end
