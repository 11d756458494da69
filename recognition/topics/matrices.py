"""The stored adjacency matrices of a topic's example forms."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from recognition.errors import InputError
from recognition.forms.controls import controls_of
from recognition.forms.groups import find_groups
from recognition.page import Page, parse_page
from recognition.structure import Tree, adjacency_matrix, tag_tree, tree_of_matrix
from recognition.topics.topic import Template

MATRICES, FORMS = "matrices.json", "forms"


def main_form_tree(page: Page) -> Tree | None:
    """Return the tree of the page's group with the most fields."""
    groups = find_groups(controls_of(page))
    return tag_tree(max(groups, key=lambda group: len(group.fields)).root) if groups else None


def example_trees(folder: Path) -> dict[str, Tree]:
    """Return the tree of each example form in a topic's folder, by its file's name."""
    trees = {}
    for file in sorted(folder.glob(f"{FORMS}/*.html")):
        if (tree := main_form_tree(parse_page(file.read_bytes()))) is None:
            raise InputError(f"{file} has no form")
        trees[file.stem] = tree
    return trees


def write_matrices(folder: Path, trees: Mapping[str, Tree]) -> None:
    """Store the trees in a topic's folder."""
    stored = {
        name: {
            "tags": " ".join(tag for tag, _ in tree),
            "matrix": ["".join(map(str, row)) for row in adjacency_matrix(tree)],
        }
        for name, tree in trees.items()
    }
    (folder / MATRICES).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def read_templates(folder: Path) -> list[Template]:
    """Return the trees that `write_matrices` stored."""
    return [
        Template(name, tree_of_matrix(stored["tags"].split(" "), [list(map(int, row)) for row in stored["matrix"]]))
        for name, stored in json.loads((folder / MATRICES).read_bytes()).items()
    ]


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        write_matrices(folder, example_trees(folder))
