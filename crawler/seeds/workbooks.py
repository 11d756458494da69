"""The cells of a workbook (.xlsx, .xls or .ods) as text, with their hyperlinks and merges."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from html import unescape
from io import BytesIO
from itertools import product
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from lxml import etree

from crawler.seeds.opendocument import Place, ods_extras
from recognition.errors import InputError
from recognition.text.tables import PADDING

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_UNPACKED_BYTES = 300 * 2**20
MAX_CELLS = 10_000_000  # of one worksheet, empty ones included: the library sets aside room for each
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'[<:]c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')
_LINK_FORMULA = re.compile(
    _FILLED_CELL.pattern + rb'<(?:\w+:)?f[^<>]*>=?HYPERLINK\((?:"|&quot;)([^<"]{1,2000}?)(?:"|&quot;)\s*[,)]'
)


@dataclass(slots=True)
class Line:
    """A row of a worksheet or of a text file."""

    number: int
    cells: list[str]
    links: dict[int, str] = field(default_factory=dict)  # the target of each cell's hyperlink, by column
    is_banner: bool = False  # one cell merged across the table, such as a title


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes) -> dict[str, list[Line]]:
    """The rows that are not empty, by the name of each visible worksheet."""
    from python_calamine import CalamineError, PasswordError

    try:
        return dict(_worksheets(data))
    except PasswordError:
        raise InputError("it is protected by a password; save a copy without one") from None
    except (CalamineError, BadZipFile, ZlibError, KeyError, etree.XMLSyntaxError):
        raise InputError("it is damaged, or no workbook; save it again as .xlsx or as CSV") from None


def _worksheets(data: bytes) -> Iterator[tuple[str, list[Line]]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    formula_links = {}
    for name, xml in _xlsx_parts(data):
        _check_area(name, xml)
        formula_links[name] = {_place(*cell): unescape(url.decode()) for *cell, url in _LINK_FORMULA.findall(xml)}
    ods = ods_extras(data) if data.startswith(_ZIP) and not formula_links else {}
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        is_xlsx = about.name in formula_links
        has_merges = is_xlsx or data.startswith(_OLD_EXCEL)
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=has_merges, load_hyperlinks=is_xlsx)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        lines = [Line(number, list(map(_text, row))) for number, row in enumerate(rows, 1)]
        if is_xlsx:
            _add_links(lines, sheet, formula_links[about.name])
        if has_merges:
            _fill_merged(lines, sheet.merged_cell_ranges)
        if extras := ods.get(about.name):
            _set_links(lines, extras.links, extras.links)
            _fill_merged(lines, extras.merged)
        yield about.name, [line for line in lines if any(line.cells) or line.links]


def _xlsx_parts(data: bytes) -> Iterator[tuple[str, bytes]]:
    """The name and XML of each worksheet of an .xlsx file. The library gives neither formulas nor a size limit."""
    if not data.startswith(_ZIP):
        return
    with ZipFile(BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB")
        if "xl/workbook.xml" not in archive.namelist():
            return
        relations = etree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
        for sheet in etree.fromstring(archive.read("xl/workbook.xml")).iter("{*}sheet"):
            relation = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            path = targets[relation].removeprefix("/").removeprefix("xl/")
            yield sheet.get("name", ""), archive.read(f"xl/{path}")


def _check_area(name: str, xml: bytes) -> None:
    last_row, last_letters = 0, b"A"
    for cell in _FILLED_CELL.finditer(xml):
        last_row = max(last_row, int(cell[2]))
        last_letters = max(last_letters.rjust(3), cell[1].rjust(3)).strip()
    if last_row * (_place(last_letters, b"1")[1] + 1) > MAX_CELLS:
        corner = f"{last_letters.decode()}{last_row}"
        raise InputError(f"its worksheet {name} reaches to {corner}, which is more than {MAX_CELLS:,} cells")


def _place(letters: bytes, digits: bytes) -> Place:
    column = 0
    for letter in letters:
        column = column * 26 + letter - ord("A") + 1
    return int(digits) - 1, column - 1


def _text(value: object) -> str:
    match value:
        case str():
            return value.replace("\0", "").strip(PADDING)
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # as many digits as a spreadsheet shows
        case datetime() if value.time() == time.min:
            return str(value.date())
    return str(getattr(value, "value", value))  # an error such as #N/A has its text there


def _add_links(lines: list[Line], sheet: "CalamineSheet", of_formulas: dict[Place, str]) -> None:
    height, width = len(lines), max((len(line.cells) for line in lines), default=0)
    targets = dict(of_formulas)
    for link in sheet.hyperlinks:
        (top, left), (bottom, right) = link.range
        if link.target:
            url = link.target + (f"#{link.location}" if link.location else "")
            places = product(range(top, min(bottom + 1, height)), range(left, min(right + 1, width)))
            targets.update(dict.fromkeys(places, url))
    _set_links(lines, targets, of_formulas)


def _set_links(lines: list[Line], targets: dict[Place, str], even_if_empty: Container[Place]) -> None:
    for (row, column), url in targets.items():
        # A cell that was emptied with the Delete key may keep its link, unseen.
        is_inside = row < len(lines) and column < len(lines[row].cells)
        if is_inside and (lines[row].cells[column] or (row, column) in even_if_empty):
            lines[row].links[column] = url


def _fill_merged(lines: list[Line], merged: Iterable[tuple[Place, Place]]) -> None:
    """A cell that is merged downwards belongs to each of its rows that has anything of its own."""
    filled = [len(line.cells) - line.cells.count("") for line in lines]
    for (top, left), (bottom, right) in merged:
        if top >= len(lines) or left >= len(lines[top].cells) or not lines[top].cells[left]:
            continue
        first = lines[top]
        first.is_banner = right > left and filled[top] == 1
        for line in lines[top + 1 : bottom + 1]:
            if filled[line.number - 1]:
                line.cells[left] = first.cells[left]
                if left in first.links:
                    line.links[left] = first.links[left]
