from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.inputs.results import named_results
from formscout.output.curl import curl_command
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.terminal import printable, tell
from recognition.errors import InputError
from recognition.forms.filling import fill
from recognition.forms.request import check_callable, request_for
from storage.database import Database

app = new_app()
_SCRIPTED = "A script submits this form, and may send other values or send them elsewhere."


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
    description = found["description"]
    if description is None:
        raise InputError(f"result {found['id']} has not been described yet: run `formscout nightly` first")
    check_callable(description)
    filled = fill(description, typed, found["title"] or "")
    sent = request_for(description, filled.parameters, found["url"])
    notes = [_SCRIPTED, *filled.notes] if description["scripted"] else filled.notes
    if found["status"] == "gone":
        notes.append("The form is gone from its page; this is the request that it last made.")
    if style is Format.TABLE:
        print(printable(curl_command(sent)))
        if filled.fresh:
            tell(f"Fetch these fresh from {found['url']}, and send its cookies along: {', '.join(filled.fresh)}")
        for note in notes:
            tell(note)
        return
    encoding = description["encoding"]
    row = {"method": sent.method, "url": sent.url, "headers": sent.headers, "body": sent.body.decode(encoding)}
    row |= {"encoding": encoding, "fresh": filled.fresh, "notes": notes}
    print_rows([row], list(row), style)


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
