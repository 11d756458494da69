"""One row of the user's with all that is known of its site."""

from typing import Any

from sqlalchemy import Select, Text, cast, or_, select

from recognition.hosts import host_of, plain_host, site_of
from storage import outcomes
from storage.database import Connection, Database
from storage.export import to_json
from storage.queries.changes import history
from storage.queries.models import PageRow, columns_of
from storage.queries.paging import Row, is_id
from storage.schema import events, observations
from storage.sites.listing import sites_with_ids

_MOST_PAGES = 200  # of each address of a row
_VISITS = select(*observations.c[columns_of(PageRow)]).where(observations.c.outcome != outcomes.NOT_MODIFIED)


def get_site(database: Database, row_id: int) -> Row | None:
    """Return a WholeSite."""
    with database.read() as connection:
        found = sites_with_ids(connection, [row_id]) if is_id(row_id) else []
        if not found:
            return None
        [row] = found
        visits = [visit for visit in _visits(connection, row) if visit["outcome"] != outcomes.NO_SITEMAP]
    names_seed = [cast(events.c.seeds, Text).contains(to_json(seed), autoescape=True) for seed in row["seeds"]]
    turns = history(database, events.c.topic == row["topic"], or_(*names_seed)) if names_seed else []
    return row | {
        "read": [visit for visit in visits if visit["outcome"] in outcomes.SUCCESSES],
        "failed": [visit for visit in visits if visit["outcome"] not in outcomes.SUCCESSES],
        "history": [turn for turn in turns if set(turn["seeds"]) & set(row["seeds"])],  # LIKE may ignore case
    }


def last_visits(database: Database, urls: list[str]) -> list[Row]:
    """Return a PageRow for each of these addresses that was visited, and for those that they redirect to."""
    with database.read() as connection:
        return _latest(connection, _VISITS, _with_redirects(connection, _VISITS, urls))


def _with_redirects(connection: Connection, visits: Select[Any], urls: list[str]) -> list[str]:
    found = list(urls)
    for url in found:
        redirects = (visit.redirect for visit in connection.execute(visits.filter_by(url=url)))
        found += {target for target in redirects if target and target not in found}
    return found


def _latest(connection: Connection, visits: Select[Any], urls: list[str]) -> list[Row]:
    found = connection.execute(visits.where(observations.c.url.in_(urls)).order_by(observations.c.checked_at))
    latest = {visit["url"]: dict(visit) for visit in found.mappings()}
    return [latest[url] for url in dict.fromkeys(urls) if url in latest]


def _visits(connection: Connection, row: Row) -> list[Row]:
    """Return the last visit to the row's addresses, to where they redirect, and to the pages below either."""
    of_topic = _VISITS.filter_by(topic=row["topic"])
    starts = _with_redirects(connection, of_topic, row["seeds"])
    below = (url for start in starts for url in _urls_below(connection, row["topic"], start))
    return _latest(connection, of_topic, [*starts, *below, *(form["url"] for form in row["forms"]), row["evidence"]])


def _urls_below(connection: Connection, topic: str, start: str) -> list[str]:
    """Return the visited pages in the folder of an address. At a host's root, those of its subdomains too."""
    folder, host = start.partition("?")[0].rpartition("/")[0] + "/", f".{plain_host(start)}"
    urls = connection.scalars(select(observations.c.url).filter_by(topic=topic, site=site_of(start)))
    is_root = folder.count("/") == 3
    below = {url for url in urls if (f".{host_of(url)}".endswith(host) if is_root else url.startswith(folder))}
    return sorted(below, key=lambda url: (len(url), url))[:_MOST_PAGES]
