"""The one trainer: logistic regression that moves weights only as far as labelled examples demand."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array
from scipy.special import expit

from recognition.learning.example_pages import ExamplePage
from recognition.matching.scorer import MOST_FROM_CONTEXT, MOST_SURE
from recognition.text.classifier import BUCKETS, Text, TextClassifier, features_of
from recognition.topics.topic import BIAS, Features, Topic

FOLDS = 5
LEAST_CHANGE = 0.005
_FLAT = 0.5  # the length of a gradient at which a fit of texts is done
Array = np.typing.NDArray[np.float64]
# How far a weight is expected to move, in log-odds: the deviation of its Gaussian prior. 0 holds it still.
Freedom = Callable[[str], float]


class Label(NamedTuple):
    form: Features  # with the strengths of the topic's rules
    chance: float  # that it is the topic's form
    trust: float = 1.0


def fit(topic: Topic, labels: Sequence[Label], freedom: Freedom) -> dict[str, float]:
    """Return what to add to the topic's weights. A rule keeps its sign, so that its wording stays true."""
    names = sorted({name for label in labels for name in label.form} | {BIAS})
    matrix = _matrix([{**label.form, BIAS: 1.0} for label in labels], names)
    chances, trust = np.array([(label.chance, label.trust) for label in labels]).reshape(-1, 2).T
    start = np.array([topic.weights.get(name, 0.0) for name in names])
    spread = np.array([freedom(name) for name in names])
    is_rule = np.array([name in topic.rules for name in names])
    supports = is_rule & (start > 0)
    from_context = supports & np.array([name in topic.rules and topic.rules[name].part == "context" for name in names])
    limited = (supports | (np.array(names) == BIAS)) & ~from_context if supports.any() else supports
    free = ~(from_context | limited)

    def loss_and_gradient(steps: Array) -> tuple[float, Array]:
        """The log-odds are those of `scorer.weigh`, with its two limits. A step is in deviations of the prior."""
        weights = start + steps * spread
        context = matrix @ (weights * from_context)
        support = matrix @ (weights * limited) + np.minimum(context, MOST_FROM_CONTEXT)
        log_odds = np.minimum(support, MOST_SURE) + matrix @ (weights * free)
        errors = trust * (expit(log_odds) - chances)
        below_limit = errors * (support < MOST_SURE)
        gradient = (errors @ matrix) * free + (below_limit @ matrix) * limited
        gradient += ((below_limit * (context < MOST_FROM_CONTEXT)) @ matrix) * from_context
        loss = trust @ (np.logaddexp(0, log_odds) - chances * log_odds)
        return float(loss + steps @ steps / 2), gradient * spread + steps

    to_zero = -start / np.where(spread > 0, spread, 1)
    bounds = Bounds(np.where(supports, to_zero, -np.inf), np.where(is_rule & ~supports, to_zero, np.inf))
    steps = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    changes = zip(names, steps * spread, strict=True)
    return {name: round(float(change), 3) for name, change in changes if abs(change) >= LEAST_CHANGE}


def fit_texts(
    classes: Sequence[str], texts: Sequence[Text], labels: Sequence[Collection[str]], ngrams: float, marks: float
) -> TextClassifier:
    """Return a classifier that tells for each class whether a text is of it.

    `ngrams` and `marks` are how far the weights of each kind of feature are expected to move.
    """
    rows, buckets, values, is_mark = features_of(texts)
    used, columns = np.unique(buckets, return_inverse=True)
    matrix = csr_array((values * np.where(is_mark, marks, ngrams), (rows, columns)), shape=(len(texts), len(used)))
    spread = np.full(len(used), float(ngrams))
    spread[columns[is_mark]] = marks
    weights = np.zeros((BUCKETS, len(classes)), np.float32)
    for place, name in enumerate(classes):
        weights[used, place] = _regress_many(matrix, np.array([name in label for label in labels], float)) * spread
    return TextClassifier.of(classes, weights)


def _regress_many(matrix: csr_array, chances: Array) -> Array:
    """Return the weights of a plain sum, under a prior of 1. With so many weights, Newton's method is far quicker."""

    def loss_and_gradient(steps: Array) -> tuple[float, Array]:
        log_odds = matrix @ steps
        loss = np.sum(np.logaddexp(0, log_odds) - chances * log_odds)
        return float(loss + steps @ steps / 2), (expit(log_odds) - chances) @ matrix + steps

    at, variance = np.zeros(0), np.zeros(0)

    def curvature(steps: Array, direction: Array) -> Array:
        nonlocal at, variance
        if not np.array_equal(steps, at):  # it is asked about many directions at each point
            told = expit(matrix @ steps)
            at, variance = steps.copy(), told * (1 - told)
        bend: Array = (variance * (matrix @ direction)) @ matrix + direction
        return bend

    start = np.zeros(matrix.shape[1])
    steps: Array = minimize(loss_and_gradient, start, jac=True, hessp=curvature, method="trust-ncg", tol=_FLAT).x
    return steps


def _matrix(forms: Sequence[Features], names: list[str]) -> csr_array:
    column = {name: place for place, name in enumerate(names)}
    values = [value for form in forms for value in form.values()]
    columns = [column[name] for form in forms for name in form]
    row_starts = np.cumsum([0, *map(len, forms)])
    return csr_array((values, columns, row_starts), shape=(len(forms), len(names)), dtype=float)


def held_out_log_odds(
    examples: Sequence[ExamplePage], train: Callable[[list[ExamplePage]], Topic], folds: Sequence[int] | None = None
) -> list[float]:
    """Score each page with a topic that was trained without its fold. By default the folds are stratified."""
    if folds is None:
        order = sorted(range(len(examples)), key=lambda place: examples[place].has_form)
        folds = [order.index(place) % FOLDS for place in range(len(examples))]
    topics = {
        fold: train([example for example, own in zip(examples, folds, strict=True) if own != fold])
        for fold in set(folds)
    }
    return [example.log_odds(topics[fold]) for example, fold in zip(examples, folds, strict=True)]
