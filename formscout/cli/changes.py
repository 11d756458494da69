from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.inputs.filters import select_changes
from formscout.output.listing import Format, FormatOption, print_rows
from storage.database import Database
from storage.queries.changes import COLUMNS, stream_changes

app = new_app()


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
    rows = stream_changes(Database(database_url()), wanted)
    print_rows(rows, COLUMNS, style, ("at", "kind", "result_id", "title", "url", "detail"), if_empty)
