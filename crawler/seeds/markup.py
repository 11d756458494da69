"""What calamine leaves out of an .xlsx or .ods workbook: number formats, link formulas, and how far its cells reach."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import IO
from zipfile import ZipFile

from lxml import etree

from recognition.errors import InputError

MAX_UNPACKED_BYTES = 300 * 2**20
MAX_CELLS = 10_000_000  # of all worksheets, empty ones included: calamine sets aside room for each

Place = tuple[int, int]  # row and column, from 0
NumberFormat = str | int  # in Excel's notation, or the number of a built-in one

# An address that is built from parts does not match: a part of it would be another page.
_LINK_FORMULA = re.compile(r'(?:\w{1,8}:)?=?\s*HYPERLINK\(\s*"([^"]{1,2000})"\s*[,;)]', re.IGNORECASE)
_OFFICE, _STYLE, _TABLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "datastyle")
)
_MOST_COLUMNS = 2**14
_HREF = "{http://www.w3.org/1999/xlink}href"
_DATE_PARTS = {"year": "yy", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}


@dataclass
class Markup:
    """All that a worksheet says of its cells, beside their values."""

    formats: dict[int, dict[int, NumberFormat]] = field(default_factory=dict)  # by row and column
    links: dict[Place, str] = field(default_factory=dict)  # written in the cell itself, as by a formula
    hyperlinks: dict[Place, str] = field(default_factory=dict)  # laid over the cell
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # the first and last cell of each range
    cells_before: int = 0  # in the worksheets before this one
    height: int = 0
    width: int = 0
    counts_from_1904: bool = False

    @property
    def cells_so_far(self) -> int:
        return self.cells_before + self.height * self.width

    def reach(self, name: str, height: int, width: int) -> None:
        """Note a filled cell, and refuse a worksheet that calamine would run out of memory on."""
        self.height, self.width = max(self.height, height), max(self.width, width)
        if self.cells_so_far > MAX_CELLS:
            corner = f"{column_letters(self.width - 1)}{self.height}"
            raise InputError(f"its worksheet {name} reaches to {corner}, which makes more than {MAX_CELLS:,} cells")

    def set_formats(self, row: int, formats: dict[int, NumberFormat]) -> None:
        """Keep a row's number formats. Like rows share one copy."""
        if formats:
            above = self.formats.get(row - 1)
            self.formats[row] = above if above == formats else formats


def column_letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


class Package:
    """The parts of a zip archive, found whatever their case and whichever way their slashes lean."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.parts = {part.filename.replace("\\", "/").lower().lstrip("/"): part for part in archive.infolist()}

    def named(self, name: str) -> list[str]:
        """Return the paths of the files with this name, the least deep first."""
        return sorted((path for path in self.parts if posixpath.basename(path) == name), key=len)

    def open(self, path: str) -> IO[bytes]:
        return self.archive.open(self.parts[path])

    def tree(self, path: str) -> etree._Element:
        """Return a small XML part, or an empty element if it is missing."""
        data = self.open(path).read(MAX_UNPACKED_BYTES // 10) if path in self.parts else b""
        root = etree.fromstring(data, etree.XMLParser(recover=True)) if data.strip() else None
        return etree.Element("missing") if root is None else root

    def elements(self, path: str, *tags: str) -> Iterator[etree._Element]:
        """Yield these elements of a large XML part, keeping none in memory."""
        for _, element in etree.iterparse(self.open(path), tag=tags, recover=True):
            yield element
            element.clear()
            if (previous := element.getprevious()) is not None and (parent := element.getparent()) is not None:
                parent.remove(previous)


def xlsx_markup(package: Package) -> dict[str, Markup]:
    """Return that of each worksheet, by its name."""
    path = package.named("workbook.xml")[0]
    book, folder = package.tree(path), posixpath.dirname(path)
    relations = package.tree(posixpath.join(folder, "_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    styles = package.tree(posixpath.join(folder, "styles.xml"))
    own = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    ids = [style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    formats = {str(place): own.get(id_) or int(id_) for place, id_ in enumerate(ids)}
    from_1904 = any(each.get("date1904") in ("1", "true") for each in book.iter("{*}workbookPr"))
    found, markup = {}, Markup()
    for sheet in book.iter("{*}sheet"):
        name, relation = sheet.get("name", ""), next((id_ for key, id_ in sheet.items() if key.endswith("}id")), None)
        target = targets.get(relation, "").replace("\\", "/").lower()
        paths = [posixpath.normpath(posixpath.join(start, target)).lstrip("/") for start in (folder, "")]
        found[name] = markup = Markup(cells_before=markup.cells_so_far, counts_from_1904=from_1904)
        if part := next((path for path in paths if path in package.parts), None):
            _read_xlsx_rows(package.elements(part, "{*}row"), name, formats, markup)
    return found


def _read_xlsx_rows(
    rows: Iterator[etree._Element], name: str, formats: dict[str, NumberFormat], markup: Markup
) -> None:
    """Add the rows' formats, links and extent to `markup`. A row or cell that gives no place follows the last."""
    line = -1
    for row in rows:
        line = int(row.get("r") or line + 2) - 1
        column, width, its_formats = -1, 0, {}
        for cell in row:
            reference = cell.get("r")
            if reference:
                letters = reference.rstrip("0123456789")
                line, column = int(reference[len(letters) :]) - 1, _column(letters)
            else:
                column += 1
            if not len(cell):
                continue
            width = max(width, column + 1)
            if number_format := formats.get(cell.get("s", "0")):
                its_formats[column] = number_format
            if formula := _LINK_FORMULA.match(cell[0].text or ""):
                markup.links[line, column] = formula[1]
        if width:
            markup.reach(name, line + 1, width)
            markup.set_formats(line, its_formats)


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1])) - 1


