"""The pages of the forms that matched or nearly did, and a person's marks on them. Doubtful ones wait for one."""

import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from sqlalchemy import Row, Text, and_, bindparam, cast, delete, func, insert, or_, select, update

from recognition.verdict import FormVerdict, Signature, Verdict
from storage.database import Connection, Database, among, batches, execute_each, upsert
from storage.queries.paging import ListOrder, RowPage, Window, read_moment, read_page, with_id
from storage.schema import events, now, observations, offers, results, reviews
from storage.sites.answers import mark_stale
from storage.text.storable import storable

if TYPE_CHECKING:
    from recognition.page import Page

MAX_UNMARKED = 2000  # for each topic, of doubtful forms and again of clear ones; each holds a whole page
NO_PAGE = b""  # the `html` of a result whose page was not kept, and that was marked wrong
_DOUBTFUL_ODDS = 9  # times the threshold's, either way: from 0.1 to 0.9 around 0.5
_PAGES_AT_ONCE = 50


def is_doubtful(score: Any, threshold: Any) -> Any:
    """Whether a score is near the threshold. It takes numbers, or columns to make a condition of."""
    above, below = score * (1 - threshold), threshold * (1 - score)
    return (above <= _DOUBTFUL_ODDS * below) & (below <= _DOUBTFUL_ODDS * above)


IS_WAITING = and_(reviews.c.has_form.is_(None), is_doubtful(reviews.c.score, reviews.c.threshold))
_LISTED = select(*(column for column in reviews.c if column is not reviews.c.html))
_DISTANCE = func.abs(reviews.c.score - reviews.c.threshold)
_LATEST_FIRST = ListOrder(reviews.c.marked_at, reviews.c.id, read_moment, descending=True)


@dataclass(frozen=True)
class Doubt:
    """A form that a person may come to mark, with its page."""

    host: str
    fingerprint: str
    url: str
    title: str
    score: float
    threshold: float
    html: str
    signature: Signature


def doubt_about(url: str, page: "Page", verdict: Verdict, form: FormVerdict) -> Doubt:
    host = urlsplit(url).netloc or unquote(urlsplit(url).path)
    return Doubt(host, form.fingerprint, url, page.title, form.score, verdict.threshold, page.html, form.signature)


@dataclass(frozen=True)
class KeptForm:
    """A form whose page was kept, or that was marked."""

    id: int
    url: str
    title: str
    signature: Signature
    html: str  # empty if the page was not kept
    mark: bool | None
    is_result: bool  # and not gone
    fields: dict[str, Any] | None  # the result's, as is the next
    action: str | None


def keep_doubt(connection: Connection, topic: str, doubt: Doubt, result_id: int | None = None) -> None:
    alike = IS_WAITING if is_doubtful(doubt.score, doubt.threshold) else ~IS_WAITING
    unmarked = select(func.count()).where(reviews.c.topic == topic, reviews.c.has_form.is_(None), alike)
    if connection.execute(unmarked).scalar_one() < MAX_UNMARKED:
        row = asdict(doubt) | {"topic": topic, "seen_at": now(), "result_id": result_id}
        row |= storable({"signature": doubt.signature._asdict(), "title": doubt.title})
        row["html"] = zlib.compress(doubt.html.encode(errors="replace"), 1)
        connection.execute(upsert(connection, reviews).on_conflict_do_nothing(), row)


def reviewed_forms(connection: Connection, topic: str) -> set[object]:
    """Return the URL of each kept form, and its host together with its fingerprint."""
    rows = connection.execute(select(*reviews.c["url", "host", "fingerprint"]).filter_by(topic=topic)).all()
    return {row.url for row in rows} | {(row.host, row.fingerprint) for row in rows}


def without_result(connection: Connection, topic: str, urls: Collection[str] | None) -> Sequence[Row[Any]]:
    """Return the kept forms that are not known to be a result, without their pages."""
    query = select(*reviews.c["id", "url", "signature", "has_form"]).filter_by(topic=topic, result_id=None)
    return connection.execute(query.where(among(reviews.c.url, urls))).all()


def tie_to_results(connection: Connection, result_of_review: Mapping[int, int]) -> None:
    rows = ({"review": review, "result_id": result} for review, result in result_of_review.items())
    execute_each(connection, update(reviews).where(reviews.c.id == bindparam("review")), rows)


def _kept_html(stored: bytes) -> str:
    return zlib.decompress(stored).decode() if stored else ""


def kept_forms(database: Database, topic: str) -> Iterator[KeptForm]:
    """The latest marks first. The pages are read a few at a time."""
    latest_first = reviews.c.marked_at.desc().nulls_last(), reviews.c.id
    numbers = database.values(select(reviews.c.id).filter_by(topic=topic).order_by(*latest_first))
    is_its_result = and_(results.c.id == reviews.c.result_id, results.c.status != "gone")
    of_result = results.c.id.is_not(None).label("is_result"), results.c.fields, results.c.action
    query = select(*reviews.c["id", "url", "title", "signature", "html"], reviews.c.has_form.label("mark"), *of_result)
    query = query.outerjoin(results, is_its_result).order_by(*latest_first)
    for batch in batches(numbers, _PAGES_AT_ONCE):
        for row in database.rows(query.where(reviews.c.id.in_(batch))):
            row |= {"signature": Signature(**row["signature"]), "html": _kept_html(row["html"])}
            yield KeptForm(**row)


