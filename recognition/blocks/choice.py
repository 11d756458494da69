"""From each box's chance of being a block to the boxes that are."""

import numpy as np

from recognition.blocks.features import candidates, describe
from recognition.blocks.model import Model
from recognition.blocks.outline import Outline

_LEAST_CHANCE = 0.28  # F1 is highest where this is about half of it
_FEWEST = 2
_SAME = 0.75  # of two nested boxes that share this much of their words, only the likelier is a block


def likely_blocks(outline: Outline, model: Model) -> list[int]:
    boxes = candidates(outline)
    chances = model.chances(describe(outline, boxes))
    order = np.argsort(-chances, kind="stable")[: max(np.count_nonzero(chances >= _LEAST_CHANCE), _FEWEST)]
    chosen: list[int] = []
    blocks, wrappers = set[int](), set[int]()
    for box in boxes[order].tolist():
        around = _much_the_same(outline, box)
        if box not in wrappers and blocks.isdisjoint(around):
            chosen.append(box)
            blocks.add(box)
            wrappers.update(around)
    return chosen


def _much_the_same(outline: Outline, box: int) -> list[int]:
    """The boxes around it that add few words."""
    around, most = [], outline.sizes[box] / _SAME
    while box and outline.sizes[box := outline.parents[box]] < most:
        around.append(box)
    return around
