import re
import shlex
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from crawler.home import database_url
from crawler.runs.summary import site_lines
from formscout.cli import new_app
from formscout.inputs.filters import filtered_by, select_sites
from formscout.output.answered_sheet import Wording, proof_of, site_tables, way_of
from formscout.output.exporting import check_export, export_tables
from formscout.output.printing import ExportOption, Format, FormatOption, LimitOption, print_rows, print_table
from formscout.output.table import some_names
from formscout.output.terminal import tell
from formscout.output.totals import VENDOR_COLUMNS, heading_called, totals
from recognition.errors import InputError
from storage.crawl.offers import SELLS
from storage.database import Database
from storage.export import ExportTable, Row
from storage.sites.answers import stale_topics
from storage.sites.listing import SiteFilter, chosen_sheets, stream_sites, tally_sites, user_headings

app = new_app()
_BRIEF = ("site", "sells", "verdict", "reason", "forms", "url", "note")
_MOST_NAMES, _LONGEST_NOTE = 30, 100


@app.command()
@filtered_by(select_sites)
def sites(
    wanted: SiteFilter,
    by: Annotated[
        str, typer.Option(metavar="NAME", help="Give totals by sells, vendor, verdict, reason or a column of yours.")
    ] = "row",
    limit: LimitOption = None,
    export: ExportOption = None,
    language: Annotated[
        Literal["en", "zh"] | None, typer.Option(help="Of a workbook's words; else that of your headings.")
    ] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Say how each seed, or each row of your sheet, sells. Sells, where, verdict, reason and origin may be repeated."""
    database = Database(database_url())
    if export:
        check_export(export)
    wanted = _checked(database, wanted)
    if stale_topics(database):
        from crawler.monitor.settle import refresh_stale  # loads all of recognition

        refresh_stale(database)
    if by.lower() != "row":
        table = totals(database, wanted, by)
        if style is not Format.JSONL and "value" in table.columns and not tally_sites(database, wanted).facets["sells"]:
            table = table._replace(columns=[column for column in table.columns if column not in SELLS])
        _give_totals(table._replace(rows=islice(table.rows, limit)), export, style)
        return
    rows = islice(stream_sites(database, wanted), limit)
    if export:
        suffix = export.suffix.lower()
        words = _wording(language, user_headings(database, wanted)) if suffix == ".xlsx" else None
        export_tables(site_tables(database, wanted, rows, suffix, words), export)
    elif style is Format.TABLE:
        _print_sites(database, wanted, rows)
    else:
        [table] = site_tables(database, wanted, rows, f".{style}")
        print_rows(table.rows, table.columns, style)


def _checked(database: Database, wanted: SiteFilter) -> SiteFilter:
    """Refuse a sheet or a column that is not there, and spell each heading as its sheet does."""
    if wanted.sheet and not chosen_sheets(database, wanted):
        names = ", ".join(known.name for known in chosen_sheets(database, SiteFilter(topic=wanted.topic)))
        raise InputError(f"no sheet is called {wanted.sheet}; the sheets are: {names or 'none yet'}")
    headings = user_headings(database, wanted)
    return replace(wanted, where=tuple((heading_called(headings, typed), value) for typed, value in wanted.where))


def _wording(language: str | None, headings: list[str]) -> Wording:
    from formscout.web.translation import translator  # loads Babel, which only a workbook needs

    text = "".join(headings)
    is_chinese = re.search("[\u4e00-\u9fff]", text) and not re.search("[\u3040-\u30ff]", text)  # kana: Japanese
    return translator(language or ("zh" if is_chinese else "en"))


def _print_sites(database: Database, wanted: SiteFilter, rows: Iterable[Row]) -> None:
    no_seeds = "No sites yet. Try `formscout nightly --seeds SHEET`, or `formscout demo`."
    print_table(map(_brief, rows), _BRIEF, ("forms",), no_seeds if wanted == SiteFilter() else "No site fits.")
    tally = tally_sites(database, wanted)
    for line in site_lines(tally) if tally.total else ():
        tell(line)
    if (to_check := tally.facets["check"].total()) and not wanted.check:
        tell(f"{to_check:,} to check: `--check` lists them, and `formscout correct` overrules one.")
    if tally.facets["verdict"]["unfinished"]:
        tell("`formscout crawl` goes on with the unfinished ones.")


def _brief(row: Row) -> Row:
    proof = proof_of(row)
    if row["check"]:
        note = f"check: {row['check']}"
    elif row["correction"]:
        note = f"corrected: {row['correction']['note']}".removesuffix(": ")
    else:
        note = f"“{proof['quote']}”" if proof.get("quote") else ""
    return {
        **row,
        "site": row["name"] or row["seed"] or f"line {row['line']}",
        "sells": way_of(row),
        "forms": [" ".join(filter(None, (f"#{one['id']}", one["relation"], one["vendor"]))) for one in row["forms"]],
        "url": proof.get("page") or row["evidence"],
        "note": note if len(note) <= _LONGEST_NOTE else f"{note[: _LONGEST_NOTE - 1]}…",
    }


def _give_totals(table: ExportTable, export: Path | None, style: Format) -> None:
    if export:
        export_tables([table], export)
    elif style is not Format.TABLE:
        print_rows(table.rows, table.columns, style)
    elif table.columns == VENDOR_COLUMNS:
        if_empty = "No site sells through a vendor, or with a product that another runs too."
        print_table(map(_brief_vendor, table.rows), ("platform", "sites", "filter", "names"), if_empty=if_empty)
    else:
        rows = [{**row, "filter": _as_option(row["filter"])} for row in table.rows]
        in_use = [column for column in table.columns if column not in SELLS or any(row[column] for row in rows)]
        print_table(rows, in_use, ("filter",), "No site fits.")


def _brief_vendor(row: Row) -> Row:
    like = f", as at {', '.join(row['same_as'])}" if row["same_as"] else ""
    platform = row["vendor_name"] or row["vendor"] or f"own copies of form #{row['forms'][0]}{like}"
    return {
        **row,
        "platform": platform,
        "filter": _as_option(row["filter"]),
        "names": some_names(row["names"], _MOST_NAMES),
    }


def _as_option(chosen: Row) -> str:
    return " ".join(f"--{name} {shlex.quote(str(value))}" for name, value in chosen.items())
