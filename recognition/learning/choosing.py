"""Which form the example pages share, among their search boxes, logins and newsletters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from recognition.learning.drafts import KEYWORD_PRIOR
from recognition.learning.example_pages import ExamplePage, likeness
from recognition.learning.measuring import Sketch, SketchedPage
from recognition.text.words import fold
from recognition.topics.topic import Features

_COMPARED_PAGES = 20
_OWN_ZONES = ("button", "markup", "field", "form")


def forms_pointed_at(pointer: str, page: SketchedPage) -> list[Sketch]:
    """A pointer is some words of the wanted form, for all examples or, as PAGE=WORDS, for one."""
    name, _, words = pointer.rpartition("=")
    is_meant = name in ("", page.name, Path(page.name).name)
    return [sketch for sketch in page.sketches if is_meant and fold(words) in fold(sketch.wording)]


def with_pointed_forms(pointers: Sequence[str], page: SketchedPage) -> SketchedPage:
    """Leave the page only the forms that the user has pointed at, if any. A pointer for this page alone comes first."""
    for some in ([one for one in pointers if one.rpartition("=")[0]], pointers):
        pointed = [sketch for pointer in some for sketch in forms_pointed_at(pointer, page)]
        if pointed:
            return replace(page, sketches=[sketch for sketch in page.sketches if sketch in pointed])
    return page


def without_forms_of(pages: Sequence[SketchedPage], counter_examples: Sequence[SketchedPage]) -> list[SketchedPage]:
    """Drop the very forms that counter-examples have too, such as a shared header's and footer's."""
    unwanted = {sketch.identity for page in counter_examples for sketch in page.sketches}
    return [replace(page, sketches=[one for one in page.sketches if one.identity not in unwanted]) for page in pages]


def choose_forms(pages: Sequence[ExamplePage], counter_examples: Sequence[ExamplePage]) -> Iterator[ExamplePage]:
    """Yield each example with its wanted form: the one that keywords name, and that only the examples share."""
    # Search boxes are more alike from site to site than the wanted forms are, and keywords miss some languages.
    named = sum(any(is_named(form) and not is_furniture(form) for form in one.forms) for one in pages)
    against_furniture = 12 if named >= max(2, len(pages) / 5) else 2
    for page in pages:
        others = [other for other in pages if other is not page]
        worth = [
            _keyword_worth(form)
            + 8 * (_presence(form, others) - _presence(form, counter_examples))
            - against_furniture * is_furniture(form)
            for form in page.forms
        ]
        yield replace(page, wanted=worth.index(max(worth)))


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


def ordinary_counter_examples(ordinary: Sequence[Features], pages: Sequence[ExamplePage]) -> list[ExamplePage]:
    """Return the ordinary forms as counter-examples, but for any that may be of the topic's own kind."""
    presence = [_presence(form, pages) for form in ordinary]
    return [
        ExamplePage("", [form], None)
        for form, present in zip(ordinary, presence, strict=True)
        if not is_named(form) and (present < max(presence) - 0.08 or present < 0.5 or is_furniture(form))
    ]
