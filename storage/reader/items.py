"""Keeps each item that a site posts, once."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import bindparam, insert, select, update

from storage.database import Connection
from storage.queries.paging import is_id
from storage.reader.item_keys import is_telling, plain_title, title_key, url_key
from storage.reader_tables import items as stored

MAX_PAGE_ITEMS = 1000
_KEPT_KINDS = ("notice", "content")
_REPEAT_WINDOW = timedelta(days=30)  # after this, an old title at a new address is a new notice
_COMEBACK = timedelta(days=2)  # a banner that was down this long, and is up again, is a new notice
_KEYS_AT_ONCE = 5000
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

    `items` are all that the page now has. Their URLs are compared by `lasting_url`, where they have one.
    One with a `page_url` of its own is from another page of the site.
    """
    kept = sorted((item for item in items if item["kind"] in _KEPT_KINDS), key=lambda item: item["kind"] != "notice")
    place = {"topic": topic, "site": site, "first_seen": seen_at, "run_id": run_id}
    rows: list[dict[str, Any]] = [
        place | _columns(item, item.get("page_url", page_url), seen_at.date()) for item in kept[:MAX_PAGE_ITEMS]
    ]
    _note_missing(connection, topic, page_url, {row["title_key"] for row in rows}, seen_at)
    if not rows:
        return 0
    keys = {"titles": [row["title_key"] for row in rows], "urls": [row["url_key"] for row in rows if row["url_key"]]}
    new = _unseen(rows, connection.execute(_COMPARED, {"topic": topic, "site": site, **keys}).mappings())
    if new:
        connection.execute(insert(stored), new)
    return len(new)


def get_item(connection: Connection, item_id: int) -> Row | None:
    if not is_id(item_id):
        return None
    return connection.execute(select(stored).where(stored.c.id == item_id)).mappings().first()


def items_at(connection: Connection, urls: Mapping[str, str]) -> dict[str, Row]:
    """Return the latest item that links to each URL, for those that have one. `urls` maps each to its lasting URL."""
    key_of = {url: url_key(lasting) for url, lasting in urls.items()}
    keys = list(set(key_of.values()))
    found: dict[int, Row] = {}
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        query = select(stored).where(stored.c.url_key.in_(keys[start : start + _KEYS_AT_ONCE])).order_by(stored.c.id)
        found |= {row["url_key"]: row for row in connection.execute(query).mappings()}
    return {url: found[key] for url, key in key_of.items() if key in found}


def read_path(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def _note_missing(connection: Connection, topic: str, page_url: str, shown: set[int], seen_at: datetime) -> None:
    """A banner has neither address nor date, so only its absence tells this snow day from the last."""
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
        "url": item["url"] or page_url,
        "title": item["title"],
        "path": json.dumps(list(item["path"]), ensure_ascii=False),
        "notice": item["kind"] == "notice",
        "posted": _day(item["date"], today),
        "title_key": title_key(item["title"]),
        "url_key": url_key(item.get("lasting_url", item["url"])) if item["url"] else None,
    }


def _day(text: str | None, today: date) -> date | None:
    """A date without a year, written --MM-DD, is the last such day; it may be tomorrow already at the site."""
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
