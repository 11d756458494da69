"""Text tables and lists, as people and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from w3lib.encoding import read_bom

from recognition.errors import InputError

Rows = list[tuple[int, list[str]]]

_SEPARATORS = "\t;,|，"  # in a tie, the one less likely to stand inside a cell
_ONE_COLUMN = "\x1f"
_SAMPLE_LINES = 200
_EXCEL_HINT = re.compile(r'\A"?sep=(.)"?[ \t,;]*$', re.IGNORECASE | re.MULTILINE)
_WHOLE_URL = re.compile(r"https?://[^\s/,;|]+/(?![,;|])(?!\S*[,;|]https?://)[^\s，]*", re.IGNORECASE)
PADDING = " \t\n\xa0\u3000\u200b\ufeff\x1a"


def read_table(data: bytes) -> Rows:
    """The line number and the trimmed cells of each row that is not empty. A plain list has one cell a row."""
    text = io.StringIO(_decode(data), newline=None).read()
    if "\0" in text:
        raise InputError("it is not a text file; save it as CSV or as plain text")
    if hint := _EXCEL_HINT.match(text):
        return _rows(text[hint.end() :], hint[1])
    return _rows(text, _separator(text))


def _decode(data: bytes) -> str:
    encoding, mark = read_bom(data)
    if encoding and mark:
        return data[len(mark) :].decode(encoding, "replace")
    # Western text is often valid GBK too, but its accented letters stand alone, where Chinese fills pairs of bytes.
    runs = Counter(len(run) > 1 for run in re.findall(rb"[\x80-\xff]+", data[:100_000]))
    for encoding in ("utf-8", "gb18030") if runs[True] > runs[False] else ("utf-8",):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return data.decode("cp1252", "replace")


def _separator(text: str) -> str:
    lines = (line.strip(" \n") for line in io.StringIO(text))
    sample = list(islice((line for line in lines if line and not line.startswith("# ")), _SAMPLE_LINES))
    support = {separator: _support(sample, separator) for separator in _SEPARATORS}
    best = max(support, key=support.__getitem__)
    return best if support[best] > 0 else _ONE_COLUMN


def _support(lines: list[str], separator: str) -> int:
    """The rows that it cuts to one width, less the lone addresses and file names that speak for a plain list."""
    rows = [cells for _, cells in _rows("\n".join(lines), separator)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    alike = max(widths.values(), default=0)
    if all(_WHOLE_URL.fullmatch(line) and (alike < 2 or separator not in line.partition("?")[0]) for line in lines):
        return 0  # URLs have commas and semicolons of their own
    return alike - sum(len(cells) == 1 and "." in cells[0] and " " not in cells[0] for cells in rows)


def _rows(text: str, separator: str) -> Rows:
    try:
        rows = list(_records(text, separator))
    except csv.Error:
        # A stray quotation mark must not swallow the lines after it.
        rows = [(number, _cells(line, separator)) for number, line in enumerate(text.split("\n"), 1)]
    trimmed = ((number, [cell.strip(PADDING) for cell in cells]) for number, cells in rows)
    return [(number, cells) for number, cells in trimmed if any(cells)]


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    for cells in reader:
        yield start, cells
        start = reader.line_num + 1


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [line]
