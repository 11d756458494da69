"""A list of labelled pages, in JSON Lines or as a spreadsheet's CSV."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from recognition.errors import InputError
from recognition.text.text_tables import read_table
from recognition.text.vocabulary import built_in_vocabulary
from recognition.text.words import fold

Record = dict[str, Any]  # by `column_key`
MAX_MANIFEST_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Example:
    """A labelled page."""

    name: str  # as the manifest spells it
    path: Path
    positive: bool
    fields: dict[str, str]  # an XPath for each role
    record: Record


def read_manifest(manifest: Path, topic: str, positive: str | None = None) -> list[Example]:
    """Every line is checked before any page is judged. A page may be listed twice, as under two queries."""
    examples = []
    for number, record in _records(manifest, topic):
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
    """Return the one spelling of a column's name. `lang` is `language`."""
    return re.sub("^lang$", "language", re.sub(r"[\s_-]+", "", fold(name)))


def _words(cue: str) -> list[str]:
    return list(built_in_vocabulary("labels").phrases[cue])


def _records(manifest: Path, topic: str) -> Iterator[tuple[int, Record | None]]:
    """Yield each record with the number of its line. None stands for a line that is no JSON object."""
    try:
        with manifest.open("rb") as file:
            data = file.read(MAX_MANIFEST_BYTES + 1)
        if len(data) > MAX_MANIFEST_BYTES:
            raise InputError(f"it is larger than {MAX_MANIFEST_BYTES // 2**20} MiB")
        text = data.decode(json.detect_encoding(data), errors="replace")
        if not text.lstrip().startswith(("{", "[")) and manifest.suffix.lower() != ".jsonl":
            yield from _table_records(read_table(data), topic)
            return
    except (OSError, InputError) as error:
        raise InputError(f"cannot read the manifest {manifest}: {getattr(error, 'strerror', error)}") from error
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip():
            record = _json_object(line)
            yield number, record and {column_key(key): value for key, value in record.items()}


def _json_object(text: str) -> Record | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _table_records(rows: list[tuple[int, list[str]]], topic: str) -> Iterator[tuple[int, Record]]:
    """A title may come before the header, which may be repeated or left out."""
    columns: list[str] = []
    for number, cells in rows:
        keys = list(map(column_key, cells))
        if not columns and len(cells) > 1 and "." in cells[0] and _meaning(cells[1], topic) is not None:
            columns = ["file", "label"]
        if not columns and set(keys) & set(_words("file")) and set(keys) & set(_words("label")):
            columns = keys
        if columns and keys != columns and not cells[0].startswith("#"):
            yield number, dict(zip(columns, cells, strict=False))
    if rows and not columns:
        raise InputError("it needs a header with the columns `file` and `label`")


def _example(record: Record | None, folder: Path, topic: str, positive: str | None) -> Example:
    if record is None:
        raise InputError("JSON Lines needs one whole JSON object on each line")
    name, label = _cell(record, "file"), _cell(record, "label")
    is_positive = _spelled(label) == _spelled(positive) if positive else _meaning(label, topic)
    if is_positive is None:
        raise InputError(
            f"the label {label[:40]!r} is unclear: write {topic} or other, yes or no, 1 or 0, "
            "or name the label of the matching pages with --positive"
        )
    # Path.is_file raises on a name that is too long.
    path = next(filter(os.path.isfile, (folder / name, folder / name.replace("\\", "/"), Path(name))), None)
    if path is None:
        raise InputError(f"there is no file {folder / name[:200]}")
    return Example(name, path, is_positive, _fields(record.get("fields") or {}), record)


def _cell(record: Record, column: str) -> str:
    value = next((record[name] for name in _words(column) if name in record), None)
    if value is None or not str(value).strip():
        raise InputError(f"the {column} is missing")
    return str(value).strip()


def _meaning(text: str, topic: str) -> bool | None:
    """Return what a label says, if it is clear. The topic's name counts in any form: ticket, tickets, ticketing."""
    label = _spelled(text)
    for said, meaning in ((label, True), (re.sub(r"^no[tn]?[ _-]?(?=...)", "", label), False)):
        if said in _words("yes") or re.sub("(ing|s)$", "", said) == re.sub("(ing|s)$", "", fold(topic)):
            return meaning
    return False if label in _words("no") else None


def _spelled(label: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", fold(label))  # a spreadsheet's 1.0


def _fields(given: object) -> dict[str, str]:
    fields = _json_object(given) if isinstance(given, str) else given
    if not isinstance(fields, dict):
        raise InputError("`fields` must be a JSON object with an XPath for each role")
    return {role: _xpath(field, role) for role, field in fields.items() if field}


def _xpath(field: Any, role: str) -> str:
    xpath: Any = field.get("xpath") if isinstance(field, dict) else field
    with suppress(etree.XPathError, TypeError, ValueError):
        if isinstance(etree.Element("html").xpath(xpath), list):
            return str(xpath)
    raise InputError(f"the field {role} is not an XPath that selects elements")
