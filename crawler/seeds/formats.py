"""The tables in a file, whatever its format: a workbook, a GTFS feed, JSON records, CSV or a plain list."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PurePath
from typing import Any, BinaryIO
from zipfile import ZipFile

from crawler.seeds.exports import flat_record
from crawler.seeds.markup import Package
from crawler.seeds.seed import seeds_in
from crawler.seeds.table_layout import heading_cues, heading_rank
from crawler.seeds.workbooks import HAS_PASSWORD, Line, Worksheet, explained_damage, number_text, read_package, read_xls
from recognition.errors import InputError
from recognition.text.text_tables import PADDING, TextFile

MAX_FILE_BYTES = 50 * 2**20
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SPREADSHEET = b"application/vnd.oasis.opendocument.spreadsheet"
_MARKUP = re.compile(r"\s*<(?:[!?]|[\w-]+(?::[\w-]+)?(?:\s|/?>))")
_JSON_GAP = re.compile(r"(?:\s|(?://|#|```).*|/\*(?s:.*?)\*/)*+")  # with comments, and the fence of a pasted text
_JSON = re.compile(_JSON_GAP.pattern + r'(?:\{\s*["}]|\[\s*[\[{"\]])')
_JSON_KEY = re.compile(r'(?:^ *|= *\[?\s*\{)"\w+" ?: ?["\[{]', re.MULTILINE)  # behind a sentence, or in a script
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".geojson")
_LARGEST_EXACT = 10**15
_MOST_FIELDS = 500
_SAMPLE_RECORDS = 1000
# Text that is no table, though a line here and there may hold an address: its suffixes, and how it begins.
_OTHER_KINDS = {
    "YAML": (".yaml .yml", r"%YAML|(?s:.*?)^ *- \w+: .+\n +\w+: "),
    "a file of settings": (".toml .ini .cfg .conf", r"(?s:.*?)^\[+[\w.]+\]+\n\w+ ?="),
    "a program": (".py .js .ts .sh .sql .css", "#!/"),
    "a document": (".rtf .tex .eml .mht .mhtml", r"\{\\rtf|MIME-Version:"),
    "a calendar or a card": (".ics .vcf", "BEGIN:V"),
    "RDF": (".ttl .nt .n3", "@prefix "),
    "a web archive": (".warc", "WARC/"),
}
_WHAT_IS_READ = "give a workbook, CSV, JSON, a GTFS feed or a list of addresses"

Record = dict[str, Any]


def read_worksheets(data: bytes, name: str) -> list[Worksheet]:
    """Return the tables in the file of this name. Raises InputError, which says what the file is if it has none."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB")
    if data.startswith(_OLD_EXCEL):
        return read_xls(data)
    if data.startswith(_ZIP):
        with explained_damage():
            return _read_archive(Package(ZipFile(BytesIO(data))))
    text, suffix = TextFile(data), PurePath(name).suffix.lower()
    start = text.open().read(2000).lstrip(PADDING)
    if _MARKUP.match(start):  # many systems export such a page under the name .xls
        raise InputError("it is a web page or XML; open it in a spreadsheet, and save it as .xlsx or as CSV")
    for kind, (suffixes, beginning) in _OTHER_KINDS.items():
        if suffix in suffixes.split() or re.match(beginning, start, re.MULTILINE):
            raise InputError(f"it is {kind}, not a table; {_WHAT_IS_READ}")
    if suffix in _JSON_SUFFIXES or _JSON.match(start) or _JSON_KEY.search(start):
        return [_read_json(text.open().read().lstrip("\ufeff"))]
    return [Worksheet("", (Line(*row) for row in text.rows()))]


def read_file(file: BinaryIO) -> bytes:
    """Return what is to be read of an open file: one byte more than is allowed, or a large GTFS feed's agency.txt."""
    data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES and data.startswith(_ZIP):
        with explained_damage():
            return _agencies(Package(ZipFile(file))) or data
    return data


def _read_archive(package: Package) -> list[Worksheet]:
    has_locked_part = any(part.flag_bits & 1 for part in package.parts.values())
    if has_locked_part or package.tree("meta-inf/manifest.xml").find(".//{*}encryption-data") is not None:
        raise InputError(HAS_PASSWORD)
    if agencies := _agencies(package):
        return read_worksheets(agencies, "agency.txt")
    is_ods = "mimetype" in package.parts and package.open("mimetype").read(100).startswith(_SPREADSHEET)
    if is_ods or package.named("workbook.xml") or package.named("workbook.bin"):
        return read_package(package)
    is_document = "mimetype" in package.parts or "[content_types].xml" in package.parts
    kind = "a document, not a workbook" if is_document else "a zip archive with no workbook or GTFS agency.txt"
    raise InputError(f"it is {kind}; {_WHAT_IS_READ}")


