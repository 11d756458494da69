"""The one phrase matcher: phrases that each stand for a cue such as "origin" or "bus", all found in one pass.

A phrase matches whole words. `*` at either end lets it be part of a word, `^` and `$` tie it to the text's start or
end, and `=` before it to both. A phrase inside a longer match is passed over, unless that is only one word:
"Bustickets" is about both buses and tickets. The cue "nothing" silences what is inside one word too.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any

import templates
from recognition.errors import InputError
from recognition.text.automaton import automaton_of
from recognition.text.words import UNSPACED, plain

_is_unspaced = re.compile(f"[{UNSPACED}]").match

TEMPLATES = Path(templates.__file__).parent
_SILENCE = "nothing"
_PLACE = itemgetter(0, 1)
_NONE: frozenset[str] = frozenset()
ByCue = Mapping[str, Iterable[str]]


class Vocabulary:
    """Finds the cues of a text: call `cues(text)`."""

    def __init__(self, phrases: ByCue, implied: ByCue | None = None, kept: ByCue | None = None) -> None:
        """`implied` gives the wider cues that a cue stands for too: a bus is transport. `kept` gives those that still
        count inside its phrases: the origin "departure station" is a stop."""
        self.phrases, self.implied = phrases, implied or {}
        cues_by_key: defaultdict[str, set[str]] = defaultdict(set)
        for cue, spellings in phrases.items():
            for phrase in spellings:
                if key := _key(phrase):
                    cues_by_key[key].update([cue], self.implied.get(cue, ()))

        @cache  # thousands of phrases stand for a few dozen sets of cues
        def with_kept(cues: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
            return cues, _NONE.union(*[kept.get(cue, ()) for cue in cues]) if kept else _NONE

        entries = {}
        for key, cues in cues_by_key.items():
            # Only the letters count when matches are compared.
            lead, trail = len(key) - len(key.lstrip("^ ")), len(key) - len(key.rstrip("$ "))
            letters = key.strip("^ $")
            covers = _SILENCE in cues or " " in letters or bool(_is_unspaced(letters))
            entries[key] = len(key) - lead, trail, covers, *with_kept(frozenset(cues))
        self._automaton = automaton_of(entries)
        self.cues = lru_cache(maxsize=15_000)(self._cues)

    def _cues(self, text: str) -> frozenset[str]:
        matches = [
            (end - length, trail - end, cues, covers, inner)
            for end, (length, trail, covers, cues, inner) in self._automaton.iter(f"^ {plain(text)} $")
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


@cache
def built_in_vocabulary(name: str) -> Vocabulary:
    """Return the vocabulary in templates/words/NAME.toml."""
    return Vocabulary(read_phrases([TEMPLATES / "words" / f"{name}.toml"]))


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}") from error


def read_phrases(files: list[Path]) -> dict[str, list[str]]:
    """Each file has a table for each language, and in it the phrases of each cue, with commas between them."""
    phrases: defaultdict[str, list[str]] = defaultdict(list)
    for file in files:
        for language in read_toml(file).values():
            for cue, listed in language.items():
                phrases[cue] += [phrase.strip() for phrase in listed.split(",")]
    return phrases
