from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.inputs.filters import select_results
from formscout.inputs.named_results import named_results
from formscout.output.printing import Format, FormatOption, print_rows
from storage.database import Database
from storage.queries.results import PLACE_COLUMNS, stream_places

app = new_app()


@app.command()
def places(
    name: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Only this place and its stops.")] = None,
    result: Annotated[str | None, typer.Option(metavar="ID", help="Only this result, by its id or URL.")] = None,
    site: Annotated[str | None, typer.Option(metavar="DOMAIN", help="Only this site or host.")] = None,
    topic: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this topic.")] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """List the places that each form offers, with the codes that it sends for them."""
    database = Database(database_url())
    selection = select_results(site=site, topic=topic or (), status=["all"] if result else ())
    ids = [found["id"] for found in named_results(database, result)] if result else [None]
    rows = (row for number in ids for row in stream_places(database, selection, " ".join(name or ()), number))
    print_rows(
        rows, PLACE_COLUMNS, style, if_empty="No form lists such a place." if name else "No form lists its places."
    )
