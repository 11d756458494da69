"""Putting URLs into the frontier."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

from sqlalchemy import bindparam, case, func, or_, select, update

from storage.database import Connection, upsert
from storage.schema import hosts, pages, sites

# A link's priority is its chance of leading to the form, below 1.
PROMISING = 0.3  # worth trying even on a host whose form is found
URGENT = 2.0  # the priority of a page with a duty, above that of any link
BUCKETS = 2**16


class Duty(IntEnum):
    """Why a page must be fetched in this run. In a night, such a page is outside the budgets."""

    NONE = 0
    REVISIT = 1  # a form may have appeared on it
    RECHECK = 2  # a result or an offer rests on it


class Kind:
    """What a page of the frontier is."""

    LINK = "link"
    SEED = "seed"
    BARE_SEED = "bare_seed"  # https is a guess, with http to fall back on
    SITEMAP = "sitemap"


class Link(NamedTuple):
    """A row for `pages`, but for its host's id."""

    url: str
    priority: float
    kind: str = Kind.LINK
    depth: int = 0
    strays: int = 0
    parent_id: int | None = None
    anchor: str = ""
    prior: float = 0.0
    words: str = ""
    chain: str | None = None
    duty: int = 0
    is_offer: bool = False
    is_frame: bool = False


HostLinks = Sequence[tuple[int, Link]]  # each link with its host's id
_LINK_COLUMNS = ("host_id", *Link._fields)
_TAKE_BETTER = ", ".join(f"{column} = excluded.{column}" for column in Link._fields if column not in ("url", "kind"))
_ADD_LINKS = (
    f"INSERT INTO pages ({', '.join(_LINK_COLUMNS)}) {{}} ON CONFLICT (host_id, url) DO UPDATE SET {_TAKE_BETTER} "
    "WHERE pages.priority < excluded.priority AND pages.depth > 0"
)


def register_hosts(connection: Connection, topic: str, site_of: Mapping[str, str]) -> dict[str, int]:
    """The id of each host. `site_of` names each one's site."""
    ids = {}
    entries = iter(site_of.items())
    while batch := dict(islice(entries, 500)):
        names = set(batch.values())
        new_sites = [{"topic": topic, "name": name, "bucket": crc32(name.encode()) % BUCKETS} for name in sorted(names)]
        wanted = sites.c.topic == topic, sites.c.name.in_(names)
        known = set(connection.scalars(select(sites.c.name).where(*wanted)))
        _insert_new(connection, sites, [site for site in new_sites if site["name"] not in known])
        site_ids = dict(connection.execute(select(sites.c.name, sites.c.id).where(*wanted)).all())
        query = select(hosts.c.name, hosts.c.id).where(hosts.c.site_id.in_(site_ids.values()), hosts.c.name.in_(batch))
        known = set(connection.scalars(query))
        new_hosts = [{"site_id": site_ids[site], "name": host} for host, site in batch.items() if host not in known]
        _insert_new(connection, hosts, new_hosts)
        ids.update(dict(connection.execute(query).all()))
    return ids


def count_hosts(connection: Connection, topic: str, site_names: Collection[str]) -> dict[str, int]:
    """How many hosts each of these sites has. One that is not known is left out."""
    query = select(sites.c.name, func.count()).join(hosts).where(sites.c.topic == topic, sites.c.name.in_(site_names))
    return dict(connection.execute(query.group_by(sites.c.name)).all())


def _insert_new(connection: Connection, table: Any, rows: list[dict[str, Any]]) -> None:
    # Not ON CONFLICT DO NOTHING, which would use up an id of PostgreSQL's at every mention of a known host.
    if rows:
        connection.execute(table.insert(), rows)


def add_links(connection: Connection, links: HostLinks) -> None:
    """Add the new ones. One that is already waiting takes the better of its two links."""
    if not links:
        return
    # Plain SQL and tuples: this is the crawl's busiest statement, and building parameters would double its cost.
    if connection.dialect.name == "sqlite":
        values = f"VALUES (?{', ?' * len(Link._fields)})"
        connection.exec_driver_sql(_ADD_LINKS.format(values), [(host_id, *link) for host_id, link in links])
        return
    # One statement with a list for each column is far quicker than one for each row, but may name a page only once.
    best: dict[tuple[int, str], Link] = {}
    for host_id, link in links:
        if link.priority > best.setdefault((host_id, link.url), link).priority:
            best[host_id, link.url] = link
    rows = [(host_id, *link) for (host_id, _), link in best.items()]
    arrays = ", ".join(f"%s::{pages.c[name].type.compile(connection.dialect)}[]" for name in _LINK_COLUMNS)
    columns = tuple(map(list, zip(*rows, strict=True)))
    connection.exec_driver_sql(_ADD_LINKS.format(f"SELECT * FROM unnest({arrays})"), columns)


def add_again(connection: Connection, links: HostLinks) -> None:
    """Make each wait, even if it has been fetched."""
    if not links:
        return
    insert = upsert(connection, pages)
    changes = {name: _higher(name, insert) for name in ("priority", "duty")}
    changes |= {"chain": insert.excluded.chain, "due_at": None}
    # A page that a seed has come to redirect to is now that seed's page.
    changes["depth"] = case((insert.excluded.depth == 0, 0), else_=pages.c.depth)
    _upsert(connection, insert.on_conflict_do_update(index_elements=["host_id", "url"], set_=changes), links)


def add_seed_pages(connection: Connection, links: HostLinks) -> None:
    """Make each wait, unless it has been fetched as a seed and no revisit is asked for."""
    insert = upsert(connection, pages)
    changes = {column: insert.excluded[column] for column in Link._fields if column != "url"}
    changes |= {name: _higher(name, insert) for name in ("priority", "duty")} | {"due_at": None}
    wanted = or_(pages.c.kind == Kind.LINK, insert.excluded.duty > Duty.NONE)
    _upsert(
        connection, insert.on_conflict_do_update(index_elements=["host_id", "url"], set_=changes, where=wanted), links
    )


def _higher(column: str, insert: Any) -> Any:
    return case((pages.c[column] > insert.excluded[column], pages.c[column]), else_=insert.excluded[column])


def _upsert(connection: Connection, statement: Any, links: HostLinks) -> None:
    if links:
        connection.execute(statement, [{"host_id": host_id, **link._asdict()} for host_id, link in links])


def offer_sites(connection: Connection, best_by_host: Iterable[tuple[int, float]]) -> None:
    """Let workers know that these hosts' sites have a page of this priority waiting."""
    site = select(hosts.c.site_id).where(hosts.c.id == bindparam("host")).scalar_subquery()
    higher = func.coalesce(sites.c.priority, -1) < bindparam("best")
    rows = [{"host": host_id, "best": priority} for host_id, priority in best_by_host]
    if rows:
        connection.execute(update(sites).where(sites.c.id == site, higher).values(priority=bindparam("best")), rows)


def offer_waiting_sites(connection: Connection, topic: str) -> None:
    """The same for every site of the topic, from what the frontier holds."""
    of_host = select(func.max(pages.c.priority)).where(pages.c.host_id == hosts.c.id, pages.c.priority.is_not(None))
    best = select(func.max(of_host.correlate(hosts).scalar_subquery())).where(hosts.c.site_id == sites.c.id)
    connection.execute(update(sites).where(sites.c.topic == topic).values(priority=best.scalar_subquery()))
