"""Keeping the user's rows: those of each sheet, and one for each seed that is in no sheet."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, insert, select, update

from recognition.text.words import fold
from storage.database import Connection, batches, execute_each
from storage.schema import seeds
from storage.site_tables import LAST_PLACE, SiteVerdict, row_seeds, sheets, site_rows
from storage.text.folding import search_words

_STREAMED = {"yield_per": 2000}


class UserRow(NamedTuple):
    """The columns of `site_rows` that the user's file decides."""

    seeds: list[str]
    cells: dict[str, str]
    name: str | None = None
    worksheet: str | None = None
    line: int | None = None
    links: dict[str, str] | None = None
    numbers: dict[str, Any] | None = None
    origin: str = "user"


class Sheet(NamedTuple):
    """The columns of `sheets` that the user's file decides."""

    path: str
    headings: dict[str, list[str]]
    chosen: list[str] | None
    checksum: str


def list_sheets(connection: Connection, topic: str | None, typed: str | None = None) -> list[Any]:
    """Return the sheets in the order given. `typed` chooses by path, or else by name, or else by the path's end."""
    query = select(sheets).order_by(sheets.c.id)
    known = list(connection.execute(query.where(sheets.c.topic == topic) if topic else query))
    if not typed:
        return known
    path = os.path.abspath(os.path.expanduser(typed))  # noqa: PTH100, PTH111 - as paths are stored
    return (
        [sheet for sheet in known if sheet.path == path]
        or [sheet for sheet in known if sheet.name == typed]
        or [sheet for sheet in known if sheet.path.endswith(os.sep + typed)]
    )


def rows_of_sheet(connection: Connection, sheet_id: int) -> Iterator[UserRow]:
    query = select(*site_rows.c[UserRow._fields]).where(site_rows.c.place == sheet_id)
    return map(UserRow._make, connection.execute(query, execution_options=_STREAMED))


def add_sheet(connection: Connection, topic: str, sheet: Sheet, rows: Iterable[UserRow], place: int | None) -> None:
    """`place` is the id of a sheet that was removed, whose place in the order this one takes."""
    connection.execute(update(sheets).where(sheets.c.topic == topic, sheets.c.path == sheet.path).values(path=""))
    values = sheet._asdict() | {"topic": topic, "name": PurePath(sheet.path).name} | ({"id": place} if place else {})
    _add_rows(connection, topic, connection.execute(insert(sheets).returning(sheets.c.id), values).scalar_one(), rows)
    _name_sheets(connection, topic)


def remove_sheet(connection: Connection, topic: str, sheet_id: int) -> set[str]:
    """Return the addresses that it listed."""
    listed = set(connection.scalars(select(row_seeds.c.seed).join(site_rows).where(site_rows.c.place == sheet_id)))
    connection.execute(delete(site_rows).where(site_rows.c.place == sheet_id))
    connection.execute(delete(sheets).where(sheets.c.id == sheet_id))
    _name_sheets(connection, topic)
    return listed


def seeds_in_sheets(connection: Connection, topic: str) -> Iterable[str]:
    query = select(row_seeds.c.seed).join(site_rows).where(row_seeds.c.topic == topic, site_rows.c.place != LAST_PLACE)
    return connection.scalars(query, execution_options=_STREAMED)


def add_lone_rows(connection: Connection, topic: str, urls: Sequence[str]) -> None:
    """Give a row to each of these seeds that has none, and take it from one that a sheet now lists."""
    of_seeds = select(seeds.c.url, seeds.c.origin).where(seeds.c.topic == topic, seeds.c.url.in_(urls))
    origins = {seed.url: seed.origin for seed in connection.execute(of_seeds)}
    rows = connection.execute(_rows_of(topic, urls, *site_rows.c["id", "place", "origin"], row_seeds.c.seed)).all()
    listed = {row.seed for row in rows if row.place != LAST_PLACE}
    lone = [row for row in rows if row.place == LAST_PLACE]
    outdated = {row.id for row in lone if row.seed in listed or row.origin != origins[row.seed]}
    connection.execute(delete(site_rows).where(site_rows.c.id.in_(outdated)))
    listed |= {row.seed for row in lone if row.id not in outdated}
    missing = (UserRow([url], {}, origin=origins[url]) for url in urls if url not in listed)
    _add_rows(connection, topic, LAST_PLACE, missing)


def drop_seeds(connection: Connection, topic: str, urls: Sequence[str]) -> None:
    """Take forgotten seeds from their rows. A row that had no other address goes with them."""
    forgotten = set(urls)
    rows = connection.execute(_rows_of(topic, urls, *site_rows.c["id", "place", "seeds"])).all()
    others = {row.id: [url for url in row.seeds if url not in forgotten] for row in rows}
    this_row = site_rows.c.id == bindparam("row")
    changed = ({"row": row, "seeds": left, "seed": left[0]} for row, left in others.items() if left)
    execute_each(connection, update(site_rows).where(this_row).values(stale=True), changed)
    connection.execute(delete(site_rows).where(site_rows.c.id.in_([row for row in others if not others[row]])))
    connection.execute(delete(row_seeds).where(row_seeds.c.topic == topic, row_seeds.c.seed.in_(urls)))
    # So that giving the sheet again brings the rows back.
    connection.execute(update(sheets).where(sheets.c.id.in_({row.place for row in rows})).values(checksum=""))


def names_and_seeds(connection: Connection, topic: str | None) -> Iterable[Any]:
    """Return the `id`, `name` and `seeds` of every row."""
    query = select(*site_rows.c["id", "name", "seeds"])
    return connection.execute(query.filter_by(topic=topic) if topic else query, execution_options=_STREAMED)


def _rows_of(topic: str, urls: Sequence[str], *columns: Any) -> Any:
    joined = row_seeds.join(site_rows)
    return select(*columns).select_from(joined).where(row_seeds.c.topic == topic, row_seeds.c.seed.in_(urls))


def _name_sheets(connection: Connection, topic: str) -> None:
    """Name each sheet by its file, with as many folders as tell it from the others."""
    known = list_sheets(connection, topic)
    paths = {sheet.id: PurePath(sheet.path).parts for sheet in known if sheet.path}
    ends = Counter(parts[start:] for parts in paths.values() for start in range(len(parts)))
    for sheet in known:
        parts = paths.get(sheet.id, ())
        own_ends = (parts[start:] for start in reversed(range(len(parts))) if ends[parts[start:]] == 1)
        if parts and (name := str(PurePath(*next(own_ends, parts)))) != sheet.name:
            connection.execute(update(sheets).where(sheets.c.id == sheet.id).values(name=name))


def _add_rows(connection: Connection, topic: str, place: int, rows: Iterable[UserRow]) -> None:
    for batch in batches(_record(topic, place, row) for row in rows):
        added = connection.execute(insert(site_rows).returning(site_rows.c.id, site_rows.c.seeds), batch)
        links = [{"row_id": row.id, "seed": seed, "topic": topic} for row in added for seed in row.seeds]
        execute_each(connection, insert(row_seeds), links)


def _record(topic: str, place: int, row: UserRow) -> dict[str, Any]:
    texts = [*map(fold, row.cells.values()), *(word for seed in row.seeds for word in search_words(seed))]
    return row._asdict() | {
        "topic": topic,
        "place": place,
        "search_text": "\n".join(texts),
        "seed": next(iter(row.seeds), None),
        "verdict": SiteVerdict.UNFINISHED if row.seeds else SiteVerdict.NO_ADDRESS,
        "stale": True,
    }
