"""Where the parts of each figure go. The templates turn them into SVG."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from crawler.home import learned_topics
from recognition.errors import InputError
from recognition.structure import Tree, adjacency_similarity
from recognition.topics.folder import load_topic

MAX_DRAWN_NODES = 120
_LEVEL_WIDTH, _LEAF_HEIGHT, _MARGIN = 50, 21, 22


@dataclass(frozen=True)
class Node:
    tag: str
    x: float
    y: float
    parent: int
    shared: bool  # the other tree has the same edge, so the two matrices agree here


@dataclass(frozen=True)
class TreeDrawing:
    nodes: list[Node]
    size: int  # of the whole tree, of which only the first nodes may be drawn
    side: int  # of the matrix: the smaller tree's is padded
    width: float
    height: float


@dataclass(frozen=True)
class TreePair:
    """A form's tag tree beside its nearest template's."""

    form: TreeDrawing
    template: TreeDrawing | None = None
    template_name: str | None = None
    similarity: float | None = None


@dataclass(frozen=True)
class Plot:
    line: str  # an SVG path in a box 100 by 100
    x_ticks: list[int]
    y_ticks: list[int]


def compare_with_template(tree: Tree, topic: str, name: str | None) -> TreePair:
    """With the template that was nearest when the form was judged or, if that is gone, the nearest now."""
    templates = []
    with suppress(InputError):  # a shared database may hold results of a topic that was learned on another machine
        templates = load_topic(topic, learned_topics()).templates
    if not templates:
        return TreePair(draw_tree(tree, []))
    nearest = max(templates, key=lambda one: (one.name == name, adjacency_similarity(one.tree, tree)))
    similarity = adjacency_similarity(nearest.tree, tree)
    return TreePair(draw_tree(tree, nearest.tree), draw_tree(nearest.tree, tree), nearest.name, similarity)


def draw_tree(tree: Sequence[tuple[str, int]], other: Sequence[tuple[str, int]]) -> TreeDrawing:
    """The root on the left, a line for each leaf, and each parent midway between its children."""
    parents = [parent for _, parent in tree[:MAX_DRAWN_NODES]]
    children = [[node for node, parent in enumerate(parents) if parent == place] for place in range(len(parents))]
    spots: dict[int, tuple[float, float]] = {}
    leaves = 0

    def place(node: int, level: int) -> float:
        nonlocal leaves
        below = [place(child, level + 1) for child in children[node]]
        leaves += not below
        y = (below[0] + below[-1]) / 2 if below else (leaves - 0.5) * _LEAF_HEIGHT
        spots[node] = _MARGIN + level * _LEVEL_WIDTH, y
        return y

    if parents:
        place(0, 0)
    nodes = [
        Node(tree[n][0], *spots[n], parent, shared=not other or (n < len(other) and other[n][1] == parent))
        for n, parent in enumerate(parents)
    ]
    side = min(max(len(tree), len(other)), MAX_DRAWN_NODES)
    return TreeDrawing(nodes, len(tree), side, max((n.x for n in nodes), default=0) + _MARGIN, leaves * _LEAF_HEIGHT)


def plot_finds(finds: Sequence[tuple[int, int]], fetches: int) -> Plot:
    """A staircase that rises at each find and ends at the run's last fetch."""
    last_fetch, total = finds[-1] if finds else (0, 0)
    end = max(fetches, last_fetch)
    x_ticks, y_ticks = _ticks(end), _ticks(total)
    steps = "".join(
        f"H{100 * x / x_ticks[-1]:.2f}V{100 - 100 * y / y_ticks[-1]:.2f}" for x, y in [*finds, (end, total)]
    )
    return Plot(f"M0 100{steps}", x_ticks, y_ticks)


def _ticks(most: int) -> list[int]:
    """Round numbers from 0 to `most` or just beyond."""
    power = 10 ** max(len(str(most)) - 2, 0)
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * 5 >= most)
    return [step * count for count in range(max(math.ceil(most / step), 1) + 1)]
