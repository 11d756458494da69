"""Text tables and lists, as people and spreadsheets save them."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from recognition.errors import InputError

Rows = Iterator[tuple[int, list[str]]]

PADDING = " \t\n\xa0\u3000\u200b\ufeff\x1a"
_SEPARATORS = "\t;,|；，¦"  # in a tie, the one less likely to stand inside a cell
_RARE_SEPARATORS = "^~\x01、: "  # cells have these too, so they must cut a header and every row alike
_ONE_COLUMN = "\x1f"
_SAMPLE_LINES = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[ \t,;]*$', re.IGNORECASE)
_WHOLE_URL = re.compile(r"https?://[^\s/,;|]+/(?![,;|])(?!\S*[,;|]https?://)[^\s，；]*", re.IGNORECASE)


class TextFile:
    """Bytes as text, to be read any number of times without a second copy in memory."""

    def __init__(self, data: bytes) -> None:
        import chardet

        self._data = data.removesuffix(b"\x1a")  # the end of a file in MS-DOS
        era = chardet.EncodingEra.MODERN_WEB  # else a curly apostrophe is taken for a letter of MS-DOS
        found = chardet.detect(self._data, max_bytes=len(data) + 1, prefer_superset=True, encoding_era=era)
        if found["encoding"] is None:
            raise InputError(f"it is not a table ({found['mime_type']}); save it as CSV or as plain text")
        self._encoding = found["encoding"]

    def open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), self._encoding, "replace")

    def rows(self) -> Rows:
        """Yield the line number and trimmed cells of each row that is not empty. A plain list has one cell a row."""
        if hint := _EXCEL_HINT.match(self.open().readline()):
            return (row for row in _rows(self.open, hint[1]) if row[0] > 1)
        return _rows(self.open, _separator(self.open()))


def read_table(data: bytes) -> list[tuple[int, list[str]]]:
    return list(TextFile(data).rows())


def _separator(text: Iterable[str]) -> str:
    lines = (line.strip(" \n") for line in text)
    sample = list(islice((line for line in lines if line and not line.startswith("# ")), _SAMPLE_LINES))
    header = sample[0] if sample and "." not in sample[0] else ""
    rare = "".join(mark for mark in _RARE_SEPARATORS if mark in header and _cuts_alike(sample, mark))
    support = {separator: _support(sample, separator) for separator in _SEPARATORS + rare}
    best = max(support, key=support.__getitem__)
    return best if support[best] > 0 else _ONE_COLUMN


def _cuts_alike(lines: list[str], separator: str) -> bool:
    rows = [cells for _, cells in _rows(lambda: lines, separator)]
    cuts_an_address = any(cell.startswith("//") for cells in rows for cell in cells)
    return len(set(map(len, rows))) == 1 and not cuts_an_address


def _support(lines: list[str], separator: str) -> int:
    """The rows that it cuts to one width, less the lone addresses and file names that speak for a plain list."""
    rows = [cells for _, cells in _rows(lambda: lines, separator)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    alike = max(widths.values(), default=0)
    if all(_WHOLE_URL.fullmatch(line) and (alike < 2 or separator not in line.partition("?")[0]) for line in lines):
        return 0  # URLs have commas and semicolons of their own
    return alike - sum(len(cells) == 1 and "." in cells[0] and " " not in cells[0] for cells in rows)


def _rows(open_lines: Callable[[], Iterable[str]], separator: str) -> Rows:
    try:
        deque(_records(open_lines(), separator), maxlen=0)
        rows = _records(open_lines(), separator)
    except csv.Error:  # a stray quotation mark must not swallow the lines after it
        rows = ((number, _cells(line, separator)) for number, line in enumerate(open_lines(), 1))
    for number, cells in rows:
        trimmed = [cell.replace("\0", "").strip(PADDING) for cell in cells]
        if any(trimmed):
            yield number, trimmed


def _records(lines: Iterable[str], separator: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    for cells in reader:
        yield start, cells
        start = reader.line_num + 1


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [line]
