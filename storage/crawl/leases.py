"""Which crawl process may visit which site."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, case, delete, func, insert, or_, select, update

from storage.crawl.links import URGENT
from storage.database import Connection
from storage.errors import StorageError
from storage.schema import blocked_sites, hosts, now, pages, runs, sites, workers

MAX_HOSTS_AT_ONCE = 300  # of one site


@dataclass(frozen=True)
class Worker:
    id: str
    topic: str
    run_id: int
    share: int = 0
    shares: int = 1


def enrol(connection: Connection, worker: Worker) -> None:
    connection.execute(insert(workers).values(id=worker.id, run_id=worker.run_id, share=worker.share, alive_at=now()))


def beat(connection: Connection, worker: Worker, allowance: int) -> None:
    still_here = update(workers).where(workers.c.id == worker.id).values(alive_at=now(), allowance=allowance)
    if not connection.execute(still_here).rowcount:
        raise StorageError("this crawl was silent for so long that another took over its sites")


def list_workers(connection: Connection) -> list[Any]:
    """Rows of `workers`, with each one's `topic` and whether it is `busy` with any site."""
    busy = select(sites.c.id).where(sites.c.worker_id == workers.c.id).exists()
    return list(connection.execute(select(workers, runs.c.topic, busy.label("busy")).join(runs)))


def dismiss(connection: Connection, worker_id: str, rest_until: datetime) -> None:
    """Free the sites of a worker that is no more. What it last asked of them is unknown, so they get a rest."""
    held = sites.c.worker_id == worker_id
    resting_less = or_(hosts.c.ready_at.is_(None), hosts.c.ready_at < rest_until)
    its_hosts = hosts.c.site_id.in_(select(sites.c.id).where(held))
    connection.execute(update(hosts).where(its_hosts, resting_less).values(ready_at=rest_until))
    connection.execute(update(sites).where(held).values(worker_id=None, priority=URGENT))
    connection.execute(delete(workers).where(workers.c.id == worker_id))


def _open_to(topic: str, run_id: int) -> list[ColumnElement[bool]]:
    return [
        sites.c.topic == topic,
        sites.c.priority.is_not(None),
        sites.c.worker_id.is_(None),
        or_(sites.c.run_id.is_distinct_from(run_id), ~sites.c.closed, sites.c.priority >= URGENT),
        sites.c.name.not_in(select(blocked_sites.c.site)),
    ]


def claim_sites(connection: Connection, worker: Worker, count: int, above: float) -> list[Any]:
    """Lease the best free sites of the worker's share. Gives their rows, and whether each has `found` a form."""
    mine = sites.c.bucket % worker.shares == worker.share
    free = select(sites.c.id).where(*_open_to(worker.topic, worker.run_id), mine, sites.c.priority > above)
    fetches = case((sites.c.run_id == worker.run_id, sites.c.fetches), else_=0)
    claim = update(sites).where(sites.c.id.in_(free.order_by(sites.c.priority.desc()).limit(count)))
    claim = claim.values(worker_id=worker.id, run_id=worker.run_id, fetches=fetches, closed=False, priority=None)
    claimed = list(connection.scalars(claim.returning(sites.c.id)))
    if not claimed:
        return []
    found = select(hosts.c.id).where(hosts.c.site_id == sites.c.id, hosts.c.found).exists()
    return list(connection.execute(select(sites, found.label("found")).where(sites.c.id.in_(claimed)).order_by("id")))


def shares_with_work(connection: Connection, topic: str, run_id: int, shares: int, above: float = 0) -> set[int]:
    wanted = select((sites.c.bucket % shares).label("share")).where(*_open_to(topic, run_id), sites.c.priority > above)
    return set(connection.scalars(select(wanted.subquery().c.share).distinct()))


def _hosts_with_work_query() -> Select[Any]:
    best = select(func.max(pages.c.priority)).where(pages.c.host_id == hosts.c.id, pages.c.priority.is_not(None))
    is_wanted = hosts.c.site_id.in_(bindparam("sites", expanding=True))
    wanted = select(hosts, best.scalar_subquery().label("best")).where(is_wanted).subquery()
    place = func.row_number().over(partition_by=wanted.c.site_id, order_by=wanted.c.best.desc())
    ranked = select(wanted, place.label("place")).where(wanted.c.best.is_not(None)).subquery()
    return select(ranked).where(ranked.c.place <= MAX_HOSTS_AT_ONCE)


_HOSTS_WITH_WORK = _hosts_with_work_query()


def hosts_with_work(connection: Connection, site_ids: Collection[int]) -> list[Any]:
    """Rows of `hosts`: those of each site that have the best queued pages."""
    return list(connection.execute(_HOSTS_WITH_WORK, {"sites": list(site_ids)})) if site_ids else []


def hosts_by_id(connection: Connection, ids: Collection[int]) -> list[Any]:
    return list(connection.execute(select(hosts).where(hosts.c.id.in_(ids)))) if ids else []


def update_sites(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row has a site's id as `site`, and the same columns to set."""
    if rows:
        connection.execute(update(sites).where(sites.c.id == bindparam("site")), rows)


def update_hosts(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row has a host's id as `host`, and the same columns to set."""
    if rows:
        connection.execute(update(hosts).where(hosts.c.id == bindparam("host")), rows)


def count_closed_sites(connection: Connection, run_id: int) -> int:
    closed = select(func.count()).where(sites.c.run_id == run_id, sites.c.closed, sites.c.priority.is_not(None))
    return connection.execute(closed).scalar_one()


def close_other_sites(connection: Connection, topic: str, run_id: int, names: Collection[str]) -> None:
    """Keep a run from all sites but these, and those that come to have a page with a duty."""
    others = update(sites).where(sites.c.topic == topic, sites.c.name.not_in(names), sites.c.worker_id.is_(None))
    connection.execute(others.values(run_id=run_id, closed=True, fetches=0))
