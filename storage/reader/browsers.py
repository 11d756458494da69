"""The history files of Chrome, its relatives and Firefox."""

import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

SQLITE_START = b"SQLite format 3\0"
# The table that tells the browser, its query, and the moment from which it counts microseconds.
_BROWSERS = {
    "urls": ("SELECT url, last_visit_time FROM urls WHERE last_visit_time > 0", datetime(1601, 1, 1, tzinfo=UTC)),
    "moz_places": (
        "SELECT url, last_visit_date FROM moz_places WHERE last_visit_date > 0",
        datetime(1970, 1, 1, tzinfo=UTC),
    ),
}


def read_browser_history(file: Path) -> dict[str, datetime]:
    """Return each visited URL with its last visit. Raises ValueError, with the cause, for any other database."""
    with TemporaryDirectory() as folder:
        # A running browser locks its file, and has its latest visits in the log beside it.
        copy = shutil.copyfile(file, Path(folder, "history"))
        for log in ("-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{file}{log}", f"{copy}{log}")
        try:
            with closing(sqlite3.connect(copy)) as connection:
                return _visits(connection)
        except (sqlite3.Error, OverflowError, TypeError) as error:
            raise ValueError(f"it is damaged ({error})") from None


def _visits(connection: sqlite3.Connection) -> dict[str, datetime]:
    connection.text_factory = lambda data: data.decode(errors="replace")
    for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        if table in _BROWSERS:
            query, epoch = _BROWSERS[table]
            return {str(url): epoch + timedelta(microseconds=time) for url, time in connection.execute(query)}
    raise ValueError("it is a database, but neither Chrome's History nor Firefox's places.sqlite")
