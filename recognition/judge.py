"""The verdict on a page."""

from dataclasses import replace
from functools import cache, partial

from lxml.etree import _Element as Element

from recognition.errors import InputError
from recognition.forms.controls import Controls, controls_of
from recognition.forms.description import describe
from recognition.forms.indirect_roles import TopicView
from recognition.forms.locator import xpath_of
from recognition.forms.signature import fingerprint, page_signature, same_form, signature_of, with_description
from recognition.forms.submission import method_of
from recognition.matching.best_forms import DOUBTFUL, Scored, score_forms
from recognition.matching.candidates import MAX_CANDIDATES, any_groups
from recognition.matching.explaining import in_words
from recognition.matching.fitness import FieldReading, text_fitness
from recognition.matching.form_features import Measured, PageContext
from recognition.matching.page_features import MeasuredPage
from recognition.page import Page
from recognition.selling.purposes import purpose_of
from recognition.structure import adjacency_similarity, tag_tree, treepath_similarity
from recognition.text.language import declared_language, language_of
from recognition.topics.topic import Topic
from recognition.verdict import Field, FormVerdict, Method, Signature, Verdict

SIMILARITIES = {Method.ADJACENCY: adjacency_similarity, Method.TREEPATH: treepath_similarity}
_MAX_FORMS = 12


def judge(page: Page, topic: Topic, method: Method = Method.FULL, threshold: float | None = None) -> Verdict:
    """Return the page's forms that score at or above the threshold, each described, and its best form."""
    if threshold is None:
        threshold = topic.threshold_for(method)
    if not 0 <= threshold <= 1:
        raise InputError(f"a threshold is between 0 and 1, not {threshold}")
    if topic.matches_pages:
        return _page_verdict(page, topic, method, threshold)
    controls = controls_of(page)
    if method == Method.FULL:
        scored = score_forms(page, topic, controls)
    else:
        scored = _score_structure(page, topic, controls, method)
    if not scored:
        return Verdict(False, 0.0, threshold, declared_language(page), [], None)
    matches = _distinct(page, [one for one in scored[:_MAX_FORMS] if one.score >= threshold])
    forms = [_match(page, one) for one in matches]
    best = forms[0] if forms else _form_verdict(page, scored[0])
    labels = [field["label"] or "" for field in best.fields.values()]
    language = declared_language(page)
    if forms or best.score > DOUBTFUL:
        language = language_of(page, labels + scored[0].measured.context.texts)
    forms = [replace(form, signature=form.signature._replace(language=language)) for form in forms]
    best = forms[0] if forms else best
    return Verdict(bool(forms), max(one.score for one in scored), threshold, language, forms, best)


def _page_verdict(page: Page, topic: Topic, method: Method, threshold: float) -> Verdict:
    """The page stands where a form would, with no fields."""
    if method != Method.FULL:
        raise InputError(f"the method {method} compares forms, and the topic {topic.name} is one of pages")
    measured, signature = MeasuredPage(page, topic), page_signature(page)
    score, is_match, evidence = measured.score, measured.score >= threshold, in_words(topic, measured.terms)
    best = FormVerdict(score, {}, None, None, None, signature, fingerprint(signature), evidence, [], None)
    language = language_of(page, measured.lines) if is_match else declared_language(page)
    return Verdict(is_match, score, threshold, language, [best] if is_match else [], best)


def form_with(signature: Signature, page: Page, topic: Topic) -> Scored | None:
    """Find a form again in its page, even if the topic now cuts it out differently."""
    return same_form(signature, score_forms(page, topic)[:_MAX_FORMS], partial(_signature, page))


