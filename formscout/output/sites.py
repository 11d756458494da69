"""The list of sites in its other shapes: as the user's sheet with our columns added, and by vendor."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from crawler.seeds.files import REPORT_COLUMNS
from recognition.matching.products import Product, group_products
from storage.database import Database
from storage.export import LinkedCell, Row, TypedCell
from storage.sites.listing import SiteFilter, chosen_sheets, stream_offered_forms, stream_sites

VENDOR_COLUMNS = ("vendor", "product", "sites", "names", "seeds", "forms", "same_as")
_FORM_PARTS = {"form_ids": "id", "form_urls": "url", "relations": "relation", "vendors": "vendor"}


def as_sheet(database: Database, wanted: SiteFilter, rows: Iterable[Row]) -> tuple[Iterator[Row], list[str]]:
    """Return flat rows and their columns, the user's own first."""
    worksheets = [headings for sheet in chosen_sheets(database, wanted) for headings in sheet.headings.values()]
    headings = dict.fromkeys(heading for worksheet in worksheets for heading in worksheet)
    renamed = {heading: f"{heading} (sheet)" for heading in headings if heading in REPORT_COLUMNS}
    columns = [*(renamed.get(heading, heading) for heading in headings), *REPORT_COLUMNS]
    return (_flat(row, renamed) for row in rows), columns


def _flat(row: Row, renamed: dict[str, str]) -> Row:
    flat: dict[str, object] = {}
    for heading, cell in row["columns"].items():
        if row["links"] and heading in row["links"]:
            flat[renamed.get(heading, heading)] = LinkedCell(cell, row["links"][heading])
        elif cell:
            flat[renamed.get(heading, heading)] = TypedCell(cell)
    for column, part in _FORM_PARTS.items() if row["forms"] else ():
        if values := dict.fromkeys(str(form[part]) for form in row["forms"] if form[part]):
            flat[column] = TypedCell(" ".join(values))
    return flat | {column: row[column] for column in REPORT_COLUMNS if column not in _FORM_PARTS}


@dataclass
class _Platform:
    names: list[str] = field(default_factory=list)
    seeds: list[str] = field(default_factory=list)
    forms: set[int] = field(default_factory=set)


def by_vendor(database: Database, wanted: SiteFilter) -> list[Row]:
    """Return a row for each vendor, and for each product that sites run themselves; the most used first."""
    product_of = _products(database)
    platforms: dict[str | Product, _Platform] = defaultdict(_Platform)
    vendors_of: dict[Product | None, set[str]] = defaultdict(set)
    for row in stream_sites(database, wanted):
        used = set()
        for form in row["forms"]:
            product = product_of.get(form["id"])
            if form["vendor"]:
                vendors_of[product].add(form["vendor"])
            if key := form["vendor"] or product:
                platforms[key].forms.add(form["id"])
                used.add(key)
        for key in used:
            platforms[key].names.append(row["name"] or row["seed"])
            platforms[key].seeds.append(row["seed"])
    rows = [
        _vendor_row(key, platform, vendors_of) for key, platform in platforms.items() if wanted.vendor in (None, key)
    ]
    return sorted(rows, key=lambda row: (-row["sites"], row["vendor"] or "~", row["forms"]))


def _products(database: Database) -> dict[int, Product]:
    """Return the product of each form that has its like on another host."""
    hosts = {}

    def forms() -> Iterator[tuple[int, list[str], list[tuple[str, int]]]]:
        for form in stream_offered_forms(database):
            hosts[form["id"]] = form["host"].removeprefix("www.")
            names = [name for name, _ in form["parameters"] or ()]
            names = names or [role["name"] for role in form["fields"].values() if role.get("name")]
            yield form["id"], names, [(tag, parent) for tag, parent in form["tree"]]

    shared = [product for product in group_products(forms()) if len({hosts[form] for form in product.forms}) > 1]
    return {form: product for product in shared for form in product.forms}


def _vendor_row(key: str | Product, platform: _Platform, vendors_of: dict[Product | None, set[str]]) -> Row:
    row = {
        "sites": len(platform.seeds),
        "names": platform.names,
        "seeds": platform.seeds,
        "forms": sorted(platform.forms),
    }
    if isinstance(key, str):
        return {"vendor": key, "product": None, **row, "same_as": []}
    return {"vendor": None, "product": " ".join(sorted(key.names)), **row, "same_as": sorted(vendors_of[key])}
