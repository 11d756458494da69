"""Trees drawn as text."""

import shutil
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from formscout.output.terminal import printable


class Twig(NamedTuple):
    label: str
    children: Sequence["Twig"] = ()


def draw_tree(twigs: Sequence[Twig], cut: bool) -> list[str]:
    """With `cut`, no line is wider than the terminal."""
    width = shutil.get_terminal_size().columns
    return [
        set_cell_size(line, width - 1) + "…" if cut and cell_len(line) > width else line for line in _lines(twigs, "")
    ]


def _lines(twigs: Sequence[Twig], margin: str) -> Iterator[str]:
    for place, twig in enumerate(twigs, 1):
        branch, below = ("└── ", "    ") if place == len(twigs) else ("├── ", "│   ")
        yield margin + branch + printable(twig.label)
        yield from _lines(twig.children, margin + below)
