"""What each reader has opened or turned down."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select

from storage.database import Connection, Database
from storage.reader_tables import muted_sites, visits


class Visit(NamedTuple):
    path: tuple[str, ...]
    title: str
    url: str | None
    at: datetime
    disliked: bool = False  # the reader asked for less like it


def add_visits(connection: Connection, profile: str, new: Iterable[Visit]) -> None:
    if rows := [{"profile": profile, **visit._asdict()} for visit in new]:
        connection.execute(insert(visits), rows)


def visits_of(connection: Connection, profile: str) -> list[Visit]:
    """Oldest first."""
    query = select(*visits.c[Visit._fields]).where(visits.c.profile == profile).order_by(visits.c.at, visits.c.id)
    return [Visit(tuple(path), *others) for path, *others in connection.execute(query)]


def has_visit(connection: Connection, profile: str, visit: Visit, since: datetime) -> bool:
    """Return whether the reader has done the same to the same item since then."""
    same = select(visits.c.id).filter_by(profile=profile, url=visit.url, title=visit.title, disliked=visit.disliked)
    return connection.scalar(same.where(visits.c.at >= since).limit(1)) is not None


def delete_dislike(connection: Connection, profile: str, url: str | None, title: str) -> None:
    connection.execute(delete(visits).filter_by(profile=profile, url=url, title=title, disliked=True))


def profile_names(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(visits.c.profile).union(select(muted_sites.c.profile))))


def delete_visits(database: Database, profile: str, is_unwanted: Callable[[tuple[str, ...]], bool]) -> int:
    """Delete the visits whose path is unwanted, and count them. SQLite's files keep no trace of them."""
    with database.write() as connection:
        on_sqlite = connection.dialect.name == "sqlite"
        if on_sqlite:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")
        rows = connection.execute(select(visits.c.id, visits.c.path).where(visits.c.profile == profile))
        if unwanted := [{"visit": number} for number, path in rows if is_unwanted(tuple(path))]:
            connection.execute(delete(visits).where(visits.c.id == bindparam("visit")), unwanted)
    if on_sqlite and unwanted:
        with database.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return len(unwanted)
