"""Totals of the list of sites. Each has the `filter` that, added to the list's own, leads to its rows."""

from collections import Counter, defaultdict
from typing import Any

from recognition.errors import InputError
from recognition.matching.products import Product
from recognition.platforms import platform_of_host
from recognition.text.words import fold
from storage.crawl.offers import SELLS
from storage.database import Database
from storage.export import ExportTable
from storage.queries.paging import Row
from storage.sites.listing import (
    SiteFilter,
    count_by_selling,
    offers_of_sites,
    shared_products,
    tally_sites,
    user_headings,
    vendors_called,
)

VENDOR_COLUMNS = ("vendor", "product", "sites", "names", "seeds", "forms", "same_as", "vendor_name", "filter")
FACETS = ("sells", "verdict", "reason")


def totals(database: Database, wanted: SiteFilter, by: str) -> ExportTable:
    """Return the totals by vendor, by one of FACETS, or by a column of the user's. A heading in its own case wins."""
    headings = user_headings(database, wanted)
    ours = None if by in headings and by != by.lower() else by.lower()
    if ours == "vendor":
        return ExportTable(by_vendor(database, wanted), VENDOR_COLUMNS, ours)
    if ours and ours in FACETS:
        return ExportTable(_by_facet(database, wanted, ours), (ours, "sites", "filter"), ours)
    heading = heading_called(headings, by)
    return ExportTable(by_column(database, wanted, heading), ("value", "sites", *SELLS, "filter"), heading)


def heading_called(headings: list[str], typed: str) -> str:
    """Return the heading that is typed, in any case. One that is also a name of ours may end in " (sheet)"."""
    wanted = typed if typed in headings else typed.removesuffix(" (sheet)")
    for heading in sorted(headings, key=lambda heading: heading != wanted):
        if fold(heading) == fold(wanted):
            return heading
    raise InputError(f"no column is called {typed}; yours are: {', '.join(headings) or '-'}")


def _by_facet(database: Database, wanted: SiteFilter, facet: str) -> list[Row]:
    """Return a row for each value that occurs: the ways to sell in their order, anything else by its count."""
    counts = tally_sites(database, wanted).facets[facet]
    values = sorted(counts, key=SELLS.index if facet == "sells" else lambda value: -counts[value])
    return [{facet: one, "sites": counts[one], "filter": {facet: one}} for one in values]


def by_column(database: Database, wanted: SiteFilter, heading: str) -> list[Row]:
    """Return a row for each value of a column, the commonest first, with a count for each way to sell."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for value, sells, count in count_by_selling(database, wanted, heading):
        groups[value][sells] += count
    rows: list[Row] = [
        {"value": value, "sites": counts.total()}
        | {sells: counts[sells] for sells in SELLS}
        | {"filter": {"where": _where_text(heading, value)}}
        for value, counts in groups.items()
    ]
    return sorted(rows, key=lambda row: (-row["sites"], row["value"]))


def _where_text(heading: str, value: str) -> str:
    """Return what `where` takes for this value. A heading's own "=" is doubled."""
    return f"{heading.replace('=', '==')}={' ' * value.startswith('=')}{value}"


def by_vendor(database: Database, wanted: SiteFilter, with_products: bool = True) -> list[Row]:
    """Return a row for each vendor, and for each product that sites run themselves; the most used first."""
    with database.read() as connection:
        product_of = shared_products(connection) if with_products else {}
        chosen = vendors_called(connection, wanted.vendor) if wanted.vendor else None
    offers_of: dict[str | Product, list[Any]] = defaultdict(list)
    vendors_of: dict[Product | None, set[str]] = defaultdict(set)
    for offer in offers_of_sites(database, wanted):
        product = product_of.get(offer.result_id)
        if offer.vendor:
            vendors_of[product].add(offer.vendor)
        if (platform := offer.vendor or product) and (chosen is None or platform in chosen):
            offers_of[platform].append(offer)
    rows = [_platform_row(platform, offers, vendors_of) for platform, offers in offers_of.items()]
    return sorted(rows, key=lambda row: (-row["sites"], row["vendor"] or "~", row["forms"]))


def _platform_row(platform: str | Product, offers: list[Any], vendors_of: dict[Product | None, set[str]]) -> Row:
    sites = {offer.row_id: offer for offer in offers}.values()
    row = dict.fromkeys(VENDOR_COLUMNS) | {
        "sites": len(sites),
        "names": [site.name or site.seed for site in sites],
        "seeds": [site.seed for site in sites],
        "forms": sorted({offer.result_id for offer in offers if offer.result_id}),
    }
    if isinstance(platform, str):
        name = platform_of_host(platform).name
        return row | {"vendor": platform, "vendor_name": name, "same_as": [], "filter": {"vendor": platform}}
    names, same_as = " ".join(sorted(platform.names)), sorted(vendors_of[platform])
    return row | {"product": names, "same_as": same_as, "filter": {"product": platform.forms[0]}}
