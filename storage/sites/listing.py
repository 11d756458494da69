"""The list of sites: each of the user's rows with its verdict and its forms."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, func, select

from storage.database import Connection, Database
from storage.queries.paging import Order, Page, Row, Window, read_page
from storage.queries.results import stream_rows
from storage.queries.search import holds_word
from storage.schema import offers, results
from storage.site_tables import ROW_OFFERS, row_seeds, site_rows
from storage.sites.rows import list_sheets, sheets_called
from storage.text.folding import search_words

COLUMNS = (
    *("seed", "columns", "verdict", "reason", "evidence", "forms", "sells", "channels", "check", "correction"),
    *("name", "seeds", "checked_at", "sheet", "worksheet", "line", "topic", "origin", "links"),
)
_FORM_COLUMNS = ("id", "url", "page", "relation", "vendor", "status")
_ROWS_AT_ONCE = 500
_ORDER = Order(site_rows.c.place, site_rows.c.id, lambda text: int(text) % 2**31, descending=False)
_LISTED = select(
    site_rows.c.cells.label("columns"),
    *site_rows.c["id", "place", "seed", "verdict", "reason", "evidence", "name", "seeds", "checked_at"],
    *site_rows.c["sells", "channels", "check", "correction"],
    *site_rows.c["worksheet", "line", "topic", "origin", "links"],
)
IS_CURRENT_OFFER = and_(
    offers.c.result_id.is_not(None),
    offers.c.status != "gone",
    offers.c.result_id.not_in(select(results.c.id).where(results.c.rejected)),
)
_FORMS = (
    select(row_seeds.c.row_id, offers.c.result_id, *offers.c[_FORM_COLUMNS[1:]])
    .select_from(ROW_OFFERS)
    .where(row_seeds.c.row_id.in_(bindparam("rows", expanding=True)), IS_CURRENT_OFFER)
    .order_by(row_seeds.c.row_id, offers.c.status, offers.c.result_id)
)
_NAMES = (
    select(row_seeds.c.topic, row_seeds.c.seed, site_rows.c.name)
    .join(site_rows)
    .where(row_seeds.c.topic.in_(bindparam("topics", expanding=True)), site_rows.c.name.is_not(None))
    .where(row_seeds.c.seed.in_(bindparam("seeds", expanding=True)))
    .order_by(site_rows.c.id)
)


@dataclass(frozen=True)
class SiteFilter:
    search: str = ""
    verdict: tuple[str, ...] = ()
    reason: tuple[str, ...] = ()
    vendor: str | None = None
    sheet: str | None = None  # a file's name or path
    topic: str | None = None
    origin: tuple[str, ...] = ()  # else the user's own seeds, or all if they have none


@dataclass(frozen=True)
class SiteTally:
    total: int
    counts: Counter[tuple[str, str | None]]  # by verdict and reason, whichever of those are chosen


def stream_sites(database: Database, wanted: SiteFilter) -> Generator[Row, None, None]:
    """Yield the rows in the user's order, in constant memory. Beside COLUMNS they have what an export needs."""
    with database.read() as connection:
        query = _LISTED.add_columns(site_rows.c.numbers, site_rows.c.place.label("sheet_id"))
        query = query.where(*_conditions(connection, wanted)).order_by(*_ORDER.clauses())
        with closing(stream_rows(database, query)) as rows:
            while batch := list(islice(rows, _ROWS_AT_ONCE)):
                yield from _completed(connection, batch)


def page_of_sites(database: Database, wanted: SiteFilter, window: Window) -> tuple[Page, SiteTally]:
    with database.snapshot() as connection:
        counts = _count(connection, replace(wanted, verdict=(), reason=()))
        total = sum(count for (verdict, reason), count in counts.items() if _is_chosen(wanted, verdict, reason))
        if not total:
            return Page([]), SiteTally(0, counts)
        page = read_page(connection, select(site_rows.c.id).where(*_conditions(connection, wanted)), _ORDER, window)
        query = _LISTED.where(site_rows.c.id.in_([row["id"] for row in page.rows])).order_by(*_ORDER.clauses())
        rows = [dict(row) for row in connection.execute(query).mappings()]
        return replace(page, rows=list(_completed(connection, rows))), SiteTally(total, counts)


