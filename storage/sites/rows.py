"""Keeping the user's rows: those of each sheet, and one for each seed that is in no sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import delete, exists, insert, select, update

from recognition.text.words import fold
from storage.database import Connection
from storage.schema import seeds
from storage.site_tables import LAST_PLACE, SiteVerdict, row_seeds, sheets, site_rows
from storage.text.folding import search_words

_ROWS_AT_ONCE = 2000


class UserRow(NamedTuple):
    seeds: list[str]
    cells: dict[str, str]
    name: str | None = None
    worksheet: str | None = None
    line: int | None = None
    origin: str = "user"
    links: dict[str, str] | None = None


@dataclass(frozen=True)
class Sheet:
    name: str
    path: str
    rows: list[UserRow]

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(heading for row in self.rows for heading in row.cells))

    @property
    def worksheets(self) -> dict[str, list[str]]:
        return {row.worksheet or "": list(row.cells) for row in self.rows}

    @cached_property
    def checksum(self) -> str:
        checksum = sha256()
        for row in self.rows:
            checksum.update(ascii(row).encode())
        return checksum.hexdigest()


def list_sheets(connection: Connection, topic: str | None) -> list[Any]:
    """Return the rows of `sheets`, in the order that they were first given."""
    query = select(sheets).order_by(sheets.c.id)
    return list(connection.execute(query.where(sheets.c.topic == topic) if topic else query))


def rows_of_sheet(connection: Connection, sheet_id: int) -> Iterator[UserRow]:
    query = select(*site_rows.c[UserRow._fields]).where(site_rows.c.place == sheet_id)
    return map(UserRow._make, connection.execute(query))


def save_sheet(connection: Connection, topic: str, sheet: Sheet, in_place_of: int | None) -> None:
    values = {"name": sheet.name, "path": sheet.path, "headings": sheet.worksheets, "checksum": sheet.checksum}
    connection.execute(update(sheets).where(sheets.c.topic == topic, sheets.c.path == sheet.path).values(path=""))
    if in_place_of is None:
        place = connection.execute(insert(sheets).values(topic=topic, **values).returning(sheets.c.id)).scalar_one()
    else:
        place = in_place_of
        connection.execute(update(sheets).where(sheets.c.id == place).values(values))
        connection.execute(delete(site_rows).where(site_rows.c.place == place))
    _add_rows(connection, topic, place, sheet.rows)


def remove_sheet(connection: Connection, sheet_id: int) -> None:
    connection.execute(delete(site_rows).where(site_rows.c.place == sheet_id))
    connection.execute(delete(sheets).where(sheets.c.id == sheet_id))


def seeds_in_sheets(connection: Connection, topic: str) -> set[str]:
    query = select(row_seeds.c.seed).join(site_rows).where(row_seeds.c.topic == topic, site_rows.c.place != LAST_PLACE)
    return set(connection.scalars(query))


def add_lone_rows(connection: Connection, topic: str, given: Sequence[str] = ()) -> None:
    """Give a row to each seed that has none, in the order `given`, and take it from one that a sheet now lists."""
    other_seeds, other_rows = row_seeds.alias(), site_rows.alias()
    same_seed = other_seeds.c.topic == topic, other_seeds.c.seed == site_rows.c.seed
    in_sheet = select(1).select_from(other_seeds.join(other_rows)).where(*same_seed, other_rows.c.place != LAST_PLACE)
    same_origin = seeds.c.topic == topic, seeds.c.url == site_rows.c.seed, seeds.c.origin == site_rows.c.origin
    is_outdated = in_sheet.exists() | ~exists().where(*same_origin)
    connection.execute(
        delete(site_rows).where(site_rows.c.topic == topic, site_rows.c.place == LAST_PLACE, is_outdated)
    )

    has_row = exists().where(row_seeds.c.topic == topic, row_seeds.c.seed == seeds.c.url)
    query = select(seeds.c.url, seeds.c.origin).where(seeds.c.topic == topic, ~has_row)
    missing = connection.execute(query.order_by(seeds.c.added_at, seeds.c.url)).all()
    order = {url: place for place, url in enumerate(given)}
    rows = [
        UserRow([url], {}, origin=origin) for url, origin in sorted(missing, key=lambda seed: order.get(seed[0], -1))
    ]
    _add_rows(connection, topic, LAST_PLACE, rows)


def drop_seed(connection: Connection, topic: str, seed: str) -> None:
    """Take a forgotten seed from its rows. A row that had no other address goes with it."""
    its_links = row_seeds.c.topic == topic, row_seeds.c.seed == seed
    query = select(site_rows.c.id, site_rows.c.place, site_rows.c.seeds).join(row_seeds).where(*its_links)
    for row in connection.execute(query).all():
        this_row = site_rows.c.id == row.id
        if others := [url for url in row.seeds if url != seed]:
            connection.execute(update(site_rows).where(this_row).values(seeds=others, seed=others[0], stale=True))
        else:
            connection.execute(delete(site_rows).where(this_row))
        if row.place != LAST_PLACE:  # so that giving the sheet again brings the row back
            connection.execute(update(sheets).where(sheets.c.id == row.place).values(checksum=""))
    connection.execute(delete(row_seeds).where(*its_links))


def _add_rows(connection: Connection, topic: str, place: int, rows: Sequence[UserRow]) -> None:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        batch = [_record(topic, place, row) for row in rows[start : start + _ROWS_AT_ONCE]]
        added = connection.execute(insert(site_rows).returning(site_rows.c.id, site_rows.c.seeds), batch)
        links = [{"row_id": row.id, "seed": seed, "topic": topic} for row in added for seed in row.seeds]
        if links:
            connection.execute(insert(row_seeds), links)


def _record(topic: str, place: int, row: UserRow) -> dict[str, Any]:
    texts = [*map(fold, row.cells.values()), *(word for seed in row.seeds for word in search_words(seed))]
    return row._asdict() | {
        "topic": topic,
        "place": place,
        "search_text": "\n".join(texts),
        "seed": next(iter(row.seeds), None),
        "verdict": SiteVerdict.UNFINISHED if row.seeds else SiteVerdict.NO_ADDRESS,
        "stale": bool(row.seeds),
    }
