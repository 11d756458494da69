"""Whole pages, reduced to what learning needs, so that no page need stay in memory."""

from dataclasses import dataclass

from recognition.learning.example_pages import ExamplePage
from recognition.matching.best_forms import score_forms
from recognition.matching.form_features import Measured
from recognition.page import Page, parse_page
from recognition.structure import Tree
from recognition.topics.folder import COMMON
from recognition.topics.topic import Features, Topic

_SURE_CUE = 0.8


@dataclass(frozen=True)
class FieldSketch:
    """What learning keeps of a field."""

    label: str
    name: str
    kind: str
    cues: frozenset[str]


@dataclass(frozen=True)
class Sketch:
    """What is kept of a form."""

    features: Features
    tree: Tree
    fields: list[FieldSketch]
    button: str
    action: str

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for one form on any page."""
        return *((field.name, field.kind, field.label) for field in self.fields), self.button, self.action

    @property
    def wording(self) -> str:
        """All that a user may know it by."""
        return " ".join([str(self), *(field.name for field in self.fields), self.action])

    def overlaps(self, other: "Sketch") -> bool:
        """Return whether the two share a field."""
        return not {(one.name, one.label) for one in self.fields}.isdisjoint(
            (one.name, one.label) for one in other.fields
        )

    def __str__(self) -> str:
        fields = ", ".join(field.label or field.name or field.kind for field in self.fields)
        return f"{fields} [{self.button}]" if self.button else fields


@dataclass(frozen=True)
class SketchedPage:
    """What learning keeps of a page."""

    name: str
    title: str
    sketches: list[Sketch]  # as the topic that they were measured with ranks them

    def is_copy_of(self, other: "SketchedPage") -> bool:
        return (self.title, self.sketches) == (other.title, other.sketches)

    def example(self, wanted: int | None) -> ExamplePage:
        return ExamplePage(self.name, [sketch.features for sketch in self.sketches], wanted)


def sketch_page(name: str, page: Page, topic: Topic) -> SketchedPage:
    """Return the page's forms as the topic measures them."""
    return SketchedPage(name, page.title, [_sketch(scored.measured) for scored in score_forms(page, topic)])


def features_of(measured: Measured) -> dict[str, float]:
    """Return all of a form's features, even those that its topic has no weight for yet."""
    if measured.topic.anchors:
        measured.read_whole_page()
    features = measured.features | measured.wording
    return {name: round(float(value), 3) for name, value in features.items() if value}


def _sketch(measured: Measured) -> Sketch:
    reading, group = measured.candidate.reading, measured.candidate.group
    fields = [
        FieldSketch(
            label=reading.label(field),
            name=field.element.get("name", ""),
            kind=field.kind,
            cues=frozenset(cue for cue, trust in reading.cues(field).items() if trust > _SURE_CUE),
        )
        for field in group.fields
    ]
    button = " ".join(next(iter(measured.zones["button"]), "").split())
    action = "" if group.form is None else group.form.get("action", "")
    return Sketch(features_of(measured), measured.tree, fields, button, action)


def ordinary_forms(topic: Topic) -> list[Features]:
    """Return the features of the forms that any site has, such as a login and a search box."""
    page = parse_page((COMMON / "ordinary.html").read_bytes())
    return [features_of(scored.measured) for scored in score_forms(page, topic)]
