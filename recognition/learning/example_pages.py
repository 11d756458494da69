"""Labelled pages, reduced to the features of their forms. A topic's folder keeps them, so that it can be refitted."""

import gzip
import json
import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from recognition.errors import InputError
from recognition.matching.scorer import log_odds, with_rules
from recognition.topics.topic import Features, Topic

EXAMPLES = "examples.jsonl.gz"
NO_FORM = -30.0  # the log-odds of a page without any form


@dataclass(frozen=True, eq=False)
class ExamplePage:
    """A labelled page: the features of each of its forms, and which is the topic's."""

    name: str
    forms: Sequence[Features]
    wanted: int | None  # the place of the form that is the topic's; None in a counter-example

    @property
    def has_form(self) -> bool:
        return self.wanted is not None

    def with_rules(self, topic: Topic) -> "ExamplePage":
        """Add the strengths of the topic's rules, as scoring and fitting need. They are not stored."""
        return replace(self, forms=[with_rules(topic, form) for form in self.forms])

    def log_odds(self, topic: Topic) -> float:
        """Return the log-odds of its best form."""
        return max((log_odds(topic, form) for form in self.forms), default=NO_FORM)


def labelled(scores: Iterable[float], examples: Iterable[ExamplePage]) -> list[tuple[float, bool]]:
    """Return each example's score with its label."""
    return [(score, example.has_form) for score, example in zip(scores, examples, strict=True)]


def likeness(one: Features, other: Features) -> float:
    """Return the cosine of two forms' features."""
    shared = sum([one[name] * other[name] for name in one.keys() & other.keys()])
    return shared / (math.hypot(*one.values()) * math.hypot(*other.values()) or 1)


def write_examples(file: Path, examples: Iterable[ExamplePage]) -> None:
    lines = [json.dumps(asdict(example), ensure_ascii=False, sort_keys=True) + "\n" for example in examples]
    file.write_bytes(gzip.compress("".join(lines).encode(errors="replace"), mtime=0))


def read_examples(file: Path) -> list[ExamplePage]:
    """Return the stored examples. A topic that was written, or learned by release 0.1.0, has none."""
    if not file.exists():
        return []
    try:
        return [ExamplePage(**json.loads(line)) for line in gzip.decompress(file.read_bytes()).splitlines()]
    except (OSError, EOFError, zlib.error, ValueError, TypeError) as error:
        raise InputError(f"{file} is damaged: {error}") from error
