"""Logistic regression on pages of which only one form, and nobody has said which, need be the wanted one."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

Weights = dict[str, float]
ALWAYS = "count:any"  # a feature of every form, whose weight becomes the topic's bias
FOLDS = 5
_STEPS = 200
_MOST_FEATURES = 3000
_ALIKE = 0.75
_TRUST_IN_OTHER_FORMS = 0.5
_DATA_OVER_PRIOR = 1.5
# How readily a zone's cues take a weight, where that is not 1. What is far from the form says little about it.
_FREEDOM = {"form": 0.5, "title": 0.7, "above": 0.3}


@dataclass(frozen=True)
class Form:
    features: Mapping[str, float]
    offset: float = 0.0  # the log-odds that it has before anything is learned

    @cached_property
    def length(self) -> float:
        return math.hypot(*self.features.values())

    def log_odds(self, weights: Weights) -> float:
        return self.offset + sum([value * weights[name] for name, value in self.features.items() if name in weights])


@dataclass(frozen=True)
class Example:
    """A page."""

    forms: Sequence[Form]
    wanted: int | None  # the place of the form that is taken for the topic's; None in a counter-example

    def log_odds(self, weights: Weights) -> float:
        return max((form.log_odds(weights) for form in self.forms), default=-30.0)

    def with_best_form(self, weights: Weights) -> "Example":
        if self.wanted is None or not self.forms:
            return self
        return replace(self, wanted=max(range(len(self.forms)), key=lambda place: self.forms[place].log_odds(weights)))


def likeness(one: Form, other: Form) -> float:
    """The cosine of their features."""
    shared = sum([one.features[name] * other.features[name] for name in one.features.keys() & other.features.keys()])
    return shared / (one.length * other.length)


def _labelled_forms(examples: Sequence[Example]) -> list[tuple[Form, bool, float]]:
    """Each with how far its label is trusted: an example's other forms may be the topic's too."""
    labelled = []
    for example in examples:
        for place, form in enumerate(example.forms):
            if example.wanted is None or place == example.wanted:
                labelled.append((form, place == example.wanted, 1.0))
            elif likeness(form, example.forms[example.wanted]) < _ALIKE:
                labelled.append((form, False, _TRUST_IN_OTHER_FORMS))
    return labelled


def _freedom(feature: str) -> float:
    zone, _, cue = feature.partition(":")
    return 5.0 if feature == ALWAYS else 1.5 if cue == "keyword" else _FREEDOM.get(zone, 1.0)


def fit(examples: Sequence[Example], prior: Weights) -> Weights:
    """Weights that stay near `prior` unless the examples say otherwise."""
    labelled = _labelled_forms(examples)
    uses = Counter(name for form, _, _ in labelled for name in form.features)
    names = [name for name, count in uses.most_common(_MOST_FEATURES) if count > 1 or ":" in name]
    if not names:
        return dict(prior)
    column = {name: place for place, name in enumerate(names)}
    freedom = np.array([_freedom(name) for name in names])
    matrix = np.zeros((len(labelled), len(names)), np.float32)
    for row, (form, _, _) in zip(matrix, labelled, strict=True):
        for name in form.features.keys() & column.keys():
            row[column[name]] = form.features[name]
    start = np.array([form.log_odds(prior) for form, _, _ in labelled])
    wanted, trust = np.array([(label, trust) for _, label, trust in labelled]).T
    balance = max(trust @ (1 - wanted) / max(wanted.sum(), 1), 1) ** 0.5
    change = (
        _descend(
            matrix * freedom.astype(np.float32), wanted, trust * np.where(wanted, balance, 1) * _DATA_OVER_PRIOR, start
        )
        * freedom
    )
    return prior | {name: prior.get(name, 0) + float(step) for name, step in zip(names, change, strict=True)}


Array = np.typing.NDArray[np.floating]


def _descend(matrix: Array, wanted: Array, trust: Array, start: Array) -> Array:
    """Nesterov's method on the log-loss plus half the squared weights."""
    wanted, trust, start = (vector.astype(matrix.dtype) for vector in (wanted, trust, start))
    direction: Array = np.ones(matrix.shape[1], matrix.dtype)
    for _ in range(8):  # power iteration, for the steepest curvature
        direction = matrix.T @ (trust * (matrix @ (direction / np.linalg.norm(direction))))
    curvature = float(np.linalg.norm(direction)) / 4 + 1
    momentum = (curvature**0.5 - 1) / (curvature**0.5 + 1)
    weights = ahead = np.zeros_like(direction)
    for _ in range(_STEPS):
        chances = (1 + np.tanh((start + matrix @ ahead) / 2)) / 2
        stepped = ahead - (matrix.T @ (trust * (chances - wanted)) + ahead) / curvature
        weights, ahead = stepped, stepped + momentum * (stepped - weights)
    return weights


def held_out_log_odds(examples: Sequence[Example], always: Sequence[Example], prior: Weights) -> list[float]:
    """Each page's score from weights that were fitted without it. `always` are fitted on and never scored."""
    order = sorted(range(len(examples)), key=lambda place: examples[place].wanted is None)
    scores: dict[int, float] = {}
    for fold in range(min(FOLDS, len(order))):
        left_out = set(order[fold::FOLDS])
        weights = fit([*(examples[place] for place in order if place not in left_out), *always], prior)
        scores |= {place: examples[place].log_odds(weights) for place in left_out}
    return [scores[place] for place in range(len(examples))]
