"""Which form the example pages share."""

from collections.abc import Sequence
from statistics import fmean

from recognition.learning.fitting import ALWAYS, Example, Form, Weights, fit, likeness

# Where a keyword stands says how surely it names the form.
KEYWORD_PRIOR = {
    "button:keyword": 1.5,
    "markup:keyword": 1.0,
    "heading:keyword": 0.8,
    "field:keyword": 0.5,
    "title:keyword": 0.3,
    ALWAYS: -2.0,
}
_ROUNDS = 2
_COMPARED_PAGES = 20


def choose_forms(pages: Sequence[Sequence[Form]], counter_examples: Sequence[Example]) -> list[Example]:
    """First the form with the keywords that other examples have and counter-examples lack; then the best scorer."""
    unwanted = [example.forms for example in counter_examples]
    examples = []
    for forms in pages:
        others = [other for other in pages if other is not forms]
        worth = [
            form.log_odds(KEYWORD_PRIOR) + 8 * (_presence(form, others) - _presence(form, unwanted)) + _substance(form)
            for form in forms
        ]
        examples.append(Example(forms, worth.index(max(worth))))
    for _ in range(_ROUNDS):
        examples = [
            example.with_best_form(weights) for example, weights in _taught_by_others(examples, counter_examples)
        ]
    return examples


def _presence(form: Form, pages: Sequence[Sequence[Form]]) -> float:
    best = [max((likeness(form, other) for other in forms), default=0) for forms in pages[:_COMPARED_PAGES]]
    return fmean(best) if best else 0


def _substance(form: Form) -> float:
    """Most sites share a search box too, which is seldom what a user has collected pages for."""
    return -1.0 if "count:typed=1" in form.features and "field:search" in form.features else 0.0


def _taught_by_others(examples: list[Example], counter_examples: Sequence[Example]) -> list[tuple[Example, Weights]]:
    """Weights fitted on a page would only confirm the choice that was made on it."""
    folds = min(len(examples), 3)
    weights = [
        fit(
            [*(one for place, one in enumerate(examples) if place % folds != fold or folds == 1), *counter_examples],
            KEYWORD_PRIOR,
        )
        for fold in range(folds)
    ]
    return [(example, weights[place % folds]) for place, example in enumerate(examples)]


def ordinary_counter_examples(ordinary: Sequence[Form], pages: Sequence[Sequence[Form]]) -> list[Example]:
    """The ordinary forms, but for any that may be of the topic's own kind."""
    presence = [_presence(form, pages) for form in ordinary]
    return [
        Example([form], None)
        for form, present in zip(ordinary, presence, strict=True)
        if form.log_odds(KEYWORD_PRIOR) < KEYWORD_PRIOR[ALWAYS] + 0.7
        and (present < max(presence) - 0.08 or present < 0.5 or _substance(form))
    ]
