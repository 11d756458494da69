"""The list of sites: each of the user's rows with its answer and its forms, and totals of them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, func, or_, select

from recognition.text.words import fold
from storage import outcomes
from storage.crawl.offers import Channel
from storage.database import Connection, Database
from storage.queries.models import CorrectionRow, SiteFormRow, SiteRow, columns_of
from storage.queries.paging import ListOrder, Row, RowPage, Rows, Tally, Window, read_page, stream_rows, tally_groups
from storage.schema import offers, results
from storage.site_tables import ROW_OFFERS, row_seeds, site_rows
from storage.sites.rows import list_sheets
from storage.text.folding import search_words

if TYPE_CHECKING:
    from recognition.matching.products import Product

COLUMNS = columns_of(SiteRow)
_ORDER = ListOrder(site_rows.c.place, site_rows.c.id, lambda text: int(text) % 2**31, descending=False)
_LISTED = select(
    *(site_rows.c[name] for name in COLUMNS if name in site_rows.c),
    site_rows.c.cells.label("columns"),
    site_rows.c.place.label("sheet_id"),
    site_rows.c.numbers,
).order_by(*_ORDER.clauses())
_FACETS: dict[str, ColumnElement[Any]] = {
    "verdict": site_rows.c.verdict,
    "reason": site_rows.c.reason,
    "sells": site_rows.c.sells,
    "check": site_rows.c.check.is_not(None),
}
_IS_CURRENT = and_(
    offers.c.status != "gone",
    or_(offers.c.result_id.is_(None), offers.c.result_id.not_in(select(results.c.id).where(results.c.rejected))),
)
# A lapsed domain sells through nobody, nor does a site of which a person has said otherwise.
_NAMES_VENDOR = and_(
    offers.c.vendor.is_not(None),
    site_rows.c.reason.is_distinct_from(outcomes.PARKED),
    or_(site_rows.c.correction.is_(None), site_rows.c.sells == Channel.VENDOR),
)
_IS_OWN_FORM = and_(offers.c.vendor.is_(None), offers.c.result_id.is_not(None))
_CURRENT_OFFERS = select().select_from(ROW_OFFERS.join(site_rows)).where(_IS_CURRENT)
_FORMS = (
    select(row_seeds.c.row_id, results.c.id, *offers.c["url", "page", "relation", "vendor", "status"])
    .add_columns(results.c.purpose)
    .select_from(ROW_OFFERS.join(results))
    .where(row_seeds.c.row_id.in_(bindparam("rows", expanding=True)), offers.c.status != "gone", ~results.c.rejected)
    .order_by(row_seeds.c.row_id, offers.c.status, results.c.id)
)


@dataclass(frozen=True)
class SiteFilter:
    """Which of the user's rows are wanted."""

    search: str = ""
    sells: tuple[str, ...] = ()
    check: bool = False  # only those that a person should look at
    corrected: bool = False
    verdict: tuple[str, ...] = ()
    reason: tuple[str, ...] = ()
    vendor: str | None = None  # a domain or a name, or else a part of one
    product: int | None = None  # the id of a form: the rows that run the same product themselves
    where: tuple[tuple[str, str], ...] = ()  # headings with values. A row must have one value of each heading
    sheet: str | None = None  # a file's name or path
    topic: str | None = None
    origin: tuple[str, ...] = ()  # else the user's own seeds, or all if they have none

    def facets(self) -> dict[str, tuple[Any, ...]]:
        return {"verdict": self.verdict, "reason": self.reason, "sells": self.sells, "check": (True,) * self.check}


def stream_sites(database: Database, wanted: SiteFilter) -> Rows:
    """Yield the rows in the user's order. Beside COLUMNS they have what an export needs."""
    with database.read() as connection:
        return stream_rows(database, _LISTED.where(*_conditions(connection, wanted)), _completed)


