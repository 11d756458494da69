"""Rows written as files. Every export goes through here, so that crawled text never becomes a formula."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, TextIO

Row = Mapping[str, Any]
_FORMULA_STARTS = ("=", "+", "-", "@")


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_timestamp)


def write_jsonl(rows: Iterable[Row], stream: TextIO) -> None:
    for row in rows:
        stream.write(to_json(dict(row)) + "\n")


def write_csv(rows: Iterable[Row], columns: Sequence[str], stream: TextIO) -> None:
    stream.write("\ufeff")  # without it Excel garbles Chinese
    writer = csv.writer(stream)
    writer.writerow(columns)
    writer.writerows([csv_cell(row.get(column)) for column in columns] for row in rows)


def csv_cell(value: object) -> object:
    if isinstance(value, datetime):
        return _timestamp(value)
    if isinstance(value, dict | list | tuple | bool):
        return to_json(value)
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return "'" + value
    return value


def _timestamp(value: datetime) -> str:
    return value.isoformat(timespec="seconds")