def _agencies(package: Package) -> bytes | None:
    paths = package.named("agency.txt")
    if len(paths) > 1:
        raise InputError(f"it holds {len(paths)} GTFS feeds, each with an agency.txt; give them one by one")
    data = package.open(paths[0]).read(MAX_FILE_BYTES + 1) if paths else None
    if data and data.startswith(_ZIP):
        raise InputError("its agency.txt is not a table")
    return data


@dataclass
class _JsonList:
    """The items that stand under one key, anywhere in a JSON file."""

    key: str
    is_nested: bool  # within the records of another list
    items: list[Any] = field(default_factory=list)

    def promise(self) -> tuple[int, ...]:
        """Rank it by the best field that holds an address, by its key, by how far out it is, and by its addresses."""
        ranks = []
        for item in self.items[:_SAMPLE_RECORDS]:
            cells = _fields(item).items() if isinstance(item, dict) else [("", cell) for cell in _as_list(item)]
            found = [heading_rank(name) for name, cell in cells if isinstance(cell, str) and seeds_in(cell)]
            ranks += [max(found)] if found else []
        return max(ranks, default=-2), "operator" in heading_cues(self.key), not self.is_nested, len(ranks)


def _read_json(text: str) -> Worksheet:
    try:
        items = _best_list(list(_json_values(text)))
        if items and isinstance(items[0], dict):
            return Worksheet("", _record_lines([_fields(item) for item in items if isinstance(item, dict)]), True)
    except json.JSONDecodeError as error:
        raise InputError(f"it is not valid JSON (line {error.lineno}: {error.msg})") from None
    except (RecursionError, ValueError):
        raise InputError("it is JSON that is nested too deeply, or has too long a number") from None
    lines = (_json_line(number, _as_list(item)) for number, item in enumerate(items, 1))
    return Worksheet("", (line for line in lines if any(line.cells)))


def _best_list(values: list[Any]) -> list[Any]:
    """Return the list, at any depth, that is likeliest to be the operators. Else the file is one record or a map."""
    whole = values[0] if len(values) == 1 else values
    lists: dict[str, _JsonList] = {}
    _gather(whole, "", False, lists)
    best = max(lists.values(), key=_JsonList.promise, default=_JsonList("", False))
    if not isinstance(whole, dict):
        return best.items or values
    own_rank, best_rank = _JsonList("", False, values).promise()[0], best.promise()[0]
    if best_rank >= min(own_rank, 1) and best.items:
        return best.items
    is_map = own_rank <= 0 and all(isinstance(value, str) for value in whole.values())
    return [{"name": name, "url": url} for name, url in whole.items()] if is_map else values


def _json_values(text: str) -> Iterator[Any]:
    """Yield the one value of a JSON file, or each of JSON Lines."""
    decode, end = json.JSONDecoder(strict=False).raw_decode, 0
    while (gap := _JSON_GAP.match(text, end)) and gap.end() < len(text):
        value, end = decode(text, gap.end())
        yield value


def _gather(value: Any, key: str, is_nested: bool, lists: dict[str, _JsonList]) -> None:
    """Join the lists that stand under one key, as the operators of each feed do."""
    if isinstance(value, list):
        lists.setdefault(key, _JsonList(key, is_nested)).items += value
        for item in value:
            if isinstance(item, dict):
                _gather(item, key, True, lists)
    elif isinstance(value, dict):
        if _is_keyed_by_id(value) and not is_nested:
            _gather([{"key": name} | record for name, record in value.items()], key, False, lists)
            if len(value) > 1:
                return
        for name, inner in value.items():
            _gather(inner, name, is_nested, lists)


def _is_keyed_by_id(value: Record) -> bool:
    """Whether an object is a list of like records, each under its own id."""
    if not value or not all(isinstance(record, dict) for record in value.values()):
        return False
    first, *others = value.values()
    return all(first.keys() & record.keys() for record in others)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fields(record: Record, prefix: str = "") -> Record:
    """Return a record's cells. Inner objects give fields such as `contact.url`, and a list of texts is one cell."""
    if exported := flat_record(record):
        return exported
    fields: Record = {}
    for name, value in record.items():
        if isinstance(value, dict) and not _is_keyed_by_id(value):
            fields |= _fields(value, f"{prefix}{name}.")
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            fields[prefix + name] = "; ".join(value)
        else:
            fields[prefix + name] = value
    return fields


def _record_lines(records: list[Record]) -> Iterator[Line]:
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > _MOST_FIELDS:
        raise InputError(f"its records have more than {_MOST_FIELDS} different fields, so they make no table")
    yield _json_line(0, names)
    for number, record in enumerate(records, 1):
        yield _json_line(number, [record.get(name) for name in names])


def _json_line(number: int, values: list[Any]) -> Line:
    line = Line(number, [], numbers={})
    assert line.numbers is not None
    for column, value in enumerate(values):
        if isinstance(value, int | float) and abs(value) < _LARGEST_EXACT:
            line.numbers[column] = value, 0
            text = number_text(value, 0)
        else:
            text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        line.cells.append(text.encode(errors="replace").decode().replace("\0", "").strip(PADDING))
    return line
