"""What a mark does, and the form that it is about."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from crawler.home import learned_topics
from crawler.monitor.saving import save_form
from crawler.monitor.settle import refresh_stale
from recognition.errors import InputError
from recognition.forms.signature import same_form
from recognition.judge import form_with, judge
from recognition.page import Page, parse_page
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict, Signature, Verdict
from storage.database import Database
from storage.queries.paging import Row
from storage.reviews import get_review, set_mark


@dataclass(frozen=True)
class Judged:
    topic: Topic
    page: Page
    verdict: Verdict
    form: FormVerdict


def judge_again(review: Row) -> Judged:
    """The doubtful form in its kept page. The topic may have been learned anew since."""
    topic, page = load_topic(review["topic"], learned_topics()), parse_page(review["html"], url=review["url"])
    verdict = judge(page, topic, threshold=0)
    form = same_form(Signature(**review["signature"]), verdict.forms, lambda one: one.signature)
    if form is None:
        raise InputError(f"the topic {topic.name} no longer finds a form in this page")
    return Judged(topic, page, replace(verdict, forms=[]), form)


def with_current_score(database: Database, review: Row) -> Row:
    """The stored score may be by an earlier version of the topic. It stays if the page or the topic is gone."""
    with suppress(InputError):
        if (score := _score(database, review["id"], load_topic(review["topic"], learned_topics()))) is not None:
            return review | {"score": score}
    return review


@lru_cache(maxsize=5000)
def _score(database: Database, review_id: int, topic: Topic) -> float | None:
    review = get_review(database, review_id)
    if not (review and review["html"]):
        return None
    page = parse_page(review["html"], url=review["url"])
    scored = judge(page, topic) if topic.matches_pages else form_with(Signature(**review["signature"]), page, topic)
    return scored.score if scored else 0.0


def mark(database: Database, review: Row, has_form: bool | None) -> None:
    """None takes the mark back."""
    # Judged first, so that a page which cannot become a result is not left marked as one.
    is_missed = has_form and review["score"] < review["threshold"]
    missed = judge_again(review) if is_missed else None
    made = missed and save_form(database, missed.topic, review["url"], missed.page, missed.verdict, missed.form)
    set_mark(database, review["id"], has_form, made or None)
    refresh_stale(database)
