from typing import Annotated

import typer

from crawler.home import database_url
from formscout.calling.request import stored_request
from formscout.cli import new_app
from formscout.inputs.results import named_results
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.terminal import printable, tell
from recognition.errors import InputError
from storage.database import Database

app = new_app()


@app.command()
def request(
    result: Annotated[str, typer.Argument(help="Its id, as `formscout results` lists it, or its URL.")],
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ROLE=VALUE]...", help="Such as origin=York date=2027-02-03. A field's name serves too."
        ),
    ] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Write the request that a browser sends for these values, as a curl command. Nothing is sent."""
    typed = _parse_values(values or [])
    found, *others = named_results(Database(database_url()), result)
    if others:
        raise InputError(
            f"that page has several results; give an id: {', '.join(str(r['id']) for r in [found, *others])}"
        )
    written = stored_request(found, typed)
    if style is not Format.TABLE:
        print_rows([written.to_row()], list(written.to_row()), style)
        return
    print(printable(written.to_curl()))
    if written.fresh:
        tell(f"Fetch these fresh from {found['url']}, and send its cookies along: {', '.join(written.fresh)}")
    for note in written.notes:
        tell(note)


def _parse_values(arguments: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for argument in arguments:
        key, equals, value = argument.partition("=" if "=" in argument else "＝")
        if not key or not equals:
            raise InputError(f"{argument!r} is not ROLE=VALUE; put a value with spaces in quotes")
        if key in values:
            raise InputError(f"{key} is given twice")
        values[key] = value
    return values
