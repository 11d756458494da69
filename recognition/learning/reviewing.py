"""Correcting any topic with review marks, without harm to what it already gets right."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from recognition.learning.example_pages import EXAMPLES, ExamplePage, labelled, read_examples
from recognition.learning.fitting import Label, fit, held_out_log_odds
from recognition.learning.measuring import ordinary_forms, sketch_page
from recognition.learning.metrics import Counts, count
from recognition.matching.scorer import chance, log_odds, log_odds_of
from recognition.page import parse_page
from recognition.topics.matrices import FORMS
from recognition.topics.topic import Features, Topic

_TRUST_IN_MARKS, _TRUST_IN_RESULTS = 10.0, 0.5  # beside one of the topic's own examples
_INSISTENT_ROUNDS, _DEFENSIVE_ROUNDS = 4, 6
_INSISTENCE, _DEFENCE = 2.5, 6.0  # how the trust grows in a mark that is not yet learned, and in a page that is harmed
_MARGIN = 0.5  # log-odds by which a defended page is to stay on its side
_FREEDOM_OF_WORDS, _FREEDOM_OF_CUES, _FREEDOM_OF_TEXT = 1.2, 0.6, 0.1
_MANY_FORMS, _UNSEEN_USES = 600, 0.25


@dataclass(frozen=True)
class Adjustment:
    """What review marks change in a topic's weights, and how it judges before and after."""

    changes: dict[str, float]  # to the topic without any marks
    marks_before: Counts  # by the topic that is in use, as are the examples before
    marks_after: Counts
    marks_held_out: Counts  # each judged by weights that were fitted on the other marks
    examples_before: Counts
    examples_after: Counts
    set_aside: list[str]  # the marked pages that could not be learned without harm

    @property
    def is_worse(self) -> bool:
        """Whether the topic that is in use has more marks right, or as many and more examples."""
        after = self.marks_after.right, self.examples_after.right
        return after < (self.marks_before.right, self.examples_before.right)


def correct(in_use: Topic, marks: Sequence[ExamplePage], results: Sequence[ExamplePage]) -> Adjustment:
    """Fit the topic, without its earlier corrections, on its own examples and `marks` together."""
    topic = in_use.without_marks()
    own, marks, results = ([one.with_rules(topic) for one in part] for part in (_own_examples(topic), marks, results))
    contest = _Contest(topic, own, results)
    trusts = contest.settle(marks)
    changes = contest.changes_from(marks, trusts)
    corrected = topic.changed_by(changes)
    held_out = held_out_log_odds(marks, lambda others: topic.changed_by(contest.changes_from(others, trusts)))
    return Adjustment(
        changes,
        marks_before=contest.counts(in_use, marks),
        marks_after=contest.counts(corrected, marks),
        marks_held_out=count(labelled(held_out, marks), contest.cut),
        examples_before=contest.counts(in_use, own),
        examples_after=contest.counts(corrected, own),
        set_aside=[mark.name for mark in contest.misjudged(corrected, marks)],
    )


Trusts = dict[ExamplePage, float]


