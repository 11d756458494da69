"""The merges and hyperlinks of an .ods workbook, which the library that reads its cells does not give."""

import re
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

from lxml import etree

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_HREF = "{http://www.w3.org/1999/xlink}href"
_LINK_FORMULA = re.compile(r'(?:\w{1,8}:)?=HYPERLINK\("([^"]{1,2000})"\s*[;)]')

Place = tuple[int, int]  # row and column, from 0


class Extras(NamedTuple):
    merged: list[tuple[Place, Place]]  # the first and last cell of each range
    links: dict[Place, str]


def ods_extras(data: bytes) -> dict[str, Extras]:
    """Return those of each worksheet, by its name."""
    found: dict[str, Extras] = {}
    extras, line = Extras([], {}), 0
    with ZipFile(BytesIO(data)) as archive, archive.open("content.xml") as content:
        for _, element in etree.iterparse(content, tag=(f"{_TABLE}table", f"{_TABLE}table-row")):
            if element.tag == f"{_TABLE}table":
                found[element.get(f"{_TABLE}name", "")] = extras
                extras, line = Extras([], {}), 0
            else:
                _read_row(element, line, extras)
                line += _number_of(element, "rows-repeated")
            element.clear()
    return found


def _read_row(row: etree._Element, line: int, extras: Extras) -> None:
    column = 0
    for cell in row.iterchildren(etree.Element):
        height, width = _number_of(cell, "rows-spanned"), _number_of(cell, "columns-spanned")
        if height > 1 or width > 1:
            extras.merged.append(((line, column), (line + height - 1, column + width - 1)))
        if (link := cell.find(".//{*}a")) is not None:
            extras.links[line, column] = link.get(_HREF, "")
        elif formula := _LINK_FORMULA.match(cell.get(f"{_TABLE}formula", "")):
            extras.links[line, column] = formula[1]
        column += _number_of(cell, "columns-repeated")


def _number_of(element: etree._Element, what: str) -> int:
    digits = element.get(f"{_TABLE}number-{what}", "")[:9]
    return int(digits) if digits.isdecimal() else 1
