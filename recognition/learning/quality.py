"""A threshold from held-out scores, and how well a topic does at it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from recognition.topics.scoring import chance

Scores = Sequence[tuple[float, bool]]  # each page's log-odds, and whether it has the form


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
    def f1(self) -> float:
        return 2 * self.found / (self.examples + self.found + self.false or 1)


def calibrated_cut(scores: Scores) -> float:
    """The log-odds with the best F1. A few pages pin that down badly, so each is blurred and the middle is favoured."""

    def worth(cut: float) -> float:
        found, false = (sum(chance(score - cut) for score, wanted in scores if wanted is side) for side in (True, False))
        return 2 * found / (sum(wanted for _, wanted in scores) + found + false) - float(os.environ.get("PULL", .02)) * (cut - float(os.environ.get("MID", -.5))) ** 2

    return max((step / 10 for step in range(-30, 31)), key=worth)
