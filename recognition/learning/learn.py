"""A new topic from whole example pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from recognition.errors import InputError
from recognition.learning.choosing import (
    choose_forms,
    forms_pointed_at,
    is_furniture,
    is_named,
    ordinary_counter_examples,
    with_pointed_forms,
    without_forms_of,
)
from recognition.learning.drafts import Draft, blank_draft, borrowing_drafts
from recognition.learning.example_pages import ExamplePage, labelled, likeness
from recognition.learning.fitting import Label, fit, held_out_log_odds
from recognition.learning.link_words import link_words
from recognition.learning.measuring import Sketch, SketchedPage, ordinary_forms, sketch_page
from recognition.learning.metrics import Counts, calibrated_cut, count
from recognition.matching.scorer import log_odds, with_rules
from recognition.page import Page
from recognition.structure import Tree
from recognition.topics.topic import BIAS, Topic

_MAX_TEMPLATES = 10
_MOST = 0.6  # of the examples must suit a built-in topic for it to be tried
# By how much a later draft's F1 must be better. Ten examples tell little beside all that a built-in topic knows.
_LEAD_OVER_WHOLE, _LEAD_OVER_PAIRED = 0.15, 0.05
_ALIKE = 0.75
_TRUST, _TRUST_IN_OTHER_FORMS = 1.5, 0.75
# How readily a zone's cues take a weight, where that is not 1. What is far from the form says little about it.
_FREEDOM = {"form": 0.5, "title": 0.7, "above": 0.3, "page": 0.3, "fields": 0.5}
NamedPages = Iterable[tuple[str, Page]]


@dataclass(frozen=True)
class Lesson:
    """A learned topic, with how well it did and what it was fitted on."""

    draft: Draft
    topic: Topic
    cut: float  # the threshold, in log-odds
    judged: Sequence[ExamplePage]
    held_out: Sequence[float]  # the log-odds of each of those, by weights that were fitted without it
    examples: list[ExamplePage]  # all that the weights were fitted on
    links: dict[str, float]  # the words that may lead to such a page
    taken: Sequence[tuple[SketchedPage, Sketch]] = ()  # each example with the form that was taken for the topic's
    shown: Sequence[str] = ()  # the names of all the examples

    @property
    def counts(self) -> Counts:
        return count(labelled(self.held_out, self.judged), self.cut)

    @property
    def misjudged(self) -> list[str]:
        scored = zip(self.judged, self.held_out, strict=True)
        return [page.name for page, score in scored if (score >= self.cut) != page.has_form]

    @property
    def templates(self) -> list[Tree]:
        return [sketch.tree for _, sketch in self.taken[:_MAX_TEMPLATES]]


def learn_form_topic(
    keywords: list[str], having: NamedPages, lacking: NamedPages, pointers: Sequence[str] = ()
) -> Lesson:
    """Return the lesson of the draft that does best. `pointers` are the --form options."""
    drafts = [*borrowing_drafts(keywords), blank_draft(keywords)]
    seen = _sketched(having, drafts)
    for pointer in pointers:
        if not any(forms_pointed_at(pointer, page) for pages in seen for page in pages):
            name, _, words = pointer.rpartition("=")
            raise InputError(f"--form: no form of {name or 'the examples'} has {words!r} in a label, name or button")
    pointed = ([with_pointed_forms(pointers, page) for page in pages] for pages in seen)
    tried = [(draft, pages) for draft, pages in zip(drafts, pointed, strict=True) if _suits(draft, pages)]
    if not any(page.sketches for _, pages in tried for page in pages):
        raise InputError("none of the examples has a form; save them after their scripts ran, or give --pages")
    others = _sketched(lacking, [draft for draft, _ in tried])
    for page in others[-1]:
        if page.sketches and any(map(page.is_copy_of, seen[-1])):
            raise InputError(f"{page.name} is both an example and a counter-example")
    best = _best([_lesson(draft, pages, unwanted) for (draft, pages), unwanted in zip(tried, others, strict=True)])
    if best is None:
        raise InputError("the examples have no form that the counter-examples lack, so there is nothing to learn")
    if not pointers and 2 * sum(is_furniture(one.features) for _, one in best.taken) > len(best.taken):
        raise InputError("the examples share only a search box or a newsletter; if that is meant, say so with --form")
    return replace(best, shown=[page.name for page in seen[-1]])


def _sketched(pages: NamedPages, drafts: list[Draft]) -> list[list[SketchedPage]]:
    """Return the pages as each draft sees them. A copy is dropped: left out in turn, it would vouch for its twin."""
    topics = [draft.start for draft in drafts]
    seen: list[list[SketchedPage]] = [[] for _ in drafts]
    for name, page in pages:
        sketched = [sketch_page(name, page, topic) for topic in topics]
        if not sketched[-1].sketches or not any(map(sketched[-1].is_copy_of, seen[-1])):
            for own, one in zip(seen, sketched, strict=True):
                own.append(one)
    return seen


def _suits(draft: Draft, pages: list[SketchedPage]) -> bool:
    """Return whether most examples match a whole built-in topic, or at least have its pair of fields."""
    if not draft.origin:
        return True
    topic = draft.start
    best = [page.sketches[0].features for page in pages if page.sketches]
    if topic.base:
        suited = [form for form in best if log_odds(topic, with_rules(topic, form)) >= 0]
    else:
        suited = [form for form in best if all(form.get(f"role:{role}", 0) >= 0.5 for role in topic.anchors)]
    return bool(suited) and len(suited) >= _MOST * len(pages)


def _best(lessons: list[Lesson | None]) -> Lesson | None:
    """Return the first lesson that no later one clearly beats. The last is the blank draft's."""
    blank = lessons[-1]
    meant = [one for one in lessons if one and not (blank and _takes_other_forms(one, blank))]
    for lesson in meant:
        lead = _LEAD_OVER_WHOLE if lesson.topic.base else _LEAD_OVER_PAIRED
        if all((other.counts.f1 or 0) <= (lesson.counts.f1 or 0) + lead for other in meant):
            return lesson
    return None


