from collections.abc import Iterable
from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.table import Table, cell_text, table_lines
from recognition.errors import InputError
from recognition.verdict import Field
from storage.database import Database
from storage.queries.paging import Row
from storage.queries.results import COLUMNS, get_result, stream_results
from storage.queries.selection import STATUSES, Selection

app = new_app()


@app.command()
def show(
    result: Annotated[str, typer.Argument(help="Its id, as `formscout results` lists it, or its URL.")],
    style: FormatOption = Format.TABLE,
) -> None:
    """Show one result whole: its fields, the evidence, how it was found and its history."""
    database = Database(database_url())
    found = [row for number in _ids(database, result) if (row := get_result(database, number))]
    if not found:
        raise InputError(f"there is no result {result}: `formscout results --status all` lists them")
    if style is Format.TABLE:
        print("\n\n".join("\n".join(_describe(row)) for row in found))
    else:
        print_rows(found, list(found[0]), style)


def _ids(database: Database, typed: str) -> list[int]:
    if typed.isdecimal() and len(typed) < 20:
        return [int(typed)]
    from crawler.urls import normalise, site_of

    urls = [url for scheme in ("", "https://", "http://") if (url := normalise(scheme + typed))]
    on_site = stream_results(database, Selection(status=STATUSES, site=site_of(urls[0]))) if urls else ()
    return [row["id"] for row in on_site if row["url"] in urls]


def _describe(result: Row) -> list[str]:
    names = [name for name in (*COLUMNS, "template", "rendered") if name not in ("title", "fields") and result[name]]
    return [
        cell_text(result["title"] or result["url"]),
        *_indented([name, result[name]] for name in names),
        *_section("Fields", _field_lines(result["fields"])),
        *_section("Evidence", _indented([line] for line in result["evidence"])),
        *_section("How it was found", _indented([step["url"], step.get("anchor")] for step in result["path"])),
        *_section("History", _indented([turn["at"], turn["kind"], turn["detail"]] for turn in result["history"])),
    ]


def _field_lines(fields: dict[str, Field]) -> list[str]:
    rows = [[role, field["label"], field["name"], field["id"], field["xpath"]] for role, field in fields.items()]
    table = Table(("role", "label", "name", "id", "xpath"), rows, margin="  ")
    return [table.header(), *(line for row in rows for line in table.lines(row))] if rows else []


def _section(heading: str, lines: list[str]) -> list[str]:
    return ["", heading, *lines] if lines else []


def _indented(lines: Iterable[list[object]]) -> list[str]:
    return [f"  {line}" for line in table_lines(lines)]
