"""Rows written as files. Every export goes through here, so that crawled text never becomes a formula."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, BinaryIO

Row = Mapping[str, Any]
_FORMULA_STARTS = ("=", "+", "-", "@")
_SHEET_ROWS = 2**20 - 1  # Excel's limit, less the header
_WIDE_COLUMNS = {"url": 50, "title": 40, "fields": 40, "action": 30, "site": 24, "host": 24}


def _timestamp(value: datetime) -> str:
    return value.isoformat(timespec="seconds")


to_json = json.JSONEncoder(ensure_ascii=False, default=_timestamp).encode


def jsonl_lines(rows: Iterable[Row]) -> Iterator[str]:
    return (to_json(dict(row)) + "\n" for row in rows)


def csv_lines(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[str]:
    line = csv.writer(SimpleNamespace(write=str)).writerow  # which returns what `write` does
    yield "\ufeff" + line(columns)  # without the mark Excel garbles Chinese
    yield from (line([csv_cell(row.get(column)) for column in columns]) for row in rows)


def write_xlsx(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO) -> None:
    """Times are in UTC, since Excel knows no zones. Rows that one sheet cannot hold go on to the next."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with TemporaryDirectory() as scratch:
        book = Workbook(file, options | {"tmpdir": scratch, "use_zip64": True})
        sheet = _add_sheet(book, columns)
        for count, row in enumerate(rows):
            if count and count % _SHEET_ROWS == 0:
                sheet = _add_sheet(book, columns)
            for place, column in enumerate(columns):
                _write_cell(sheet, count % _SHEET_ROWS + 1, place, row.get(column))
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error


def _add_sheet(book: Any, columns: Sequence[str]) -> Any:
    sheet = book.add_worksheet()
    for place, column in enumerate(columns):
        sheet.set_column(place, place, _WIDE_COLUMNS.get(column, 18))
    sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    return sheet


def _write_cell(sheet: Any, line: int, place: int, value: object) -> None:
    if isinstance(value, str | dict | list | tuple):
        sheet.write_string(line, place, value if isinstance(value, str) else to_json(value))
    elif value is not None:
        sheet.write(line, place, value)


def csv_cell(value: object) -> object:
    if isinstance(value, str):
        return "'" + value if value.lstrip().startswith(_FORMULA_STARTS) else value
    if isinstance(value, datetime):
        return _timestamp(value)
    return to_json(value) if isinstance(value, (dict, list, tuple, bool)) else value
