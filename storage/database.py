"""A connection to the database, SQLite or PostgreSQL, brought up to date on opening."""

import math
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Executable, Table, true
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from storage.connections import STATEMENT_LOCK_SECONDS, new_engine, parse_address
from storage.errors import BadDatabaseUrl, StorageError
from storage.migrations import is_current, migrate
from storage.tables import metadata

__all__ = ["Connection", "Database", "among", "batches", "execute_each", "replacing", "upsert"]

# How long a writer waits for its turn: as a rule, and when the program should be ending.
_PATIENT_SECONDS, _HURRIED_SECONDS = 45, 5
_ATTEMPT_MILLISECONDS = 500
_GIVING_WAY_MILLISECONDS = 2
_WRITER_LOCK = 0x666F726D  # any number that other programs on the server are unlikely to choose
_Result = TypeVar("_Result")
_Item = TypeVar("_Item")


class Database:
    def __init__(self, url: str, create: bool = True) -> None:
        address = parse_address(url)
        is_sqlite = address.get_backend_name() == "sqlite"
        if not create and is_sqlite and not Path(str(address.database)).is_file():
            raise BadDatabaseUrl(f"there is no database {address.database}")
        self.name = address.database if is_sqlite else address.set(drivername="postgresql", query={})
        self.engine = new_engine(address)
        # On closing, SQLite moves its log into the file. Without that, a copy of the file would lack the last commits.
        weakref.finalize(self, self.engine.dispose)
        self.can_write_beside = not is_sqlite
        self._file: Path | None = None
        self._tables = ""  # those that a writer locks, once they are sure to exist
        self._hurry_at = math.inf
        self._gave_up_at = -math.inf
        with self.read() as connection:
            current = is_current(connection)
        if not current:
            with self.write() as connection:
                migrate(connection)
        self._tables = ", ".join(metadata.tables)
        if is_sqlite:
            self._file = Path(str(address.database)).absolute()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Never waits for a writer."""
        with self._explained(), self.engine.connect() as connection:
            yield connection

    def rows(self, query: Executable) -> list[dict[str, Any]]:
        with self.read() as connection:
            return [dict(row) for row in connection.execute(query).mappings()]

    def values(self, query: Executable) -> list[Any]:
        with self.read() as connection:
            return list(connection.scalars(query))

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Many reads of one moment."""
        with self.read() as connection:
            sqlite = connection.dialect.name == "sqlite"
            connection.exec_driver_sql("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Writers take turns on both databases, so what one reads stays true until it commits."""
        if self._file and not self._file.exists():  # SQLite would go on writing where nobody can read
            raise StorageError(f"cannot use the database {self.name}: its file is gone")
        with self._explained(), self.engine.connect() as connection:
            self._wait_for_turn(connection)
            yield connection
            connection.commit()

    def write_beside(self, work: Callable[[Connection], _Result]) -> _Result:
        """Run `work` as one transaction, on PostgreSQL without waiting for a turn. It must be safe to run twice.

        It gives way at once to a writer that holds one of its rows, and is then run again in its turn. So it never
        waits with rows locked, as a deadlock would need it to.
        """
        if self.can_write_beside:
            with self._explained(), self.engine.connect() as connection:
                try:
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = {_GIVING_WAY_MILLISECONDS}")
                    result = work(connection)
                    connection.commit()
                    return result
                except DBAPIError as error:
                    if not _is_lock_timeout(error):
                        raise
        with self.write() as connection:
            return work(connection)

    def hurry(self, in_seconds: float = 0) -> None:
        """From then on, wait only briefly for a lock. A signal handler may call this, to cut a wait short."""
        self._hurry_at = min(self._hurry_at, monotonic() + in_seconds)

    def close(self) -> None:
        self.engine.dispose()

    def _wait_for_turn(self, connection: Connection) -> None:
        """Ask in short attempts, between which signals and the clock are heeded."""
        began_at = monotonic()
        # Whoever has just given up goes on to record that, and should not wait all over again.
        patience = 0 if began_at - self._gave_up_at < _HURRIED_SECONDS else _PATIENT_SECONDS
        while True:
            try:
                return self._begin(connection)
            except DBAPIError as error:
                give_up_at = min(began_at + patience, max(began_at, self._hurry_at) + _HURRIED_SECONDS)
                if not _is_lock_timeout(error) or monotonic() >= give_up_at:
                    raise
                connection.rollback()

    def _begin(self, connection: Connection) -> None:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_ATTEMPT_MILLISECONDS}")
            try:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {STATEMENT_LOCK_SECONDS * 1000}")
            return
        # With the tables locked now, no later statement waits for a program that has one to itself.
        steps = [f"SET LOCAL lock_timeout = {_ATTEMPT_MILLISECONDS}", f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})"]
        steps += [f"LOCK TABLE {self._tables} IN ROW EXCLUSIVE MODE"] if self._tables else []
        connection.exec_driver_sql("; ".join([*steps, f"SET LOCAL lock_timeout = '{STATEMENT_LOCK_SECONDS}s'"]))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            if _is_lock_timeout(error):
                self._gave_up_at = monotonic()
                cause = "it is locked by another program; end that program's transaction, and try again"
            elif "connection option" in cause:  # it would quote what follows an "&" in ?password=
                cause = "its URL has an option that PostgreSQL does not know"
            raise StorageError(f"cannot use the database {self.name}: {cause}") from error


def _is_lock_timeout(error: DBAPIError) -> bool:
    is_busy_sqlite = getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return is_busy_sqlite or getattr(error.orig, "sqlstate", None) == "55P03"


def among(column: ColumnElement[Any], values: Collection[Any] | None) -> ColumnElement[bool]:
    """Return the condition that the column has one of the values. None is for any value."""
    return true() if values is None else column.in_(values)


def batches(items: Iterable[_Item], size: int = 2000) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def execute_each(connection: Connection, statement: Executable, rows: Iterable[Mapping[str, Any]]) -> None:
    """Run the statement once for each row, and so not at all for none. Only a batch of them is in memory."""
    for batch in batches(rows):
        connection.execute(statement, batch)


def replacing(connection: Connection, table: Table, columns: tuple[str, ...]) -> Any:
    """An INSERT that replaces these columns of a row with the same primary key."""
    return _replacing_in(connection.dialect.name, table, columns)


@cache
def _replacing_in(dialect: str, table: Table, columns: tuple[str, ...]) -> Any:
    statement = _insert_in(dialect, table)
    replaced = {name: statement.excluded[name] for name in columns}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=replaced)


def upsert(connection: Connection, table: Table) -> Any:
    """An INSERT that takes ON CONFLICT, which the two dialects spell alike but SQLAlchemy keeps apart."""
    return _insert_in(connection.dialect.name, table)


@cache  # its `excluded` copies every column, which costs more than a small commit
def _insert_in(dialect: str, table: Table) -> Any:
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)
