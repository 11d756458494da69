from collections.abc import Iterable
from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.inputs.named_results import named_results, urls_meant
from formscout.output.described_form import control_lines, description_columns, sending_lines
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.table import Table, cell_text, table_lines
from formscout.output.terminal import tell
from recognition.errors import InputError
from recognition.verdict import Field
from storage.database import Database
from storage.queries.models import PageRow, columns_of
from storage.queries.paging import Row
from storage.queries.results import COLUMNS
from storage.sites.whole import last_visits

app = new_app()


@app.command()
def show(
    result: Annotated[str, typer.Argument(help="Its id, as `formscout results` lists it, or any page's URL.")],
    style: FormatOption = Format.TABLE,
) -> None:
    """Show one result whole, with its evidence and history. Of any other page, say what it was taken for and why."""
    database = Database(database_url())
    try:
        found = named_results(database, result)
    except InputError:
        if not (visits := last_visits(database, urls_meant(result))):
            raise
        _print_visits(visits, style)
        return
    if style is Format.TABLE:
        print("\n\n".join("\n".join(_describe(row)) for row in found))
    else:
        rows = [{**row, **description_columns(row["description"])} for row in found]
        print_rows(rows, [name for name in rows[0] if name != "description"], style)


def _print_visits(visits: list[Row], style: Format) -> None:
    if style is not Format.TABLE:
        print_rows(visits, columns_of(PageRow), style)
        return
    for visit in visits:
        facts = ([name, fact] for name, fact in visit.items() if fact and name != "url")
        print(cell_text(visit["url"]), *_indented(facts), sep="\n")
    tell("This page is no result.")


def _describe(result: Row) -> list[str]:
    names = [
        name for name in (*COLUMNS, "template", "rendered", "why") if name not in ("title", "fields") and result[name]
    ]
    return [
        cell_text(result["title"] or result["url"]),
        *_indented([name, result[name]] for name in names),
        *_section("Fields", _field_lines(result["fields"])),
        *_section("Sending", _indented(sending_lines(result["description"]))),
        *_section("Controls", control_lines(result["description"])),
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
