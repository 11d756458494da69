"""The period that a list of changes covers when none is asked for."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from storage.database import Database
from storage.queries.changes import last_starts
from storage.schema import runs


@dataclass(frozen=True)
class LastRun:
    start: datetime | None  # the earliest, if there are several topics; None if nothing has run
    is_nightly: bool


def last_run(database: Database, topic: str | None) -> LastRun:
    nightly = select(runs.c.id).where(runs.c.kind == "nightly").limit(1)
    if topic:
        nightly = nightly.where(runs.c.topic == topic)
    with database.read() as connection:
        is_nightly = connection.scalar(nightly) is not None
    return LastRun(min(last_starts(database, topic).values(), default=None), is_nightly)
