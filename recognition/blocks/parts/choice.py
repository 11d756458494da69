"""From each box's chance of being a block to the boxes that are."""

from collections.abc import Iterator, Sequence

import numpy as np

from recognition.blocks.boxes.outline import Outline
from recognition.blocks.parts.features import candidates, describe
from recognition.blocks.parts.model import Model
from recognition.blocks.sections.headings import Section

_TITLED = 3  # times the odds, for a box that is a title with its list
_FEW_WORDS = 4
_WHOLE_PAGE = 0.98
_LEAST_CHANCE = 0.12
SAME = 0.75  # of two nested parts that share this much of their words, only one is a block


def likely_blocks(outline: Outline, lists: Sequence[Section], model: Model) -> list[int]:
    """As many of the likeliest boxes as give the highest expected F1."""
    boxes = candidates(outline)
    odds = np.concatenate([model.odds(described) for described in describe(outline, boxes)])
    odds[outline.words[boxes] > _WHOLE_PAGE * outline.sizes[0]] = 0
    spans = {(outline.words_in(0, section.start), outline.words_in(section.start, section.stop)) for section in lists}
    own_spans = zip(outline.first_word[boxes].tolist(), outline.words[boxes].tolist(), strict=True)
    odds[[span in spans for span in own_spans]] *= _TITLED
    odds[outline.words[boxes] < _FEW_WORDS] /= 2
    chances = np.zeros(len(outline.sizes))
    chances[boxes] = odds / (1 + odds)
    likeliest = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= _LEAST_CHANCE)]
    distinct = list(_distinct(outline, likeliest.tolist()))
    if not distinct:
        return []
    hits = chances[distinct].cumsum()
    marked = 0.6 * hits[-1] + 2  # a guess at how many blocks a person would mark
    return distinct[: np.argmax(hits / (np.arange(1, len(hits) + 1) + marked)) + 1]


def _distinct(outline: Outline, boxes: list[int]) -> Iterator[int]:
    """Without those that are much the same as an earlier one."""
    blocks, wrappers = set[int](), set[int]()
    for box in boxes:
        around = _wrappers_of(outline, box)
        if box not in wrappers and blocks.isdisjoint(around):
            blocks.add(box)
            wrappers.update(around)
            yield box


def _wrappers_of(outline: Outline, box: int) -> list[int]:
    around, most = [], outline.sizes[box] / SAME
    while box and outline.sizes[box := outline.parents[box]] < most:
        around.append(box)
    return around
