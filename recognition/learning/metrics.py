"""How well scores agree with labels, and where to cut them. A figure that would divide by zero is None."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from recognition.matching.scorer import chance

Scores = Sequence[tuple[float, bool]]  # each page's log-odds, and whether it has the form
# Where the best cut usually lies. Counter-examples pull all scores down, and the more there are, the more they do.
_USUAL_CUT_UNOPPOSED, _USUAL_CUT, _LOWER_WITH_MANY = -0.4, -0.8, 0.6
_MANY_COUNTER_EXAMPLES = 50
_USUAL_CUT_WITH_ANCHORS = 1.0  # few counter-examples have the pair of fields, though many look-alikes do
_PULL = 0.1
_FEWEST_TO_JUDGE = 4  # examples
_LEAST_LEAD = 0.25  # of the share of examples found over the share of counter-examples taken


@dataclass(frozen=True)
class Counts:
    """How many pages were judged rightly and wrongly, with the form and without."""

    found: int
    missed: int
    false_matches: int
    refused: int

    @property
    def pages(self) -> int:
        return self.found + self.missed + self.false_matches + self.refused

    @property
    def right(self) -> int:
        return self.found + self.refused

    @property
    def precision(self) -> float | None:
        return share(self.found, self.found + self.false_matches)

    @property
    def recall(self) -> float | None:
        return share(self.found, self.found + self.missed)

    @property
    def f1(self) -> float | None:
        return f1(self.found, self.missed, self.false_matches)

    @property
    def accuracy(self) -> float | None:
        """What the adjacency paper calls precision."""
        return share(self.right, self.pages)


def count(scored: Iterable[tuple[float | None, bool]], threshold: float) -> Counts:
    """Tally (score, label) pairs."""
    tally = Counter((matches(score, threshold), label) for score, label in scored)
    return Counts(tally[True, True], tally[False, True], tally[True, False], tally[False, False])


def matches(score: float | None, threshold: float) -> bool:
    """A page without a form has no score, and matches at no threshold."""
    return score is not None and score >= threshold


def f1(found: float, missed: float, false_matches: float) -> float | None:
    return share(2 * found, 2 * found + missed + false_matches)


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def mean(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None


def calibrated_cut(scores: Scores, has_anchors: bool) -> float:
    """Return the threshold of a topic of forms, in log-odds."""
    counter_examples = sum(not wanted for _, wanted in scores)
    usual = _USUAL_CUT - _LOWER_WITH_MANY * min(counter_examples / _MANY_COUNTER_EXAMPLES, 1)
    if has_anchors:
        usual = _USUAL_CUT_WITH_ANCHORS
    elif not counter_examples:
        usual = _USUAL_CUT_UNOPPOSED
    return best_cut(scores, usual)


def best_cut(scores: Scores, usual: float) -> float:
    """Return the log-odds with the best F1. A few pages pin that down badly, so it is pulled to the usual one."""

    def worth(cut: float) -> float:
        found = sum(chance(score - cut) for score, wanted in scores if wanted)
        false = sum(chance(score - cut) for score, wanted in scores if not wanted)
        missed = sum(wanted for _, wanted in scores) - found
        return (f1(found, missed, false) or 0) - _PULL * (cut - usual) ** 2

    return max((step / 10 for step in range(-30, 31)), key=worth)


def is_no_better_than_chance(counts: Counts) -> bool:
    """Return whether the topic takes examples and counter-examples at much the same rate."""
    if counts.found + counts.missed < _FEWEST_TO_JUDGE:
        return False
    taken = share(counts.false_matches, counts.false_matches + counts.refused) or 0
    return (counts.recall or 0) - taken < _LEAST_LEAD


def recall_range(counts: Counts) -> tuple[float, float]:
    """Return Wilson's 90% interval for the share of forms that the topic finds."""
    examples, recall, z = counts.found + counts.missed, counts.recall or 0, 1.645
    middle = recall + z * z / (2 * examples)
    spread = z * math.sqrt(recall * (1 - recall) / examples + (z / (2 * examples)) ** 2)
    scale = 1 + z * z / examples
    return max((middle - spread) / scale, 0), min((middle + spread) / scale, 1)
