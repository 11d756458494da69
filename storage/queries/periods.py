"""The period that a list of changes covers when none is asked for, and whether its runs did all their work."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.queries.changes import last_starts
from storage.queries.paging import Row
from storage.queries.runs import get_run
from storage.schema import runs


@dataclass(frozen=True)
class LastRun:
    """The last night of one topic or of all, or the last crawl if there has been no night."""

    start: datetime | None  # the earliest, if there are several topics; None if nothing has run
    is_nightly: bool
    unfinished: list[Row]  # each topic's last run that is running, was killed, failed or stopped with work left


def last_run(database: Database, topic: str | None, liveness: Liveness | None = None) -> LastRun:
    latest = select(func.max(runs.c.id)).where(*[runs.c.topic == topic] if topic else []).group_by(runs.c.topic)
    with database.read() as connection:
        nights = connection.scalars(latest.where(runs.c.kind == "nightly")).all()
        numbers = nights or connection.scalars(latest).all()
    last = filter(None, (get_run(database, number, liveness) for number in sorted(numbers)))
    unfinished = [run for run in last if run["reason"] != "finished"]
    return LastRun(min(last_starts(database, topic).values(), default=None), bool(nights), unfinished)
