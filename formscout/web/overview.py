"""A survey's totals, for its page and for the report."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from formscout.output.totals import by_column, by_vendor, heading_called
from storage.crawl.offers import SELLS
from storage.database import Database
from storage.queries.paging import Row, Tally, Window
from storage.site_tables import SiteVerdict
from storage.sites.listing import SiteFilter, page_of_sites, user_headings

_FIRST_ROWS = 400
_MOST_GROUPS = 40


@dataclass(frozen=True)
class Overview:
    """The totals of a topic's rows, or of one sheet's."""

    tally: Tally
    first_rows: list[Row]
    facet: str  # what a row's answer is: `sells`, or `verdict` for a topic that sells nothing
    answers: dict[str, int]  # those that occur, in their order
    vendors: list[Row]
    headings: list[str]
    heading: str | None  # of the column that `groups` are by
    groups: list[Row]


def overview_of(database: Database, wanted: SiteFilter, by: str) -> Overview:
    """Without a heading in `by`, the rows are grouped by the first column that looks like a category."""
    page, tally = page_of_sites(database, wanted, Window(_FIRST_ROWS))
    facet, order = ("sells", SELLS) if tally.facets["sells"] else ("verdict", tuple(map(str, SiteVerdict)))
    answers = {value: tally.facets[facet][value] for value in order if tally.facets[facet][value]}
    headings = user_headings(database, wanted)
    categories = (heading for heading in headings if _is_category(heading, page.rows))
    heading = heading_called(headings, by) if by else next(categories, None)
    groups = _groups(database, wanted, heading, facet, answers) if heading else []
    vendors = by_vendor(database, wanted, with_products=False) if facet == "sells" else []
    return Overview(tally, page.rows, facet, answers, vendors, headings, heading, groups)


def _groups(database: Database, wanted: SiteFilter, heading: str, facet: str, answers: Iterable[str]) -> list[Row]:
    """Return a row for each value of a column, with a count for each answer."""
    groups = by_column(database, wanted, heading)
    for verdict in answers if facet == "verdict" else ():
        alike = by_column(database, replace(wanted, verdict=(verdict,)), heading)
        counts = {group["value"]: group["sites"] for group in alike}
        for group in groups:
            group[verdict] = counts.get(group["value"], 0)
    return groups


def _is_category(heading: str, rows: list[Row]) -> bool:
    values = Counter(cell for row in rows if (cell := row["columns"].get(heading)))
    return 1 < len(values) <= min(values.total() / 2, _MOST_GROUPS)
