"""A page's candidate forms, scored and put in order."""

from dataclasses import dataclass
from itertools import islice

from lxml.etree import _Element as Element

from recognition.forms.controls import Controls, controls_of
from recognition.forms.groups import is_hidden, is_in_menu
from recognition.matching.candidates import Candidate, candidates
from recognition.matching.drawn import buttons_suggest_widgets, widgets_for
from recognition.matching.fitness import FieldReading
from recognition.matching.form_features import Measured, PageContext
from recognition.matching.scorer import Terms, chance, weigh, with_rules
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import Method

DOUBTFUL = 0.1  # the score below which a form is plainly something else
_CLEAR = 0.9
_HOPELESS = -3.0  # log-odds that the rest of the page cannot bring near the threshold
_CHIEF_ROLES = 3


@dataclass(frozen=True)
class Scored:
    """A candidate with its score, and the terms that it is the sum of."""

    measured: Measured
    score: float
    terms: Terms
    template: str | None  # the nearest
    method: Method = Method.FULL


def score_forms(page: Page, topic: Topic, controls: Controls | None = None) -> list[Scored]:
    """Return the page's forms, best first. Widgets are costly to find, and sought only if real fields fall short."""
    reading = FieldReading(controls or controls_of(page), topic)
    context = PageContext(page, reading)
    scored = _score_fully(reading, context)
    if topic.anchors and (widgets := _missing_widgets(scored, reading, context)):
        with_widgets = _score_fully(reading.with_widgets(widgets), context)
        if with_widgets and (not scored or _merit(with_widgets[0]) > _merit(scored[0])):
            return with_widgets
    return scored


def _missing_widgets(scored: list[Scored], reading: FieldReading, context: PageContext) -> dict[Element, str]:
    topic, root = reading.topic, context.page.root
    if not scored or scored[0].score <= DOUBTFUL:
        is_likely = context.is_on_subject or context.is_app_on_subject or buttons_suggest_widgets(reading)
        has_a_date = any(field.kind == "date" for field in reading.controls.fields)
        is_worth_it = is_likely or has_a_date or context.deserves_care
        return widgets_for(reading, topic.roles, root, is_likely) if is_worth_it else {}
    best = scored[0].measured.candidate
    if scored[0].score < max(topic.threshold, _CLEAR) or len(best.anchors) < len(topic.anchors):
        return widgets_for(reading, topic.roles, root)
    if best.roles.keys() >= set(topic.roles[:_CHIEF_ROLES]):
        return {}
    around = [best.group.root, *islice(best.group.root.iterancestors(), 4)][-1]
    return widgets_for(reading, [role for role in topic.roles if role not in best.roles], around)


def _score_fully(reading: FieldReading, context: PageContext) -> list[Scored]:
    found = candidates(reading, with_care=not reading.topic.anchors or context.deserves_care)
    return sorted((_best_grouping(groupings, context) for groupings in found), key=_rank)


def _best_grouping(groupings: list[Candidate], context: PageContext) -> Scored:
    """Return the one that scores best. Of clear matches, one with all the chief roles comes first."""
    scored = [_score(Measured(candidate, context)) for candidate in groupings]
    return max(scored, key=lambda one: (_merit(one), round(one.score, 2), len(one.measured.candidate.roles)))


def _score(measured: Measured) -> Scored:
    topic = measured.topic
    wording = measured.wording if topic.weighs_wording else {}
    terms = weigh(topic, with_rules(topic, measured.features | wording))
    if topic.weighs_page and sum(terms.values()) > _HOPELESS:
        measured.read_whole_page()
        terms = weigh(topic, with_rules(topic, measured.features | wording))
    return Scored(measured, round(chance(sum(terms.values())), 4), terms, measured.template)


def _merit(scored: Scored) -> tuple[float, int]:
    """Return its score, as far as that tells forms apart, and how many of the chief roles it has."""
    candidate = scored.measured.candidate
    return min(scored.score, _CLEAR), len(candidate.roles.keys() & candidate.reading.topic.roles[:_CHIEF_ROLES])


def _rank(scored: Scored) -> tuple[float, int, bool, int, bool]:
    """Of clear matches, the best has plainly named anchors, is in view, has the chief roles, and comes first."""
    candidate, (score, chief) = scored.measured.candidate, _merit(scored)
    return -score, -candidate.count_clear_anchors(), is_hidden(candidate.core()), -chief, is_in_menu(candidate.group)
