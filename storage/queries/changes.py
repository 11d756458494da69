"""What is new, changed, gone or back."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, or_, select, text

from storage.crawl.runs import CUT_SHORT
from storage.database import Connection, Database
from storage.events import CHANGE_KINDS, Code
from storage.queries.paging import Order, Page, Row, Window, read_moment, read_page
from storage.queries.results import stream_rows
from storage.schema import events, results, runs

KINDS = CHANGE_KINDS
COLUMNS = (
    *("id", "at", "kind", "url", "site", "title", "detail", "topic", "result_id", "run_id"),
    *("seeds", "code", "facts"),
)
# Spelt as the partial index is, or SQLite would not use it.
_REJECTED = select(results.c.id).where(text("rejected")).correlate(None)
REPORTED = or_(events.c.result_id.is_(None), events.c.result_id.not_in(_REJECTED))
_OF_RESULT = {"site": func.coalesce(results.c.site, events.c.site), "title": func.coalesce(results.c.title, "")}
_CHANGES = select(*(_OF_RESULT[name].label(name) if name in _OF_RESULT else events.c[name] for name in COLUMNS))
_CHANGES = _CHANGES.outerjoin_from(events, results)
_LATEST_FIRST = Order(events.c.at, events.c.id, read_moment, descending=True)


@dataclass(frozen=True)
class ChangeFilter:
    since: datetime | None = None  # None: from the start of the last nightly run, or failing that the last crawl
    topic: str | None = None
    kinds: tuple[str, ...] = KINDS


def changes_of_run(database: Database, run_id: int) -> list[Row]:
    """Oldest first."""
    query = _CHANGES.where(events.c.run_id == run_id, events.c.kind.in_(KINDS), REPORTED)
    return list(stream_rows(database, query.order_by(events.c.id)))


def long_outages_of_run(database: Database, run_id: int) -> list[Row]:
    """Return the events that say that a result has now been unreachable for several nights."""
    query = _CHANGES.where(events.c.run_id == run_id, events.c.code == Code.STILL_UNREACHABLE, REPORTED)
    return list(stream_rows(database, query.order_by(events.c.id)))


def stream_changes(database: Database, wanted: ChangeFilter) -> Iterator[Row]:
    return stream_rows(database, _query(database, wanted).order_by(*_LATEST_FIRST.clauses()))


def page_of_changes(database: Database, wanted: ChangeFilter, window: Window) -> Page:
    query = _query(database, wanted)
    with database.read() as connection:
        return read_page(connection, query, _LATEST_FIRST, window)


def last_starts(database: Database, topic: str | None) -> dict[str, datetime]:
    """Return when each topic's last nightly run began; if there has been none at all, its last crawl."""
    return {name: run.started_at for name, run in _last_nights(database, topic).items()}


def _last_nights(database: Database, topic: str | None) -> dict[str, Any]:
    """A run that goes on from one that was cut short counts as beginning with it."""
    of_topic = [runs.c.topic == topic] if topic else []
    with database.read() as connection:
        return _first_runs(connection, [*of_topic, runs.c.kind == "nightly"]) or _first_runs(connection, of_topic)


def _first_runs(connection: Connection, wanted: list[ColumnElement[bool]]) -> dict[str, Any]:
    first = {}
    last_runs = select(runs.c.topic, func.max(runs.c.id)).where(*wanted).group_by(runs.c.topic)
    for topic, last_id in connection.execute(last_runs).all():
        earlier = select(runs.c.started_at, runs.c.id).where(*wanted, runs.c.topic == topic, runs.c.id <= last_id)
        whole = earlier.where(runs.c.id < last_id, runs.c.reason.not_in(CUT_SHORT)).order_by(runs.c.id.desc())
        previous = connection.execute(whole.limit(1)).first()
        since = earlier.where(runs.c.id > (previous.id if previous else 0)).order_by(runs.c.id)
        first[topic] = connection.execute(since.limit(1)).one()
    return first


def _query(database: Database, wanted: ChangeFilter) -> Select[Any]:
    query = _CHANGES.where(events.c.kind.in_(wanted.kinds), REPORTED)
    if wanted.topic:
        query = query.where(events.c.topic == wanted.topic)
    if wanted.since:
        return query.where(events.c.at >= wanted.since)
    if not (nights := _last_nights(database, wanted.topic)):
        return query
    # Topics run one after another, and the last one's start must not hide the others' night.
    latest = max(nights.values(), key=lambda run: run.id)
    of_topics = [and_(_is_since(run), events.c.topic == topic) for topic, run in nights.items()]
    earliest = min(run.started_at for run in nights.values())
    return query.where(events.c.at >= earliest, or_(_is_since(latest), *of_topics))


def _is_since(run: Any) -> ColumnElement[bool]:
    """An earlier run whose clock was ahead is known by its id."""
    return and_(events.c.at >= run.started_at, func.coalesce(events.c.run_id, run.id) >= run.id)
