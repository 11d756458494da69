from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.inputs.filters import select_changes
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.table import some_names
from storage.database import Database
from storage.queries.changes import COLUMNS, stream_changes

app = new_app()
_BRIEF = ("at", "kind", "result_id", "title", "url", "seeds", "detail")


@app.command()
def changes(
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="A date, or a span such as 7d.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="Only this topic.")] = None,
    kind: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only new, changed, gone or back. May be repeated.")
    ] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """List what is new, changed, gone or back since the last nightly run began, the latest first."""
    wanted = select_changes(since, topic, kind or ())
    if_empty = "No changes in that time." if since else "No changes in the last run. `--since 7d` looks further back."
    database = Database(database_url())
    rows = stream_changes(database, wanted)
    if style is Format.TABLE:
        rows = (row | {"title": some_names(row["names"]) or row["title"]} for row in rows)
    print_rows(rows, COLUMNS, style, _BRIEF, if_empty, spare=("seeds",))
