from typing import Annotated

import typer

from crawler.home import database_url
from formscout.calling.form_request import stored_request
from formscout.cli import new_app
from formscout.inputs.named_results import named_results
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.terminal import printable, tell
from recognition.errors import InputError
from storage.database import Database
from storage.queries.paging import Row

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
    send: Annotated[bool, typer.Option("--send", help="Make this one search, and print the reply.")] = False,
    delay: Annotated[
        float, typer.Option(min=0, max=60, metavar="SECONDS", help="With --send, between requests to one host.")
    ] = 1.0,
    style: FormatOption = Format.TABLE,
) -> None:
    """Write the request that a browser sends for these values, as a curl command. Only --send sends it."""
    database = Database(database_url())
    typed = _parse_values(values or [])
    found, *others = named_results(database, result)
    if others:
        raise InputError(
            f"that page has several results; give an id: {', '.join(str(r['id']) for r in [found, *others])}"
        )
    if send:
        _send(database, found, typed, delay, style)
        return
    written = stored_request(found, typed)
    if style is not Format.TABLE:
        print_rows([written.to_row()], list(written.to_row()), style)
        return
    print(printable(written.to_curl()))
    if written.fresh:
        tell(f"Fetch these fresh from {found['url']}, and send its cookies along: {', '.join(written.fresh)}")
    for note in written.notes:
        tell(note)


def _send(database: Database, result: Row, values: dict[str, str], delay: float, style: Format) -> None:
    from formscout.calling.polite_client import SearchFailed, reply_text
    from formscout.calling.sending import send_search

    request, url, reply = send_search(database, result, values, delay)
    if style is Format.TABLE:
        for line in (request.to_curl(), *request.notes):
            tell(line)
        print(*map(printable, reply_text(reply).splitlines()), sep="\n")
    else:
        row = request.to_row() | {"status": reply.status, "reply_url": url, "reply": reply_text(reply)}
        print_rows([row], list(row), style)
    if reply.status >= 400:
        raise SearchFailed(f"the server answered with status {reply.status}")
    if reply.cut_short:
        raise SearchFailed("the connection failed before the reply was whole")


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
