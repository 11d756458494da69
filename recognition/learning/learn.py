"""A new topic from whole example pages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from recognition.errors import InputError
from recognition.learning.choosing import KEYWORD_PRIOR, choose_forms, ordinary_counter_examples
from recognition.learning.fitting import Example, Form, Weights, fit, held_out_log_odds
from recognition.learning.measuring import Sketch, SketchedPage, ordinary_forms
from recognition.learning.quality import Quality, calibrated_cut
from recognition.structure import Tree, edge_similarity
from recognition.topics.topic import Topic

MAX_PAGES = 500  # of examples, and of counter-examples
_MAX_TEMPLATES = 10


@dataclass(frozen=True)
class Lesson:
    """All that was learned."""

    weights: Weights
    cut: float  # the threshold, in log-odds
    quality: Quality
    examples: list[tuple[SketchedPage, Sketch]]  # each page with the form that was taken for the topic's
    counter_examples: Sequence[SketchedPage]
    misjudged: list[str]  # the pages on which weights fitted without them went wrong

    @property
    def templates(self) -> list[Tree]:
        return [sketch.tree for _, sketch in self.examples[:_MAX_TEMPLATES]]


def learn(draft: Topic, having: Sequence[SketchedPage], lacking: Sequence[SketchedPage]) -> Lesson:
    """`draft` is the topic that the pages were sketched with. Every page of `having` has some form."""
    if not having:
        raise InputError("none of the examples has a form; save the pages from a browser, after their scripts ran")
    background = ordinary_counter_examples(ordinary_forms(draft), [page.forms for page in having])
    unwanted = [Example(page.forms, None) for page in lacking]
    chosen = choose_forms([page.forms for page in having], unwanted + background)
    examples = [(page, page.sketches[one.wanted or 0]) for page, one in zip(having, chosen, strict=True)]
    pages = [
        Example(_with_likeness(page, examples[:_MAX_TEMPLATES]), example.wanted)
        for page, example in zip([*having, *lacking], chosen + unwanted, strict=True)
    ]
    held_out = held_out_log_odds(pages, background, KEYWORD_PRIOR)
    scores = [(score, page.wanted is not None) for score, page in zip(held_out, pages, strict=True)]
    cut = calibrated_cut(scores)
    names = [page.name for page in [*having, *lacking]]
    misjudged = [name for name, (score, wanted) in zip(names, scores, strict=True) if (score >= cut) != wanted]
    return Lesson(fit(pages + background, KEYWORD_PRIOR), cut, Quality.at(cut, scores), examples, lacking, misjudged)


def _with_likeness(page: SketchedPage, templates: list[tuple[SketchedPage, Sketch]]) -> list[Form]:
    """An example is not compared with the template that it gave."""
    trees = [sketch.tree for source, sketch in templates if source is not page]
    likeness = [max((edge_similarity(sketch.tree, tree) for tree in trees), default=0) for sketch in page.sketches]
    return [
        replace(form, features={**form.features, "shape:template": like})
        for form, like in zip(page.forms, likeness, strict=True)
    ]
