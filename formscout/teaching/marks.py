"""What review marks teach a topic, tried on the pages that the database keeps."""

import json
from collections.abc import Container
from dataclasses import dataclass, replace
from html import escape

from crawler.home import learned_topics
from recognition.judge import form_with
from recognition.learning.example_pages import ExamplePage
from recognition.learning.measuring import features_of
from recognition.learning.reviewing import Adjustment, correct
from recognition.learning.topic_writing import remove_correction, save_correction
from recognition.matching.page_features import MeasuredPage
from recognition.matching.scorer import chance
from recognition.page import parse_page
from recognition.topics.folder import MARKS, load_topic
from recognition.topics.topic import Topic
from storage.database import Database
from storage.reviews import KeptForm, kept_forms, set_scores

_MAX_MARKS = 1000
Effect = tuple[str, float, float]  # a kept page's URL, its score under the topic as it is now, and after a correction


@dataclass(frozen=True)
class Proposal:
    """A correction that is not yet saved, and what it would do to the unmarked pages."""

    topic: Topic  # as it is now
    marks: dict[int, bool]  # by review, as are the scores
    scores: dict[int, float]
    correction: Adjustment
    results: int
    lost: list[Effect]
    gained: list[Effect]

    def save(self, database: Database) -> None:
        if self.marks:
            save_correction(learned_topics() / self.topic.name, self.topic, self.correction.changes, self.marks)
        else:
            remove_correction(self.topic)
        set_scores(database, self.scores)


def propose(database: Database, topic: Topic, only: Container[int] | None = None) -> Proposal:
    """Learn from all the marks, or from `only` those reviews. An earlier correction leaves no trace."""
    untaught = topic.without_marks()
    forms = [(replace(form, html=""), _example(form, untaught)) for form in kept_forms(database, topic.name)]
    marked = [(form, one) for form, one in forms if form.mark is not None and (only is None or form.id in only)]
    results = [one for form, one in forms if form.mark is None and form.is_result]
    correction = correct(topic, [one for _, one in marked[:_MAX_MARKS]], results)
    corrected = untaught.changed_by(correction.changes)
    marks = {form.id: bool(form.mark) for form, _ in marked[:_MAX_MARKS]}
    proposal = Proposal(topic, marks, {}, correction, len(results), [], [])
    for form, example in forms:
        before, after = _score(example, topic), _score(example, corrected)
        proposal.scores[form.id] = after
        if form.mark is None and form.is_result and before >= topic.threshold > after:
            proposal.lost.append((form.url, before, after))
        elif form.mark is None and before < topic.threshold <= after:
            proposal.gained.append((form.url, before, after))
    return proposal


def unlearn(database: Database, name: str, review_id: int, new_mark: bool | None) -> None:
    """If the topic has learned from a mark that is about to change, correct it again without that mark."""
    file = learned_topics() / name / MARKS
    learned = {int(number): mark for number, mark in json.loads(file.read_bytes()).items()} if file.exists() else {}
    if learned.pop(review_id, new_mark) != new_mark:
        propose(database, load_topic(name, learned_topics()), only=learned).save(database)


def rescore(database: Database, topic: Topic) -> None:
    """Bring the review queue up to date with a topic that has been replaced."""
    forms = kept_forms(database, topic.name)
    scores = {form.id: _score(_example(form, topic), topic) for form in forms}
    set_scores(database, scores, topic.threshold)


def _example(form: KeptForm, topic: Topic) -> ExamplePage:
    page, wanted = parse_page(form.html or _page_like(form), url=form.url), None if form.mark is False else 0
    if topic.matches_pages:
        return ExamplePage(form.url, [MeasuredPage(page, topic).all_features], wanted)
    scored = form_with(form.signature, page, topic)
    return ExamplePage(form.url, [features_of(scored.measured)] if scored else [], wanted)


def _page_like(form: KeptForm) -> str:
    """For a result whose page was not kept: a page with what is known of it, its title, address and chief fields."""
    fields = "".join(
        f'<label>{escape(field["label"] or "")}<input name="{escape(field["name"] or "")}"></label>'
        for field in (form.fields or {}).values()
    )
    return f'<title>{escape(form.title)}</title><form action="{escape(form.action or "")}">{fields}</form>'


def _score(example: ExamplePage, topic: Topic) -> float:
    return round(chance(example.with_rules(topic).log_odds(topic)), 4)
