"""Lists of results, one result whole, and their places. Those marked wrong in review are in none."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from sqlalchemy import bindparam, func, select

from storage.database import Connection, Database
from storage.place_tables import is_called, places
from storage.queries.changes import history, with_names
from storage.queries.models import OfferRow, ResultRow, columns_of
from storage.queries.paging import (
    Row,
    RowPage,
    Rows,
    Tally,
    Window,
    read_page,
    scanning,
    stream_rows,
    tally_groups,
    with_id,
)
from storage.queries.selection import FACETS, STATUSES, Selection, Sort
from storage.schema import events, observations, offers, results
from storage.site_tables import ROW_OFFERS, site_rows

COLUMNS = columns_of(ResultRow)
SITE_COLUMNS = ("site", "results", "url", "title", "score", "status", "modes", "languages", "first_seen", "last_seen")
PLACE_COLUMNS = ("result_id", "name", "code", "role")
_LISTED = select(*(results.c[name] for name in COLUMNS if name != "names"))
_NAMES = (
    select(offers.c.result_id, offers.c.status, site_rows.c.name)
    .select_from(ROW_OFFERS.join(site_rows))
    .where(offers.c.result_id.in_(bindparam("results", expanding=True)), site_rows.c.name.is_not(None))
    .order_by(site_rows.c.id)
)
_WHOLE = _LISTED.add_columns(*results.c["rendered", "evidence", "template", "tree", "path", "description"])


def stream_results(database: Database, selection: Selection, described: bool = False) -> Rows:
    query = _LISTED.add_columns(results.c.description) if described else _LISTED
    return stream_rows(database, query.where(*selection.conditions()).order_by(*selection.order().clauses()), _named)


def list_sites(database: Database, selection: Selection) -> list[Row]:
    """One row for each site that has a selected result."""
    by_site = groupby(stream_results(database, replace(selection, sort=Sort.SITE)), itemgetter("site"))
    sites = [_site(list(found)) for _, found in by_site]
    key = (lambda site: site["title"].casefold()) if selection.sort is Sort.TITLE else itemgetter(selection.sort)
    return sorted(sites, key=key, reverse=selection.order().descending)


def search_results(database: Database, selection: Selection, window: Window) -> tuple[RowPage, Tally]:
    """The page and the counts may each read every row, so they are read side by side."""
    with ThreadPoolExecutor(1) as beside, scanning(database) as connection:
        counting = beside.submit(count_results, database, selection)
        page = read_page(connection, select(results.c.id).where(*selection.conditions()), selection.order(), window)
        ids = [row["id"] for row in page.rows]
        rows = {row["id"]: dict(row) for row in connection.execute(_LISTED.where(results.c.id.in_(ids))).mappings()}
        listed = _named(connection, [rows[number] for number in ids if number in rows])
    return replace(page, rows=listed), counting.result()


def get_result(database: Database, result_id: int) -> Row | None:
    """Return a WholeResult."""
    with database.read() as connection:
        row = connection.execute(with_id(_WHOLE, result_id).where(~results.c.rejected)).mappings().first()
        if row is None:
            return None
        last_visit = select(observations.c.why).filter_by(topic=row["topic"], url=row["url"], is_pending=False)
        [whole] = _named(connection, [{**row, "why": connection.scalar(last_visit)}])
        offered = _offers(connection, result_id, row["topic"])
    return whole | {"history": history(database, events.c.result_id == result_id), "offers": offered}


def _named(connection: Connection, found: list[Row]) -> list[Row]:
    """Add the names of the rows that offer each result. One that is gone is still known by those that had it."""
    offered = defaultdict(list)
    for result_id, status, name in connection.execute(_NAMES, {"results": [row["id"] for row in found]}):
        offered[result_id].append((status, name))
    for row in found:
        names = (name for status, name in offered[row["id"]] if status != "gone" or row["status"] == "gone")
        row["names"] = list(dict.fromkeys(names))
    return found


def _offers(connection: Connection, result_id: int, topic: str) -> list[Row]:
    """Return the live ones first."""
    columns = columns_of(OfferRow)
    query = select(*offers.c[columns[:-1]]).filter_by(result_id=result_id)
    found = connection.execute(query).mappings()
    named = with_names(connection, [{**offer, "topic": topic, "seeds": [offer["seed"]]} for offer in found])
    named.sort(key=lambda offer: (STATUSES.index(offer["status"]), offer["seed"]))
    return [{column: offer[column] for column in columns} for offer in named]


def count_results(database: Database, selection: Selection) -> Tally:
    query = select(func.count(), *results.c[FACETS]).where(*selection.conditions_beside_facets())
    with scanning(database) as connection:
        groups = connection.execute(query.group_by(*results.c[FACETS])).all()
    return tally_groups(groups, {facet: getattr(selection, facet) for facet in FACETS})


def _site(found: list[Row]) -> Row:
    best = min(found, key=lambda result: (STATUSES.index(result["status"]), -result["score"], result["id"]))
    return {
        "site": best["site"],
        "results": len(found),
        **{name: best[name] for name in ("url", "title", "score", "status")},
        "modes": sorted({result["mode"] for result in found} - {None}),
        "languages": sorted({result["language"] for result in found} - {None}),
        "first_seen": min(result["first_seen"] for result in found),
        "last_seen": max(result["last_seen"] for result in found),
    }


def stream_places(database: Database, selection: Selection, name: str = "", result_id: int | None = None) -> Rows:
    """Yield the places of the selected results, form by form. `name` and `result_id` narrow them."""
    query = select(*places.c[PLACE_COLUMNS]).join(results).where(*selection.conditions())
    if name:
        query = query.where(is_called(name))
    if result_id is not None:
        query = query.where(places.c.result_id == result_id)
    return stream_rows(database, query.order_by(places.c.result_id, places.c.position))
