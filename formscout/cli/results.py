from itertools import chain, islice
from typing import Annotated, Literal

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.inputs.filters import filtered_by, select_results
from formscout.output.exporting import export_tables, result_columns
from formscout.output.printing import ExportOption, Format, FormatOption, LimitOption, print_rows, print_table
from formscout.output.table import some_names
from formscout.output.terminal import tell
from recognition.errors import InputError
from storage.database import Database
from storage.export import ExportTable
from storage.queries.results import COLUMNS, SITE_COLUMNS, count_results, list_sites, stream_results
from storage.queries.selection import Selection

app = new_app()
_SPARE = ("site", "names", "fields", "first_seen", "last_seen")
_BRIEF = ("id", "score", "status", "purpose", "mode", "site", "title", *_SPARE[1:], "url")
_BRIEF_SITES = ("site", "results", "score", "status", "modes", "title", "url")


@app.command()
@filtered_by(select_results)
def results(
    selection: Selection,
    by: Annotated[
        Literal["result", "site"], typer.Option(case_sensitive=False, help="What a row stands for.")
    ] = "result",
    descriptions: Annotated[
        bool, typer.Option("--descriptions", help="Add how to call each form, with --format jsonl or --export.")
    ] = False,
    limit: LimitOption = None,
    export: ExportOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """List, search and export the forms that were found. Topic, mode, language and status may be repeated."""
    database, by_site = Database(database_url()), by == "site"
    if descriptions and (by_site or (style is Format.TABLE and not export)):
        raise InputError("--descriptions needs a row for each result, with --format jsonl or --export")
    rows = islice(
        list_sites(database, selection) if by_site else stream_results(database, selection, descriptions), limit
    )
    columns = SITE_COLUMNS if by_site else COLUMNS
    if not by_site and (export or style is Format.CSV):
        columns = result_columns(database, selection)
    columns += ("description",) * descriptions
    if export:
        export_tables([ExportTable(rows, columns)], export)
    elif style is not Format.TABLE:
        print_rows(rows, columns, style)
    elif not (first := list(islice(rows, 1))):
        tell(_why_empty(database, selection))
    elif by_site:
        print_table(chain(first, rows), _BRIEF_SITES, ("modes",))
    else:
        print_table((row | {"names": some_names(row["names"])} for row in chain(first, rows)), _BRIEF, _SPARE)


def _why_empty(database: Database, selection: Selection) -> str:
    gone = count_results(database, selection).only_gone
    if gone == 1:
        return "The only result that fits is gone. `--status gone` lists it."
    if gone:
        return f"The {gone:,} results that fit are all gone. `--status gone` lists them."
    if selection.is_narrowed():
        return "No result fits."
    return "No results yet. Try `formscout crawl --seeds FILE`, or `formscout demo`."
