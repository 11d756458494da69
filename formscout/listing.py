"""How every listing command prints its rows."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from formscout.terminal import printable, tell
from storage.export import Row, write_csv, write_jsonl


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]


def print_rows(
    rows: Iterable[Row], columns: Sequence[str], style: Format, brief: Sequence[str] = (), if_empty: str = ""
) -> None:
    """Print `columns` of each row; a table shows only the `brief` ones, where given."""
    if style is Format.JSONL:
        write_jsonl(({column: row[column] for column in columns} for row in rows), sys.stdout)
    elif style is Format.CSV:
        write_csv(rows, columns, sys.stdout)
    else:
        _print_table(rows, brief or columns, if_empty)


def _print_table(rows: Iterable[Row], columns: Sequence[str], if_empty: str) -> None:
    from rich.cells import cell_len, set_cell_size

    lines = [[_cell(row[column]) for column in columns] for row in rows]
    if not lines:
        tell(if_empty or "Nothing to list.")
        return
    lines.insert(0, list(columns))
    widths = [max(map(cell_len, cells)) for cells in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(set_cell_size, line, widths)).rstrip())


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.2f}"
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M}"
        case dict() | list() | tuple():
            return printable(", ".join(map(str, value)))
    return printable(str(value))
