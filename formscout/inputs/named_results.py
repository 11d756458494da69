"""The stored results that a user names by id or by URL."""

from recognition.errors import InputError
from storage.database import Database
from storage.queries.paging import Row
from storage.queries.results import get_result, stream_results
from storage.queries.selection import STATUSES, Selection


def named_results(database: Database, typed: str) -> list[Row]:
    """Return each whole. Raise InputError if there is none."""
    found = [row for number in _ids(database, typed) if (row := get_result(database, number))]
    if not found:
        raise InputError(f"there is no result {typed}: `formscout results --status all` lists them")
    return found


def urls_meant(typed: str) -> list[str]:
    """Return the address as it is stored; both, if it has no scheme."""
    from recognition.hosts import normalise

    return [url for scheme in ("", "https://", "http://") if (url := normalise(scheme + typed))]


def _ids(database: Database, typed: str) -> list[int]:
    if typed.isdecimal() and len(typed) < 20:
        return [int(typed)]
    from recognition.hosts import site_of

    urls = urls_meant(typed)
    on_site = stream_results(database, Selection(status=STATUSES, site=site_of(urls[0]))) if urls else ()
    return [row["id"] for row in on_site if row["url"] in urls]
