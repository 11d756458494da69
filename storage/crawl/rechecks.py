"""The pages that are fetched so that results and offers can be settled."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import case, select, update

from storage import outcomes, schema
from storage.crawl import evidence, offers, results
from storage.crawl.links import RECHECK, REVISIT
from storage.database import Connection
from storage.schema import hosts, pages, sites

PAGES_TO_SEARCH_AGAIN = 20


def urls_to_recheck(connection: Connection, topic: str) -> list[str]:
    return sorted({*results.result_urls(connection, topic), *offers.route_urls(connection, topic)})


def urls_to_render(connection: Connection, topic: str) -> set[str]:
    """Return the pages where only a browser has seen a result, or a step on the way to one."""
    rendered = evidence.rendered_urls(connection, topic)
    if rendered:
        rendered &= offers.route_urls(connection, topic)
    return rendered | results.rendered_result_urls(connection, topic)


def forms_to_keep(connection: Connection, topic: str) -> list[Any]:
    """Return the `host` and `fingerprint` of each result that is not marked as wrong."""
    table = schema.results
    query = select(table.c.host, table.c.fingerprint).where(table.c.topic == topic, ~table.c.rejected)
    return list(connection.execute(query.distinct()))


def forget_validators(connection: Connection, host: str, url: str) -> None:
    """A reply of 304 would vouch for a form that no crawl has seen on the page."""
    page = pages.c.host_id.in_(select(hosts.c.id).where(hosts.c.name == host)), pages.c.url == url
    connection.execute(update(pages).where(*page).values(etag=None, last_modified=None))


def still_queued(connection: Connection, topic: str) -> dict[str, datetime | None]:
    """Return the re-checks and revisits that are waiting, each with when it was last fetched."""
    query = select(pages.c.url, pages.c.fetched_at).join(hosts, hosts.c.id == pages.c.host_id).join(sites)
    return dict(connection.execute(query.where(sites.c.topic == topic, pages.c.priority >= REVISIT)).all())


def search_again(connection: Connection, host_id: int, lost_on: int, likely: Collection[str] = ()) -> None:
    """Queue the host's pages that are likeliest to have, or link to, the form or lead that `lost_on` has lost."""
    rank = case((pages.c.depth == 0, 3), (pages.c.url.in_(likely), 2), (pages.c.matched, 1), else_=0)
    read = pages.c.host_id == host_id, pages.c.id != lost_on, pages.c.outcome.in_([outcomes.OK, outcomes.NOT_MODIFIED])
    likeliest = select(pages.c.id).where(*read).order_by(rank.desc(), pages.c.prior.desc())
    parent = select(pages.c.parent_id).where(pages.c.id == lost_on)
    ids = {*connection.scalars(likeliest.limit(PAGES_TO_SEARCH_AGAIN)), connection.scalar(parent)} - {None}
    again = update(pages).where(pages.c.id.in_(ids), pages.c.host_id == host_id)
    connection.execute(again.values(priority=RECHECK, due_at=None, etag=None, last_modified=None))