def page_of_sites(database: Database, wanted: SiteFilter, window: Window) -> tuple[RowPage, Tally]:
    with database.snapshot() as connection:
        conditions = _conditions_beside_facets(connection, wanted)
        tally = _tally(connection, wanted, conditions)
        if not tally.total:
            return RowPage([]), tally
        page = read_page(connection, select(site_rows.c.id).where(*conditions, *_of_facets(wanted)), _ORDER, window)
        return replace(page, rows=sites_with_ids(connection, [row["id"] for row in page.rows])), tally


def sites_with_ids(connection: Connection, ids: list[int]) -> list[Row]:
    rows = connection.execute(_LISTED.where(site_rows.c.id.in_(ids))).mappings()
    return _completed(connection, [dict(row) for row in rows])


def tally_sites(database: Database, wanted: SiteFilter) -> Tally:
    """Return the counts of just the rows that fit."""
    with database.read() as connection:
        return _tally(connection, wanted, _conditions(connection, wanted))


def count_by_selling(database: Database, wanted: SiteFilter, heading: str) -> list[Any]:
    """Return each value of a column of the user's with each `sells`, and how many rows have the two."""
    with database.read() as connection:
        value = _cell(connection, heading).label("value")
        rows = select(value, site_rows.c.sells).where(*_conditions(connection, wanted)).subquery()
        return list(connection.execute(select(*rows.c, func.count()).group_by(*rows.c)))


def offers_of_sites(database: Database, wanted: SiteFilter) -> list[Any]:
    """Return the `row_id`, `name`, `seed`, `result_id` and `vendor` of the rows' offers of a form or of a vendor."""
    columns = row_seeds.c.row_id, *site_rows.c["name", "seed"], *offers.c["result_id", "vendor"]
    query = _CURRENT_OFFERS.add_columns(*columns).where(_NAMES_VENDOR | _IS_OWN_FORM).order_by(*_ORDER.clauses())
    with database.read() as connection:
        return list(connection.execute(query.where(*_conditions(connection, wanted))))


def shared_products(connection: Connection) -> dict[int, "Product"]:
    """Return the product of each offered form that has its like on another host."""
    from recognition.matching.products import group_products  # loads lxml

    query: Any = select(*results.c["id", "host", "tree", "fields"], results.c.description["parameters"])
    query = query.where(results.c.id.in_(select(offers.c.result_id).where(_IS_CURRENT))).order_by(results.c.id)
    hosts = {}

    def forms() -> Iterator[tuple[int, list[str], list[tuple[str, int]]]]:
        for number, host, tree, fields, parameters in connection.execute(query, execution_options={"yield_per": 500}):
            hosts[number] = host.removeprefix("www.")
            names = [name for name, _ in parameters or ()] or [
                one["name"] for one in fields.values() if one.get("name")
            ]
            yield number, names, [(tag, parent) for tag, parent in tree]

    shared = [product for product in group_products(forms()) if len({hosts[form] for form in product.forms}) > 1]
    return {form: product for product in shared for form in product.forms}


def vendors_called(connection: Connection, typed: str) -> list[str]:
    """Return the domains of the vendors with this domain or name, or else of those that have it in theirs."""
    from recognition.platforms import platform_of_host  # loads the suffix list

    domains = connection.scalars(select(offers.c.vendor).where(offers.c.vendor.is_not(None)).distinct())
    names = {domain: (fold(domain), fold(platform_of_host(domain).name or "")) for domain in domains}
    word = fold(typed)
    exact = [domain for domain in names if word in names[domain]]
    is_domain = "." in word
    return exact if exact or is_domain else [domain for domain in names if word in "\n".join(names[domain])]


def topics_of_sites(database: Database) -> list[str]:
    """Return the topics that have rows, the one with most first."""
    query = select(site_rows.c.topic).group_by(site_rows.c.topic).order_by(func.count().desc(), site_rows.c.topic)
    return database.values(query)


def seeds_of_sites(database: Database, wanted: SiteFilter) -> set[str]:
    with database.read() as connection:
        return set(connection.scalars(select(row_seeds.c.seed).join(site_rows).where(*_conditions(connection, wanted))))


def chosen_sheets(database: Database, wanted: SiteFilter) -> list[Any]:
    with database.read() as connection:
        return list_sheets(connection, wanted.topic, wanted.sheet)


