"""Rows written as files. Every export goes through here, so that crawled text never becomes a formula."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import chain, islice
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple

Row = Mapping[str, Any]
_SHEET_ROWS = 2**20 - 1  # Excel's limit, less the header
_TIME_FORMAT = 'yyyy-mm-dd hh:mm:ss "UTC"'  # Excel knows no zones, so each cell shows its own
_MOST_HYPERLINKS = 65_530  # of one worksheet, in Excel
_ROWS_FOR_LAYOUT = 200
_WIDEST_COLUMN = 50
_LONGEST_NAME = 31  # of a worksheet
_NOT_IN_NAME = re.compile(r"[][:*?/\\\x00-\x1f]")
_ESCAPED = re.compile(r"'*\s*[-=+@]")  # what a spreadsheet would take for a formula, with the marks that prevent it


class ExportTable(NamedTuple):
    """Rows to be written under these columns. In a workbook they are a worksheet."""

    rows: Iterable[Row]
    columns: Sequence[str]
    name: str = ""


@dataclass(frozen=True, slots=True)
class UserCell:
    """A cell of the user's own sheet that is more than text: a number, a date or a hyperlink."""

    text: str
    url: str | None = None
    number: float | None = None  # a date is a number of days
    number_format: str | int = 0  # in Excel's notation, or the number of a built-in one

    def __str__(self) -> str:
        """Where a file cannot hold a hyperlink, the address follows the text."""
        return f"{self.text} {self.url or ''}".strip()


def _timestamp(value: datetime) -> str:
    return value.isoformat(timespec="seconds")


to_json = json.JSONEncoder(ensure_ascii=False, default=_timestamp).encode


def jsonl_lines(rows: Iterable[Row]) -> Iterator[str]:
    return (to_json(dict(row)) + "\n" for row in rows)


def csv_lines(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[str]:
    line = csv.writer(SimpleNamespace(write=str)).writerow  # which returns what `write` does
    yield "\ufeff" + line(map(csv_cell, columns))  # without the mark Excel garbles Chinese
    yield from (line([csv_cell(row.get(column)) for column in columns]) for row in rows)


def write_xlsx(tables: Iterable[ExportTable], file: BinaryIO) -> None:
    """Write a worksheet for each table, in constant memory. A table is asked for only when the one before is done."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": _TIME_FORMAT}
    with TemporaryDirectory() as scratch:
        book = Workbook(file, options | {"tmpdir": scratch, "use_zip64": True})
        style_of = cache(lambda number_format: book.add_format({"num_format": number_format}))
        for table in tables:
            _write_table(book, table, style_of)
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error


def _write_table(book: Any, table: ExportTable, style_of: Callable[[str | int], Any]) -> None:
    """Rows that one worksheet cannot hold go on to the next."""
    remaining = iter(table.rows)
    first = list(islice(remaining, _ROWS_FOR_LAYOUT))
    widths = [_width([column, *(row.get(column) for row in first)]) for column in table.columns]
    sheet = _add_sheet(book, table, widths)
    for count, row in enumerate(chain(first, remaining)):
        if count and count % _SHEET_ROWS == 0:
            sheet = _add_sheet(book, table, widths)
        for place, column in enumerate(table.columns):
            _write_cell(sheet, count % _SHEET_ROWS + 1, place, row.get(column), style_of)


def _width(values: Iterable[object]) -> int:
    """In digits' widths. A Chinese character takes two, and three bytes."""
    texts = (str(value) for value in values if value is not None)
    widest = max((len(text) + len(text.encode(errors="replace"))) // 2 for text in texts)
    return min(widest + 3, _WIDEST_COLUMN)


def _free_name(book: Any, wanted: str) -> str | None:
    """Return a name that Excel allows and no other worksheet has."""
    taken = {sheet.name.lower() for sheet in book.worksheets()}
    stem = _NOT_IN_NAME.sub(" ", wanted)
    endings = chain([""], (f" ({number})" for number in range(2, len(taken) + 3)))
    names = (stem[: _LONGEST_NAME - len(ending)].strip("' ") + ending for ending in endings)
    return next(name for name in names if name.lower() not in taken) if stem.strip("' ") else None


def _add_sheet(book: Any, table: ExportTable, widths: Sequence[int]) -> Any:
    sheet, bold = book.add_worksheet(_free_name(book, table.name)), book.add_format({"bold": True})
    for place, (column, width) in enumerate(zip(table.columns, widths, strict=True)):
        sheet.set_column(place, place, width)
        sheet.write_string(0, place, column, bold)  # a heading may come from the user's file
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, 0, len(table.columns) - 1)
    return sheet


def _write_cell(sheet: Any, line: int, place: int, value: object, style_of: Callable[[str | int], Any]) -> None:
    if isinstance(value, UserCell) and value.url and sheet.hlink_count < _MOST_HYPERLINKS:
        sheet.write_url(line, place, value.url, string=value.text or None)
    elif isinstance(value, UserCell) and value.number is not None and not value.url:
        sheet.write(line, place, value.number, style_of(value.number_format or "General"))
    elif isinstance(value, str | UserCell):
        sheet.write_string(line, place, str(value))
    elif isinstance(value, dict | list | tuple):
        sheet.write_string(line, place, to_json(value))
    elif isinstance(value, datetime):
        sheet.write_datetime(line, place, value.astimezone(UTC))
    elif value is not None:
        sheet.write(line, place, value)


def unescaped(cell: str) -> str:
    """Return the text that `csv_cell` was given."""
    return cell[1:] if cell.startswith("'") and _ESCAPED.match(cell) else cell


def csv_cell(value: object) -> object:
    """Return a value as CSV has it. Text that would be a formula gains an apostrophe."""
    if isinstance(value, UserCell) and value.number is not None:
        return str(value)
    if isinstance(value, str | UserCell):
        return f"'{value}" if _ESCAPED.match(str(value)) else str(value)
    if isinstance(value, datetime):
        return _timestamp(value)
    return to_json(value) if isinstance(value, (dict, list, tuple, bool)) else value
