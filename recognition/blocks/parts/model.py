"""The learned part: how likely each box is to be a block that a person would mark.

`python -m benchmarks.blocks --shared PATH --refit` writes model.npz.
"""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recognition.blocks.boxes.flat import Ints
from recognition.blocks.parts.features import Floats

MODEL_FILE = Path(__file__).with_name("model.npz")
LEAVES = 16
PRIOR = -2.0  # log-odds
_FIRST_TREES = 24  # these alone rule out most boxes
_HOPELESS = -2.3
_masks = np.arange(2**LEAVES)
_FIRST_CLEAR_BIT = np.bitwise_count(_masks & ~(_masks + 1))


@dataclass(frozen=True)
class Model:
    """Boosted trees, laid out so that none is walked.

    Every test is made at once. One that sends a box to the right rules out the leaves to its left, and the
    box ends in the first leaf that is not ruled out.
    """

    features: Ints  # by tree and test
    thresholds: Floats
    ruled_out: NDArray[np.uint16]  # a bit for each leaf
    values: Floats  # by tree and leaf

    def odds(self, described: Floats) -> Floats:
        """`described` has a row for each feature, and a column for each box."""
        log_odds = PRIOR + self._votes(slice(_FIRST_TREES), described)
        hopeful = np.flatnonzero(log_odds > _HOPELESS)
        log_odds[hopeful] += self._votes(slice(_FIRST_TREES, None), described.take(hopeful, axis=1))
        odds: Floats = np.exp(log_odds)
        return odds

    def save(self, file: Path) -> None:
        np.savez_compressed(file, **{field.name: getattr(self, field.name) for field in fields(self)})

    def _votes(self, trees: slice, described: Floats) -> Floats:
        goes_right = described.take(self.features[trees].T, axis=0) > self.thresholds[trees].T[..., None]
        ruled_out = goes_right.astype(np.uint16)
        ruled_out *= self.ruled_out[trees].T[..., None]
        leaves = _FIRST_CLEAR_BIT.take(np.bitwise_or.reduce(ruled_out))
        return self.values[trees].take(leaves + LEAVES * np.arange(len(leaves))[:, None]).sum(axis=0)  # type: ignore[no-any-return]


@cache
def shipped_model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        return Model(**arrays)
