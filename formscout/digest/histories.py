"""Visits brought in from a file, and written out to one. Nothing here uses the network."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from ada_url import normalize_url

from formscout.digest.feedback import load_reader, visit_to
from formscout.digest.options import typed_site
from formscout.digest.reader import profile_name
from recognition.errors import InputError
from recognition.interests.ranking import MAX_PATH_TOPICS
from recognition.interests.tree import Node, as_path
from recognition.text.tables import read_table
from recognition.urls import lasting_url
from storage.database import Database
from storage.reader.browsers import SQLITE_START, read_browser_history
from storage.reader.items import items_at
from storage.reader.mutes import add_mutes
from storage.reader.visits import Visit, add_visits, visits_of
from storage.schema import now

MAX_LIST_BYTES = 50 * 2**20
_URL = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_BARE_URL = re.compile(r"(?:[\w-]+\.)+[\w-]+(?::\d+)?/\S*")


class Imported(NamedTuple):
    read: int
    matched: int
    added: int  # the others were visits already


class _Export(NamedTuple):
    visits: list[Visit]
    muted: list[str]


def import_history(database: Database, profile: str, file: Path) -> Imported:
    """Add a visit for each stored item that the file names, unless the reader has one. Other URLs are not kept."""
    profile = profile_name(profile)
    try:
        found = _read(file)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from None
    except ValueError as error:
        raise InputError(f"cannot import {file}: {error}") from None
    if isinstance(found, _Export):
        return _import_export(database, profile, found)
    return _import_urls(database, profile, found)


def export_history(database: Database, profile: str) -> str:
    """Return the reader's tree, the visits behind it and their muted sites, as JSON that `import_history` reads."""
    reader = load_reader(database, profile)
    document = {
        "profile": profile_name(profile),
        "tree": _branches(reader.interests.tree),
        "visits": [_exported(visit) for visit in reader.visits if not visit.disliked],
        "dislikes": [_exported(visit) for visit in reader.visits if visit.disliked],
        "muted": list(reader.muted),
    }
    return json.dumps(document, ensure_ascii=False, indent=2)


def spelled(url: str) -> str:
    """As a browser spells it, since that is how items are stored."""
    try:
        return normalize_url(url if "://" in url else f"http://{url}")
    except ValueError:
        return url


def _import_export(database: Database, profile: str, export: _Export) -> Imported:
    with database.write() as connection:
        new = list((Counter(export.visits) - Counter(visits_of(connection, profile))).elements())
        add_visits(connection, profile, new)
        add_mutes(connection, profile, export.muted)
    return Imported(len(export.visits), len(export.visits), len(new))


def _import_urls(database: Database, profile: str, times: dict[str, datetime]) -> Imported:
    with database.read() as connection:
        items = items_at(connection, {url: lasting_url(url) for url in times})
    latest = {items[url]["id"]: url for url in sorted(items, key=times.__getitem__)}
    visits = [visit_to(items[url])._replace(at=min(times[url], now())) for url in latest.values()]
    with database.write() as connection:
        known = {visit.url for visit in visits_of(connection, profile)}
        new = [visit for visit in visits if visit.url not in known]
        add_visits(connection, profile, new)
    return Imported(len(times), len(visits), len(new))


def _exported(visit: Visit) -> dict[str, Any]:
    return {"path": visit.path, "title": visit.title, "url": visit.url, "at": visit.at.isoformat()}


def _branches(node: Node) -> list[dict[str, Any]]:
    return [
        {"topic": child.topic, "frequency": child.frequency, "children": _branches(child)} for child in node.children
    ]


def _read(file: Path) -> dict[str, datetime] | _Export:
    """URLs with their times, or an export."""
    with file.open("rb") as stream:
        data = stream.read(len(SQLITE_START))
        if data == SQLITE_START:
            return read_browser_history(file)
        data += stream.read(MAX_LIST_BYTES)
    if len(data) > MAX_LIST_BYTES:
        raise ValueError(f"a list may have {MAX_LIST_BYTES // 2**20} MiB at most")
    if data[:40].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        return _read_export(data)
    if urls := dict.fromkeys(map(spelled, _listed_urls(data)), now()):
        return urls
    raise ValueError("it has no URLs; give one a line, or a browser's history file")


def _listed_urls(data: bytes) -> Iterator[str]:
    for _, cells in read_table(data):
        for cell in cells if not cells[0].startswith("#") else ():
            yield from [cell] if _BARE_URL.fullmatch(cell) else _URL.findall(cell)


def _read_export(data: bytes) -> _Export:
    try:
        document = json.loads(data)
        visits = [_visit(**fields) for fields in document["visits"]]
        dislikes = [_visit(**fields)._replace(disliked=True) for fields in document.get("dislikes", [])]
        return _Export(visits + dislikes, [typed_site(site) for site in document.get("muted", [])])
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON (line {error.lineno}: {error.msg})") from None
    except (KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ValueError("it is JSON, but not as `formscout interests export` writes it") from None


def _visit(path: list[str], at: str, title: str | None = "", url: str | None = None, **_: object) -> Visit:
    if not 0 < len(topics := as_path(path)) <= MAX_PATH_TOPICS:
        raise ValueError(f"a visit's path has from 1 to {MAX_PATH_TOPICS} topics")
    return Visit(
        topics,
        (title or "").strip(),
        url.strip() if url else None,
        min(datetime.fromisoformat(at).astimezone(UTC), now()),
    )
