"""A connection to the database, SQLite or PostgreSQL, brought up to date on opening."""

import json
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from storage.errors import BadDatabaseUrl, StorageError
from storage.migrations import is_current, migrate

__all__ = ["Connection", "Database", "upsert"]

_BUSY_SECONDS = 30
_WRITER_LOCK = 0x666F726D  # any number that other programs on the server are unlikely to choose


class Database:
    def __init__(self, url: str, create: bool = True) -> None:
        address = _parse(url)
        if not create and address.get_backend_name() == "sqlite" and not Path(str(address.database)).is_file():
            raise BadDatabaseUrl(f"there is no database {address.database}")
        self.name = address.database if address.drivername.startswith("sqlite") else address.set(query={})
        self.engine = _create_engine(address)
        # On closing, SQLite moves its log into the file. Without that, a copy of the file would lack the last commits.
        weakref.finalize(self, self.engine.dispose)
        self._file: Path | None = None
        with self.read() as connection:
            current = is_current(connection)
        if not current:
            with self.write() as connection:
                migrate(connection)
        if address.get_backend_name() == "sqlite":
            self._file = Path(str(address.database)).absolute()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Never waits for a writer."""
        with self._explained(), self.engine.connect() as connection:
            yield connection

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
        with self._explained(), self.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise StorageError(f"cannot use the database {self.name}: {cause}") from error


def upsert(connection: Connection, table: Table) -> Any:
    """An INSERT that takes ON CONFLICT, which the two dialects spell alike but SQLAlchemy keeps apart."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def _parse(url: str) -> URL:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        raise BadDatabaseUrl("the database's address must be a URL such as sqlite:///forms.db") from None
    if address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() != "sqlite":
        raise BadDatabaseUrl(f"the database must be SQLite or PostgreSQL, not {address.get_backend_name()}")
    if address.database in (None, "", ":memory:"):
        raise BadDatabaseUrl("a SQLite database needs a file, as in sqlite:///forms.db")
    return address


def _create_engine(address: URL) -> Engine:
    create = partial(create_engine, address, json_serializer=partial(json.dumps, ensure_ascii=False))
    if address.get_backend_name() == "sqlite":
        Path(str(address.database)).parent.mkdir(parents=True, exist_ok=True)
        engine = create(connect_args={"timeout": _BUSY_SECONDS})
        event.listen(engine, "connect", _set_up_sqlite)
        return engine
    try:
        timeouts = {"connect_timeout": 10, "tcp_user_timeout": _BUSY_SECONDS * 1000}
        return create(pool_pre_ping=True, connect_args=timeouts)
    except ImportError:
        raise BadDatabaseUrl("PostgreSQL needs Formscout's `postgres` extra, which is not installed") from None


def _set_up_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # `write` begins transactions itself
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")
    # A crawl rewrites the same index pages in every batch: keep them cached, and copy them out of the log less often.
    connection.execute("PRAGMA cache_size = -6000")
    connection.execute("PRAGMA wal_autocheckpoint = 8000")
