"""The scores that kept pages have now. The stored ones may come from an earlier version of their topic."""

from collections.abc import Sequence
from functools import lru_cache

from crawler.home import learned_topics
from recognition.errors import InputError
from recognition.judge import form_with
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from recognition.verdict import Signature
from storage.database import Database
from storage.queries.doubts import get_review
from storage.queries.paging import Row


def with_current_scores(database: Database, reviews: Sequence[Row]) -> list[Row]:
    """A review keeps its stored score if its page was not kept, or its topic has been removed."""
    topics = {name: _topic(name) for name in {review["topic"] for review in reviews}}
    current = []
    for review in reviews:
        topic = topics[review["topic"]]
        score = _score(database, review["id"], topic) if topic else None
        current.append(review if score is None else {**review, "score": score})
    return current


def _topic(name: str) -> Topic | None:
    try:
        return load_topic(name, learned_topics())
    except InputError:
        return None


@lru_cache(maxsize=5000)
def _score(database: Database, review_id: int, topic: Topic) -> float | None:
    review = get_review(database, review_id)
    if not (review and review["html"]):
        return None
    scored = form_with(Signature(**review["signature"]), parse_page(review["html"], url=review["url"]), topic)
    return scored.score if scored else 0.0
