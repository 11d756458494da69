"""From a database's URL to an engine that is set up for it. No part of a password may end up in a message."""

import json
import logging
import re
import sqlite3
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from storage.errors import BadDatabaseUrl, StorageError

# A "?" may also be in a password, but hardly before one of these.
_OPTIONS_START = re.compile(
    r"\?(?:host(?:addr)?|port|dbname|user|pass(?:word|file)|ssl\w*|gss\w+|options|service|application_name"
    r"|channel_binding|target_session_attrs|keepalives\w*|\w+_timeout)="
)
_OLDEST_SQLITE = (3, 35)  # the first with RETURNING
# For what is not asked for in short attempts: a table that a reader needs, or a row that another program holds.
STATEMENT_LOCK_SECONDS = 10
_SILENCE_SECONDS = 30


def parse_address(url: str) -> URL:
    try:
        address = make_url(url if url.startswith("sqlite") else with_escaped_password(url))
    except (ArgumentError, ValueError):
        raise BadDatabaseUrl("the database's address must be a URL such as sqlite:///forms.db") from None
    if address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() != "sqlite":
        raise BadDatabaseUrl(f"the database must be SQLite or PostgreSQL, not {address.get_backend_name()}")
    if address.database in (None, "", ":memory:"):
        raise BadDatabaseUrl("a SQLite database needs a file, as in sqlite:///forms.db")
    return address


def with_escaped_password(url: str) -> str:
    """Escape the "@", "/" and the like in a password. A parser would take what follows them for the host."""
    scheme, slashes, rest = url.partition("://")
    options = _OPTIONS_START.search(rest)
    end = options.start() if options else len(rest)
    credentials, at, place = rest[:end].rpartition("@")
    return f"{scheme}{slashes}{quote(credentials, ':%')}{at}{place}{rest[end:].replace('@', '%40')}"


def new_engine(address: URL) -> Engine:
    create = partial(create_engine, address, json_serializer=partial(json.dumps, ensure_ascii=False))
    if address.get_backend_name() == "sqlite":
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            found = "this Python has " + ".".join(map(str, sqlite3.sqlite_version_info))
            raise StorageError(f"Formscout needs SQLite 3.35 or newer, and {found}: use a newer Python, or PostgreSQL")
        Path(str(address.database)).parent.mkdir(parents=True, exist_ok=True)
        engine = create(connect_args={"timeout": STATEMENT_LOCK_SECONDS})
        event.listen(engine, "connect", _set_up_sqlite)
        return engine
    # It warns whenever one of a batch of statements fails, which it then raises as well.
    logging.getLogger("psycopg").setLevel(logging.ERROR)
    options = {"connect_timeout": 10, "tcp_user_timeout": _SILENCE_SECONDS * 1000, "client_encoding": "utf8"}
    try:
        engine = create(pool_pre_ping=True, connect_args=options)
    except ImportError:
        raise BadDatabaseUrl("PostgreSQL needs Formscout's `postgres` extra, which is not installed") from None
    event.listen(engine, "connect", _set_up_postgresql, insert=True)
    return engine


def _set_up_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # `write` begins transactions itself
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")
    # A crawl rewrites the same index pages in every batch: keep them cached, and copy them out of the log less often.
    connection.execute("PRAGMA cache_size = -6000")
    connection.execute("PRAGMA wal_autocheckpoint = 8000")


def _set_up_postgresql(connection: Any, _record: object) -> None:
    encoding = connection.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        connection.close()
        raise BadDatabaseUrl(
            f"the PostgreSQL database is in {encoding}, and Formscout needs UTF-8:"
            " make one with `createdb --encoding UTF8 --template template0`"
        )
    connection.execute(f"SET lock_timeout = '{STATEMENT_LOCK_SECONDS}s'")
    connection.commit()
