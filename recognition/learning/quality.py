"""A threshold from held-out scores, and how well a topic does at it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from recognition.matching.scoring import chance

Scores = Sequence[tuple[float, bool]]  # each page's log-odds, and whether it has the form
# Where the best cut usually lies. Without counter-examples nothing pushes it up, so it starts higher.
_USUAL_CUT, _USUAL_CUT_UNOPPOSED = -0.8, -0.4
_PULL = 0.1


@dataclass(frozen=True)
class Quality:
    found: int
    examples: int
    false: int
    counter_examples: int

    @classmethod
    def at(cls, cut: float, scores: Scores) -> "Quality":
        having, lacking = ([score >= cut for score, wanted in scores if wanted is side] for side in (True, False))
        return cls(sum(having), len(having), sum(lacking), len(lacking))

    @property
    def right(self) -> int:
        return self.found + self.counter_examples - self.false

    @property
    def f1(self) -> float:
        return 2 * self.found / (self.examples + self.found + self.false or 1)

    @property
    def recall_range(self) -> tuple[float, float]:
        """Wilson's 90% interval."""
        count, share, z = self.examples, self.found / self.examples, 1.645
        middle, spread = (
            share + z * z / (2 * count),
            z * math.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2),
        )
        return max((middle - spread) / (1 + z * z / count), 0), min((middle + spread) / (1 + z * z / count), 1)


def calibrated_cut(scores: Scores) -> float:
    """The log-odds with the best F1. A few pages pin that down badly, so each is blurred and the middle is favoured."""
    usual = _USUAL_CUT_UNOPPOSED if all(wanted for _, wanted in scores) else _USUAL_CUT

    def worth(cut: float) -> float:
        found, false = (
            sum(chance(score - cut) for score, wanted in scores if wanted is side) for side in (True, False)
        )
        return 2 * found / (sum(wanted for _, wanted in scores) + found + false) - _PULL * (cut - usual) ** 2

    return max((step / 10 for step in range(-30, 31)), key=worth)
