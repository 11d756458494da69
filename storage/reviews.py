"""Doubtful pages, kept for a person to mark, and the marks."""

import zlib
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, delete, func, select, update

from storage.database import Connection, Database, upsert
from storage.schema import events, now, results, reviews

MAX_UNMARKED = 2000  # for each topic; each holds a whole page
NO_PAGE = b""  # the `html` of a result that was never in doubt, and was marked wrong on its own page


@dataclass(frozen=True)
class Doubt:
    host: str
    fingerprint: str
    url: str
    title: str
    score: float
    threshold: float
    html: str


def keep_doubt(connection: Connection, topic: str, doubt: Doubt) -> None:
    unmarked = select(func.count()).where(reviews.c.topic == topic, reviews.c.has_form.is_(None))
    if connection.execute(unmarked).scalar_one() < MAX_UNMARKED:
        row = asdict(doubt) | {"html": zlib.compress(doubt.html.encode(errors="replace"), 1)}
        connection.execute(
            upsert(connection, reviews).on_conflict_do_nothing(), row | {"topic": topic, "seen_at": now()}
        )


def known_forms(connection: Connection, topic: str) -> dict[tuple[str, str], bool | None]:
    """The mark, or None, of each doubtful form by its host and fingerprint."""
    query = select(reviews.c.host, reviews.c.fingerprint, reviews.c.has_form).where(reviews.c.topic == topic)
    return {(host, fingerprint): mark for host, fingerprint, mark in connection.execute(query)}


def marked_pages(database: Database, topic: str) -> list[tuple[str, bool]]:
    """Each marked page's HTML, and whether it has the topic's form."""
    query = select(reviews.c.html, reviews.c.has_form).where(reviews.c.topic == topic, reviews.c.has_form.is_not(None))
    with database.read() as connection:
        found = connection.execute(query.where(reviews.c.html != NO_PAGE).order_by(reviews.c.id))
        return [(zlib.decompress(html).decode(), mark) for html, mark in found]


def set_mark(database: Database, review_id: int, has_form: bool | None) -> None:
    """None takes the mark back, with all that it did. A form below the threshold is for the caller to save."""
    with database.write() as connection:
        if review := connection.execute(select(reviews).where(reviews.c.id == review_id)).first():
            _mark(connection, review, has_form)


def reject_result(database: Database, result_id: int) -> int | None:
    """Mark a result wrong, whether or not it was in doubt. Gives the id of its review."""
    with database.write() as connection:
        result = connection.execute(select(results).where(results.c.id == result_id)).first()
        if result is None:
            return None
        form = {"topic": result.topic, "host": result.host, "fingerprint": result.fingerprint}
        page = {"url": result.url, "title": result.title, "score": result.score, "seen_at": result.last_seen}
        row = form | page | {"threshold": 0, "html": NO_PAGE}
        connection.execute(upsert(connection, reviews).on_conflict_do_nothing(), row)
        review = connection.execute(select(reviews).filter_by(**form)).one()
        _mark(connection, review, False)
        return int(review.id)


def _mark(connection: Connection, review: Row[Any], has_form: bool | None) -> None:
    this = reviews.c.id == review.id
    if review.html == NO_PAGE and has_form is not False:
        connection.execute(delete(reviews).where(this))
    else:
        marked_at = None if has_form is None else now()
        connection.execute(update(reviews).where(this).values(has_form=has_form, marked_at=marked_at))
    if review.has_form and not has_form and review.score < review.threshold:
        _withdraw_result(connection, review)
    connection.execute(update(results).where(_same_form(review)).values(rejected=has_form is False))


def _same_form(row: Row[Any]) -> ColumnElement[bool]:
    return and_(results.c.topic == row.topic, results.c.host == row.host, results.c.fingerprint == row.fingerprint)


def _withdraw_result(connection: Connection, review: Row[Any]) -> None:
    """Only one that the mark made. What a crawl found stays."""
    by_hand = events.c.kind.in_(["new", "recognised"]), events.c.run_id.is_(None)
    made = select(results.c.id).join(events).where(_same_form(review), *by_hand)
    numbers = connection.scalars(made).all()
    connection.execute(delete(events).where(events.c.result_id.in_(numbers)))
    connection.execute(delete(results).where(results.c.id.in_(numbers)))
