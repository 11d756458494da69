from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.terminal import printable
from storage.database import Database
from storage.queries.changes import KINDS
from storage.queries.paging import Row, Window
from storage.queries.runs import COLUMNS, page_of_runs

app = new_app()
_BRIEF = ("id", "started_at", "seconds", "topic", "kind", "fetches", *KINDS, "reason", "failures")
_ALL = 10**9


@app.command()
def runs(
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="Only this topic.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, max=_ALL, metavar="N", help="Only the last N runs.")] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """List the runs, the latest first: their counts, their failures by cause, and why each ended."""
    rows = page_of_runs(Database(database_url()), topic and printable(topic), Window(limit or _ALL)).rows
    if style is Format.TABLE:
        rows = [_in_words(run) for run in rows]
    print_rows(
        rows, COLUMNS, style, _BRIEF, "No runs yet. Try `formscout crawl`, or `formscout demo`.", ("seconds", "topic")
    )


def _in_words(run: Row) -> Row:
    failures = [f"{cause} {pages}" for cause, pages in run["failures"].items()]
    return run | {"failures": failures + ([f"error: {run['error']}"] if run["error"] else [])}
