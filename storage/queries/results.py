"""Lists of results, and one result whole. Those marked wrong in review are in neither."""

from collections import Counter
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Select, Text, case, cast, func, null, select

from storage.database import Connection, Database
from storage.queries.paging import Order, Page, Row, Window, is_id, read_page
from storage.queries.selection import FACETS, STATUSES, Selection, Sort
from storage.schema import events, observations, offers, results, seeds

COLUMNS = (
    *("id", "url", "site", "title", "score", "status", "fields", "first_seen", "last_seen"),
    *("topic", "host", "mode", "language", "action", "method", "unreachable_since", "cause", "query"),
    *("purpose", "said"),
)
SITE_COLUMNS = ("site", "results", "url", "title", "score", "status", "modes", "languages", "first_seen", "last_seen")
_FEW = 2000
_LISTED = select(*(results.c[name] for name in COLUMNS))
_WHOLE = _LISTED.add_columns(*results.c["rendered", "evidence", "template", "tree", "path", "description"])


@dataclass(frozen=True)
class Tally:
    total: int
    facets: dict[str, Counter[str]]  # what each value would give, the other facets staying as they are
    ids: list[int] | None  # what a search found, if that is little

    @property
    def only_gone(self) -> int:
        """How many gone results fit, where no other does."""
        if self.total or self.facets["status"].keys() != {"gone"}:
            return 0
        return self.facets["status"]["gone"]


def stream_rows(database: Database, query: Select[Any]) -> Generator[Row, None, None]:
    """In constant memory, and all from one moment of the database."""
    with _scanning(database) as connection, connection.execution_options(yield_per=500).execute(query) as found:
        names = list(found.keys())
        for row in found:
            yield dict(zip(names, row, strict=True))


def stream_results(database: Database, selection: Selection) -> Generator[Row, None, None]:
    return stream_rows(database, _LISTED.where(*selection.conditions()).order_by(*selection.order().clauses()))


def list_sites(database: Database, selection: Selection) -> list[Row]:
    """One row for each site that has a selected result."""
    by_site = groupby(stream_results(database, replace(selection, sort=Sort.SITE)), itemgetter("site"))
    sites = [_site(list(found)) for _, found in by_site]
    key = (lambda site: site["title"].casefold()) if selection.sort is Sort.TITLE else itemgetter(selection.sort)
    return sorted(sites, key=key, reverse=selection.order().descending)


def search_results(database: Database, selection: Selection, window: Window) -> tuple[Page, Tally]:
    """The page and the counts may each read every row. A search with few matches is spared the second reading."""
    if _is_ranked_search(selection):
        tally = count_results(database, selection)
        conditions: list[ColumnElement[bool]]
        conditions = selection.conditions() if tally.ids is None else [results.c.id.in_(tally.ids)]
        return _page(database, conditions, selection.order(), window), tally
    with ThreadPoolExecutor(1) as beside:
        counting = beside.submit(count_results, database, selection)
        return _page(database, selection.conditions(), selection.order(), window), counting.result()


def get_result(database: Database, result_id: int) -> Row | None:
    """With its evidence, its tag tree, the `path` that led to it, its `offers` and its `history`, oldest first.

    `why` says what decided the last visit to its page, as that it was rendered or taken for a stand-in.
    """
    if not is_id(result_id):
        return None
    history = select(*events.c["at", "kind", "url", "detail", "run_id", "seeds", "code", "facts"])
    with database.read() as connection:
        row = connection.execute(_WHOLE.where(results.c.id == result_id, ~results.c.rejected)).mappings().first()
        if row is None:
            return None
        turns = connection.execute(history.where(events.c.result_id == result_id).order_by(events.c.at, events.c.id))
        whole = {**row, "history": [dict(turn) for turn in turns.mappings()], "offers": _offers(connection, result_id)}
        last_visit = select(observations.c.why).filter_by(topic=row["topic"], url=row["url"], is_pending=False)
        return whole | {"why": connection.scalar(last_visit)}


def _offers(connection: Connection, result_id: int) -> list[Row]:
    """The live ones first. Those of a seed that was removed are left out."""
    columns = offers.c["seed", "page", "url", "relation", "vendor", "status", "cause", "first_seen", "last_seen"]
    query = select(*columns).join(seeds, (seeds.c.topic == offers.c.topic) & (seeds.c.url == offers.c.seed))
    found = connection.execute(query.where(offers.c.result_id == result_id)).mappings()
    return sorted(map(dict, found), key=lambda offer: (STATUSES.index(offer["status"]), offer["seed"]))


@contextmanager
def _scanning(database: Database) -> Iterator[Connection]:
    with database.read() as connection:
        if connection.dialect.name == "postgresql":
            # Workers and compiling cost more than they save. With too little memory for a hash of the results that
            # a word finds through their seeds, it would go through them again for every row.
            for setting in ("max_parallel_workers_per_gather = 0", "jit = off", "work_mem = '64MB'"):
                connection.exec_driver_sql(f"SET LOCAL {setting}")
        yield connection


def _is_ranked_search(selection: Selection) -> bool:
    """In this order an index gives the page of a common word at once, so it can wait for the counts."""
    return bool(selection.search) and selection.sort is Sort.SCORE


def _page(database: Database, conditions: list[ColumnElement[bool]], order: Order, window: Window) -> Page:
    with _scanning(database) as connection:
        page = read_page(connection, select(results.c.id).where(*conditions), order, window)
        ids = [row["id"] for row in page.rows]
        rows = {row["id"]: dict(row) for row in connection.execute(_LISTED.where(results.c.id.in_(ids))).mappings()}
    return replace(page, rows=[rows[number] for number in ids if number in rows])


def count_results(database: Database, selection: Selection) -> Tally:
    columns = [results.c[facet] for facet in FACETS]
    listed = case((func.count() <= _FEW, func.aggregate_strings(cast(results.c.id, Text), " ")))
    query = select(func.count(), listed if _is_ranked_search(selection) else null(), *columns)
    query = query.where(*selection.conditions_beside_facets()).group_by(*columns)
    with _scanning(database) as connection:
        groups = connection.execute(query).all()
    total, facets = 0, {facet: Counter[str]() for facet in FACETS}
    chosen = [getattr(selection, facet) for facet in FACETS]
    ids: list[int] = []
    for count, group_ids, *values in groups:
        missed = {f for f, value, want in zip(FACETS, values, chosen, strict=True) if want and value not in want}
        if not missed:
            total += count
            ids += map(int, (group_ids or "").split())
        for facet, value in zip(FACETS, values, strict=True):
            if value and missed <= {facet}:
                facets[facet][value] += count
    return Tally(total, facets, ids if len(ids) == total <= _FEW else None)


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
