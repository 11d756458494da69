"""The list of sites as the user's sheet, with our columns added and a worksheet of totals."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import PurePath
from typing import Protocol

from crawler.seeds.exports import ON_SELLING, REPORT_COLUMNS, TOTALS_COLUMNS, own_heading
from crawler.seeds.table_layout import heading_cues
from crawler.seeds.workbooks import excel_number
from storage.crawl.offers import SELLS, Channel
from storage.database import Database
from storage.export import ExportTable, Row, UserCell
from storage.site_tables import SiteVerdict
from storage.sites.listing import COLUMNS, SiteFilter, chosen_sheets, tally_sites, user_headings

_FORM_PARTS = {"form_ids": "id", "form_urls": "url", "relations": "relation", "vendors": "vendor"}
_SAMPLE_ROWS = 1000
_MOST_VALUES = 60  # of a column that gets totals
_NUMBER = re.compile(r"(?=.{1,16}$)-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]+))?")  # with no more digits than Excel keeps
_CODE = re.compile(r"[0+][0-9]+|[0-9]{16,}")
_DAY = re.compile(r"(19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}")


class Wording(Protocol):
    """Puts messages and stored codes into the reader's language."""

    def gettext(self, message: str, /) -> str: ...
    def name_of(self, kind: str, code: str) -> str: ...


def site_tables(
    database: Database, wanted: SiteFilter, rows: Iterable[Row], suffix: str, words: Wording | None = None
) -> Iterator[ExportTable]:
    """Yield the rows of `stream_sites` as a file with this suffix holds them.

    A workbook keeps the user's worksheets apart, has `words` beside the codes, and ends with totals.
    """
    if suffix == ".jsonl":
        yield ExportTable(({column: row[column] for column in COLUMNS} for row in rows), COLUMNS)
        return
    remaining = iter(rows)
    first = list(islice(remaining, 1))
    sells_nothing = first and not (first[0]["sells"] or tally_sites(database, wanted).facets["sells"])
    ours = [column for column in REPORT_COLUMNS if not (sells_nothing and column in ON_SELLING)]
    if suffix != ".xlsx" or not first:
        yield _with_answers(chain(first, remaining), user_headings(database, wanted), ours, "", None)
        return
    headings, totals = {sheet.id: sheet.headings for sheet in chosen_sheets(database, wanted)}, _Totals()
    parts = groupby(map(totals.add, chain(first, remaining)), itemgetter("sheet_id", "sheet", "worksheet"))
    for (sheet_id, sheet, worksheet), its_rows in parts:
        own = headings.get(sheet_id, {}).get(worksheet or "", [])
        yield _with_answers(its_rows, own, ours, worksheet or str(PurePath(sheet or "seeds").with_suffix("")), words)
    if words:
        yield totals.table(words)


def proof_of(row: Row) -> Row:
    """Return the channel that shows how a row sells. It is empty if there is none, as when a person said so."""
    return next((channel for channel in row["channels"] if channel["channel"] == row["sells"]), {})


def way_of(row: Row) -> str:
    """Return how a row sells, and through whom."""
    return " ".join(filter(None, (row["sells"], vendor_of(proof_of(row)))))


def vendor_of(channel: Row) -> str | None:
    vendor: str | None = channel.get("vendor_name") or channel.get("vendor")
    return vendor


class _Totals:
    """Counts the rows that pass by how they sell: in all, by vendor, and by each column that has few values."""

    def __init__(self) -> None:
        self._ours: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._by_column: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self._all = Counter[str]()

    def add(self, row: Row) -> Row:
        sells = row["sells"]
        self._all[sells] += 1
        groups = [("To check", "")] * bool(row["check"]) + [("Corrected", "")] * bool(row["correction"])
        if sells == Channel.VENDOR or not row["correction"]:
            groups += {("Vendor", vendor) for vendor in map(vendor_of, row["channels"]) if vendor}
        for group in groups:
            self._ours[group][sells] += 1
        for heading, cell in row["columns"].items():
            if len(values := self._by_column[heading]) <= _MOST_VALUES:
                values[cell][sells] += 1
        return row

    def table(self, words: Wording) -> ExportTable:
        ways = {sells: words.name_of("sells", sells) for sells in SELLS if self._all[sells]}
        groups = [(words.gettext("Sites"), "", self._all)]
        how = words.gettext("How they sell")
        groups += [(how, name, Counter({sells: self._all[sells]})) for sells, name in ways.items()]
        ours = sorted(self._ours.items(), key=lambda group: (group[0][0], -group[1].total(), group[0][1]))
        groups += [(words.gettext(by), value, counts) for (by, value), counts in ours]
        for heading, values in self._by_column.items():
            sorts_rows = 1 < len(values) <= min(_MOST_VALUES, sum(map(Counter.total, values.values())) / 2)
            groups += [(heading, value, counts) for value, counts in values.items() if sorts_rows]
        rows = [
            dict(zip(TOTALS_COLUMNS, (by, value or None, counts.total()), strict=True))
            | {name: counts[sells] or None for sells, name in ways.items()}
            for by, value, counts in groups
        ]
        return ExportTable(rows, [*TOTALS_COLUMNS, *ways.values()], words.gettext("Totals"))


def _with_answers(
    rows: Iterator[Row], headings: list[str], ours: list[str], name: str, words: Wording | None
) -> ExportTable:
    """Return a table of the user's own columns, and then ours."""
    first = list(islice(rows, _SAMPLE_ROWS))
    codes = {heading for heading in headings if "identifier" in heading_cues(heading)}
    codes |= {heading for row in first for heading, cell in row["columns"].items() if _CODE.fullmatch(cell)}
    flat = (
        _own_cells(row, codes) | _answers(row) | (_in_words(row, words) if words else {}) for row in chain(first, rows)
    )
    added = [column for column in ours if words or not column.endswith("_in_words")]
    return ExportTable(flat, [*map(own_heading, headings), *added], name)


def _answers(row: Row) -> dict[str, object]:
    """Return a row's cells in our columns, but for those in words."""
    proof, correction = proof_of(row), row["correction"]
    answers = {
        column: row[column] for column in ("seed", "sells", "check", "verdict", "reason", "evidence", "checked_at")
    }
    answers |= {"sells_vendor": vendor_of(proof), "sells_quote": proof.get("quote"), "sells_page": proof.get("page")}
    answers["channels"] = _one_cell(channel["channel"] for channel in row["channels"])
    answers["correction"] = correction and f"{correction['at'][:10]} {correction['note']}".strip()
    return answers | {column: _one_cell(form[part] for form in row["forms"]) for column, part in _FORM_PARTS.items()}


def _one_cell(values: Iterable[object]) -> object:
    distinct = list(dict.fromkeys(filter(None, values)))
    return " ".join(map(str, distinct)) if len(distinct) > 1 else next(iter(distinct), None)


def _in_words(row: Row, words: Wording) -> dict[str, object]:
    verdict = [words.name_of("site_verdict", row["verdict"])]
    if row["reason"]:
        is_failure = row["verdict"] == SiteVerdict.UNREACHABLE and row["reason"] != "blocked"
        verdict.append(words.name_of("cause" if is_failure else "site_reason", row["reason"]))
    return {
        "sells_in_words": row["sells"] and words.name_of("sells", row["sells"]),
        "check": row["check"] and words.gettext(row["check"]),
        "verdict_in_words": " · ".join(verdict),
    }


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
