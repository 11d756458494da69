"""The verdict on a page."""

from dataclasses import dataclass

from recognition.errors import InputError
from recognition.forms.controls import Controls
from recognition.forms.groups import is_hidden
from recognition.forms.identity import Locator, fingerprint, method_of, traits_of
from recognition.forms.surroundings import page_summary
from recognition.language import declared_language, language_of
from recognition.page import Page
from recognition.structure import adjacency_similarity, tag_tree, treepath_similarity
from recognition.topics.candidates import MAX_CANDIDATES, Candidate, any_groups, candidates
from recognition.topics.drawn import widgets_for
from recognition.topics.features import Measured, PageContext, cue_counts
from recognition.topics.reading import Reading
from recognition.topics.scoring import Reason, chance, in_words, learned_reasons, written_reasons
from recognition.topics.topic import Topic
from recognition.verdict import Field, FormVerdict, Method, Verdict
from recognition.words import plain

SIMILARITIES = {Method.ADJACENCY: adjacency_similarity, Method.TREEPATH: treepath_similarity}
_MAX_FORMS = 12
_DOUBTFUL = 0.1
_SMALL_PAGE = 6000  # characters


@dataclass(frozen=True)
class Scored:
    measured: Measured
    score: float
    reasons: list[Reason]
    template: str | None


def judge(page: Page, topic: Topic, method: Method = Method.FULL, threshold: float | None = None) -> Verdict:
    if threshold is None:
        threshold = topic.threshold_for(method)
    if not 0 <= threshold <= 1:
        raise InputError(f"a threshold is between 0 and 1, not {threshold}")
    scored = score_forms(page, topic) if method == Method.FULL else _score_structure(page, topic, method)
    if not scored:
        return Verdict(False, 0.0, threshold, declared_language(page), [], None)
    locator = Locator(page.root)
    forms = _distinct([_describe(one, locator) for one in scored[:_MAX_FORMS] if one.score >= threshold])
    best = forms[0] if forms else _describe(scored[0], locator)
    labels = [field["label"] or "" for field in best.fields.values()]
    language = language_of(page, labels) if forms or best.score > _DOUBTFUL else declared_language(page)
    return Verdict(bool(forms), max(one.score for one in scored), threshold, language, forms, best)


def score_forms(page: Page, topic: Topic) -> list[Scored]:
    """Best first. The search for widgets reads every element, so it waits until real fields have fallen short."""
    context, reading = PageContext(page, topic), Reading(Controls(page.root), topic)
    scored = _score_fully(reading, context)
    if (roles := _roles_to_look_for(scored, reading, context)) and (widgets := widgets_for(reading, roles)):
        with_widgets = _score_fully(Reading(Controls(page.root, widgets), topic), context)
        if with_widgets and (not scored or with_widgets[0].score > scored[0].score):
            return with_widgets
    return scored


def _roles_to_look_for(scored: list[Scored], reading: Reading, context: PageContext) -> list[str]:
    topic = reading.topic
    if not topic.anchors:
        return []
    if scored and scored[0].score > _DOUBTFUL:
        found = scored[0].measured.candidate.roles
        if scored[0].score < topic.threshold or not found.keys() >= set(topic.anchors):
            return topic.roles
        return [] if found.keys() >= set(topic.roles[:3]) else [role for role in topic.roles if role not in found]
    if len(context.page.html) < _SMALL_PAGE or reading.has_seen(topic.subject):
        return topic.roles
    return (
        [] if topic.subject.isdisjoint(cue_counts(topic, context.title + page_summary(context.page))) else topic.roles
    )


def _score_fully(reading: Reading, context: PageContext) -> list[Scored]:
    scored = []
    for candidate in candidates(reading):
        measured = Measured(candidate, context)
        reasons = written_reasons(measured) + learned_reasons(measured)
        score = chance(reading.topic.bias + sum(reason.weight for reason in reasons))
        scored.append(Scored(measured, round(score, 4), reasons, measured.template))
    return sorted(scored, key=_rank)


def _rank(scored: Scored) -> tuple[float, bool, int]:
    """Of forms that are all clear matches, the best is one in view, then one with the chief roles, then the first."""
    candidate = scored.measured.candidate
    return -min(scored.score, 0.95), is_hidden(candidate.group), -min(len(candidate.roles), 3)


def _score_structure(page: Page, topic: Topic, method: Method) -> list[Scored]:
    def nearest(candidate: Candidate) -> tuple[float, str | None]:
        tree = tag_tree(candidate.group.root)
        scores = [(SIMILARITIES[method](template.tree, tree), template.name) for template in topic.templates]
        return max(scores, default=(0.0, None))

    context = PageContext(page, topic)
    groups = any_groups(Reading(Controls(page.root), topic))[:MAX_CANDIDATES]
    ranked = sorted(((*nearest(group), group) for group in groups), key=lambda entry: -entry[0])[:_MAX_FORMS]
    return [
        Scored(Measured(group, context), score, [Reason("structure", score, f"{method} likeness to {name}")], name)
        for score, name, group in ranked
    ]


def _describe(scored: Scored, locator: Locator) -> FormVerdict:
    candidate = scored.measured.candidate
    form = candidate.group.form
    labels = {field: candidate.reading.label(field, role) for role, field in candidate.roles.items()}
    fields = {
        role: Field(
            name=field.element.get("name"),
            id=field.element.get("id"),
            label=labels[field] or None,
            xpath=locator.xpath(field.element),
        )
        for role, field in candidate.roles.items()
    }
    traits = traits_of(candidate.group, candidate.roles, labels)
    return FormVerdict(
        score=scored.score,
        fields=fields,
        action=None if form is None else form.get("action", ""),
        method=method_of(form),
        mode=scored.measured.mode(),
        fingerprint=fingerprint(traits),
        evidence=in_words(scored.reasons),
        tree=scored.measured.tree,
        template=scored.template,
        traits=traits,
    )


def _distinct(forms: list[FormVerdict]) -> list[FormVerdict]:
    """A copy for phones, or a further leg of a journey, has the first form's action and its mode, names or labels."""
    seen: set[object] = set()
    kept = []
    for form in forms:
        chief = list(form.fields.values())[:2]
        names = [tuple(plain(f["name"] or "") for f in chief), tuple(plain(f["label"] or "") for f in chief)]
        marks = [()] if form.mode else [texts for texts in names if any(texts) and all(texts)]
        keys = {(form.mode, form.fingerprint), *((form.mode, form.traits.get("action"), mark) for mark in marks)}
        if seen.isdisjoint(keys):
            kept.append(form)
        seen |= keys
    return kept
