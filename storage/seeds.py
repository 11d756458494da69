"""The addresses that crawls start from, and the sites that they must not visit."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from sqlalchemy import delete, select, update

from storage.crawl.links import Kind
from storage.database import Connection, upsert
from storage.schema import blocked_sites, hosts, now, pages, seeds, sites
from storage.site_tables import seed_files
from storage.sites.rows import add_lone_rows, drop_seed


class Origin(StrEnum):
    USER = "user"
    STARTER = "starter"
    SEARCH = "search"


def add_seeds(connection: Connection, topic: str, origin: Origin, given: Iterable[Mapping[str, Any]]) -> None:
    """Each seed has `url`, `bare` and `query`. One that the user names becomes theirs, whoever found it first."""
    rows = {seed["url"]: {**seed, "topic": topic, "origin": origin.value, "added_at": now()} for seed in given}
    insert = upsert(connection, seeds)
    if origin is Origin.USER:
        insert = insert.on_conflict_do_update(
            index_elements=["topic", "url"], set_={"origin": origin.value, "bare": insert.excluded.bare}
        )
    else:
        insert = insert.on_conflict_do_nothing()
    if rows:
        connection.execute(insert, list(rows.values()))
        add_lone_rows(connection, topic, list(rows))


def list_seeds(connection: Connection, topic: str) -> list[dict[str, Any]]:
    query = select(seeds).where(seeds.c.topic == topic).order_by(seeds.c.added_at, seeds.c.url)
    return [dict(row) for row in connection.execute(query).mappings()]


def list_seed_urls(connection: Connection, topic: str) -> list[str]:
    return list(connection.scalars(select(seeds.c.url).where(seeds.c.topic == topic)))


def remove_seed(connection: Connection, topic: str, url: str, site: str) -> bool:
    site_hosts = select(hosts.c.id).join(sites).where(sites.c.topic == topic, sites.c.name == site)
    own_page = pages.c.host_id.in_(site_hosts), pages.c.url == url, pages.c.kind != Kind.LINK
    connection.execute(update(pages).where(*own_page).values(kind=Kind.LINK, priority=None, due_at=None))
    drop_seed(connection, topic, url)
    return connection.execute(delete(seeds).where(seeds.c.topic == topic, seeds.c.url == url)).rowcount > 0


def add_seed_file(connection: Connection, path: str) -> None:
    connection.execute(upsert(connection, seed_files).on_conflict_do_nothing(), {"path": path})


def list_seed_files(connection: Connection) -> list[str]:
    return list(connection.scalars(select(seed_files.c.path)))


def block_site(connection: Connection, site: str) -> None:
    connection.execute(upsert(connection, blocked_sites).on_conflict_do_nothing(), {"site": site, "added_at": now()})


def unblock_site(connection: Connection, site: str) -> bool:
    return connection.execute(delete(blocked_sites).where(blocked_sites.c.site == site)).rowcount > 0


def list_blocked(connection: Connection) -> set[str]:
    return set(connection.scalars(select(blocked_sites.c.site)))
