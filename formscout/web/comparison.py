"""A form's tag tree beside its nearest template's."""

from collections.abc import Sequence
from dataclasses import dataclass

from formscout.web.drawings import TreeDrawing, draw_tree


@dataclass(frozen=True)
class Comparison:
    form: TreeDrawing
    template: TreeDrawing | None = None
    template_name: str | None = None


def compare_with_template(tree: Sequence[tuple[str, int]], topic: str, template: str | None) -> Comparison:
    return Comparison(draw_tree(tree, []))
