"""Taking URLs from the frontier, recording what became of them, and making them wait again when they are due."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, any_, bindparam, case, func, or_, select, update

from storage import outcomes
from storage.crawl.links import URGENT, Duty, Kind
from storage.database import Connection
from storage.schema import hosts, pages, sites


class QueuedPage(NamedTuple):
    """A row of `pages` that waits to be fetched."""

    id: int
    host_id: int
    url: str
    kind: str
    priority: float
    depth: int
    strays: int
    parent_id: int | None
    anchor: str
    prior: float
    words: str
    chain: str | None
    duty: int
    is_offer: bool
    is_frame: bool
    outcome: str | None
    matched: bool | None
    fetched_at: datetime | None
    interval_days: float | None
    digest: int | None
    etag: str | None
    last_modified: str | None
    judged_with: str | None
    controls_checksum: int | None
    parent_url: str | None


@cache
def _best_pages_query(dialect: str) -> Select[Any]:
    own, parent = pages.alias(), pages.alias()
    queued = select(own.c.id).where(own.c.host_id == hosts.c.id).limit(1).correlate(hosts)
    # Pages that must be fetched take turns, so that a host that allows one request a night still has each re-checked.
    overdue = queued.where(own.c.priority == URGENT).order_by(own.c.fetched_at.nulls_first())
    best_link = queued.where(own.c.priority.is_not(None), own.c.depth <= bindparam("max_depth"))
    best = func.coalesce(overdue.scalar_subquery(), best_link.order_by(own.c.priority.desc()).scalar_subquery())
    is_wanted = hosts.c.id.in_(bindparam("hosts", expanding=True))
    query = select(*pages.c[QueuedPage._fields[:-1]], parent.c.url)
    if dialect == "sqlite":
        query = query.select_from(hosts).join(pages, pages.c.id == best).where(is_wanted)
    else:  # given a join, PostgreSQL would read every page of a young frontier
        query = query.where(pages.c.id == any_(func.array(select(best).where(is_wanted).scalar_subquery())))
    return query.outerjoin(parent, parent.c.id == pages.c.parent_id)


_REVISITED = {
    "priority": URGENT,
    "duty": case((pages.c.duty == Duty.NONE, Duty.REVISIT), else_=pages.c.duty),
    "due_at": None,
}
_UPDATE_PAGE = update(pages).where(pages.c.id == bindparam("page"))


def best_pages(connection: Connection, host_ids: Collection[int], max_depth: int = 0) -> list[QueuedPage]:
    """The best queued page of each of these hosts that has one. A `max_depth` of 0 is no limit."""
    query, ids, found = _best_pages_query(connection.dialect.name), list(host_ids), []
    for start in range(0, len(ids), 5000):
        rows = connection.execute(query, {"hosts": ids[start : start + 5000], "max_depth": max_depth or 2**30})
        found += [QueuedPage._make(row) for row in rows.all()]
    return found


def update_pages(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row has a page's id as `page`, and the same columns to set."""
    if rows:
        connection.execute(_UPDATE_PAGE, rows)


def words_of(connection: Connection, page_id: int) -> tuple[float, str]:
    """The prior and the words of the link that led to a page."""
    prior, words = connection.execute(select(pages.c.prior, pages.c.words).where(pages.c.id == page_id)).one()
    return prior, words


def waiting_with_word(connection: Connection, worker_id: str, words: Collection[str]) -> list[Any]:
    """`id`, `host_id`, `priority`, `prior` and `words` of the links on a worker's sites that have one of `words`."""
    leased = select(hosts.c.id).join(sites).where(sites.c.worker_id == worker_id)
    has_word = or_(*(pages.c.words.contains(f" {word} ", autoescape=True) for word in words))
    query = select(pages.c.id, pages.c.host_id, pages.c.priority, pages.c.prior, pages.c.words)
    return list(
        connection.execute(
            query.where(
                pages.c.host_id.in_(leased), pages.c.priority.is_not(None), pages.c.duty == Duty.NONE, has_word
            ).limit(5000)
        )
    )


