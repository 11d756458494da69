"""Whole pages, turned into the forms that are learned from."""

from dataclasses import dataclass
from pathlib import Path

from recognition.forms.controls import Controls
from recognition.learning.fitting import ALWAYS, Form
from recognition.matching.candidates import Candidate, candidates
from recognition.matching.features import Measured, PageContext
from recognition.matching.reading import Reading
from recognition.matching.wording import learnable_features
from recognition.page import Page, parse_page
from recognition.structure import Tree
from recognition.topics.folder import COMMON, read_phrases, shared_vocabulary
from recognition.topics.topic import Topic
from recognition.topics.vocabulary import Vocabulary

KEYWORD = "keyword"
BORROWED = ("ticketing", "hotels")  # their words for places, dates and people serve other kinds of search too
_OF_ANY_FORM = {"search", "send", "edit", "aside"}


@dataclass(frozen=True)
class FieldSketch:
    label: str
    cues: frozenset[str]


@dataclass(frozen=True)
class Sketch:
    """What is kept of a form, so that no page need stay in memory."""

    form: Form
    tree: Tree
    fields: list[FieldSketch]
    action: str


@dataclass(frozen=True)
class SketchedPage:
    name: str
    title: str
    sketches: list[Sketch]

    @property
    def forms(self) -> list[Form]:
        return [sketch.form for sketch in self.sketches]


def kindred_cues(keywords: list[str]) -> list[str]:
    """The common cues that a keyword is a phrase of. They bring it its synonyms, in other languages too."""
    actions = Vocabulary(read_phrases([COMMON / "actions.toml"]), {})
    return sorted({cue for keyword in keywords for cue in actions.cues(keyword)} - _OF_ANY_FORM)


def draft_topic(keywords: list[str]) -> Topic:
    """Enough of a topic to measure forms with."""
    phrases = read_phrases(shared_vocabulary(BORROWED)) | {KEYWORD: keywords}
    return Topic("draft", Path(), Vocabulary(phrases, {cue: [KEYWORD] for cue in kindred_cues(keywords)}))


def sketch_page(name: str, page: Page, topic: Topic) -> SketchedPage:
    context, reading = PageContext(page, topic), Reading(Controls(page.root), topic)
    return SketchedPage(name, page.title, [_sketch(candidate, context) for candidate in candidates(reading)])


def _sketch(candidate: Candidate, context: PageContext) -> Sketch:
    measured, reading, group = Measured(candidate, context), candidate.reading, candidate.group
    fields = [
        FieldSketch(reading.label(field), frozenset(cue for cue, trust in reading.cues(field).items() if trust > 0.8))
        for field in group.fields
    ]
    action = "" if group.form is None else group.form.get("action", "")
    return Sketch(Form(learnable_features(measured) | {ALWAYS: 1.0}), measured.tree, fields, action)


def ordinary_forms(topic: Topic) -> list[Form]:
    return sketch_page("", parse_page((COMMON / "ordinary.html").read_bytes()), topic).forms
