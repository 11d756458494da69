"""How every listing command prints its rows."""

import io
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from formscout.output.table import Table, cell_text
from formscout.output.terminal import printable, tell
from storage.export import Row, csv_lines, jsonl_lines

_ROWS_FOR_LAYOUT = 200


class Format(StrEnum):
    """How a command prints its rows."""

    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]
LimitOption = Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="At most this many rows.")]
ExportOption = Annotated[
    Path | None, typer.Option("--export", "--output", "-o", metavar="FILE", help="Write .xlsx, .csv or .jsonl.")
]


def print_rows(
    rows: Iterable[Row],
    columns: Sequence[str],
    style: Format,
    brief: Sequence[str] = (),
    if_empty: str = "",
    spare: Sequence[str] = (),
) -> None:
    """Print `columns` of each row; a table shows only the `brief` ones, where given."""
    if style is not Format.TABLE and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # data, whatever the locale
    if style is Format.TABLE:
        print_table(rows, brief or columns, spare, if_empty)
        return
    if style is Format.CSV:
        lines = csv_lines(rows, columns)
    else:
        lines = jsonl_lines({column: row[column] for column in columns} for row in rows)
    if sys.stdout.isatty():
        lines = (printable(line.removesuffix("\n").removesuffix("\r")) + "\n" for line in lines)
    sys.stdout.writelines(lines)


def print_table(
    rows: Iterable[Row], columns: Sequence[str], spare: Sequence[str] = (), if_empty: str = "", notes: str = ""
) -> None:
    """Print the rows as they come. The lines in a row's column `notes` go below it.

    `spare` columns are left out on a narrow terminal. So are those that the first rows leave empty, as a topic of pages
    does `sells`; a later row has such a cell below it.
    """
    remaining = iter(rows)
    first = list(islice(remaining, _ROWS_FOR_LAYOUT))
    if not first:
        tell(if_empty or "Nothing to list.")
        return
    empty = [column for column in columns if not any(cell_text(row[column]) for row in first)]
    columns = [column for column in columns if column not in empty] or columns
    table = Table(columns, (_cells(row, columns) for row in first))
    if spare and not table.fits:
        columns = [column for column in columns if column not in spare]
        table = Table(columns, (_cells(row, columns) for row in first))
    print(table.header())
    for row in chain(first, remaining):
        below = [f"{column}: {cell}" for column in empty if (cell := cell_text(row[column]))] + [*row.get(notes, ())]
        print(*table.lines(_cells(row, columns)), *(f"    {printable(line)}" for line in below), sep="\n")


def _cells(row: Row, columns: Sequence[str]) -> list[object]:
    return [row[column] for column in columns]