def count_sites(database: Database, wanted: SiteFilter) -> Counter[tuple[str, str | None]]:
    """Return how many rows have each verdict and reason."""
    with database.read() as connection:
        return _count(connection, wanted)


def chosen_sheets(database: Database, wanted: SiteFilter) -> list[Any]:
    with database.read() as connection:
        return _chosen_sheets(connection, wanted)


def with_names(database: Database, changes: Iterable[Row]) -> Iterator[Row]:
    """Give each event the `names` that the user's sheets have for its seeds."""
    remaining = iter(changes)
    with database.read() as connection:
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            seeds = iter({(change["topic"], seed) for change in batch for seed in change["seeds"]})
            names = defaultdict(list)
            while some := list(islice(seeds, _ROWS_AT_ONCE)):
                wanted = {"topics": list({topic for topic, _ in some}), "seeds": [seed for _, seed in some]}
                for topic, seed, name in connection.execute(_NAMES, wanted):
                    names[topic, seed].append(name)
            for change in batch:
                found = (name for seed in change["seeds"] for name in names.get((change["topic"], seed), ()))
                yield change | {"names": list(dict.fromkeys(found))}


def stream_offered_forms(database: Database) -> Iterator[Row]:
    """Yield what tells whether two forms are one product, for each form that a seed offers."""
    offered = select(offers.c.result_id).where(IS_CURRENT_OFFER)
    query = select(*results.c["id", "host", "tree", "fields"], results.c.description["parameters"].label("parameters"))
    return stream_rows(database, query.where(results.c.id.in_(offered)).order_by(results.c.id))


def _count(connection: Connection, wanted: SiteFilter) -> Counter[tuple[str, str | None]]:
    # The expression keeps SQLite from reading the whole table in the order of the index, which is slow.
    by_index = not (wanted.search or wanted.vendor)
    groups = site_rows.c.verdict if by_index else func.lower(site_rows.c.verdict), site_rows.c.reason
    query = select(*groups, func.count()).where(*_conditions(connection, wanted)).group_by(*groups)
    return Counter({(verdict, reason): count for verdict, reason, count in connection.execute(query)})


def _is_chosen(wanted: SiteFilter, verdict: str, reason: str | None) -> bool:
    return (not wanted.verdict or verdict in wanted.verdict) and (not wanted.reason or reason in wanted.reason)


def _conditions(connection: Connection, wanted: SiteFilter) -> list[ColumnElement[bool]]:
    of_topic = [site_rows.c.topic == wanted.topic] if wanted.topic else []
    found = [*of_topic, *(holds_word(site_rows.c.search_text, word) for word in search_words(wanted.search))]
    origins = wanted.origin
    if not origins and connection.scalar(
        select(site_rows.c.id).where(*of_topic, site_rows.c.origin == "user").limit(1)
    ):
        origins = ("user",)
    for name, values in {"verdict": wanted.verdict, "reason": wanted.reason, "origin": origins}.items():
        if values:
            found.append(site_rows.c[name].in_(values))
    if wanted.sheet:
        found.append(site_rows.c.place.in_([sheet.id for sheet in _chosen_sheets(connection, wanted)]))
    if wanted.vendor:
        found.append(site_rows.c.id.in_(_rows_of_vendor(wanted.vendor)))
    return found


def _rows_of_vendor(vendor: str) -> Select[Any]:
    return select(row_seeds.c.row_id).select_from(ROW_OFFERS).where(offers.c.vendor == vendor, IS_CURRENT_OFFER)


def _chosen_sheets(connection: Connection, wanted: SiteFilter) -> list[Any]:
    sheets = list_sheets(connection, wanted.topic)
    return sheets_called(sheets, wanted.sheet) if wanted.sheet else sheets


def _completed(connection: Connection, rows: list[Row]) -> Iterator[Row]:
    """Add each row's forms and the name of its sheet."""
    names = {sheet.id: sheet.name for sheet in list_sheets(connection, None)}
    forms: dict[int, dict[int, Row]] = defaultdict(dict)
    for row_id, *form in connection.execute(_FORMS, {"rows": [row["id"] for row in rows]}):
        forms[row_id].setdefault(form[0], dict(zip(_FORM_COLUMNS, form, strict=True)))
    for row in rows:
        row["forms"] = list(forms[row.pop("id")].values())
        row["sheet"] = names.get(row.pop("place"))
        yield row
