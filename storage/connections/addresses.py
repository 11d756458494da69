"""A database's URL, read so that no part of its password can end up in a message."""

import re
from urllib.parse import quote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from storage.errors import BadDatabaseUrl

# A "?" may also be in a password, but hardly before one of these.
_OPTIONS_START = re.compile(
    r"\?(?:host(?:addr)?|port|dbname|user|pass(?:word|file)|ssl\w*|gss\w+|options|service|application_name"
    r"|channel_binding|target_session_attrs|keepalives\w*|\w+_timeout)="
)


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
