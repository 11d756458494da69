"""How every listing command prints its rows."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from formscout.terminal import printable, tell
from storage.export import Row, csv_lines, jsonl_lines

_WIDEST_COLUMN = 70


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]


def print_rows(
    rows: Iterable[Row], columns: Sequence[str], style: Format, brief: Sequence[str] = (), if_empty: str = ""
) -> None:
    """Print `columns` of each row; a table shows only the `brief` ones, where given."""
    if style is not Format.TABLE and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # data, whatever the locale
    if style is Format.JSONL:
        sys.stdout.writelines(jsonl_lines({column: row[column] for column in columns} for row in rows))
    elif style is Format.CSV:
        sys.stdout.writelines(csv_lines(rows, columns))
    else:
        _print_table(rows, brief or columns, if_empty)


def table_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Cells lined up in columns, wide characters counting double."""
    from rich.cells import cell_len

    lines = [[cell_text(value) for value in row] for row in rows]
    # One very long cell pushes on the rest of its own line, rather than widen every line.
    widths = [min(max(map(cell_len, cells)), _WIDEST_COLUMN) for cells in zip(*lines, strict=True)]
    for line in lines:
        yield "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()


def _print_table(rows: Iterable[Row], columns: Sequence[str], if_empty: str) -> None:
    lines = [[cell_text(row[column]) for column in columns] for row in rows]
    if not lines:
        tell(if_empty or "Nothing to list.")
        return
    for line in table_lines([columns, *lines]):
        print(line)


def cell_text(value: object) -> str:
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
