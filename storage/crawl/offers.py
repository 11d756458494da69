"""Each seed's ways to results, and the versions that seeds and results have lately been seen in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, insert, select

from storage.crawl.results import GONE
from storage.database import Connection, upsert
from storage.schema import offers, recent_versions, results, seeds


@dataclass(slots=True)
class Offer:
    """A row of `offers`."""

    seed: str
    result_id: int
    url: str
    page: str
    route: list[str]
    relation: str
    vendor: str | None
    status: str
    first_seen: datetime
    last_seen: datetime
    cause: str | None = None
    unreachable_nights: int = 0
    unreachable_on: date | None = None


_COLUMNS = tuple(Offer.__annotations__)


def seed_dates(connection: Connection, topic: str) -> dict[str, datetime]:
    """Return when each seed was added."""
    return dict(connection.execute(select(seeds.c.url, seeds.c.added_at).where(seeds.c.topic == topic)).all())


def seeds_near(connection: Connection, topic: str, site: str) -> list[str]:
    """Return the seeds whose address has this site's name in it."""
    query = select(seeds.c.url).where(seeds.c.topic == topic, seeds.c.url.contains(site, autoescape=True))
    return list(connection.scalars(query))


def drop_offers_without_seed(connection: Connection, topic: str) -> None:
    connection.execute(delete(offers).where(offers.c.topic == topic, ~_has_seed(topic)))


def _has_seed(topic: str) -> ColumnElement[bool]:
    seed = select(seeds.c.url).where(seeds.c.topic == topic, seeds.c.url == offers.c.seed)
    return (offers.c.topic == topic) & seed.exists()


def all_offers(connection: Connection, topic: str) -> Iterator[Offer]:
    query = select(*offers.c[_COLUMNS]).where(offers.c.topic == topic)
    return (Offer(*row) for row in connection.execute(query))


def save_offers(connection: Connection, topic: str, changed: Sequence[Offer]) -> None:
    if not changed:
        return
    statement = upsert(connection, offers)
    replaced = {name: statement.excluded[name] for name in _COLUMNS if name not in ("seed", "result_id")}
    statement = statement.on_conflict_do_update(index_elements=["topic", "seed", "result_id"], set_=replaced)
    rows = [{name: getattr(offer, name) for name in _COLUMNS} | {"topic": topic} for offer in changed]
    connection.execute(statement, rows)


def route_urls(connection: Connection, topic: str) -> set[str]:
    """Return the pages on the way to each offer, from its seed on. Of a gone one, only the seed's own page."""
    query = select(*offers.c["seed", "route", "status"]).join(results).where(_has_seed(topic), ~results.c.rejected)
    urls: set[str] = set()
    for seed, route, status in connection.execute(query):
        urls.update(route[:1] if status == GONE else [seed, *route])
    return urls


def urls_offered_on(connection: Connection, topic: str, page: str) -> set[str]:
    """Return the addresses by which a seed's page leads to its offers."""
    query = select(offers.c.route).where(offers.c.topic == topic, offers.c.page == page, offers.c.status != GONE)
    return {route[1] for route in connection.scalars(query) if len(route) > 1}


def load_versions(connection: Connection, topic: str) -> dict[str, Any]:
    query = select(recent_versions.c.subject, recent_versions.c.state).where(recent_versions.c.topic == topic)
    return dict(connection.execute(query).all())


def save_versions(connection: Connection, topic: str, states: Mapping[str, Any]) -> None:
    if not states:
        return
    known = recent_versions.c.topic == topic, recent_versions.c.subject == bindparam("name")
    connection.execute(delete(recent_versions).where(*known), [{"name": subject} for subject in states])
    rows = [{"topic": topic, "subject": subject, "state": state} for subject, state in states.items()]
    connection.execute(insert(recent_versions), rows)
