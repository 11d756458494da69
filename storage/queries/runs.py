"""Runs, with what each fetched, found and failed at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from types import SimpleNamespace
from typing import Any

from sqlalchemy import Select, Text, cast, func, select

from storage.crawl.liveness import SILENCE_MEANS_DEATH, Liveness, run_name
from storage.database import Connection, Database, among
from storage.outcomes import NOT_FAILURES
from storage.queries.changes import KINDS, REPORTED, last_nights
from storage.queries.models import FailureRow, RunRow, columns_of
from storage.queries.paging import ListOrder, Row, RowPage, Window, read_moment, read_page, stream_rows, with_id
from storage.schema import events, failures, now, results, run_outcomes, runs, sites

COLUMNS, FAILURE_COLUMNS = columns_of(RunRow), columns_of(FailureRow)
RUNNING, KILLED = "running", "killed"
_PLOT_POINTS = 200
_LATEST_FIRST = ListOrder(runs.c.started_at, runs.c.id, read_moment, descending=True)
_BY_URL = ListOrder(failures.c.url, failures.c.id, str, descending=False)


@dataclass(frozen=True)
class LastRun:
    """The last night of one topic or of all, or the last crawl if there has been no night."""

    start: datetime | None  # the earliest, if there are several topics; None if nothing has run
    is_nightly: bool
    unfinished: list[Row]  # each topic's last run that is running, was killed, failed or stopped with work left


def last_run(database: Database, topic: str | None, liveness: Liveness | None = None) -> LastRun:
    nights = sorted(last_nights(database, topic).values(), key=lambda night: night.last)
    last = filter(None, (get_run(database, night.last, liveness) for night in nights))
    start = min((night.started_at for night in nights), default=None)
    is_nightly = any(night.kind == "nightly" for night in nights)
    return LastRun(start, is_nightly, [run for run in last if run["reason"] != "finished"])


def page_of_runs(database: Database, topic: str | None, window: Window, liveness: Liveness | None = None) -> RowPage:
    """With `liveness`, a run that was killed on this machine shows as such at once."""
    query: Select[Any] = select(runs).where(runs.c.topic == topic) if topic else select(runs)
    with database.read() as connection:
        page = read_page(connection, query, _LATEST_FIRST, window)
        return replace(page, rows=_summaries(connection, page.rows, liveness))


def get_run(database: Database, run_id: int, liveness: Liveness | None = None) -> Row | None:
    """Return a WholeRun."""
    with database.read() as connection:
        run = connection.execute(with_id(select(runs), run_id)).mappings().first()
        if run is None:
            return None
        more = {"max_pages": run["options"].get("max_pages"), "finds": _finds(connection, dict(run))}
        return _summaries(connection, [dict(run)], liveness)[0] | more


def found_since(database: Database, topic: str, since: datetime, after_id: int) -> list[Row]:
    """Return the `id`, `url` and `title` of what a run has listed so far. Its events come only when it ends."""
    query = select(*results.c["id", "url", "title"]).where(results.c.id > after_id, results.c.first_seen >= since)
    return database.rows(query.where(results.c.topic == topic, ~results.c.rejected).order_by(results.c.id))


def page_of_failures(database: Database, run_id: int, window: Window, causes: Sequence[str] = ()) -> RowPage:
    """Return the addresses that a run could not read, in alphabetical order."""
    with database.read() as connection:
        return read_page(connection, _failures(run_id, causes).add_columns(failures.c.id), _BY_URL, window)


def stream_failures(database: Database, run_id: int, causes: Sequence[str] = ()) -> Iterator[Row]:
    return stream_rows(database, _failures(run_id, causes).order_by(*_BY_URL.clauses()))


def _failures(run_id: int, causes: Sequence[str]) -> Select[Any]:
    return select(*failures.c[FAILURE_COLUMNS]).filter_by(run_id=run_id).where(among(failures.c.cause, causes or None))


def _summaries(connection: Connection, listed: list[Row], liveness: Liveness | None) -> list[Row]:
    ids = [run["id"] for run in listed]
    kinds = select(events.c.run_id, events.c.kind, func.count()).where(events.c.run_id.in_(ids), REPORTED)
    counted = connection.execute(kinds.group_by(events.c.run_id, events.c.kind))
    counts = {(run_id, kind): count for run_id, kind, count in counted}
    failed = select(*run_outcomes.c["run_id", "outcome", "pages"]).where(
        run_outcomes.c.run_id.in_(ids), run_outcomes.c.outcome.not_in(NOT_FAILURES), run_outcomes.c.pages > 0
    )
    commonest_first = failed.order_by(run_outcomes.c.pages.desc(), run_outcomes.c.outcome)
    causes: dict[int, dict[str, int]] = {run_id: {} for run_id in ids}
    for run_id, cause, pages in connection.execute(commonest_first):
        causes[run_id][cause] = pages
    put_off = select(sites.c.run_id, func.count()).where(sites.c.closed, sites.c.priority.is_not(None))
    sites_left = dict(connection.execute(put_off.group_by(sites.c.run_id)).all())
    summaries = []
    for run in listed:
        row = run | {kind: counts.get((run["id"], kind), 0) for kind in KINDS}
        row |= {
            "failed": sum(causes[run["id"]].values()),
            "failures": causes[run["id"]],
            "reason": _reason(run, liveness),
            "sites_left": sites_left.get(run["id"], 0),
        }
        if not run["ended_at"]:
            row["new"] = connection.scalar(select(func.count()).select_from(_untold_finds(run).subquery()))
        row["seconds"] = round(((run["ended_at"] or run["alive_at"]) - run["started_at"]).total_seconds())
        summaries.append({name: row[name] for name in COLUMNS})
    return summaries


def _reason(run: Row, liveness: Liveness | None) -> str:
    if run["ended_at"]:
        return str(run["reason"])
    if liveness:
        is_alive = liveness.is_alive(run_name(SimpleNamespace(**run)), run["alive_at"])
    else:
        is_alive = now() - run["alive_at"] < SILENCE_MEANS_DEATH
    return RUNNING if is_alive else KILLED


def _untold_finds(run: Row) -> Select[Any]:
    """Select the fetches made by each find of a run that has not ended, and so has no events."""
    untold = results.c.topic == run["topic"], ~results.c.settled, ~results.c.rejected
    return select(results.c.fetches).where(*untold, results.c.first_seen >= run["started_at"])


def _finds(connection: Connection, run: Row) -> list[tuple[int, int]]:
    told = select(events.c.fetches).where(events.c.run_id == run["id"], events.c.kind == "new", REPORTED)
    finds = (told if run["ended_at"] else _untold_finds(run)).subquery()
    # As one text, since a first crawl's 100,000 finds take several times as long to fetch as rows.
    listed = connection.scalar(select(func.aggregate_strings(cast(finds.c.fetches, Text), " ")))
    moments = sorted(map(int, (listed or "").split()))
    step = len(moments) // _PLOT_POINTS + 1
    return [(moments[place], place + 1) for place in range(len(moments) - 1, -1, -step)][::-1]
