"""Rows written as files. Every export goes through here, so that crawled text never becomes a formula."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, BinaryIO

Row = Mapping[str, Any]
_FORMULA_STARTS = ("=", "+", "-", "@")
_SHEET_ROWS = 2**20 - 1  # Excel's limit, less the header
_TIME_FORMAT = 'yyyy-mm-dd hh:mm:ss "UTC"'  # Excel knows no zones, so each cell shows its own
_MOST_HYPERLINKS = 65_530  # of one worksheet, in Excel
_ROWS_FOR_LAYOUT = 200
_WIDEST_COLUMN = 50
# Only what a spreadsheet would show unchanged: not 0571, 1.50 or a long telephone number.
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,8}|-?(0|[1-9][0-9]{0,4})\.[0-9]{0,5}[1-9]")


class TypedCell(str):
    """A cell of the user's own sheet. If it spells a number, it is exported as one."""


@dataclass(frozen=True)
class LinkedCell:
    """A cell of the user's own sheet with a hyperlink. Where a file cannot hold one, the address follows the text."""

    text: str
    url: str

    def __str__(self) -> str:
        return f"{self.text} {self.url}".strip()


def _timestamp(value: datetime) -> str:
    return value.isoformat(timespec="seconds")


to_json = json.JSONEncoder(ensure_ascii=False, default=_timestamp).encode


def jsonl_lines(rows: Iterable[Row]) -> Iterator[str]:
    return (to_json(dict(row)) + "\n" for row in rows)


def csv_lines(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[str]:
    line = csv.writer(SimpleNamespace(write=str)).writerow  # which returns what `write` does
    yield "\ufeff" + line(map(csv_cell, columns))  # without the mark Excel garbles Chinese
    yield from (line([csv_cell(row.get(column)) for column in columns]) for row in rows)


def write_xlsx(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO) -> None:
    """Rows that one worksheet cannot hold go on to the next."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    remaining = iter(rows)
    first = list(islice(remaining, _ROWS_FOR_LAYOUT))
    widths = [_width([column, *(row.get(column) for row in first)]) for column in columns]
    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": _TIME_FORMAT}
    with TemporaryDirectory() as scratch:
        book = Workbook(file, options | {"tmpdir": scratch, "use_zip64": True})
        sheet = _add_sheet(book, columns, widths)
        for count, row in enumerate(chain(first, remaining)):
            if count and count % _SHEET_ROWS == 0:
                sheet = _add_sheet(book, columns, widths)
            for place, column in enumerate(columns):
                _write_cell(sheet, count % _SHEET_ROWS + 1, place, row.get(column))
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error


def _width(values: Iterable[object]) -> int:
    """In digits' widths. A Chinese character takes two, and three bytes."""
    texts = (str(value) for value in values if value is not None)
    widest = max((len(text) + len(text.encode(errors="replace"))) // 2 for text in texts)
    return min(widest + 3, _WIDEST_COLUMN)


def _add_sheet(book: Any, columns: Sequence[str], widths: Sequence[int]) -> Any:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    for place, (column, width) in enumerate(zip(columns, widths, strict=True)):
        sheet.set_column(place, place, width)
        sheet.write_string(0, place, column, bold)  # a heading may come from the user's file
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, 0, len(columns) - 1)
    return sheet


def _write_cell(sheet: Any, line: int, place: int, value: object) -> None:
    if isinstance(value, TypedCell) and _NUMBER.fullmatch(value):
        sheet.write_number(line, place, float(value))
    elif isinstance(value, LinkedCell) and sheet.hlink_count < _MOST_HYPERLINKS:
        sheet.write_url(line, place, value.url, string=value.text or None)
    elif isinstance(value, str | LinkedCell):
        sheet.write_string(line, place, str(value))
    elif isinstance(value, dict | list | tuple):
        sheet.write_string(line, place, to_json(value))
    elif isinstance(value, datetime):
        sheet.write_datetime(line, place, value.astimezone(UTC))
    elif value is not None:
        sheet.write(line, place, value)


def csv_cell(value: object) -> object:
    if isinstance(value, LinkedCell):
        value = str(value)
    if isinstance(value, TypedCell) and _NUMBER.fullmatch(value):
        return value
    if isinstance(value, str):
        return "'" + value if value.lstrip().startswith(_FORMULA_STARTS) else value
    if isinstance(value, datetime):
        return _timestamp(value)
    return to_json(value) if isinstance(value, (dict, list, tuple, bool)) else value
