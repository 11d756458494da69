"""Pages that start after a given row, so the last costs what the first does and a crawl cannot shift them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, literal, tuple_

from storage.database import Connection

MAX_ID = 2**31 - 1
Row = dict[str, Any]


class BadCursor(ValueError):
    def __init__(self) -> None:
        super().__init__("`after` and `before` take a place that an earlier page of the same list gave")


@dataclass(frozen=True)
class Order:
    key: ColumnElement[Any]
    id: ColumnElement[int]  # breaks ties
    read_key: Callable[[str], Any]  # from its text in a cursor
    descending: bool

    def clauses(self, backwards: bool = False) -> list[ColumnElement[Any]]:
        return [part.desc() if self.descending != backwards else part.asc() for part in (self.key, self.id)]

    def beyond(self, cursor: str, backwards: bool) -> ColumnElement[bool]:
        number, _, key = cursor.partition("_")
        try:
            if not 0 <= int(number) <= MAX_ID or "\0" in key:
                raise ValueError
            edge = tuple_(literal(self.read_key(key), self.key.type), literal(int(number)))
        except (ValueError, OverflowError):
            raise BadCursor from None
        place = tuple_(self.key, self.id)
        return place < edge if self.descending != backwards else place > edge


@dataclass(frozen=True)
class Window:
    limit: int = 50
    after: str | None = None
    before: str | None = None


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    previous: str | None = None  # the `before` of the page before, if there is one
    next: str | None = None  # the `after` of the next


def read_page(connection: Connection, query: Select[Any], order: Order, window: Window) -> Page:
    """`query` must select a column called `id`."""
    backwards = bool(window.before)
    if cursor := window.before or window.after:
        query = query.where(order.beyond(cursor, backwards))
    query = query.add_columns(order.key.label("key")).order_by(*order.clauses(backwards)).limit(window.limit + 1)
    found = [dict(row) for row in connection.execute(query).mappings()]
    rows = found[: window.limit][:: -1 if backwards else 1]
    cursors = [_cursor(row["id"], row.pop("key")) for row in rows]
    if not rows:
        return Page(rows)
    more = len(found) > window.limit
    has_previous, has_next = (more, True) if backwards else (bool(cursor), more)
    return Page(rows, cursors[0] if has_previous else None, cursors[-1] if has_next else None)


def read_moment(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


def _cursor(number: int, key: object) -> str:
    return f"{number}_{key:%Y%m%dT%H%M%S.%fZ}" if isinstance(key, datetime) else f"{number}_{key}"


def is_id(number: int) -> bool:
    """Whether a row could have it. A database may refuse a larger number rather than find nothing."""
    return 0 < number <= MAX_ID
