"""The cells of a workbook (.xlsx, .xls or .ods) as text, with their numbers, hyperlinks and merges."""

import re
import shutil
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from io import BytesIO, StringIO
from itertools import product
from math import isfinite
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from lxml import etree

from crawler.seeds.markup import MAX_UNPACKED_BYTES, Markup, NumberFormat, Package, ods_markup, xlsx_markup
from recognition.errors import InputError
from recognition.text.text_tables import PADDING

HAS_PASSWORD = "it is protected by a password; save a copy without one"
_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")  # the stream of an .xls-like file that Excel wraps it in
_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet knows no zones
_DAYS_UNTIL_1904 = 1462
_LAST_DAY = 2_958_465  # of the year 9999
_DAY = timedelta(days=1)
_ISO_DAY, _ISO_MOMENT, _DURATION = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "[h]:mm:ss"
_BUILT_IN_DATES = {*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)}  # those from 27 on are East Asian
_BUILT_IN_DURATION = 46
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]|general|standard')
_USUAL_WIDTH = 64


@dataclass(slots=True)
class Line:
    """A row of a worksheet or of a text file."""

    number: int
    cells: list[str]
    links: dict[int, str] = field(default_factory=dict)  # the target of each cell's hyperlink, by column
    numbers: dict[int, tuple[float, NumberFormat]] | None = None  # dates are numbers too. A text file has no types
    is_banner: bool = False  # one cell merged across the table, such as a title
    last_seed: str = ""  # in an export that is given back, the address that its answer was about


class Worksheet(NamedTuple):
    """One table of a file. Its lines are read as they are asked for, once."""

    name: str  # empty unless the file is a workbook
    lines: Iterator[Line]
    starts_with_header: bool = False  # if the file's format says so


def read_package(package: Package) -> list[Worksheet]:
    """Return the visible worksheets of an .xlsx, .xlsb or .ods file."""
    if sum(part.file_size for part in package.parts.values()) > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB")
    is_xlsx = bool(package.named("workbook.xml"))
    with explained_damage(), TemporaryFile() as copy:
        markups = xlsx_markup(package) if is_xlsx else ods_markup(package) if "content.xml" in package.parts else {}
        # Without styles calamine gives dates as plain numbers. It fails on some, and misses East Asian formats.
        _copy(package, copy, leaving=package.named("styles.xml"))
        return _read_with_calamine(copy, markups, is_xlsx)


def read_xls(data: bytes) -> list[Worksheet]:
    """Return the visible worksheets of an .xls file. Only xlrd gives their formats and links, and skips empty cells."""
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=StringIO())
    except Exception as error:  # of any kind. Calamine is more lenient
        if _ENCRYPTED_XLSX in data or str(error) == "Workbook is encrypted":
            raise InputError(HAS_PASSWORD) from None
        with explained_damage():
            return _read_with_calamine(BytesIO(data), {}, is_xlsx=False)
    return [Worksheet(sheet.name, _xls_lines(book, sheet)) for sheet in book.sheets() if not sheet.visibility]


@contextmanager
def explained_damage() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    damage = CalamineError, BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, ValueError, OverflowError
    try:
        yield
    except InputError:
        raise
    except PasswordError:
        raise InputError(HAS_PASSWORD) from None
    except (*damage, NotImplementedError):
        raise InputError("it is damaged, or no workbook; save it again as .xlsx or as CSV") from None


def _copy(package: Package, file: IO[bytes], leaving: list[str]) -> None:
    with ZipFile(file, "w") as archive:
        for path, part in package.parts.items():
            if path not in leaving:
                with archive.open(part.filename, "w") as target:
                    shutil.copyfileobj(package.open(path), target)
    file.seek(0)


def _read_with_calamine(file: IO[bytes], markups: dict[str, Markup], is_xlsx: bool) -> list[Worksheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    worksheets = []
    with CalamineWorkbook.from_filelike(file) as book:
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=is_xlsx, load_hyperlinks=is_xlsx)
            if not sheet.start or not sheet.end:
                continue
            markup, margin = markups.get(about.name) or Markup(), [""] * sheet.start[1]
            for link in sheet.hyperlinks if is_xlsx else ():
                (top, left), (bottom, right) = link.range
                rows, columns = range(top, min(bottom, sheet.end[0]) + 1), range(left, min(right, sheet.end[1]) + 1)
                _add_link(markup, rows, columns, link.target, link.location)
            markup.merged += sheet.merged_cell_ranges if is_xlsx else ()
            values = map(margin.__add__, sheet.iter_rows(preserve_errors=True))
            worksheets.append(Worksheet(about.name, _lines(values, markup)))
    return worksheets


def _xls_lines(book: Any, sheet: Any) -> Iterator[Line]:
    import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "")
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    codes = {key: each.format_str for key, each in book.format_map.items() if key >= 164 and each.format_str}
    formats = {place: codes.get(style.format_key, style.format_key) for place, style in enumerate(book.xf_list)}
    markup = Markup(counts_from_1904=bool(book.datemode))
    markup.merged = [((top, left), (below - 1, beyond - 1)) for top, below, left, beyond in sheet.merged_cells]
    for link in sheet.hyperlink_list:
        if link.type == "url":
            rows, columns = range(link.frowx, link.lrowx + 1), range(link.fcolx, link.lcolx + 1)
            _add_link(markup, rows, columns, link.url_or_path, link.textmark)
    for row, cells in enumerate(sheet.get_rows()):
        markup.set_formats(row, {column: formats.get(cell.xf_index, 0) for column, cell in enumerate(cells)})
    return _lines((list(map(value, cells)) for cells in sheet.get_rows()), markup)