def _takes_other_forms(lesson: Lesson, blank: Lesson) -> bool:
    """Airlines' home pages all have a ticket search, though the keywords may name their login."""
    named = {page.name: sketch for page, sketch in blank.taken if is_named(sketch.features)}
    others = [
        page
        for page, sketch in lesson.taken
        if page.name in named and not is_named(sketch.features) and not sketch.overlaps(named[page.name])
    ]
    return 2 * len(others) > len(lesson.taken)


def _lesson(draft: Draft, having: list[SketchedPage], lacking: list[SketchedPage]) -> Lesson | None:
    """Return what the draft learns from the pages, or None if most examples have no form of their own."""
    start = draft.start
    with_forms = [page for page in having if page.sketches]
    usable = [page for page in without_forms_of(with_forms, lacking) if page.sketches]
    if not usable or 2 * len(usable) < len(with_forms):
        return None
    pages, unwanted = [page.example(0) for page in usable], [page.example(None) for page in lacking]
    background = ordinary_counter_examples(ordinary_forms(start), pages)
    if start.anchors:
        # The best pair is the form. A page's other pairs are as likely the same search on another tab.
        pages = [replace(page, forms=page.forms[:1]) for page in pages]
    else:
        pages = list(choose_forms(pages, unwanted + background))
    taken = [(page, page.sketches[one.wanted or 0]) for page, one in zip(usable, pages, strict=True)]
    examples = pages + unwanted
    unseen = [ExamplePage(page.name, [], 0) for page in having if start.anchors and not page.sketches]
    judged = [example.with_rules(start) for example in examples + unseen]
    train = partial(_train, start, [example.with_rules(start) for example in background])
    held_out = held_out_log_odds(judged, train)
    cut = 0.0 if start.base else calibrated_cut(labelled(held_out, judged), bool(start.anchors))
    links = link_words(
        [f"{page.title} {sketch.action.partition('?')[0]}" for page, sketch in taken],
        [" ".join([page.title, *(sketch.action for sketch in page.sketches)]) for page in lacking],
    )
    return Lesson(draft, train(judged), cut, judged, held_out, examples + background, links, taken)


def _train(start: Topic, background: list[ExamplePage], examples: list[ExamplePage]) -> Topic:
    labels = _labels(examples + background)
    # The few wanted forms count for more, though not as much as all the others.
    wanted = sum(label.chance for label in labels)
    unwanted = sum(label.trust for label in labels if not label.chance) / _TRUST
    balance = max(unwanted / max(wanted, 1), 1) ** 0.5
    labels = [label._replace(trust=label.trust * balance) if label.chance else label for label in labels]
    return start.changed_by(fit(start, labels, partial(_freedom, start)))


def _labels(examples: list[ExamplePage]) -> list[Label]:
    """An example's other forms may be the topic's too, so those that are like it get no label."""
    labels = []
    for example in examples:
        for place, form in enumerate(example.forms):
            if example.wanted is None or place == example.wanted:
                labels.append(Label(form, place == example.wanted, _TRUST))
            elif likeness(form, example.forms[example.wanted]) < _ALIKE:
                labels.append(Label(form, 0, _TRUST_IN_OTHER_FORMS))
    return labels


def _freedom(topic: Topic, feature: str) -> float:
    zone, _, cue = feature.partition(":")
    freedom = 1.5 if cue == "keyword" else _FREEDOM.get(zone, 1.0)
    if topic.base:
        # What a built-in topic knows is kept, but a mode may be what tells the examples from the rest.
        return freedom if cue in topic.modes else freedom / 4
    return 5.0 if feature == BIAS else freedom
