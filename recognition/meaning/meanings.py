"""What a sentence on an operator's site says, by one fitted classifier. `benchmarks.meanings` fits and measures it."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cache, lru_cache
from itertools import combinations

from recognition.meaning.cues import SIGN_CUES, built_in_cues
from recognition.text.classifier import Text, TextClassifier
from recognition.text.vocabulary import TEMPLATES

WEIGHTS_FILE = TEMPLATES / "meanings" / "weights.npz"
_LEAST_CHANCE = 0.55  # at which fewer than one in a hundred ordinary sentences is taken for something
# Cues of one family play one part in a sentence, so what is learned of one carries over to the others.
_FAMILIES = {
    "selling": {"buy", "pay", "ticket"},
    "stop": {"ended", "negation", "suspended", "unavailable"},
    "web": {"online", "site", "system"},
    "elsewhere": {"app", "counter", "driver", "messenger", "telephone"},
    "aside": {"account", "aftersale", "follow", "goods", "job", "support", "traffic"},
}
_WEIGHED_IN_THREES = {*_FAMILIES, "ended", "only", "passing"}
# The vocabulary sees no digits or signs, and n-grams see all digits alike.
_SHAPES = re.compile(
    r"(?=[\d@.])(?:(?P<number>\d[\d -]{6,}\d)|(?P<mailbox>@\w)|(?P<host>\.[a-z]{2})|(?P<clock>\d[:.]\d\d\b)"
    r"|\b(?P<gone>404|410)\b|\b(?P<denied>40[13])\b|\b(?P<fault>50[0234])\b)",
    re.ASCII,
)


class Meaning(StrEnum):
    """What a sentence can say. It may say several of these, and most say none."""

    OUTAGE = "outage"  # the site or its booking is down for now
    NO_ONLINE = "no_online"  # online sales have ended, or were never offered
    ONLINE = "online"
    MESSENGER = "messenger"
    APP = "app"
    REQUEST = "request"  # a seat or a quote is asked for, and a person answers
    PHONE = "phone"
    COUNTER = "counter"  # also a machine, an agent or the driver
    NOT_FOUND = "not_found"
    PARKED = "parked"  # a lapsed domain, a server's default page, or the spam that fills one
    CHALLENGE = "challenge"  # a bot check, a block or a network's portal


def meanings_of(sentences: Sequence[str]) -> list[dict[Meaning, float]]:
    """Return for each sentence the meanings that it has, with their chances. One call for many is the cheapest."""
    if not sentences:
        return []
    classifier = _classifier()
    chances = classifier.chances([marked(sentence) for sentence in sentences])
    # Each class is fitted by itself, but sales that may only be paused must not seem surely ended.
    ended, paused = (chances[:, classifier.classes.index(one)] for one in (Meaning.NO_ONLINE, Meaning.OUTAGE))
    ended.clip(max=1 - paused, out=ended)
    return [
        {Meaning(name): chance for name, chance in zip(classifier.classes, row, strict=True) if chance >= _LEAST_CHANCE}
        for row in chances.tolist()
    ]


def tells_of_pause(sentence: str, meanings: dict[Meaning, float]) -> bool:
    """Sales that are suspended in favour of another way, with no word of a return or a cause, may never come back."""
    names_another_way = meanings.keys() - {Meaning.OUTAGE, Meaning.NO_ONLINE, Meaning.ONLINE}
    is_outage = meanings.get(Meaning.OUTAGE, 0) > meanings.get(Meaning.NO_ONLINE, 0)
    return is_outage and ("passing" in cues_of(sentence) or not names_another_way)


def cues_of(sentence: str) -> frozenset[str]:
    """Return the cues of templates/words/meanings.toml that the sentence has."""
    return built_in_cues().of(sentence)


def marked(sentence: str) -> Text:
    """Return the sentence with its cues and their pairs, which carry a meaning across languages and wordings."""
    shapes = {str(shape.lastgroup) for shape in _SHAPES.finditer(sentence)}
    return Text(sentence, _marks_of((cues_of(sentence) - SIGN_CUES) | shapes))


@lru_cache(maxsize=2000)
def _marks_of(cues: frozenset[str]) -> tuple[str, ...]:
    names = sorted(cues.union(family for family, members in _FAMILIES.items() if members & cues))
    threes = combinations([name for name in names if name in _WEIGHED_IN_THREES], 3)
    # A name is given twice, so that the fit leans on it more than on its many rare pairs.
    return (*names, *names, *map("+".join, [*combinations(names, 2), *threes]))


@cache
def _classifier() -> TextClassifier:
    return TextClassifier.load(WEIGHTS_FILE)
