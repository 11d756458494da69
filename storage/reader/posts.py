"""Keeps each notice that a site posts, once."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from hashlib import blake2b
from typing import Any
from urllib.parse import unquote_to_bytes

from sqlalchemy import bindparam, insert, select, update

from recognition.urls import lasting_url, without_session
from storage.database import Connection, Database, batches, execute_each
from storage.queries.paging import with_id
from storage.reader_tables import items as stored

MAX_PAGE_ITEMS = 1000
_REPEAT_WINDOW = timedelta(days=30)  # after this, an old title at a new address is a new notice
_COMEBACK = timedelta(days=2)  # a banner that was down this long, and is up again, is a new notice
_COMPARED = select(*stored.c["site", "title", "title_key", "url_key", "posted", "first_seen", "missing_since"]).where(
    stored.c.topic == bindparam("topic"),
    stored.c.site == bindparam("site"),
    stored.c.title_key.in_(bindparam("titles", expanding=True))
    | stored.c.url_key.in_(bindparam("urls", expanding=True)),
)
_UNLINKED = select(*stored.c["id", "title_key", "missing_since"]).where(
    stored.c.page_url == bindparam("page_url"), stored.c.url_key.is_(None), stored.c.topic == bindparam("topic")
)
Row = Mapping[Any, Any]
_NOT_WORDS = re.compile(r"[\W_]+")
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)
_TELLING_BYTES = 24  # about four English words, or eight Chinese characters


def record_items(
    connection: Connection,
    topic: str,
    site: str,
    page_url: str,
    items: Sequence[Mapping[str, Any]],
    seen_at: datetime,
    run_id: int | None = None,
) -> int:
    """Store those of a page's items that are new on its site, and count them.

    `items` are all that the page now has. One with a `page_url` of its own is from another page of the site.
    """
    place: dict[str, Any] = {"topic": topic, "site": site, "first_seen": seen_at, "run_id": run_id}
    rows = [place | _columns(item, item.get("page_url", page_url), seen_at.date()) for item in items[:MAX_PAGE_ITEMS]]
    _note_missing(connection, topic, page_url, {row["title_key"] for row in rows}, seen_at)
    if not rows:
        return 0
    keys = {"titles": [row["title_key"] for row in rows], "urls": [row["url_key"] for row in rows if row["url_key"]]}
    new = _unseen(rows, connection.execute(_COMPARED, {"topic": topic, "site": site, **keys}).mappings())
    execute_each(connection, insert(stored), new)
    return len(new)


def get_item(database: Database, item_id: int) -> Row | None:
    return next(iter(database.rows(with_id(select(stored), item_id))), None)


def items_at(database: Database, urls: Iterable[str]) -> dict[str, Row]:
    """Return the latest item that links to each URL, for those that have one."""
    key_of = {url: _url_key(url) for url in urls}
    queries = (select(stored).where(stored.c.url_key.in_(keys)) for keys in batches(set(key_of.values())))
    found = {row["url_key"]: row for query in queries for row in database.rows(query.order_by(stored.c.id))}
    return {url: found[key] for url, key in key_of.items() if key in found}


def read_path(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def _note_missing(connection: Connection, topic: str, page_url: str, shown: set[int], seen_at: datetime) -> None:
    """Record which banners have gone or are back. With no address or date, only that tells two snow days apart."""
    missing, back = [], []
    for number, key, missing_since in connection.execute(_UNLINKED, {"topic": topic, "page_url": page_url}).all():
        if key not in shown and missing_since is None:
            missing.append(number)
        elif key in shown and missing_since and seen_at - missing_since < _COMEBACK:
            back.append(number)
    for numbers, since in ((missing, seen_at), (back, None)):
        if numbers:
            connection.execute(update(stored).where(stored.c.id.in_(numbers)).values(missing_since=since))


def _columns(item: Mapping[str, Any], page_url: str, today: date) -> dict[str, Any]:
    return {
        "page_url": page_url,
        "url": without_session(item["url"]) if item["url"] else page_url,
        "title": item["title"],
        "path": json.dumps(list(item["path"]), ensure_ascii=False),
        "notice": item["kind"] == "notice",
        "posted": _day(item["date"], today),
        "title_key": _hash(plain_title(item["title"])),
        "url_key": _url_key(item["url"]) if item["url"] else None,
    }


def _day(text: str | None, today: date) -> date | None:
    """Return the day that a page gives. One without a year, --MM-DD, is the last such day up to tomorrow."""
    if not text:
        return None
    for year in (today.year + 1, today.year, today.year - 1):
        try:
            day = date.fromisoformat(text.replace("--", f"{year}-"))
        except ValueError:  # 29 February
            continue
        if not text.startswith("--") or day <= today + timedelta(days=1):
            return day
    return None


def _unseen(rows: list[dict[str, Any]], known: Iterable[Row]) -> list[dict[str, Any]]:
    by_key: defaultdict[int, list[Row]] = defaultdict(list)

    def remember(row: Row) -> None:
        for key in filter(None, (row["title_key"], row["url_key"])):
            by_key[key].append(row)

    for old in known:
        remember(old)
    new = []
    for row in rows:
        if not any(_repeats(row, old) for key in (row["title_key"], row["url_key"]) for old in by_key.get(key, ())):
            remember(row)
            new.append(row)
    return new


def _repeats(row: Row, old: Row) -> bool:
    """Return whether the row is the same notice as one that was seen before."""
    if row["url_key"] and row["url_key"] == old["url_key"]:
        # Lists cut titles short, and put a category before them.
        shorter, longer = sorted((plain_title(row["title"]), plain_title(old["title"])), key=len)
        return shorter in longer
    if row["title_key"] != old["title_key"]:
        return False
    if row["posted"] and old["posted"]:
        return bool(f"{row['posted']:%m%d}" == f"{old['posted']:%m%d}") and (
            not row["url_key"] or row["posted"] == old["posted"]
        )
    if not row["url_key"]:
        return old.get("missing_since") is None
    return is_telling(row["title"]) and bool(row["first_seen"] - old["first_seen"] < _REPEAT_WINDOW)


def plain_title(title: str) -> str:
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", title).casefold())


def is_telling(title: str) -> bool:
    """Whether two notices are unlikely to share this title by chance, as they do "Service update"."""
    return len(plain_title(title).encode()) >= _TELLING_BYTES


def _url_key(url: str) -> int:
    """Return the same key whatever the scheme, `www.`, escaping or session. It is stored, so it must not change."""
    address, _, fragment = _SCHEME.sub("", lasting_url(url).strip()).partition("#")
    place, _, query = address.partition("?")
    host, _, path = place.partition("/")
    parameters = sorted(filter(None, map(_unquoted, query.split("&"))))
    route = fragment if fragment.startswith(("/", "!")) else ""
    return _hash(" ".join([host.lower(), _unquoted(path).rstrip("/"), route, *parameters]))


def _unquoted(text: str) -> str:
    """Return one character a byte, so that escapes in any encoding survive."""
    return unquote_to_bytes(text.encode(errors="replace")).decode("latin-1")


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