class _Contest:
    """Marks against what a topic gets right. Its examples and unmarked results ask for the scores that they have."""

    def __init__(self, topic: Topic, own: Sequence[ExamplePage], results: Sequence[ExamplePage]) -> None:
        self._topic, self._own, self._results = topic, own, results
        self.cut = log_odds_of(topic.threshold)
        self._steady = _as_scored(topic, own, 1.0) + _as_scored(topic, results, _TRUST_IN_RESULTS)
        uses = Counter(name for label in self._steady for name in label.form)
        self._freedom = partial(_freedom, uses, len(self._steady))
        self._known = {*own, *results}
        self._wrong_before = set(self.misjudged(topic, [*own, *results]))

    def settle(self, marks: Sequence[ExamplePage]) -> Trusts:
        """Return the trust in each mark and each defended page with which most marks are learned without harm.

        Each page has a trust of its own, so that a hard mark costs the others nothing.
        """
        trusts = dict.fromkeys(marks, _TRUST_IN_MARKS)
        outcomes: list[tuple[Trusts, list[ExamplePage]]] = [({}, self.misjudged(self._topic, marks))]
        for _ in range(_INSISTENT_ROUNDS):
            outcomes += self._without_harm(marks, trusts)
            if not (wrong := outcomes[-1][1]):
                return outcomes[-1][0]
            trusts |= outcomes[-1][0] | {mark: trusts[mark] * _INSISTENCE for mark in wrong}
        # A mark that stays unlearned would still pull at the pages that are like it.
        best, wrong = min(outcomes, key=lambda outcome: len(outcome[1]))
        set_aside = self._without_harm(marks, best | dict.fromkeys(wrong, 0.0))
        return min([*set_aside, (best, wrong)], key=lambda outcome: len(outcome[1]))[0]

    def _without_harm(self, marks: Sequence[ExamplePage], trusts: Trusts) -> list[tuple[Trusts, list[ExamplePage]]]:
        """Defend harmed pages until there is none. Return the trusts and the marks left wrong, or nothing."""
        for _ in range(_DEFENSIVE_ROUNDS):
            corrected = self._topic.changed_by(self.changes_from(marks, trusts))
            if not (harmed := self._harmed(corrected, marks, trusts)):
                return [(dict(trusts), self.misjudged(corrected, marks))]
            trusts = trusts | {page: trusts.get(page, 1.0) * _DEFENCE for page in harmed}
        return []

    def changes_from(self, marks: Sequence[ExamplePage], trusts: Trusts) -> dict[str, float]:
        labels = [Label(form, one.has_form, trusts[one]) for one in marks if trusts.get(one) for form in one.forms]
        for page in (page for page in trusts if page in self._known):
            labels += [Label(form, self._safe_chance(page, form), trusts[page]) for form in page.forms]
        return fit(self._topic, self._steady + labels, self._freedom)

    def _safe_chance(self, page: ExamplePage, form: Features) -> float:
        score = log_odds(self._topic, form)
        if not page.has_form:
            return chance(min(score, self.cut - _MARGIN))
        return chance(max(score, self.cut + _MARGIN) if score >= self.cut else score)

    def _harmed(self, corrected: Topic, marks: Sequence[ExamplePage], trusts: Trusts) -> list[ExamplePage]:
        examples, results = (
            [page for page in self.misjudged(corrected, pages) if page not in self._wrong_before]
            for pages in (self._own, self._results)
        )
        if len(results) > sum(not mark.has_form for mark in marks):
            return examples + results
        # A result that still goes after one defence may be a wrong one's twin. Each mark may take one along.
        return examples + [page for page in results if page not in trusts]

    def misjudged(self, topic: Topic, pages: Sequence[ExamplePage]) -> list[ExamplePage]:
        return [page for page in pages if (page.log_odds(topic) >= self.cut) != page.has_form]

    def counts(self, topic: Topic, pages: Sequence[ExamplePage]) -> Counts:
        return count([(page.log_odds(topic), page.has_form) for page in pages], self.cut)


def _own_examples(topic: Topic) -> list[ExamplePage]:
    """Return the topic's stored examples, or else its template forms and the ordinary forms that it refuses."""
    examples = read_examples(topic.folder / EXAMPLES)
    if topic.base and not examples:
        examples = read_examples(topic.base.folder / EXAMPLES)
    if examples or topic.matches_pages:
        return examples
    files = sorted(topic.folder.glob(f"{FORMS}/*.html"))
    templates = [sketch_page(file.name, parse_page(file.read_bytes()), topic).example(0) for file in files]
    ordinary = [ExamplePage("", [form], None) for form in ordinary_forms(topic)]
    cut = log_odds_of(topic.threshold)
    return templates + [one for one in ordinary if one.with_rules(topic).log_odds(topic) < cut]


def _as_scored(topic: Topic, examples: Sequence[ExamplePage], trust: float) -> list[Label]:
    return [Label(form, chance(log_odds(topic, form)), trust) for example in examples for form in example.forms]


def _freedom(uses: Counter[str], known_forms: int, feature: str) -> float:
    """What many forms have is not what a mark is about, and would move every score.

    Among few known forms even a common feature may be missing, so there all features are held more firmly.
    """
    expected_uses = (uses[feature] + _UNSEEN_USES) * max(_MANY_FORMS / max(known_forms, 1), 1)
    freedom = _FREEDOM_OF_WORDS if "=" in feature else _FREEDOM_OF_CUES
    if feature.startswith("page="):  # a page has hundreds of words, most of which say nothing
        freedom = _FREEDOM_OF_TEXT
    return freedom / math.sqrt(1 + expected_uses)