def _score_structure(page: Page, topic: Topic, controls: Controls, method: Method) -> list[Scored]:
    @cache  # the groups of a flat page all have one root
    def nearest(root: Element) -> tuple[float, str | None]:
        tree = tag_tree(root)
        scores = [(SIMILARITIES[method](template.tree, tree), template.name) for template in topic.templates]
        return max(scores, default=(0.0, None))

    reading = FieldReading(controls, topic)
    context = PageContext(page, reading)
    groups = any_groups(reading)[:MAX_CANDIDATES]
    ranked = sorted(((*nearest(one.group.root), one) for one in groups), key=lambda entry: -entry[0])[:_MAX_FORMS]
    return [Scored(Measured(group, context), score, {}, name, method) for score, name, group in ranked]


def _match(page: Page, scored: Scored) -> FormVerdict:
    """Return the verdict on a form that matches, which alone is worth describing."""
    candidate, form = scored.measured.candidate, _form_verdict(page, scored)
    reading, cues = candidate.reading, candidate.reading.topic.vocabulary.cues
    meaning = TopicView(candidate.roles, reading.label, cues, lambda text: text_fitness(reading.topic, cues(text)))
    description, hidden_roles, date_format = describe(page, candidate.group, reading.controls, meaning)
    fields = form.fields | {role: _field(hidden, None, page) for role, hidden in hidden_roles.items()}
    signature = with_description(form.signature, page, candidate.group, description, date_format)
    return replace(
        form,
        fields={role: fields[role] for role in reading.topic.roles if role in fields},
        action=description["action"],
        method=description["method"],
        signature=signature,
        fingerprint=fingerprint(signature),
        purpose=purpose_of(page, reading.topic, description) if reading.topic.sells else None,
        description=description,
    )


def _field(element: Element, label: str | None, page: Page) -> Field:
    return Field(name=element.get("name"), id=element.get("id"), label=label or None, xpath=xpath_of(page, element))


def _form_verdict(page: Page, scored: Scored) -> FormVerdict:
    candidate = scored.measured.candidate
    form = candidate.group.form
    labels = {field: candidate.reading.label(field, role) for role, field in candidate.roles.items()}
    fields = {role: _field(field.element, labels[field], page) for role, field in candidate.roles.items()}
    signature = _signature(page, scored)
    return FormVerdict(
        score=scored.score,
        fields=fields,
        action=None if form is None else form.get("action", ""),
        method=method_of(form),
        mode=_mode(scored),
        signature=signature,
        fingerprint=fingerprint(signature),
        evidence=_evidence(scored),
        tree=scored.measured.tree,
        template=scored.template,
        ends=tuple(xpath_of(page, candidate.group.fields[end].element) for end in (0, -1)),
    )


def _signature(page: Page, scored: Scored) -> Signature:
    candidate = scored.measured.candidate
    labels = {role: candidate.reading.label(field, role) for role, field in candidate.roles.items()}
    signature = signature_of(page, candidate.group, candidate.roles, labels, candidate.reading.spam_traps)
    return signature._replace(mode=_mode(scored))


def _evidence(scored: Scored) -> list[str]:
    if scored.method == Method.FULL:
        return in_words(scored.measured.topic, scored.terms)
    return [f"structure {scored.score:+.1f}: {scored.method} likeness to {scored.template}"]


def _distinct(page: Page, matches: list[Scored]) -> list[Scored]:
    """Drop each copy for phones, or further leg of a journey: it serves no other mode and goes to no other address."""
    if len(matches) < 2:
        return matches
    kept: list[tuple[Scored, str | None, str | None]] = []
    for one in matches:
        signature = _signature(page, one)
        mode, action = signature.mode, None if signature.posts_back else signature.path
        if all(_differ(mode, their_mode) or _differ(action, their_action) for _, their_mode, their_action in kept):
            kept.append((one, mode, action))
    return [one for one, _, _ in kept]


def _differ(one: str | None, other: str | None) -> bool:
    """What is not known differs from nothing."""
    return bool(one and other and one != other)


def _mode(scored: Scored) -> str | None:
    return scored.measured.mode if scored.score > DOUBTFUL else None
