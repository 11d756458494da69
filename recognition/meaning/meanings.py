"""What a sentence on an operator's site says, by one fitted classifier. `benchmarks.meanings` fits and measures it."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from itertools import combinations

from recognition.text.classifier import Text, TextClassifier
from recognition.text.vocabulary import TEMPLATES, Vocabulary, read_phrases

WEIGHTS_FILE = TEMPLATES / "meanings" / "weights.npz"
_LEAST_CHANCE = 0.5
# Each of these cues also stands for "passing": the state that the sentence tells of will not last.
_PASSING = ("temporary", "resumes", "maintenance", "error", "busy", "holiday")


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
    return [
        {Meaning(name): chance for name, chance in zip(classifier.classes, row, strict=True) if chance >= _LEAST_CHANCE}
        for row in classifier.chances([marked(sentence) for sentence in sentences]).tolist()
    ]


def cues_of(sentence: str) -> frozenset[str]:
    """Return the cues of templates/words/meanings.toml that the sentence has."""
    return _vocabulary().cues(sentence)


def marked(sentence: str) -> Text:
    """Return the sentence with its cues and their pairs, which carry a meaning across languages and wordings."""
    cues = sorted(cues_of(sentence))
    return Text(sentence, [*cues, *map("+".join, combinations(cues, 2))])


@cache
def _vocabulary() -> Vocabulary:
    phrases = read_phrases([TEMPLATES / "words" / "meanings.toml"])
    return Vocabulary(phrases, implied=dict.fromkeys(_PASSING, ("passing",)))


@cache
def _classifier() -> TextClassifier:
    return TextClassifier.load(WEIGHTS_FILE)
