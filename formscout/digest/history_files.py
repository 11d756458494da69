"""Visits brought in from a file, and written out to one. Nothing here uses the network."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from ada_url import normalize_url

from formscout.digest.ranked_list import typed_site
from formscout.digest.stories import Reader
from recognition.errors import InputError
from recognition.interests.interest_tree import MAX_PATH_TOPICS, TopicNode, as_path
from recognition.text.text_tables import read_table
from storage.reader.browsers import SQLITE_START, read_browser_history
from storage.reader.history import History, ItemVisit
from storage.reader.posts import items_at
from storage.schema import now

MAX_LIST_BYTES = 50 * 2**20
_URL = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_BARE_URL = re.compile(r"(?:[\w-]+\.)+[\w-]+(?::\d+)?/\S*")


class Imported(NamedTuple):
    """How many visits or URLs a file had, and what became of them."""

    read: int
    matched: int
    added: int  # the others were visits already


def import_history(history: History, file: Path) -> Imported:
    """Add a visit for each stored item that the file names, unless the reader has one. Other URLs are not kept."""
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_LIST_BYTES + 1)
        if data.startswith(SQLITE_START):
            return _import_urls(history, read_browser_history(file))
        if len(data) > MAX_LIST_BYTES:
            raise ValueError(f"a list may have {MAX_LIST_BYTES // 2**20} MiB at most")
        if data[:40].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
            return _import_export(history, data)
        if urls := dict.fromkeys(map(spelled, _listed_urls(data)), now()):
            return _import_urls(history, urls)
        raise ValueError("it has no URLs; give one a line, or a browser's history file")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from None
    except ValueError as error:
        raise InputError(f"cannot import {file}: {error}") from None


def export_history(history: History) -> str:
    """Return the reader's tree, the visits behind it and their muted sites, as JSON that `import_history` reads."""
    reader = Reader.of(history)
    document = {
        "profile": history.profile,
        "tree": _branches(reader.interests.tree),
        "visits": [_exported(visit) for visit in reader.visits if not visit.disliked],
        "dislikes": [_exported(visit) for visit in reader.visits if visit.disliked],
        "muted": list(reader.muted),
    }
    return json.dumps(document, ensure_ascii=False, indent=2)


def spelled(url: str) -> str:
    """Return the URL as a browser spells it, since that is how items are stored."""
    try:
        return normalize_url(url if "://" in url else f"http://{url}")
    except ValueError:
        return url


def _import_urls(history: History, times: dict[str, datetime]) -> Imported:
    items = items_at(history.database, times)
    latest = {items[url]["id"]: url for url in sorted(items, key=times.__getitem__)}
    visits = [ItemVisit.to(items[url])._replace(at=min(times[url], now())) for url in latest.values()]
    known = {visit.url for visit in history.visits()}
    return Imported(len(times), len(visits), history.add(visit for visit in visits if visit.url not in known))


def _exported(visit: ItemVisit) -> dict[str, Any]:
    return {"path": visit.path, "title": visit.title, "url": visit.url, "at": visit.at.isoformat()}


def _branches(node: TopicNode) -> list[dict[str, Any]]:
    return [
        {"topic": child.topic, "frequency": child.frequency, "children": _branches(child)} for child in node.children
    ]


def _listed_urls(data: bytes) -> Iterator[str]:
    for _, cells in read_table(data):
        for cell in cells if not cells[0].startswith("#") else ():
            yield from [cell] if _BARE_URL.fullmatch(cell) else _URL.findall(cell)


def _import_export(history: History, data: bytes) -> Imported:
    try:
        document = json.loads(data)
        visits = [_visit(**fields) for fields in document["visits"]]
        visits += [_visit(**fields)._replace(disliked=True) for fields in document.get("dislikes", [])]
        muted = [typed_site(site) for site in document.get("muted", [])]
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON (line {error.lineno}: {error.msg})") from None
    except (KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ValueError("it is JSON, but not as `formscout interests export` writes it") from None
    history.mute(muted)
    return Imported(len(visits), len(visits), history.add(visits))


def _visit(path: list[str], at: str, title: str | None = "", url: str | None = None, **_: object) -> ItemVisit:
    if not 0 < len(topics := as_path(path)) <= MAX_PATH_TOPICS:
        raise ValueError(f"a visit's path has from 1 to {MAX_PATH_TOPICS} topics")
    moment = min(datetime.fromisoformat(at).astimezone(UTC), now())
    return ItemVisit(topics, (title or "").strip(), url.strip() if url else None, moment)
