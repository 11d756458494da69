"""The frontier as the monitor sees it: what is still unread, and what must be fetched again."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import bindparam, case, func, or_, select, update

from recognition.hosts import host_of, site_of
from storage import outcomes
from storage.crawl.frontier import path_to
from storage.crawl.links import URGENT, Duty, Kind
from storage.database import Connection, among, execute_each
from storage.schema import hosts, now, pages, sites

_PAGES_TO_SEARCH_AGAIN = 20
_WORTH_SEARCHING = (outcomes.OK, outcomes.NOT_MODIFIED, outcomes.REDIRECT)
_OF_TOPIC = pages.join(hosts, hosts.c.id == pages.c.host_id).join(sites)
_UNVALIDATED = update(pages).values(etag=None, last_modified=None)
_HOST_ID = select(hosts.c.id).join(sites).where(sites.c.topic == bindparam("topic"), sites.c.name == bindparam("site"))
_PAGE = (
    pages.c.host_id == _HOST_ID.where(hosts.c.name == bindparam("host")).scalar_subquery(),
    pages.c.url == bindparam("address"),
)


def _named(topic: str, url: str) -> dict[str, str]:
    return {"topic": topic, "site": site_of(url), "host": host_of(url), "address": url}


def forget_validators(connection: Connection, topic: str, urls: Iterable[str]) -> None:
    """Have these pages sent whole next time, since a reply of 304 would vouch for what was not looked for."""
    execute_each(connection, _UNVALIDATED.where(*_PAGE), (_named(topic, url) for url in urls))


def make_due(connection: Connection, topic: str, urls: Iterable[str]) -> None:
    """Have the next run fetch these pages again."""
    again = _UNVALIDATED.where(*_PAGE, pages.c.priority.is_(None)).values(due_at=now())
    execute_each(connection, again, (_named(topic, url) for url in urls))


def path_from_seed(connection: Connection, topic: str, url: str) -> list[dict[str, str]]:
    page_id = connection.scalar(select(pages.c.id).where(*_PAGE), _named(topic, url))
    return path_to(connection, page_id) if page_id else []


def waiting_pages(connection: Connection, topic: str, least_prior: float, names: Collection[str] | None) -> list[Any]:
    """Return the pages that must yet be fetched, and the unread ones that promise something.

    Each has `url`, `duty`, `prior`, `priority`, `depth`, `outcome`, and whether its host has `found` a form.
    `names` are those of the sites to look at, or None for all.
    """
    promises = or_(pages.c.prior >= least_prior, pages.c.is_offer, pages.c.depth == 0)
    is_wanted = or_(pages.c.duty > Duty.NONE, pages.c.outcome.is_(None) & promises)
    query = select(*pages.c["url", "duty", "prior", "priority", "depth", "outcome"], hosts.c.found)
    query = query.select_from(_OF_TOPIC).where(sites.c.topic == topic, pages.c.kind != Kind.SITEMAP)
    return list(connection.execute(query.where(pages.c.priority.is_not(None), is_wanted, among(sites.c.name, names))))


def barely_read_hosts(
    connection: Connection, topic: str, fewest_pages: int, least_prior: float, names: Collection[str] | None
) -> dict[str, str]:
    """Return an unread page of each host without a form whose site has had fewer than `fewest_pages` fetches."""
    is_unread = pages.c.outcome.is_(None) & (pages.c.prior >= least_prior) & ~hosts.c.found
    unread = func.min(case((is_unread, pages.c.url)))
    query = select(sites.c.id, hosts.c.name, func.count(pages.c.outcome), unread).select_from(_OF_TOPIC)
    has_work = or_(sites.c.priority.is_not(None), sites.c.worker_id.is_not(None))
    query = query.where(sites.c.topic == topic, has_work, among(sites.c.name, names))
    rows = connection.execute(query.group_by(sites.c.id, hosts.c.name)).all()
    fetched = Counter[int]()
    for site, _, count, _ in rows:
        fetched[site] += count
    return {host: url for site, host, _, url in rows if url and fetched[site] < fewest_pages}


def search_again(connection: Connection, host_id: int, lost_on: int = 0) -> None:
    """Queue the host's pages that are likeliest to have, or link to, the form or lead that `lost_on` has lost."""
    rank = case((pages.c.depth == 0, 3), (pages.c.matched, 1), else_=0)
    read = pages.c.host_id == host_id, pages.c.id != lost_on, pages.c.outcome.in_(_WORTH_SEARCHING)
    likeliest = select(pages.c.id).where(*read).order_by(rank.desc(), pages.c.prior.desc())
    parent = select(pages.c.parent_id).where(pages.c.id == lost_on)
    ids = {*connection.scalars(likeliest.limit(_PAGES_TO_SEARCH_AGAIN)), connection.scalar(parent)} - {None}
    fetch_again(connection, host_id, ids)


def fetch_again(connection: Connection, host_id: int, page_ids: Collection[int | None]) -> None:
    again = _UNVALIDATED.where(pages.c.id.in_(page_ids), pages.c.host_id == host_id)
    connection.execute(again.values(priority=URGENT, duty=Duty.RECHECK, due_at=None))
