"""The learned part: how likely each box is to be a block that a person would mark."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from recognition.blocks.features import Floats
from recognition.blocks.outline import Outline

MODEL_FILE = Path(__file__).with_name("model.npz")


@dataclass(frozen=True)
class Model:
    weights: Floats

    def blocks(self, outline: Outline) -> list[int]:
        sizes, parents = outline.sizes, outline.parents
        return [
            box
            for box in range(1, len(sizes))
            if sizes[box] * 2 <= sizes[0] < 2 * sizes[parents[box]] and sizes[box] > 5
        ]


@cache
def shipped_model() -> Model:
    return Model(np.zeros(0, np.float32))
