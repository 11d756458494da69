"""The record of a run, which all of its workers add to."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select, update

from storage.database import Connection, upsert
from storage.schema import failures, now, run_outcomes, runs, workers

OUR_OUTAGE = "our_outage"
CUT_SHORT = ("interrupted", "failed", OUR_OUTAGE)  # the reasons of runs that settle nothing; a killed run has no reason
_RUNS_WITH_FAILURES_KEPT = 30
_ADD_COUNTS = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .values(fetches=runs.c.fetches + bindparam("fetched"), renders=runs.c.renders + bindparam("rendered"))
    .returning(runs.c.fetches, runs.c.renders, runs.c.reason)
)


def create_run(
    connection: Connection,
    topic: str,
    kind: str,
    options: Mapping[str, Any],
    judged_with: str,
    started_at: datetime | None = None,
) -> int:
    row = {"topic": topic, "kind": kind, "options": options, "judged_with": judged_with}
    statement = insert(runs).values(**row, started_at=started_at or now(), alive_at=now()).returning(runs.c.id)
    return int(connection.execute(statement).scalar_one())


def get_run(connection: Connection, run_id: int) -> Any:
    return connection.execute(select(runs).where(runs.c.id == run_id)).one()


def last_run(connection: Connection, topic: str) -> Any:
    return connection.execute(select(runs).filter_by(topic=topic).order_by(runs.c.id.desc()).limit(1)).first()


def outages_in_a_row(connection: Connection, topic: str) -> list[datetime]:
    """Return when each run began that was our own outage, since the last that was settled."""
    settled = (
        select(func.coalesce(func.max(runs.c.id), 0)).filter_by(topic=topic).where(runs.c.reason.not_in(CUT_SHORT))
    )
    query = select(runs.c.started_at).filter_by(topic=topic, reason=OUR_OUTAGE)
    return list(
        connection.scalars(query.where(runs.c.id > connection.scalar(settled.where(runs.c.ended_at.is_not(None)))))
    )


def add_failures(connection: Connection, run_id: int, failed: Sequence[tuple[str, str, str]]) -> None:
    """Each is a URL, its site and the cause."""
    rows = [{"run_id": run_id, "url": url, "site": site, "cause": cause} for url, site, cause in failed]
    if rows:
        connection.execute(upsert(connection, failures).on_conflict_do_nothing(), rows)


def forget_old_failures(connection: Connection, topic: str) -> None:
    old = select(runs.c.id).where(runs.c.topic == topic).order_by(runs.c.id.desc()).offset(_RUNS_WITH_FAILURES_KEPT)
    connection.execute(delete(failures).where(failures.c.run_id.in_(old)))


def add_counts(connection: Connection, run_id: int, fetches: int, renders: int) -> Any:
    """Gives the run's `fetches` and `renders` in all, and its `reason` if it has been told to stop."""
    counts = {"run": run_id, "fetched": fetches, "rendered": renders, "alive_at": now()}
    return connection.execute(_ADD_COUNTS, counts).one()


def add_outcomes(connection: Connection, run_id: int, counts: Mapping[str, int]) -> None:
    if rows := [{"run_id": run_id, "outcome": outcome, "pages": pages} for outcome, pages in counts.items()]:
        statement = upsert(connection, run_outcomes)
        more = {"pages": run_outcomes.c.pages + statement.excluded.pages}
        connection.execute(statement.on_conflict_do_update(index_elements=["run_id", "outcome"], set_=more), rows)


def outcome_counts(connection: Connection, run_id: int) -> dict[str, int]:
    query = select(run_outcomes.c.outcome, run_outcomes.c.pages).where(run_outcomes.c.run_id == run_id)
    return dict(connection.execute(query.order_by(run_outcomes.c.pages.desc())).all())


def allowed_to_others(connection: Connection, run_id: int, worker_id: str) -> int:
    others = workers.c.run_id == run_id, workers.c.id != worker_id
    return int(connection.execute(select(func.coalesce(func.sum(workers.c.allowance), 0)).where(*others)).scalar_one())


def stop_run(connection: Connection, run_id: int, reason: str, error: str | None = None) -> None:
    """Tell every worker of the run to stop. The first reason given stands."""
    connection.execute(
        update(runs).where(runs.c.id == run_id, runs.c.reason.is_(None)).values(reason=reason, error=error)
    )


def close_run(connection: Connection, run_id: int, reason: str, error: str | None) -> None:
    connection.execute(update(runs).where(runs.c.id == run_id).values(ended_at=now(), reason=reason, error=error))
