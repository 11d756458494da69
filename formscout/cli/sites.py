from collections.abc import Iterable
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from crawler.home import database_url
from crawler.monitor.answers import tally_in_words
from crawler.monitor.settle import refresh_stale
from formscout.cli import new_app
from formscout.inputs.filters import select_sites
from formscout.output.exporting import check_export, export_tables
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.sites import site_tables
from formscout.output.table import some_names
from formscout.output.terminal import tell
from formscout.output.totals import VENDOR_COLUMNS, by_vendor
from recognition.errors import InputError
from storage.database import Database
from storage.export import ExportTable, Row
from storage.sites.listing import SiteFilter, chosen_sheets, count_sites, stream_sites

app = new_app()
_BRIEF = ("site", "verdict", "reason", "forms", "url")
_BRIEF_VENDORS = ("platform", "sites", "names")
_MOST_NAMES = 30


class Grouping(StrEnum):
    """What a listed row stands for."""

    ROW = "row"
    VENDOR = "vendor"


@app.command()
def sites(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORDS", help="Found in a row's cells and addresses.")
    ] = None,
    verdict: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="found, none, unreachable, unfinished or no_address.")
    ] = None,
    reason: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this reason, such as qr_code or http_404.")
    ] = None,
    vendor: Annotated[str | None, typer.Option(metavar="DOMAIN", help="Only the sites that sell through it.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="FILE", help="Only the rows of this sheet.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="Only this topic.")] = None,
    origin: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="user, starter, search or all; else your own seeds.")
    ] = None,
    by: Annotated[Grouping, typer.Option(case_sensitive=False, help="What a row stands for.")] = Grouping.ROW,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="At most this many rows.")] = None,
    export: Annotated[
        Path | None, typer.Option("--export", "--output", "-o", metavar="FILE", help="Write .xlsx, .csv or .jsonl.")
    ] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Give the verdict on each seed, or each row of your sheet. Verdict, reason and origin may be repeated."""
    wanted = select_sites(" ".join(words or ()), verdict or (), reason or (), vendor, sheet, topic, origin or ())
    database = Database(database_url())
    if export:
        check_export(export)
    if sheet and not chosen_sheets(database, wanted):
        names = ", ".join(known.name for known in chosen_sheets(database, SiteFilter(topic=wanted.topic)))
        raise InputError(f"no sheet is called {sheet}; the sheets are: {names or 'none yet'}")
    refresh_stale(database)

    rows: Iterable[Row] = islice((by_vendor if by is Grouping.VENDOR else stream_sites)(database, wanted), limit)
    suffix = export.suffix.lower() if export else f".{style}"
    tables: Iterable[ExportTable] = [ExportTable(rows, VENDOR_COLUMNS)]
    if by is Grouping.ROW:
        tables = site_tables(database, wanted, rows, suffix)
    if export:
        export_tables(tables, export)
        tell(f"Wrote {export}.")
    elif style is not Format.TABLE:
        [table] = tables
        print_rows(table.rows, table.columns, style)
    elif by is Grouping.VENDOR:
        if_empty = "No site sells through a vendor, or with a product that another runs too."
        print_rows(map(_brief_vendor, rows), _BRIEF_VENDORS, style, if_empty=if_empty)
    else:
        _print_table(database, wanted, rows)


def _print_table(database: Database, wanted: SiteFilter, rows: Iterable[Row]) -> None:
    no_seeds = "No sites yet. Try `formscout nightly --seeds SHEET`, or `formscout demo`."
    print_rows(
        map(_brief, rows), _BRIEF, Format.TABLE, if_empty=no_seeds if wanted == SiteFilter() else "No site fits."
    )
    counts = count_sites(database, wanted)
    if counts:
        tell(f"{tally_in_words(counts)}.")
    if counts["unfinished", None]:
        tell("`formscout crawl` goes on with the unfinished ones.")


def _brief(row: Row) -> Row:
    forms = [" ".join(filter(None, (f"#{form['id']}", form["relation"], form["vendor"]))) for form in row["forms"]]
    site = row["name"] or row["seed"] or f"line {row['line']}"
    return {**row, "site": site, "forms": forms, "url": row["evidence"]}


def _brief_vendor(row: Row) -> Row:
    like = f", as at {', '.join(row['same_as'])}" if row["same_as"] else ""
    names = some_names(row["names"], _MOST_NAMES)
    return {**row, "platform": row["vendor"] or f"own copies of form #{row['forms'][0]}{like}", "names": names}
