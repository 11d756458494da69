"""Copying a whole database, in one transaction."""

from contextlib import closing

from sqlalchemy import Table, func, literal, select, text

from storage.database import Connection, Database
from storage.errors import BadDatabaseUrl
from storage.tables import metadata

_ROWS_AT_ONCE = 2000


def copy_database(source_url: str, target_url: str) -> dict[str, int]:
    """Gives how many rows each table has."""
    with (
        closing(Database(source_url, create=False)) as source,
        closing(Database(target_url)) as target,
        source.snapshot() as reading,
        target.write() as writing,
    ):
        if any(writing.scalar(select(literal(1)).select_from(table).limit(1)) for table in metadata.sorted_tables):
            raise BadDatabaseUrl(f"the database {target.name} is not empty, so nothing was copied")
        return {table.name: _copy_table(table, reading, writing) for table in metadata.sorted_tables}


def _copy_table(table: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    result = reading.execute(select(table), execution_options={"yield_per": _ROWS_AT_ONCE})
    for rows in result.mappings().partitions():
        writing.execute(table.insert(), [dict(row) for row in rows])
        count += len(rows)
    if writing.dialect.name == "postgresql" and (last := _last_id(table, reading)):
        writing.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
    return count


def _last_id(table: Table, reading: Connection) -> int | None:
    """Rows that were deleted count too: an id is never given twice."""
    if table.autoincrement_column is None:
        return None
    if reading.dialect.name == "sqlite" and table.kwargs.get("sqlite_autoincrement"):
        return reading.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name})  # type: ignore[no-any-return]
    return reading.scalar(select(func.max(table.autoincrement_column)))