def path_to(connection: Connection, page_id: int) -> list[dict[str, str]]:
    """The `url` and `anchor` of each step from a seed to this page."""
    steps: dict[int, dict[str, str]] = {}
    step: int | None = page_id
    while step is not None and step not in steps:
        page = connection.execute(
            select(pages.c.url, pages.c.anchor, pages.c.parent_id).where(pages.c.id == step)
        ).one()
        steps[step] = {"url": page.url, "anchor": page.anchor}
        step = page.parent_id
    return list(steps.values())[::-1]


def has_read_any(connection: Connection, topic: str, site_names: Collection[str]) -> bool:
    read = select(pages.c.id).where(pages.c.host_id == hosts.c.id, pages.c.outcome.in_(outcomes.READ)).exists()
    query = select(sites.c.name).join(hosts).where(sites.c.topic == topic, read)
    return any(name in site_names for name in connection.scalars(query))


def revisit_home_pages(connection: Connection, topic: str) -> None:
    """Those of the sites that have a form, since that is where they post their notices."""
    matched = select(sites.c.id).join(hosts).where(sites.c.topic == topic, hosts.c.found).correlate(None)
    is_home = pages.c.url.in_([f"{scheme}://" + hosts.c.name + "/" for scheme in ("http", "https")])
    homes = select(pages.c.id).where(pages.c.host_id == hosts.c.id, hosts.c.site_id.in_(matched), is_home)
    again = update(pages).where(pages.c.id.in_(homes.correlate(None)), pages.c.fetched_at.is_not(None))
    connection.execute(again.values(**_REVISITED, chain=None))


def revisit_seed_frames(connection: Connection, topic: str) -> None:
    """Old sites post their notices in a frame of the seed's page, or in a frame of that frame."""
    parent = pages.alias()
    in_frame = select(parent.c.id).where(parent.c.id == pages.c.parent_id, parent.c.is_frame)
    is_frame = pages.c.is_frame & ((pages.c.depth == 1) | ((pages.c.depth == 2) & in_frame.exists()))
    of_topic = pages.c.host_id.in_(select(hosts.c.id).join(sites).where(sites.c.topic == topic))
    is_there = pages.c.outcome.not_in([*outcomes.REMOVED, outcomes.NOT_HTML, outcomes.ROBOTS])
    again = update(pages).where(of_topic, is_frame, pages.c.strays == 0, is_there)
    connection.execute(again.values(_REVISITED))


def requeue_due(connection: Connection, topic: str, by: datetime) -> int:
    """A page that seems to have been fetched after `by` was fetched under a wrong clock, and is due as well."""
    return _requeue(connection, topic, (pages.c.due_at <= by) | ((pages.c.due_at > by) & (pages.c.fetched_at > by)))


def requeue_judged_otherwise(connection: Connection, topic: str, judged_with: str) -> int:
    return _requeue(connection, topic, pages.c.due_at.is_not(None) & (pages.c.judged_with != judged_with))


def requeue_needing_browser(connection: Connection, topic: str) -> int:
    return _requeue(connection, topic, pages.c.due_at.is_not(None) & (pages.c.outcome == outcomes.NEEDS_BROWSER))


def _requeue(connection: Connection, topic: str, condition: ColumnElement[bool]) -> int:
    """Such pages take their turn among the new links, those that change most often first."""
    of_topic = select(hosts.c.id).join(sites).where(hosts.c.id == pages.c.host_id, sites.c.topic == topic).exists()
    entry = (pages.c.depth == 0) & (pages.c.kind != Kind.SITEMAP)
    priority = case((entry | pages.c.matched, 0.6), else_=0.5 / (1 + pages.c.interval_days / 2))
    again = update(pages).where(condition, of_topic).values(priority=priority, due_at=None, chain=None)
    return connection.execute(again).rowcount
