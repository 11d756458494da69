from collections.abc import Iterator
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.inputs.filters import select_results
from formscout.output.exporting import check_export, export_rows
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.terminal import tell
from storage.database import Database
from storage.queries.paging import Row
from storage.queries.results import COLUMNS, SITE_COLUMNS, count_results, list_sites, stream_results
from storage.queries.selection import Selection, Sort

app = new_app()
_BRIEF = ("id", "score", "status", "mode", "site", "title", "fields", "first_seen", "last_seen", "url")
_SPARE = ("site", "fields", "first_seen", "last_seen")
_BRIEF_SITES = ("site", "results", "score", "status", "modes", "title", "url")


class Grouping(StrEnum):
    RESULT = "result"
    SITE = "site"


@app.command()
def results(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORDS", help="Found in titles, labels and addresses.")
    ] = None,
    search: Annotated[str, typer.Option(metavar="TEXT", help="The same as WORDS.")] = "",
    topic: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this topic.")] = None,
    site: Annotated[str | None, typer.Option(metavar="DOMAIN", help="Only this site or host.")] = None,
    mode: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this mode, such as bus or rail.")] = None,
    language: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Only this language, such as zh.")] = None,
    status: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="live, unreachable, gone or all; else all but gone.")
    ] = None,
    min_score: Annotated[float | None, typer.Option(metavar="X", help="The lowest score, from 0 to 1.")] = None,
    max_score: Annotated[float | None, typer.Option(metavar="X", help="The highest score.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="First seen from this date or span (7d).")] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="First seen up to this date or span.")] = None,
    seen_since: Annotated[str | None, typer.Option(metavar="WHEN", help="Last seen from this date or span.")] = None,
    sort: Annotated[Sort, typer.Option(case_sensitive=False, help="Best, latest or A first.")] = Sort.SCORE,
    reverse: Annotated[bool, typer.Option("--reverse", help="The other way round.")] = False,
    by: Annotated[Grouping, typer.Option(case_sensitive=False, help="What a row stands for.")] = Grouping.RESULT,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="At most this many rows.")] = None,
    export: Annotated[
        Path | None, typer.Option("--export", "--output", "-o", metavar="FILE", help="Write .csv, .jsonl or .xlsx.")
    ] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """List, search and export the forms that were found. Topic, mode, language and status may be repeated."""
    selection = select_results(
        search=" ".join([search, *(words or ())]).strip(),
        topic=topic or (),
        site=site,
        mode=mode or (),
        language=language or (),
        status=status or (),
        min_score=min_score,
        max_score=max_score,
        since=since,
        until=until,
        seen_since=seen_since,
        sort=sort,
        reverse=reverse,
    )
    if export:
        check_export(export)
    database = Database(database_url())
    by_site = by is Grouping.SITE
    rows: Iterator[Row] = islice(
        list_sites(database, selection) if by_site else stream_results(database, selection), limit
    )
    columns = SITE_COLUMNS if by_site else COLUMNS
    if export:
        export_rows(rows, columns, export)
        tell(f"Wrote {export}.")
        return
    first = list(islice(rows, 1))
    if_empty = "" if first else _why_empty(database, selection)
    rows = chain(first, rows)
    print_rows(rows, columns, style, _BRIEF_SITES if by_site else _BRIEF, if_empty, ("modes",) if by_site else _SPARE)


def _why_empty(database: Database, selection: Selection) -> str:
    gone = count_results(database, selection).only_gone
    if gone == 1:
        return "The only result that fits is gone. `--status gone` lists it."
    if gone:
        return f"The {gone:,} results that fit are all gone. `--status gone` lists them."
    if selection.is_narrowed():
        return "No result fits."
    return "No results yet. Try `formscout crawl --seeds FILE`, or `formscout demo`."
