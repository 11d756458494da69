"""The list of sites in its other shapes: as the user's sheet with our columns added, and by vendor."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import PurePath

from crawler.seeds.exports import REPORT_COLUMNS, own_heading
from crawler.seeds.sheets import heading_cues
from crawler.seeds.workbooks import excel_number
from recognition.matching.products import Product, group_products
from storage.database import Database
from storage.export import ExportTable, Row, UserCell
from storage.sites.listing import COLUMNS, SiteFilter, chosen_sheets, stream_offered_forms, stream_sites

VENDOR_COLUMNS = ("vendor", "product", "sites", "names", "seeds", "forms", "same_as")
_FORM_PARTS = {"form_ids": "id", "form_urls": "url", "relations": "relation", "vendors": "vendor"}
_SAMPLE_ROWS = 1000
_NUMBER = re.compile(r"(?=.{1,16}$)-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]+))?")  # with no more digits than Excel keeps
_CODE = re.compile(r"[0+][0-9]+|[0-9]{16,}")
_DAY = re.compile(r"(19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}")


def site_tables(database: Database, wanted: SiteFilter, rows: Iterable[Row], suffix: str) -> Iterator[ExportTable]:
    """Yield the rows of `stream_sites` as a file with this suffix holds them. A workbook keeps worksheets apart."""
    if suffix == ".jsonl":
        yield ExportTable(({column: row[column] for column in COLUMNS} for row in rows), COLUMNS)
        return
    headings = {sheet.id: sheet.headings for sheet in chosen_sheets(database, wanted)}
    remaining = iter(rows)
    first = list(islice(remaining, 1))
    if suffix != ".xlsx" or not first:
        every = dict.fromkeys(heading for sheet in headings.values() for heading in chain(*sheet.values()))
        yield _with_answers(chain(first, remaining), list(every), "")
        return
    parts = groupby(chain(first, remaining), itemgetter("sheet_id", "sheet", "worksheet"))
    for (sheet_id, sheet, worksheet), its_rows in parts:
        own = headings.get(sheet_id, {}).get(worksheet or "", [])
        yield _with_answers(its_rows, own, worksheet or str(PurePath(sheet or "seeds").with_suffix("")))


def _with_answers(rows: Iterator[Row], headings: list[str], name: str) -> ExportTable:
    """Return a table of the user's own columns, and then ours."""
    first = list(islice(rows, _SAMPLE_ROWS))
    codes = {heading for heading in headings if "identifier" in heading_cues(heading)}
    codes |= {heading for row in first for heading, cell in row["columns"].items() if _CODE.fullmatch(cell)}
    flat = (_own_cells(row, codes) | _answers(row) for row in chain(first, rows))
    return ExportTable(flat, [*map(own_heading, headings), *REPORT_COLUMNS], name)


def _answers(row: Row) -> dict[str, object]:
    """Return a row's cell for each of REPORT_COLUMNS."""
    answers: dict[str, object] = {column: row[column] for column in REPORT_COLUMNS if column not in _FORM_PARTS}
    for column, part in _FORM_PARTS.items():
        values = list(dict.fromkeys(form[part] for form in row["forms"] if form[part]))
        answers[column] = " ".join(map(str, values)) if len(values) > 1 else next(iter(values), None)
    return answers


def _own_cells(row: Row, codes: set[str]) -> dict[str, object]:
    """`codes` are the columns whose digits are no amounts, for a file that had no types to tell."""
    cells: dict[str, object] = {}
    links, numbers = row["links"] or {}, row["numbers"]
    for heading, text in row["columns"].items():
        if heading in links:
            cell: object = UserCell(text, links[heading])
        elif numbers and heading in numbers:
            cell = UserCell(text, None, *numbers[heading])
        else:
            cell = _spelled(text) if numbers is None and heading not in codes else text
        cells[own_heading(heading)] = cell or None
    return cells


def _spelled(text: str) -> UserCell | str:
    """Return the number or date that a text file's cell spells beyond doubt, in a format that shows it unchanged."""
    if number := _NUMBER.fullmatch(text):
        return UserCell(text, None, float(text), f"0.{'0' * len(number[1])}" if number[1] else "0")
    try:
        return UserCell(text, None, *excel_number(date.fromisoformat(text))) if _DAY.fullmatch(text) else text
    except ValueError:
        return text


@dataclass
class _Platform:
    """The sites that sell through one vendor, or with one product."""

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
