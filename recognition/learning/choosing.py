"""Which form the example pages share, among their search boxes, logins and newsletters."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from recognition.learning.drafts import KEYWORD_PRIOR
from recognition.learning.example_pages import ExamplePage, likeness
from recognition.learning.measuring import SketchedPage
from recognition.topics.topic import Features, Topic

_ROUNDS = 2
_COMPARED_PAGES = 20
_OWN_ZONES = ("button", "markup", "field", "form")
Train = Callable[[list[ExamplePage]], Topic]


def without_forms_of(pages: Sequence[SketchedPage], counter_examples: Sequence[SketchedPage]) -> list[SketchedPage]:
    """Drop the very forms that counter-examples have too, such as a shared header's and footer's."""
    unwanted = {sketch.identity for page in counter_examples for sketch in page.sketches}
    return [replace(page, sketches=[one for one in page.sketches if one.identity not in unwanted]) for page in pages]


def choose_forms(
    pages: Sequence[ExamplePage], counter_examples: Sequence[ExamplePage], train: Train
) -> list[ExamplePage]:
    """Return the examples, each with its wanted form: first by keywords and what they share, then by score."""
    # Search boxes are more alike from site to site than the wanted forms are, and keywords miss some languages.
    named = sum(any(is_named(form) and not is_furniture(form) for form in page.forms) for page in pages)
    against_furniture = 12 if named >= max(2, len(pages) / 5) else 2
    examples = []
    for page in pages:
        others = [other for other in pages if other is not page]
        worth = [
            _keyword_worth(form)
            + 8 * (_presence(form, others) - _presence(form, counter_examples))
            - against_furniture * is_furniture(form)
            for form in page.forms
        ]
        examples.append(replace(page, wanted=worth.index(max(worth))))
    for _ in range(_ROUNDS):
        examples = _chosen_by_others(examples, counter_examples, train)
    return examples


def is_furniture(form: Features) -> bool:
    """Return whether it is a site's search box or newsletter, and no keyword says that such is wanted."""
    if any(f"{zone}:keyword" in form for zone in _OWN_ZONES):
        return False
    has_label = any(name.startswith("label=") for name in form)
    searches = "field:search" in form or ("button:search" in form and not has_label)
    is_search_box = "count:typed=1" in form and searches
    is_newsletter = "count:typed>2" not in form and any(f"{zone}:newsletter" in form for zone in _OWN_ZONES)
    return is_search_box or is_newsletter


def is_named(form: Features) -> bool:
    """Return whether a keyword stands on the form or just above it."""
    return _keyword_worth(form) >= KEYWORD_PRIOR["heading:keyword"]


def _keyword_worth(form: Features) -> float:
    return sum(weight * form.get(name, 0) for name, weight in KEYWORD_PRIOR.items())


def _presence(form: Features, pages: Sequence[ExamplePage]) -> float:
    best = [max((likeness(form, other) for other in page.forms), default=0) for page in pages[:_COMPARED_PAGES]]
    return fmean(best) if best else 0


def _chosen_by_others(
    examples: list[ExamplePage], counter_examples: Sequence[ExamplePage], train: Train
) -> list[ExamplePage]:
    """Weights fitted on a page would only confirm the choice that was made on it."""
    folds = min(len(examples), 3)
    if folds == 1:
        return examples
    topics = [
        train([*(one for place, one in enumerate(examples) if place % folds != fold), *counter_examples])
        for fold in range(folds)
    ]
    return [example.with_best_form(topics[place % folds]) for place, example in enumerate(examples)]


def ordinary_counter_examples(ordinary: Sequence[Features], pages: Sequence[ExamplePage]) -> list[ExamplePage]:
    """Return the ordinary forms as counter-examples, but for any that may be of the topic's own kind."""
    presence = [_presence(form, pages) for form in ordinary]
    return [
        ExamplePage("", [form], None)
        for form, present in zip(ordinary, presence, strict=True)
        if not is_named(form) and (present < max(presence) - 0.08 or present < 0.5 or is_furniture(form))
    ]
