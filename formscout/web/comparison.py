"""A form's tag tree beside its nearest template's."""

from dataclasses import dataclass

from crawler.home import learned_topics
from formscout.web.drawings import TreeDrawing, draw_tree
from recognition.errors import InputError
from recognition.structure import Tree, adjacency_similarity
from recognition.topics.folder import load_topic
from recognition.topics.topic import Template


@dataclass(frozen=True)
class Comparison:
    form: TreeDrawing
    template: TreeDrawing | None = None
    template_name: str | None = None
    similarity: float | None = None


def compare_with_template(tree: Tree, topic: str, name: str | None) -> Comparison:
    """With the template that was nearest when the form was judged or, if that is gone, the nearest now."""
    templates = _templates(topic)
    if not templates:
        return Comparison(draw_tree(tree, []))
    nearest = max(templates, key=lambda one: (one.name == name, adjacency_similarity(one.tree, tree)))
    similarity = adjacency_similarity(nearest.tree, tree)
    return Comparison(draw_tree(tree, nearest.tree), draw_tree(nearest.tree, tree), nearest.name, similarity)


def _templates(topic: str) -> list[Template]:
    try:
        return load_topic(topic, learned_topics()).templates
    except InputError:  # a shared database may hold results of a topic that was learned on another machine
        return []
