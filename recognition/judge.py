"""The verdict on a page."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from lxml.etree import _Element as Element

from recognition.errors import InputError
from recognition.forms.controls import Controls
from recognition.forms.description import Describer, Meaning
from recognition.forms.groups import is_hidden, is_in_menu
from recognition.forms.identity import Locator, fingerprint, method_of, sending_traits, traits_of
from recognition.forms.tokens import SpamTraps
from recognition.language import declared_language, language_of
from recognition.matching.candidates import MAX_CANDIDATES, any_groups, candidates
from recognition.matching.drawn import buttons_suggest_widgets, widgets_for
from recognition.matching.features import Measured, PageContext
from recognition.matching.reading import Reading, text_fitness
from recognition.matching.scoring import Reason, chance, in_words, learned_reasons, written_reasons
from recognition.page import Page
from recognition.structure import adjacency_similarity, tag_tree, treepath_similarity
from recognition.topics.topic import Topic
from recognition.verdict import Field, FormVerdict, Method, Verdict

SIMILARITIES = {Method.ADJACENCY: adjacency_similarity, Method.TREEPATH: treepath_similarity}
_MAX_FORMS = 12
_DOUBTFUL = 0.1
_CLEAR = 0.94
_HOPELESS = -3.0  # log-odds that the rest of the page cannot bring near the threshold
_CHIEF_ROLES = 3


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
    describer = Describer(page)
    forms = _distinct([_match(page, one, locator, describer) for one in scored[:_MAX_FORMS] if one.score >= threshold])
    best = forms[0] if forms else _form_verdict(page, scored[0], locator)
    labels = [field["label"] or "" for field in best.fields.values()]
    language = language_of(page, labels) if forms or best.score > _DOUBTFUL else declared_language(page)
    return Verdict(bool(forms), max(one.score for one in scored), threshold, language, forms, best)


def score_forms(page: Page, topic: Topic) -> list[Scored]:
    """Best first. The search for widgets reads every element, so it waits until real fields have fallen short."""
    context, reading = PageContext(page, topic), Reading(Controls(page.root), topic)
    scored = _score_fully(reading, context)
    if topic.anchors and (widgets := _missing_widgets(scored, reading, context)):
        with_widgets = _score_fully(Reading(Controls(page.root, widgets), topic), context)
        if with_widgets and (not scored or _merit(with_widgets[0]) > _merit(scored[0])):
            return with_widgets
    return scored


def _missing_widgets(scored: list[Scored], reading: Reading, context: PageContext) -> dict[Element, str]:
    topic, root = reading.topic, context.page.root
    if not scored or scored[0].score <= _DOUBTFUL:
        is_likely = context.is_on_subject or context.is_app_on_subject or buttons_suggest_widgets(reading)
        is_worth_it = is_likely or context.deserves_care or reading.has_seen_subject()
        return widgets_for(reading, topic.roles, root, is_likely) if is_worth_it else {}
    best = scored[0].measured.candidate
    if scored[0].score < topic.threshold or not best.roles.keys() >= set(topic.anchors):
        return widgets_for(reading, topic.roles, root)
    if best.roles.keys() >= set(topic.roles[:_CHIEF_ROLES]):
        return {}
    around = [best.group.root, *islice(best.group.root.iterancestors(), 4)][-1]
    return widgets_for(reading, [role for role in topic.roles if role not in best.roles], around)


def _score_fully(reading: Reading, context: PageContext) -> list[Scored]:
    found = candidates(reading, with_care=not reading.topic.anchors or context.deserves_care)
    return sorted((_score(Measured(candidate, context)) for candidate in found), key=_rank)


def _score(measured: Measured) -> Scored:
    topic, written, learned = measured.topic, written_reasons(measured), learned_reasons(measured)
    if topic.rules and topic.bias + sum(reason.weight for reason in written + learned) > _HOPELESS:
        measured.read_whole_page()
        written = written_reasons(measured)
    score = chance(topic.bias + sum(reason.weight for reason in written + learned))
    return Scored(measured, round(score, 4), written + learned, measured.template)


def _merit(scored: Scored) -> tuple[float, int]:
    """Its score, as far as that tells forms apart, and how many of the chief roles it has."""
    candidate = scored.measured.candidate
    return min(scored.score, _CLEAR), len(candidate.roles.keys() & candidate.reading.topic.roles[:_CHIEF_ROLES])


def _rank(scored: Scored) -> tuple[float, int, bool, int, bool]:
    """Of clear matches, the best has plainly named anchors, is in view, has the chief roles, and comes first."""
    candidate, (score, chief) = scored.measured.candidate, _merit(scored)
    return -score, -candidate.count_plain_anchors(), is_hidden(candidate.core()), -chief, is_in_menu(candidate.group)


def _score_structure(page: Page, topic: Topic, method: Method) -> list[Scored]:
    @cache  # the groups of a flat page all have one root
    def nearest(root: Element) -> tuple[float, str | None]:
        tree = tag_tree(root)
        scores = [(SIMILARITIES[method](template.tree, tree), template.name) for template in topic.templates]
        return max(scores, default=(0.0, None))

    context = PageContext(page, topic)
    groups = any_groups(Reading(Controls(page.root), topic))[:MAX_CANDIDATES]
    ranked = sorted(((*nearest(one.group.root), one) for one in groups), key=lambda entry: -entry[0])[:_MAX_FORMS]
    return [
        Scored(Measured(group, context), score, [Reason("structure", score, f"{method} likeness to {name}")], name)
        for score, name, group in ranked
    ]


def _match(page: Page, scored: Scored, locator: Locator, describer: Describer) -> FormVerdict:
    """Return the verdict on a form that matches, which alone is worth describing."""
    candidate, form = scored.measured.candidate, _form_verdict(page, scored, locator)
    reading, cues = candidate.reading, candidate.reading.topic.vocabulary.cues
    meaning = Meaning(candidate.roles, reading.label, cues, lambda text: text_fitness(reading.topic, cues(text)))
    described = describer.describe(candidate.group, reading.controls, meaning)
    fields = form.fields | {role: _field(hidden, None, locator) for role, hidden in described.hidden_roles.items()}
    return replace(
        form,
        fields={role: fields[role] for role in reading.topic.roles if role in fields},
        action=described.description["action"],
        method=described.description["method"],
        traits=form.traits | sending_traits(page, candidate.group, described, SpamTraps(reading.controls)),
        description=described.description,
    )


def _field(element: Element, label: str | None, locator: Locator) -> Field:
    return Field(name=element.get("name"), id=element.get("id"), label=label or None, xpath=locator.xpath(element))


def _form_verdict(page: Page, scored: Scored, locator: Locator) -> FormVerdict:
    candidate = scored.measured.candidate
    form = candidate.group.form
    labels = {field: candidate.reading.label(field, role) for role, field in candidate.roles.items()}
    fields = {role: _field(field.element, labels[field], locator) for role, field in candidate.roles.items()}
    traits = traits_of(page, candidate.group, candidate.roles, labels, SpamTraps(candidate.reading.controls))
    return FormVerdict(
        score=scored.score,
        fields=fields,
        action=None if form is None else form.get("action", ""),
        method=method_of(form),
        mode=scored.measured.mode() if scored.score > _DOUBTFUL else None,
        fingerprint=fingerprint(traits),
        evidence=in_words(scored.reasons),
        tree=scored.measured.tree,
        template=scored.template,
        traits=traits,
        ends=tuple(locator.xpath(candidate.group.fields[end].element) for end in (0, -1)),
    )


def _distinct(forms: list[FormVerdict]) -> list[FormVerdict]:
    kept: list[FormVerdict] = []
    for form in forms:
        if not any(_is_copy(form, other) for other in kept):
            kept.append(form)
    return kept


def _is_copy(form: FormVerdict, other: FormVerdict) -> bool:
    """A copy for phones, or a further leg of a journey: it serves no other mode and is sent to no other address."""
    if form.mode and other.mode and form.mode != other.mode:
        return False
    actions = [one.traits.get("action") for one in (form, other)]
    return not all(actions) or actions[0] == actions[1]
