"""Tag trees, and the two published measures of how alike they are."""

from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice
from statistics import fmean

from lxml.etree import _Element as Element

from recognition.page import FORM_END

Tree = list[tuple[str, int]]  # breadth-first: each node's tag and its parent's place, -1 for the root
TagPath = tuple[str, ...]

MAX_OUTLINE_NODES = 150
_NOT_LAYOUT = frozenset({FORM_END, "option", "optgroup", "script", "style", "noscript", "svg", "datalist", "br"})


def tag_tree(root: Element) -> Tree:
    """Return the tree of every element under `root`, as the published methods take it."""
    return _breadth_first(root, lambda element: element.tag != FORM_END, None)


def outline(root: Element) -> Tree:
    """Return the top of the tree, without what changes from night to night: options, scripts and hidden inputs."""
    return _breadth_first(root, _is_layout, MAX_OUTLINE_NODES)


def _is_layout(element: Element) -> bool:
    tag = element.tag
    return tag not in _NOT_LAYOUT and not (tag == "input" and element.get("type", "").lower() == "hidden")


def _breadth_first(root: Element, keep: Callable[[Element], bool], limit: int | None) -> Tree:
    nodes = [(root, -1)]
    for place, (element, _) in enumerate(nodes):
        room = None if limit is None else limit - len(nodes)
        nodes += [(child, place) for child in islice(filter(keep, element), room)]
    return [(str(element.tag), parent) for element, parent in nodes]


def adjacency_matrix(tree: Tree) -> list[list[int]]:
    matrix = [[0] * len(tree) for _ in tree]
    for child, (_, parent) in enumerate(tree[1:], 1):
        matrix[child][parent] = matrix[parent][child] = 1
    return matrix


def tree_of_matrix(tags: Sequence[str], matrix: Sequence[Sequence[int]]) -> Tree:
    """A parent is numbered before its children, so it is the first 1 of their rows."""
    return [(tag, row.index(1) if place else -1) for place, (tag, row) in enumerate(zip(tags, matrix, strict=True))]


def _shared_edges(a: Tree, b: Tree) -> int:
    return sum(one[1] == other[1] for one, other in zip(a, b, strict=False)) - 1


def adjacency_similarity(a: Tree, b: Tree) -> float:
    """(n² - Σ|A - B|) / n². The sum is twice the number of edges that only one tree has, so no matrix is built."""
    cells = max(len(a), len(b)) ** 2
    return (cells - 2 * (len(a) + len(b) - 2 - 2 * _shared_edges(a, b))) / cells


def edge_similarity(a: Tree, b: Tree) -> float:
    """The matrices' agreement on their ones alone. Counting zeros too makes any two large trees alike."""
    edges = len(a) + len(b) - 2
    return 2 * _shared_edges(a, b) / edges if edges else 1.0


def treepath_similarity(a: Tree, b: Tree) -> float:
    """Return how well each path from the root to a leaf is matched in the other tree, on average."""
    paths_a, paths_b = _leaf_paths(a), _leaf_paths(b)
    return (_mean_best(paths_a, set(paths_b)) + _mean_best(paths_b, set(paths_a))) / 2


def _leaf_paths(tree: Tree) -> list[TagPath]:
    paths: list[TagPath] = []
    for tag, parent in tree:
        paths.append((*paths[parent], tag) if paths else (tag,))
    parents = {parent for _, parent in tree}
    return [path for place, path in enumerate(paths) if place not in parents]


def _mean_best(paths: list[TagPath], others: Iterable[TagPath]) -> float:
    best = {path: max(_path_similarity(path, other) for other in others) for path in set(paths)}
    return fmean(best[path] for path in paths)


@lru_cache(maxsize=20_000)
def _path_similarity(a: TagPath, b: TagPath) -> float:
    return SequenceMatcher(None, a, b, autojunk=False).find_longest_match().size / max(len(a), len(b))
