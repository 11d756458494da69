"""The list of sites as the user's sheet, with our columns added."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import PurePath

from crawler.seeds.exports import REPORT_COLUMNS, own_heading
from crawler.seeds.sheets import heading_cues
from crawler.seeds.workbooks import excel_number
from formscout.output.totals import by_vendor as by_vendor
from storage.database import Database
from storage.export import ExportTable, Row, UserCell
from storage.sites.listing import COLUMNS, SiteFilter, chosen_sheets

_FORM_PARTS = {"form_ids": "id", "form_urls": "url", "relations": "relation", "vendors": "vendor"}
_SAMPLE_ROWS = 1000
_NUMBER = re.compile(r"(?=.{1,16}$)-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]+))?")  # with no more digits than Excel keeps
_CODE = re.compile(r"[0+][0-9]+|[0-9]{16,}")
_DAY = re.compile(r"(19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}")


def site_tables(database: Database, wanted: SiteFilter, rows: Iterable[Row], suffix: str) -> Iterator[ExportTable]:
    """Yield the rows of `stream_sites` as a file with this suffix holds them. A workbook keeps worksheets apart."""
    if suffix == ".jsonl":
        yield ExportTable(({column: row[column] for column in COLUMNS} for row in rows), COLUMNS)
        return
    headings = {sheet.id: sheet.headings for sheet in chosen_sheets(database, wanted)}
    remaining = iter(rows)
    first = list(islice(remaining, 1))
    if suffix != ".xlsx" or not first:
        every = dict.fromkeys(heading for sheet in headings.values() for heading in chain(*sheet.values()))
        yield _with_answers(chain(first, remaining), list(every), "")
        return
    parts = groupby(chain(first, remaining), itemgetter("sheet_id", "sheet", "worksheet"))
    for (sheet_id, sheet, worksheet), its_rows in parts:
        own = headings.get(sheet_id, {}).get(worksheet or "", [])
        yield _with_answers(its_rows, own, worksheet or str(PurePath(sheet or "seeds").with_suffix("")))


def _with_answers(rows: Iterator[Row], headings: list[str], name: str) -> ExportTable:
    """Return a table of the user's own columns, and then ours."""
    first = list(islice(rows, _SAMPLE_ROWS))
    codes = {heading for heading in headings if "identifier" in heading_cues(heading)}
    codes |= {heading for row in first for heading, cell in row["columns"].items() if _CODE.fullmatch(cell)}
    flat = (_own_cells(row, codes) | _answers(row) for row in chain(first, rows))
    return ExportTable(flat, [*map(own_heading, headings), *REPORT_COLUMNS], name)


def _answers(row: Row) -> dict[str, object]:
    """Return a row's cell for each of REPORT_COLUMNS."""
    answers: dict[str, object] = {column: row[column] for column in REPORT_COLUMNS if column not in _FORM_PARTS}
    for column, part in _FORM_PARTS.items():
        values = list(dict.fromkeys(form[part] for form in row["forms"] if form[part]))
        answers[column] = " ".join(map(str, values)) if len(values) > 1 else next(iter(values), None)
    return answers


def _own_cells(row: Row, codes: set[str]) -> dict[str, object]:
    """`codes` are the columns whose digits are no amounts, for a file that had no types to tell."""
    cells: dict[str, object] = {}
    links, numbers = row["links"] or {}, row["numbers"]
    for heading, text in row["columns"].items():
        if heading in links:
            cell: object = UserCell(text, links[heading])
        elif numbers and heading in numbers:
            cell = UserCell(text, None, *numbers[heading])
        else:
            cell = _spelled(text) if numbers is None and heading not in codes else text
        cells[own_heading(heading)] = cell or None
    return cells


def _spelled(text: str) -> UserCell | str:
    """Return the number or date that a text file's cell spells beyond doubt, in a format that shows it unchanged."""
    if number := _NUMBER.fullmatch(text):
        return UserCell(text, None, float(text), f"0.{'0' * len(number[1])}" if number[1] else "0")
    try:
        return UserCell(text, None, *excel_number(date.fromisoformat(text))) if _DAY.fullmatch(text) else text
    except ValueError:
        return text
