"""The sites that each reader has muted."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import delete, select

from storage.database import Connection, upsert
from storage.reader_tables import muted_sites
from storage.schema import now


def mutes_of(connection: Connection, profile: str) -> dict[str, datetime]:
    """Return when each site was muted, in the order of their names."""
    query = select(muted_sites.c.site, muted_sites.c.at).where(muted_sites.c.profile == profile)
    return dict(sorted(connection.execute(query).all()))


def add_mutes(connection: Connection, profile: str, sites: Iterable[str]) -> None:
    rows = [{"profile": profile, "site": site, "at": now()} for site in sites]
    if rows:
        connection.execute(upsert(connection, muted_sites).on_conflict_do_nothing(), rows)


def remove_mutes(connection: Connection, profile: str, sites: Iterable[str]) -> None:
    wanted = muted_sites.c.profile == profile, muted_sites.c.site.in_(list(sites))
    connection.execute(delete(muted_sites).where(*wanted))