def ods_markup(package: Package) -> dict[str, Markup]:
    """Return that of each worksheet, by its name."""
    formats = _OdsFormats()
    for styles in package.tree("styles.xml").iter(f"{_OFFICE}styles"):
        formats.add_styles(styles)
    found, markup, line = {}, Markup(), 0
    tags = f"{_OFFICE}automatic-styles", f"{_TABLE}table", f"{_TABLE}table-column", f"{_TABLE}table-row"
    for element in package.elements("content.xml", *tags):
        if element.tag == f"{_OFFICE}automatic-styles":
            formats.add_styles(element)
        elif element.tag == f"{_TABLE}table-column":
            formats.add_column(element)
        elif element.tag == f"{_TABLE}table-row":
            _read_ods_row(element, line, formats, markup)
            line += _count(element, "rows-repeated")
        else:
            found[element.get(f"{_TABLE}name", "")] = markup
            markup, line, formats.column_styles = Markup(cells_before=markup.cells_so_far), 0, []
    return found


class _OdsFormats:
    """Finds a cell's number format, through its own style or its column's."""

    def __init__(self) -> None:
        self._codes: dict[str | None, str] = {}  # by the name of a data style, or of a cell's style
        self.column_styles: list[str | None] = []

    def add_styles(self, styles: etree._Element) -> None:
        for style in styles.iterfind(f"{_NUMBER}*"):
            # A style with a map is that of negative numbers, and names the usual one.
            usual = style.find(f"{_STYLE}map")
            code = _format_code(style) if usual is None else self._codes.get(usual.get(f"{_STYLE}apply-style-name"), "")
            self._codes[style.get(f"{_STYLE}name")] = code
        for style in styles.iterfind(f"{_STYLE}style"):
            source = style.get(f"{_STYLE}data-style-name") or style.get(f"{_STYLE}parent-style-name")
            self._codes[style.get(f"{_STYLE}name")] = self._codes.get(source, "")

    def add_column(self, column: etree._Element) -> None:
        count = min(_count(column, "columns-repeated"), _MOST_COLUMNS - len(self.column_styles))
        self.column_styles += [column.get(f"{_TABLE}default-cell-style-name")] * count

    def of(self, cell: etree._Element, column: int) -> str | None:
        usual = self.column_styles[column] if column < len(self.column_styles) else None
        return self._codes.get(cell.get(f"{_TABLE}style-name", usual))


def _read_ods_row(row: etree._Element, line: int, formats: _OdsFormats, markup: Markup) -> None:
    name = next((table.get(f"{_TABLE}name", "") for table in row.iterancestors(f"{_TABLE}table")), "")
    lines, columns = range(line, line + _count(row, "rows-repeated")), range(0)
    its_formats: dict[int, NumberFormat] = {}
    for cell in row.iterchildren(etree.Element):
        columns = range(columns.stop, columns.stop + _count(cell, "columns-repeated"))
        if not len(cell) and not cell.get(f"{_OFFICE}value-type"):
            continue
        markup.reach(name, lines.stop, columns.stop)
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height > 1 or width > 1:
            markup.merged.append(((line, columns.start), (line + height - 1, columns.start + width - 1)))
        if (link := cell.find(".//{*}a")) is not None:
            markup.links[line, columns.start] = link.get(_HREF, "")
        elif formula := _LINK_FORMULA.match(cell.get(f"{_TABLE}formula", "")):
            markup.links[line, columns.start] = formula[1]
        its_formats |= {column: code for column in columns if (code := formats.of(cell, column))}
    for each in lines if its_formats else ():
        markup.set_formats(each, its_formats)


def _format_code(style: etree._Element) -> str:
    """Return an OpenDocument data style in Excel's notation, or nothing if it has a part that Excel's lacks."""
    code = ""
    for part in style.iterfind(f"{_NUMBER}*"):
        kind = etree.QName(part).localname
        if kind == "number" and (places := part.get(f"{_NUMBER}decimal-places")):
            grouping = "#,##" if part.get(f"{_NUMBER}grouping") == "true" else ""
            digits = "0" * min(int(part.get(f"{_NUMBER}min-integer-digits", 1)), 30) or "#"
            code += f"{grouping}{digits}.{'0' * min(int(places), 30)}".rstrip(".")
        elif kind in _DATE_PARTS:
            code += _DATE_PARTS[kind][:1] * 2 * (part.get(f"{_NUMBER}textual") == "true")
            code += _DATE_PARTS[kind] * (2 if part.get(f"{_NUMBER}style") == "long" else 1)
        elif kind in ("text", "currency-symbol"):
            text = (part.text or "").replace('"', "")
            code += text if text.strip() in ("%", "-", "/", ":", "") else f'"{text}"'
        else:
            return ""
    return code


def _count(element: etree._Element, what: str) -> int:
    digits = element.get(f"{_TABLE}number-{what}", "")[:10]
    return int(digits) if digits.isdecimal() else 1