def user_headings(database: Database, wanted: SiteFilter) -> list[str]:
    """Return the headings of the user's own columns, in the order of their sheets."""
    worksheets = (own for sheet in chosen_sheets(database, wanted) for own in sheet.headings.values())
    return list(dict.fromkeys(heading for own in worksheets for heading in own))


def _tally(connection: Connection, wanted: SiteFilter, conditions: list[ColumnElement[bool]]) -> Tally:
    columns = list(_FACETS.values())
    if wanted.search or wanted.vendor or wanted.where:
        # The expression keeps SQLite from reading the whole table in the order of the index, which is slow.
        columns[0] = func.lower(columns[0])
    groups = connection.execute(select(func.count(), *columns).where(*conditions).group_by(*columns)).all()
    return tally_groups(groups, wanted.facets())


def _conditions(connection: Connection, wanted: SiteFilter) -> list[ColumnElement[bool]]:
    return _conditions_beside_facets(connection, wanted) + _of_facets(wanted)


def _of_facets(wanted: SiteFilter) -> list[ColumnElement[bool]]:
    chosen = [_FACETS[facet].in_(values) for facet, values in wanted.facets().items() if values and facet != "check"]
    return chosen + [_FACETS["check"]] * wanted.check


def _conditions_beside_facets(connection: Connection, wanted: SiteFilter) -> list[ColumnElement[bool]]:
    of_topic = [site_rows.c.topic == wanted.topic] if wanted.topic else []
    found = of_topic + [site_rows.c.search_text.contains(one, autoescape=True) for one in search_words(wanted.search)]
    is_own = site_rows.c.origin == "user"
    if wanted.origin:
        found.append(site_rows.c.origin.in_(wanted.origin))
    elif connection.scalar(select(site_rows.c.id).where(*of_topic, is_own).limit(1)):
        found.append(is_own)
    if wanted.corrected:
        found.append(site_rows.c.correction.is_not(None))
    if wanted.sheet:
        found.append(site_rows.c.place.in_([sheet.id for sheet in list_sheets(connection, wanted.topic, wanted.sheet)]))
    if wanted.vendor:
        found.append(_has_offer(_NAMES_VENDOR, offers.c.vendor.in_(vendors_called(connection, wanted.vendor))))
    if wanted.product:
        product = shared_products(connection).get(wanted.product)
        forms = product.forms if product else [wanted.product]
        found.append(_has_offer(_IS_OWN_FORM, offers.c.result_id.in_(forms)))
    for heading in dict(wanted.where):
        found.append(_cell(connection, heading).in_([value for name, value in wanted.where if name == heading]))
    return found


def _has_offer(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    rows: Select[Any] = _CURRENT_OFFERS.add_columns(row_seeds.c.row_id).where(*conditions)
    return site_rows.c.id.in_(rows.correlate(None))


def _cell(connection: Connection, heading: str) -> ColumnElement[str]:
    """Return a row's text under a heading, empty if it has none. A JSON path could not hold every heading."""
    each = func.json_each if connection.dialect.name == "sqlite" else func.json_each_text
    cells = each(site_rows.c.cells).table_valued("key", "value")
    return func.coalesce(select(cells.c.value).where(cells.c.key == heading).scalar_subquery(), "")


def _completed(connection: Connection, rows: list[Row]) -> list[Row]:
    """Add each row's forms and the name of its sheet."""
    names = {sheet.id: sheet.name for sheet in list_sheets(connection, None)}
    forms: dict[int, dict[int, Row]] = defaultdict(dict)
    for row_id, *form in connection.execute(_FORMS, {"rows": [row["id"] for row in rows]}):
        forms[row_id].setdefault(form[0], dict(zip(columns_of(SiteFormRow), form, strict=True)))
    for row in rows:
        row["forms"], row["sheet"] = list(forms[row["id"]].values()), names.get(row["sheet_id"])
        row["correction"] = row["correction"] and {name: row["correction"][name] for name in columns_of(CorrectionRow)}
    return rows
