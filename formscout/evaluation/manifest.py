"""A list of labelled pages, in JSON Lines or as a spreadsheet's CSV."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from formscout.evaluation.labels import is_label, read_label
from recognition.errors import InputError
from recognition.text.tables import read_table

Record = dict[str, Any]
MAX_MANIFEST_BYTES = 64 * 2**20
# In order of preference. `source` and `match` let the output of `classify`, corrected, serve as a manifest.
_FILE_COLUMNS = ("file", "filename", "filepath", "path", "page", "source", "文件", "文件名")
_LABEL_COLUMNS = ("label", "class", "match", "标签")


@dataclass(frozen=True)
class Example:
    name: str  # as the manifest spells it
    path: Path
    positive: bool
    fields: dict[str, str]  # an XPath for each role
    record: Record


def read_manifest(manifest: Path, topic: str, positive: str | None = None) -> list[Example]:
    """Every line is checked before any page is judged. A page may be listed twice, as under two queries."""
    examples = []
    for number, record in _records(_read(manifest), manifest, topic):
        try:
            examples.append(_example(record, manifest.parent, topic, positive))
        except InputError as error:
            raise InputError(f"{manifest}, line {number}: {error}") from error
    if not examples:
        raise InputError(f"{manifest} lists no pages")
    if positive and not any(example.positive for example in examples):
        raise InputError(f"no page in {manifest} has the label {positive!r}")
    return examples


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _read(manifest: Path) -> bytes:
    try:
        with manifest.open("rb") as file:
            data = file.read(MAX_MANIFEST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the manifest {manifest}: {error.strerror}") from error
    if len(data) > MAX_MANIFEST_BYTES:
        raise InputError(f"{manifest} is larger than {MAX_MANIFEST_BYTES // 2**20} MiB")
    return data


def _records(data: bytes, manifest: Path, topic: str) -> Iterator[tuple[int, Record]]:
    text = data.decode(json.detect_encoding(data), errors="replace")
    if text.lstrip().startswith(("{", "[")) or manifest.suffix.lower() == ".jsonl":
        return _json_records(text, manifest)
    try:
        return _table_records(read_table(data), manifest, topic)
    except InputError as error:
        raise InputError(f"cannot read the manifest {manifest}: {error}") from error


def _json_records(text: str, manifest: Path) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip():
            record = _json(line)
            if not isinstance(record, dict):
                raise InputError(f"{manifest}, line {number}: JSON Lines needs one whole JSON object on each line")
            yield number, {column_key(key): value for key, value in record.items()}


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _table_records(rows: list[tuple[int, list[str]]], manifest: Path, topic: str) -> Iterator[tuple[int, Record]]:
    columns, start = _header([cells for _, cells in rows], manifest, topic) if rows else ([], 0)
    for number, cells in rows[start:]:
        if not cells[0].startswith("#") and list(map(column_key, cells)) != columns:
            yield number, dict(zip(columns, cells, strict=False))


def _header(rows: list[list[str]], manifest: Path, topic: str) -> tuple[list[str], int]:
    """The columns' names, and the place of the first page. A title may come first, or the header be left out."""
    for place, cells in enumerate(rows):
        keys = list(map(column_key, cells))
        if set(keys) & set(_FILE_COLUMNS) and set(keys) & set(_LABEL_COLUMNS):
            return keys, place + 1
        if len(cells) > 1 and "." in cells[0] and is_label(cells[1], topic):
            return ["file", "label"], place
    raise InputError(f"{manifest} needs a header with the columns `file` and `label`")


def _example(record: Record, folder: Path, topic: str, positive: str | None) -> Example:
    name = _cell(record, _FILE_COLUMNS)
    label = read_label(_cell(record, _LABEL_COLUMNS), topic, positive)
    return Example(name, _find(name, folder), label, _fields(record.get("fields")), record)


def _cell(record: Record, columns: tuple[str, ...]) -> str:
    value = next((record[column] for column in columns if column in record), None)
    if value is None or not str(value).strip():
        raise InputError(f"the {columns[0]} is missing")
    return str(value).strip()


def _find(name: str, folder: Path) -> Path:
    for path in (folder / name, folder / name.replace("\\", "/"), Path(name)):
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
            return path
    raise InputError(f"there is no file {folder / name[:200]}")


def _fields(given: object) -> dict[str, str]:
    fields = _json(given) if given and isinstance(given, str) else given or {}
    if not isinstance(fields, dict):
        raise InputError("`fields` must be a JSON object with an XPath for each role")
    return {role: _xpath(field, role) for role, field in fields.items() if field}


def _xpath(field: Any, role: str) -> str:
    xpath: Any = field.get("xpath") if isinstance(field, dict) else field
    try:
        valid = isinstance(etree.Element("html").xpath(xpath), list)
    except (etree.XPathError, TypeError, ValueError):
        valid = False
    if not valid:
        raise InputError(f"the field {role} is not an XPath that selects elements")
    return str(xpath)
