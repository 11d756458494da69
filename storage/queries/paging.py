"""Reading a list: as a stream, as counts, or in pages.

A page starts after a given row, so the last costs what the first does and a crawl cannot shift them.
"""

from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, literal, tuple_

from storage.database import Connection, Database

MAX_ID = 2**31 - 1
Row = dict[str, Any]
Rows = Generator[Row, None, None]
Completion = Callable[[Connection, list[Row]], list[Row]]  # adds what other tables hold to a batch of rows


class BadCursor(ValueError):
    """A place in a list that no page gave."""

    def __init__(self) -> None:
        super().__init__("`after` and `before` take a place that an earlier page of the same list gave")


@dataclass(frozen=True)
class ListOrder:
    """The order of a list, and of the places in it."""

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
    """The part of a list that a page is to show."""

    limit: int = 50
    after: str | None = None
    before: str | None = None


@dataclass(frozen=True)
class RowPage:
    """Some rows of a list, and the places of those around them."""

    rows: list[Row]
    previous: str | None = None  # the `before` of the page before, if there is one
    next: str | None = None  # the `after` of the next


@dataclass(frozen=True)
class Tally:
    """How many rows fit a filter, and how many each value of a facet would give, the others staying as they are."""

    total: int
    facets: dict[str, Counter[Any]]

    @property
    def only_gone(self) -> int:
        """Of results: how many gone ones fit, where no other does."""
        return 0 if self.total or self.facets["status"].keys() != {"gone"} else self.facets["status"]["gone"]


def tally_groups(groups: Iterable[Sequence[Any]], chosen: Mapping[str, Collection[Any]]) -> Tally:
    """Add up groups, each a count and then its value for each facet of `chosen`."""
    total, facets = 0, {facet: Counter[Any]() for facet in chosen}
    for count, *values in groups:
        value_of = dict(zip(chosen, values, strict=True))
        missed = {facet for facet, wanted in chosen.items() if wanted and value_of[facet] not in wanted}
        total += 0 if missed else count
        for facet, value in value_of.items():
            if value and missed <= {facet}:
                facets[facet][value] += count
    return Tally(total, facets)


@contextmanager
def scanning(database: Database) -> Iterator[Connection]:
    """Yield a connection that is set up to read many rows."""
    with database.read() as connection:
        if connection.dialect.name == "postgresql":
            # Workers and compiling cost more than they save. With too little memory for a hash of the results that
            # a word finds through their seeds, it would go through them again for every row.
            for setting in ("max_parallel_workers_per_gather = 0", "jit = off", "work_mem = '64MB'"):
                connection.exec_driver_sql(f"SET LOCAL {setting}")
        yield connection


def stream_rows(database: Database, query: Select[Any], complete: Completion | None = None) -> Rows:
    """Yield the rows in constant memory, and all from one moment of the database."""
    with scanning(database) as connection, connection.execute(query.execution_options(yield_per=500)) as found:
        names = list(found.keys())
        for batch in found.partitions():
            rows = [dict(zip(names, row, strict=True)) for row in batch]
            yield from complete(connection, rows) if complete else rows


def read_page(connection: Connection, query: Select[Any], order: ListOrder, window: Window) -> RowPage:
    """`query` must select a column called `id`."""
    backwards = bool(window.before)
    if cursor := window.before or window.after:
        query = query.where(order.beyond(cursor, backwards))
    query = query.add_columns(order.key.label("key")).order_by(*order.clauses(backwards)).limit(window.limit + 1)
    found = [dict(row) for row in connection.execute(query).mappings()]
    rows = found[: window.limit][:: -1 if backwards else 1]
    cursors = [_cursor(row["id"], row.pop("key")) for row in rows]
    if not rows:
        return RowPage(rows)
    more = len(found) > window.limit
    has_previous, has_next = (more, True) if backwards else (bool(cursor), more)
    return RowPage(rows, cursors[0] if has_previous else None, cursors[-1] if has_next else None)


def read_moment(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


def _cursor(number: int, key: object) -> str:
    return f"{number}_{key:%Y%m%dT%H%M%S.%fZ}" if isinstance(key, datetime) else f"{number}_{key}"


def is_id(number: int) -> bool:
    """Whether a row could have it. A database may refuse a larger number rather than find nothing."""
    return 0 < number <= MAX_ID


def with_id(query: Select[Any], number: int) -> Select[Any]:
    return query.where(query.selected_columns.id == (number if is_id(number) else 0))
