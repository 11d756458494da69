"""The addresses that crawls start from, and the sites that they must not visit."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from sqlalchemy import bindparam, delete, func, select, update

from storage.crawl.links import Kind
from storage.database import Connection, batches, upsert
from storage.schema import blocked_sites, hosts, now, offers, pages, seeds, sites
from storage.site_tables import seed_files
from storage.sites.rows import add_lone_rows, drop_seeds


class Origin(StrEnum):
    """Who named a seed."""

    USER = "user"
    STARTER = "starter"
    SEARCH = "search"


def add_seeds(
    connection: Connection, topic: str, origin: Origin, given: Iterable[Mapping[str, Any]], is_guarded: bool = False
) -> None:
    """Each seed has `url`, `bare` and `query`. One that the user names becomes theirs, whoever found it first.

    Those that are guarded get no exemption from the address guard, nor do they alter a seed that has one.
    """
    added = {"topic": topic, "origin": origin.value, "is_guarded": is_guarded, "added_at": now()}
    insert = upsert(connection, seeds)
    if origin is Origin.USER:
        has_no_exemption = seeds.c.is_guarded | (seeds.c.origin != Origin.USER.value)
        insert = insert.on_conflict_do_update(
            index_elements=["topic", "url"],
            set_={name: insert.excluded[name] for name in ("origin", "bare", "is_guarded")},
            where=has_no_exemption if is_guarded else None,
        )
    else:
        insert = insert.on_conflict_do_nothing()
    for batch in batches(given):
        rows: dict[str, dict[str, Any]] = {}
        for seed in batch:
            if seed["url"] not in rows or not seed["bare"]:
                rows[seed["url"]] = {**seed, **added}
        connection.execute(insert, list(rows.values()))
        add_lone_rows(connection, topic, list(rows))


def count_seeds(connection: Connection, topic: str) -> int:
    return connection.execute(select(func.count()).where(seeds.c.topic == topic)).scalar_one()


def count_known(connection: Connection, topic: str, urls: Iterable[str]) -> int:
    """Return how many different ones of these are seeds already."""
    of_topic = select(seeds.c.url).where(seeds.c.topic == topic)
    known = (connection.scalars(of_topic.where(seeds.c.url.in_(batch))) for batch in batches(urls))
    return len({hash(url) for batch in known for url in batch})


def list_seeds(connection: Connection, topic: str) -> list[dict[str, Any]]:
    query = select(seeds).where(seeds.c.topic == topic).order_by(seeds.c.added_at, seeds.c.url)
    return [dict(row) for row in connection.execute(query).mappings()]


def list_seed_urls(connection: Connection, topic: str) -> list[str]:
    return list(connection.scalars(select(seeds.c.url).where(seeds.c.topic == topic)))


def remove_seeds(connection: Connection, topic: str, given: Iterable[tuple[str, str]]) -> int:
    """Forget seeds, each given with its site, and return how many there were. Their pages become plain links."""
    site_hosts = select(hosts.c.id).join(sites).where(sites.c.topic == topic, sites.c.name == bindparam("site"))
    own_page = pages.c.host_id.in_(site_hosts), pages.c.url == bindparam("seed"), pages.c.kind != Kind.LINK
    demotion = update(pages).where(*own_page).values(kind=Kind.LINK, priority=None, due_at=None)
    removed = 0
    for batch in batches(given):
        urls = [url for url, _ in batch]
        connection.execute(demotion, [{"seed": url, "site": site} for url, site in batch])
        drop_seeds(connection, topic, urls)
        connection.execute(delete(offers).where(offers.c.topic == topic, offers.c.seed.in_(urls)))
        removed += connection.execute(delete(seeds).where(seeds.c.topic == topic, seeds.c.url.in_(urls))).rowcount
    return removed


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


def seeds_near(connection: Connection, topic: str, site: str) -> list[str]:
    """Return the seeds whose address has this site's name in it."""
    query = select(seeds.c.url).where(seeds.c.topic == topic, seeds.c.url.contains(site, autoescape=True))
    return list(connection.scalars(query))
