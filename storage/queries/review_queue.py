"""The pages that wait for a mark, and those that have one."""

import zlib
from dataclasses import dataclass

from sqlalchemy import func, select

from storage.database import Database
from storage.queries.paging import ListOrder, Row, RowPage, Window, is_id, read_moment, read_page
from storage.reviews import IS_WAITING
from storage.schema import reviews

_LISTED = select(*(column for column in reviews.c if column is not reviews.c.html))
_DISTANCE = func.abs(reviews.c.score - reviews.c.threshold)
_LATEST_FIRST = ListOrder(reviews.c.marked_at, reviews.c.id, read_moment, descending=True)


@dataclass(frozen=True)
class Progress:
    waiting: int
    marked: int
    teachable: list[str]  # the topics that have a mark to learn from


def review_progress(database: Database) -> Progress:
    with database.read() as connection:
        is_marked = reviews.c.has_form.is_not(None)
        waiting, marked = connection.execute(
            select(func.count().filter(IS_WAITING), func.count().filter(is_marked))
        ).one()
        return Progress(
            waiting, marked, sorted(connection.scalars(select(reviews.c.topic).where(is_marked).distinct()))
        )


def waiting_reviews(database: Database, limit: int, after: Row | None = None) -> list[Row]:
    """The nearest to the threshold first. With `after` the list starts behind that one and goes round."""
    query = _LISTED.where(IS_WAITING)
    if after:
        distance = abs(after["score"] - after["threshold"])
        passed = (distance > _DISTANCE) | ((distance == _DISTANCE) & (reviews.c.id < after["id"]))
        query = query.where(reviews.c.id != after["id"]).order_by(passed)
    with database.read() as connection:
        return [
            dict(row) for row in connection.execute(query.order_by(_DISTANCE, reviews.c.id).limit(limit)).mappings()
        ]


def page_of_marks(database: Database, window: Window) -> RowPage:
    with database.read() as connection:
        return read_page(connection, _LISTED.where(reviews.c.has_form.is_not(None)), _LATEST_FIRST, window)


def get_review(database: Database, review_id: int) -> Row | None:
    """With its `html`, which is empty if the page was not kept."""
    if not is_id(review_id):
        return None
    with database.read() as connection:
        row = connection.execute(select(reviews).where(reviews.c.id == review_id)).mappings().first()
    if row is None:
        return None
    return {**row, "html": zlib.decompress(row["html"]).decode() if row["html"] else ""}