def set_scores(database: Database, scores: Mapping[int, float], threshold: float | None = None) -> None:
    """`scores` are by review."""
    change = update(reviews).where(reviews.c.id == bindparam("number"), reviews.c.html != NO_PAGE)
    if threshold is not None:
        change = change.values(threshold=threshold)
    with database.write() as connection:
        execute_each(connection, change, ({"number": number, "score": score} for number, score in scores.items()))


def set_mark(database: Database, review_id: int, has_form: bool | None, result_id: int | None = None) -> None:
    """None takes the mark back, with all that it did. `result_id` is of a result that the caller has made for it."""
    with database.write() as connection:
        if result_id:
            tie_to_results(connection, {review_id: result_id})
        if review := connection.execute(select(reviews).where(reviews.c.id == review_id)).first():
            _mark(connection, review, has_form)


def reject_result(database: Database, result_id: int) -> int | None:
    """Mark one result wrong, whether or not its page was kept. Return the id of its review."""
    with database.write() as connection:
        result = connection.execute(select(results).where(results.c.id == result_id)).first()
        if result is None:
            return None
        its_review = select(reviews).filter_by(result_id=result_id).order_by(reviews.c.has_form.is_(None))
        if connection.execute(its_review).first() is None:
            row = {name: getattr(result, name) for name in ("topic", "host", "url", "title", "score", "signature")}
            row |= {"fingerprint": f"{result.fingerprint}-{result_id}", "seen_at": result.last_seen, "threshold": 0}
            connection.execute(insert(reviews), row | {"html": NO_PAGE, "result_id": result_id})
        review = connection.execute(its_review.limit(1)).one()
        _mark(connection, review, False)
        return int(review.id)


def _mark(connection: Connection, review: Row[Any], has_form: bool | None) -> None:
    this = reviews.c.id == review.id
    if review.html == NO_PAGE and has_form is not False:
        connection.execute(delete(reviews).where(this))
    else:
        marked_at = None if has_form is None else now()
        connection.execute(update(reviews).where(this).values(has_form=has_form, marked_at=marked_at))
    _mark_rows_stale(connection, review)
    if review.result_id is None:
        return
    connection.execute(update(results).filter_by(id=review.result_id).values(rejected=has_form is False))
    if review.has_form and not has_form and review.score < review.threshold:
        _withdraw_result(connection, review.result_id)


def _mark_rows_stale(connection: Connection, review: Row[Any]) -> None:
    """The rows that offer the form must be answered anew. If none does yet, so must those that may lead to it."""
    seeds = select(offers.c.seed).where(offers.c.result_id == (review.result_id or 0))
    if connection.scalar(seeds.limit(1)) is None:
        addresses = (observations.c.url, observations.c.redirect, cast(observations.c.findings, Text))
        names_host = or_(*(one.contains(review.host.removeprefix("www."), autoescape=True) for one in addresses))
        of_topic = observations.c.topic == review.topic
        near = select(observations.c.site).where(of_topic, names_host).correlate(None)
        seeds = select(observations.c.url).where(of_topic, observations.c.site.in_(near))
    mark_stale(connection, review.topic, seeds)


def _withdraw_result(connection: Connection, result_id: int) -> None:
    """Only if the mark made it. What a crawl found by its score stays."""
    first = connection.execute(select(events).filter_by(result_id=result_id).order_by(events.c.id).limit(1)).first()
    if first and (first.kind == "recognised" or first.run_id is None):
        connection.execute(delete(events).filter_by(result_id=result_id))
        connection.execute(delete(results).filter_by(id=result_id))


@dataclass(frozen=True)
class Progress:
    """How far the review has come."""

    waiting: int
    marked: int
    teachable: list[str]  # the topics that have a mark to learn from


def review_progress(database: Database) -> Progress:
    [waiting] = database.values(select(func.count()).where(IS_WAITING))
    marked = database.values(select(reviews.c.topic).where(reviews.c.has_form.is_not(None)))
    return Progress(waiting, len(marked), sorted(set(marked)))


def waiting_reviews(database: Database, limit: int, after: dict[str, Any] | None = None) -> list[dict[str, Any]]:
    """The nearest to the threshold first. With `after` the list starts behind that one and goes round."""
    query = _LISTED.where(IS_WAITING)
    if after:
        distance = abs(after["score"] - after["threshold"])
        passed = (distance > _DISTANCE) | ((distance == _DISTANCE) & (reviews.c.id < after["id"]))
        query = query.where(reviews.c.id != after["id"]).order_by(passed)
    return database.rows(query.order_by(_DISTANCE, reviews.c.id).limit(limit))


def page_of_marks(database: Database, window: Window) -> RowPage:
    with database.read() as connection:
        return read_page(connection, _LISTED.where(reviews.c.has_form.is_not(None)), _LATEST_FIRST, window)


def get_review(database: Database, review_id: int) -> dict[str, Any] | None:
    """With its `html`, which is empty if the page was not kept."""
    found = database.rows(with_id(select(reviews), review_id))
    return found[0] | {"html": _kept_html(found[0]["html"])} if found else None
