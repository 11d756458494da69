"""The pages that wait for a mark, and those that have one."""

from dataclasses import dataclass

from sqlalchemy import func, select

from storage.database import Database
from storage.queries.paging import ListOrder, Row, RowPage, Window, read_moment, read_page, with_id
from storage.reviews import IS_WAITING, kept_html
from storage.schema import reviews

_LISTED = select(*(column for column in reviews.c if column is not reviews.c.html))
_DISTANCE = func.abs(reviews.c.score - reviews.c.threshold)
_LATEST_FIRST = ListOrder(reviews.c.marked_at, reviews.c.id, read_moment, descending=True)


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


def waiting_reviews(database: Database, limit: int, after: Row | None = None) -> list[Row]:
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


def get_review(database: Database, review_id: int) -> Row | None:
    """With its `html`, which is empty if the page was not kept."""
    found = database.rows(with_id(select(reviews), review_id))
    return found[0] | {"html": kept_html(found[0]["html"])} if found else None
