"""The one trainer: logistic regression that moves a topic's weights only as far as labelled forms demand."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from recognition.learning.examples import Example
from recognition.matching.scoring import MOST_FROM_CONTEXT, MOST_SURE
from recognition.topics.rules import Features
from recognition.topics.topic import BIAS, Topic

FOLDS = 5
_LEAST_CHANGE = 0.005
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
        """The log-odds are those of `scoring.weigh`, with its two limits, for all forms at once."""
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
    lowest, highest = np.where(supports, to_zero, -np.inf), np.where(is_rule & ~supports, to_zero, np.inf)
    bounds = list(zip(lowest, highest, strict=True))
    steps = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    changes = zip(names, steps * spread, strict=True)
    return {name: round(float(change), 3) for name, change in changes if abs(change) >= _LEAST_CHANGE}


def _matrix(forms: Sequence[Features], names: list[str]) -> csr_array:
    column = {name: place for place, name in enumerate(names)}
    values = [value for form in forms for value in form.values()]
    columns = [column[name] for form in forms for name in form]
    row_starts = np.cumsum([0, *map(len, forms)])
    return csr_array((values, columns, row_starts), shape=(len(forms), len(names)), dtype=float)


def held_out_log_odds(
    examples: Sequence[Example], train: Callable[[list[Example]], Topic], folds: Sequence[int] | None = None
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
