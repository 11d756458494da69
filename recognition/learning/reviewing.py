"""Correcting any topic with review marks, without harm to what it already gets right."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from recognition.learning.example_pages import EXAMPLES, ExamplePage, read_examples
from recognition.learning.fitting import Label, fit, held_out_log_odds
from recognition.learning.measuring import ordinary_forms, sketch_page
from recognition.learning.metrics import Counts, count
from recognition.matching.scorer import chance, log_odds, log_odds_of
from recognition.page import parse_page
from recognition.topics.matrices import FORMS
from recognition.topics.topic import Topic

# How much a mark counts beside one of the topic's own examples. The first that does no harm is taken.
_TRUSTS = (10.0, 4.0, 1.5, 0.5, 0.1)
_TRUST_IN_RESULTS = 0.5
_FREEDOM_OF_WORDS, _FREEDOM_OF_CUES = 1.2, 0.6
_MANY_FORMS, _UNSEEN_USES = 600, 0.25


@dataclass(frozen=True)
class Correction:
    """What review marks change in a topic's weights, and how it judges before and after."""

    changes: dict[str, float]  # to the topic without any marks
    marks_before: Counts
    marks_after: Counts
    marks_held_out: Counts  # each judged by weights that were fitted on the other marks
    examples_before: Counts
    examples_after: Counts


def correct(topic: Topic, marks: Sequence[ExamplePage], results: Sequence[ExamplePage]) -> Correction:
    """Fit `topic`, which has no corrections, on its own examples and `marks` together.

    The examples and the unmarked `results` ask for the scores that they have now, so only the marks move a weight.
    """
    own, marks, results = ([one.with_rules(topic) for one in part] for part in (_own_examples(topic), marks, results))
    steady = _as_scored(topic, own, 1.0) + _as_scored(topic, results, _TRUST_IN_RESULTS)
    freedom = partial(_freedom, Counter(name for label in steady for name in label.form), len(steady))
    cut = log_odds_of(topic.threshold)

    def changes_from(some: Sequence[ExamplePage], trust: float) -> dict[str, float]:
        labels = [Label(form, mark.has_form, trust) for mark in some for form in mark.forms]
        return fit(topic, steady + labels, freedom)

    def counts(judging: Topic, examples: Sequence[ExamplePage]) -> Counts:
        return count([(example.log_odds(judging), example.has_form) for example in examples], cut)

    examples_before, results_before = counts(topic, own), counts(topic, results)
    wrong_marks = sum(not mark.has_form for mark in marks)
    for trust in (*_TRUSTS, 0.0):
        changes = changes_from(marks, trust)
        corrected = topic.changed_by(changes)
        keeps_examples = counts(corrected, own).right >= examples_before.right
        # A result that goes with a wrong one may be its twin, but no mark should take more than one along.
        keeps_results = counts(corrected, results).found >= results_before.found - wrong_marks
        if keeps_examples and keeps_results:
            break
    held_out = held_out_log_odds(marks, lambda others: topic.changed_by(changes_from(others, trust)))
    return Correction(
        changes,
        marks_before=counts(topic, marks),
        marks_after=counts(corrected, marks),
        marks_held_out=count(zip(held_out, (mark.has_form for mark in marks), strict=True), cut),
        examples_before=examples_before,
        examples_after=counts(corrected, own),
    )


def _own_examples(topic: Topic) -> list[ExamplePage]:
    """Return the topic's stored examples, or else its template forms and the ordinary forms that it refuses."""
    examples = read_examples(topic.folder / EXAMPLES)
    if topic.base and not examples:
        examples = read_examples(topic.base.folder / EXAMPLES)
    if examples:
        return examples
    files = sorted(topic.folder.glob(f"{FORMS}/*.html"))
    templates = [sketch_page(file.name, parse_page(file.read_bytes()), topic).example(0) for file in files]
    ordinary = [ExamplePage("", [form], None) for form in ordinary_forms(topic)]
    cut = log_odds_of(topic.threshold)
    return templates + [one for one in ordinary if one.with_rules(topic).log_odds(topic) < cut]


def _as_scored(topic: Topic, examples: Sequence[ExamplePage], trust: float) -> list[Label]:
    return [Label(form, chance(log_odds(topic, form)), trust) for example in examples for form in example.forms]


def _freedom(uses: Counter[str], known_forms: int, feature: str) -> float:
    """What many forms have is not what a mark is about, and would move every score.

    Among few known forms even a common feature may be missing, so there all features are held more firmly.
    """
    expected_uses = (uses[feature] + _UNSEEN_USES) * max(_MANY_FORMS / max(known_forms, 1), 1)
    freedom = _FREEDOM_OF_WORDS if "=" in feature else _FREEDOM_OF_CUES
    return freedom / math.sqrt(1 + expected_uses)
