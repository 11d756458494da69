"""How well scores agree with labels. A figure that would divide by zero is None, not 0 or 1."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean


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