def _add_link(markup: Markup, rows: range, columns: range, target: str | None, anchor: str | None) -> None:
    if target:
        markup.hyperlinks.update(dict.fromkeys(product(rows, columns), f"{target}#{anchor}" if anchor else target))


def _lines(rows: Iterable[Sequence[object]], markup: Markup) -> Iterator[Line]:
    """Yield the rows that are not empty. A cell that is merged downwards belongs to each of those."""
    merges = defaultdict(list)
    for (top, left), (bottom, right) in markup.merged:
        merges[top].append((left, bottom, right))
    above: dict[int, tuple[Line, int]] = {}  # by column, the line with a merged cell and the last row that it covers
    linked_rows = {row for row, _ in markup.links}
    with explained_damage():
        for row, values in enumerate(rows):
            if values.count("") == len(values) and row not in linked_rows:
                continue
            line = _line(row, values, markup)
            filled = len(line.cells) - line.cells.count("")
            if not filled and not line.links:
                continue
            above = {column: merge for column, merge in above.items() if row <= merge[1]}
            for column, (first, _) in above.items():
                _copy_cell(first, line, column)
            for left, bottom, right in merges.get(row, ()):
                if any(line.cells[left : left + 1]):
                    line.is_banner = right > left and filled == 1
                    above[left] = line, bottom
            yield line


def _line(row: int, values: Sequence[object], markup: Markup) -> Line:
    formats = markup.formats.get(row, {})
    cells, links, numbers = [], {}, {}
    if values[_USUAL_WIDTH:].count("") == len(values) - _USUAL_WIDTH:  # one stray cell makes every row as wide
        values = values[:_USUAL_WIDTH]
    for column, value in enumerate(values):
        if isinstance(value, int | date | time | timedelta) or (isinstance(value, float) and isfinite(value)):
            numbers[column] = excel_number(value, formats.get(column, 0), markup.counts_from_1904)
            cells.append(number_text(*numbers[column]))
        else:  # an error such as #N/A has its text in `value`
            cells.append(str(getattr(value, "value", value)).replace("\0", "").strip(PADDING))
        # A cell that was emptied with the Delete key may keep its hyperlink, unseen.
        if url := markup.links.get((row, column)) or (cells[-1] and markup.hyperlinks.get((row, column))):
            links[column] = url
    return Line(row + 1, cells, links, numbers)


def _copy_cell(source: Line, target: Line, column: int) -> None:
    target.cells += [""] * (column + 1 - len(target.cells))
    target.cells[column] = source.cells[column]
    if column in source.links:
        target.links[column] = source.links[column]
    if source.numbers and target.numbers is not None and column in source.numbers:
        target.numbers[column] = source.numbers[column]


def excel_number(
    value: float | date | time | timedelta, number_format: NumberFormat = 0, from_1904: bool = False
) -> tuple[float, NumberFormat]:
    """Return a value as Excel keeps it: dates and times in days."""
    match value:
        case datetime():
            return (value.replace(tzinfo=None) - _DAY_ZERO) / _DAY, number_format or _ISO_MOMENT
        case date():
            return (value - _DAY_ZERO.date()).days, number_format or _ISO_DAY
        case time():
            return (datetime.combine(_DAY_ZERO, value, None) - _DAY_ZERO) / _DAY, number_format or "hh:mm:ss"
        case timedelta():
            return value / _DAY, _DURATION
    is_shifted = from_1904 and 1 <= value < _LAST_DAY and _is_date(number_format)
    return (value + _DAYS_UNTIL_1904 if is_shifted else value), number_format


def number_text(value: float, number_format: NumberFormat) -> str:
    """Return a number as text that any reader takes rightly: dates in ISO order, and no separators of thousands."""
    if isinstance(value, bool):
        return str(value).upper()
    with suppress(OverflowError, ValueError):  # a telephone number in a column of dates stays a number
        if _is_date(number_format) and value >= 0:
            moment = _DAY_ZERO + timedelta(seconds=round(value * 86400))
            return str(moment.time()) if value < 1 else str(moment).removesuffix(" 00:00:00")
        if _is_duration(number_format):
            return str(timedelta(seconds=round(value * 86400)))
    text = f"{value:.15g}"  # as many digits as a spreadsheet shows
    is_padded = isinstance(number_format, str) and not number_format.strip("0")
    return text.zfill(len(str(number_format))) if is_padded and text.isdigit() else text


@lru_cache(maxsize=1000)
def _is_date(number_format: NumberFormat) -> bool:
    if isinstance(number_format, int):
        return number_format in _BUILT_IN_DATES
    return not _is_duration(number_format) and not set("ymdhs").isdisjoint(_LITERAL.sub("", number_format.lower()))


@lru_cache(maxsize=1000)
def _is_duration(number_format: NumberFormat) -> bool:
    return number_format == _BUILT_IN_DURATION or "[" in _LITERAL.sub("", str(number_format).lower())
