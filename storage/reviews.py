"""The pages of the forms that matched or nearly did, and a person's marks on them. Doubtful ones wait for one."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, bindparam, delete, func, or_, select, update

from storage.crawl.rechecks import forget_validators
from storage.database import Connection, Database, upsert
from storage.schema import events, now, results, reviews

MAX_UNMARKED = 2000  # for each topic, of doubtful forms and again of clear ones; each holds a whole page
NO_PAGE = b""  # the `html` of a result whose page was not kept, and that was marked wrong
_DOUBTFUL_ODDS = 9  # times the threshold's, either way: from 0.1 to 0.9 around 0.5
_PAGES_AT_ONCE = 50


def is_doubtful(score: Any, threshold: Any) -> Any:
    """Whether a score is near the threshold. It takes numbers, or columns to make a condition of."""
    above, below = score * (1 - threshold), threshold * (1 - score)
    return (above <= _DOUBTFUL_ODDS * below) & (below <= _DOUBTFUL_ODDS * above)


IS_WAITING = and_(reviews.c.has_form.is_(None), is_doubtful(reviews.c.score, reviews.c.threshold))


@dataclass(frozen=True)
class Doubt:
    host: str
    fingerprint: str
    url: str
    title: str
    score: float
    threshold: float
    html: str


@dataclass(frozen=True)
class KeptForm:
    id: int
    url: str
    title: str
    fingerprint: str
    html: str  # empty if the page was not kept
    mark: bool | None
    is_result: bool  # and not gone
    fields: dict[str, Any]  # the result's, as is the next
    action: str | None


def keep_doubt(connection: Connection, topic: str, doubt: Doubt) -> None:
    alike = IS_WAITING if is_doubtful(doubt.score, doubt.threshold) else ~IS_WAITING
    unmarked = select(func.count()).where(reviews.c.topic == topic, reviews.c.has_form.is_(None), alike)
    if connection.execute(unmarked).scalar_one() < MAX_UNMARKED:
        row = asdict(doubt) | {"html": zlib.compress(doubt.html.encode(errors="replace"), 1)}
        connection.execute(
            upsert(connection, reviews).on_conflict_do_nothing(), row | {"topic": topic, "seen_at": now()}
        )


def known_forms(connection: Connection, topic: str) -> dict[tuple[str, str], bool | None]:
    """The mark, or None, of each kept form by its host and fingerprint."""
    query = select(reviews.c.host, reviews.c.fingerprint, reviews.c.has_form).where(reviews.c.topic == topic)
    return {(host, fingerprint): mark for host, fingerprint, mark in connection.execute(query)}


def kept_forms(database: Database, topic: str) -> Iterator[KeptForm]:
    """The latest marks first. The pages are read a few at a time."""
    latest_first = reviews.c.marked_at.desc().nulls_last(), reviews.c.id
    with database.read() as connection:
        numbers = connection.scalars(select(reviews.c.id).filter_by(topic=topic).order_by(*latest_first)).all()
    is_its_result = and_(_same_form(reviews.c), results.c.status != "gone")
    columns = reviews, results.c.id.label("result_id"), results.c.fields, results.c.action
    query = select(*columns).outerjoin(results, is_its_result).order_by(*latest_first)
    for start in range(0, len(numbers), _PAGES_AT_ONCE):
        with database.read() as connection:
            rows = connection.execute(query.where(reviews.c.id.in_(numbers[start : start + _PAGES_AT_ONCE]))).all()
        for row in {row.id: row for row in rows}.values():
            html = zlib.decompress(row.html).decode() if row.html else ""
            is_result = row.result_id is not None
            yield KeptForm(
                row.id, row.url, row.title, row.fingerprint, html, row.has_form, is_result, row.fields or {}, row.action
            )


def set_scores(database: Database, scores: Mapping[int, float], threshold: float | None = None) -> None:
    """`scores` are by review."""
    if not scores:
        return
    change = update(reviews).where(reviews.c.id == bindparam("number"), reviews.c.html != NO_PAGE)
    if threshold is not None:
        change = change.values(threshold=threshold)
    with database.write() as connection:
        connection.execute(change, [{"number": number, "score": score} for number, score in scores.items()])


def set_mark(database: Database, review_id: int, has_form: bool | None) -> None:
    """None takes the mark back, with all that it did. A form below the threshold is for the caller to save."""
    with database.write() as connection:
        if review := connection.execute(select(reviews).where(reviews.c.id == review_id)).first():
            _mark(connection, review, has_form)


def reject_result(database: Database, result_id: int) -> int | None:
    """Mark a result wrong, whether or not its page was kept. Gives the id of its review."""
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
    forget_validators(connection, review.host, review.url)  # so that a reply of 304 cannot keep the old judgement


def _same_form(row: Any) -> ColumnElement[bool]:
    return and_(results.c.topic == row.topic, results.c.host == row.host, results.c.fingerprint == row.fingerprint)


def _withdraw_result(connection: Connection, review: Row[Any]) -> None:
    """Only one that the mark made, at once or in a later crawl. What a crawl found by its score stays."""
    by_mark = or_(events.c.kind == "recognised", and_(events.c.kind == "new", events.c.run_id.is_(None)))
    made = select(results.c.id).join(events).where(_same_form(review), by_mark)
    numbers = connection.scalars(made).all()
    connection.execute(delete(events).where(events.c.result_id.in_(numbers)))
    connection.execute(delete(results).where(results.c.id.in_(numbers)))
