"""What is new, changed, gone or back."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, func, literal, or_, select, text

from storage.crawl.runs import CUT_SHORT
from storage.database import Connection, Database, batches
from storage.events import CHANGE_KINDS, Code
from storage.queries.models import ChangeRow, columns_of
from storage.queries.paging import ListOrder, Row, RowPage, Rows, Window, read_moment, read_page, stream_rows
from storage.schema import events, results, runs
from storage.site_tables import row_seeds, site_rows

KINDS = CHANGE_KINDS
COLUMNS = columns_of(ChangeRow)
# Spelt as the partial index is, or SQLite would not use it.
_REJECTED = select(results.c.id).where(text("rejected")).correlate(None)
REPORTED = or_(events.c.result_id.is_(None), events.c.result_id.not_in(_REJECTED))
_OF_RESULT = {"site": func.coalesce(results.c.site, events.c.site), "title": func.coalesce(results.c.title, "")}
_STORED = [
    _OF_RESULT[name].label(name) if name in _OF_RESULT else events.c[name] for name in COLUMNS if name != "names"
]
_CHANGES = select(*_STORED).outerjoin_from(events, results).where(REPORTED)
_NAMES = (
    select(row_seeds.c.topic, row_seeds.c.seed, site_rows.c.name)
    .join(site_rows)
    .where(row_seeds.c.topic.in_(bindparam("topics", expanding=True)), site_rows.c.name.is_not(None))
    .where(row_seeds.c.seed.in_(bindparam("seeds", expanding=True)))
    .order_by(site_rows.c.id)
)
_LATEST_FIRST = ListOrder(events.c.at, events.c.id, read_moment, descending=True)


@dataclass(frozen=True)
class ChangeFilter:
    """Which changes are wanted."""

    since: datetime | None = None  # None: from the start of the last nightly run, or failing that the last crawl
    topic: str | None = None
    kinds: tuple[str, ...] = KINDS


def history(database: Database, *conditions: ColumnElement[bool]) -> list[Row]:
    """Return the events that meet the conditions, oldest first."""
    return list(stream_rows(database, _CHANGES.where(*conditions).order_by(events.c.id), with_names))


def changes_of_run(database: Database, run_id: int) -> list[Row]:
    return history(database, events.c.run_id == run_id, events.c.kind.in_(KINDS))


def long_outages_of_run(database: Database, run_id: int) -> list[Row]:
    """Return the events that say that a result has now been unreachable for several nights."""
    return history(database, events.c.run_id == run_id, events.c.code == Code.STILL_UNREACHABLE)


def stream_changes(database: Database, wanted: ChangeFilter) -> Rows:
    return stream_rows(database, _query(database, wanted).order_by(*_LATEST_FIRST.clauses()), with_names)


def page_of_changes(database: Database, wanted: ChangeFilter, window: Window) -> RowPage:
    query = _query(database, wanted)
    with database.read() as connection:
        page = read_page(connection, query, _LATEST_FIRST, window)
        return replace(page, rows=with_names(connection, page.rows))


def with_names(connection: Connection, changes: list[Row]) -> list[Row]:
    """Give each event the `names` that the user's sheets have for its seeds."""
    names = defaultdict(list)
    for some in batches({(change["topic"], seed) for change in changes for seed in change["seeds"]}):
        wanted = {"topics": list({topic for topic, _ in some}), "seeds": [seed for _, seed in some]}
        for topic, seed, name in connection.execute(_NAMES, wanted):
            names[topic, seed].append(name)
    for change in changes:
        change["names"] = list(dict.fromkeys(name for seed in change["seeds"] for name in names[change["topic"], seed]))
    return changes


def last_starts(database: Database, topic: str | None) -> dict[str, datetime]:
    """Return when each topic's last nightly run began; if there has been none at all, its last crawl."""
    return {name: run.started_at for name, run in last_nights(database, topic).items()}


def last_nights(database: Database, topic: str | None) -> dict[str, Any]:
    """Return the `id`, `kind` and `started_at` of each topic's first run of that night, and the id of its `last`."""
    of_topic = [runs.c.topic == topic] if topic else []
    with database.read() as connection:
        return _first_runs(connection, [*of_topic, runs.c.kind == "nightly"]) or _first_runs(connection, of_topic)


def _first_runs(connection: Connection, wanted: list[ColumnElement[bool]]) -> dict[str, Any]:
    """A run that goes on from one that was cut short counts as beginning with it."""
    first = {}
    last_runs = select(runs.c.topic, func.max(runs.c.id)).where(*wanted).group_by(runs.c.topic)
    for topic, last_id in connection.execute(last_runs).all():
        earlier = select(*runs.c["id", "kind", "started_at"], literal(last_id).label("last"))
        earlier = earlier.where(*wanted, runs.c.topic == topic, runs.c.id <= last_id)
        whole = earlier.where(runs.c.id < last_id, runs.c.reason.not_in(CUT_SHORT)).order_by(runs.c.id.desc())
        previous = connection.execute(whole.limit(1)).first()
        since = earlier.where(runs.c.id > (previous.id if previous else 0)).order_by(runs.c.id)
        first[topic] = connection.execute(since.limit(1)).one()
    return first


def _query(database: Database, wanted: ChangeFilter) -> Select[Any]:
    query = _CHANGES.where(events.c.kind.in_(wanted.kinds))
    if wanted.topic:
        query = query.where(events.c.topic == wanted.topic)
    if wanted.since:
        return query.where(events.c.at >= wanted.since)
    if not (nights := last_nights(database, wanted.topic)):
        return query
    # Topics run one after another, and the last one's start must not hide the others' night.
    latest = max(nights.values(), key=lambda run: run.id)
    of_topics = [and_(_is_since(run), events.c.topic == topic) for topic, run in nights.items()]
    earliest = min(run.started_at for run in nights.values())
    return query.where(events.c.at >= earliest, or_(_is_since(latest), *of_topics))


def _is_since(run: Any) -> ColumnElement[bool]:
    """An earlier run whose clock was ahead is known by its id."""
    return and_(events.c.at >= run.started_at, func.coalesce(events.c.run_id, run.id) >= run.id)
