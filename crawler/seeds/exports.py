"""An export of `formscout sites` that comes back as the next sheet. Last time's answers are not the user's cells."""

from collections.abc import Iterable, Iterator
from typing import Any

from crawler.seeds.workbooks import Line
from storage.export import unescaped

# What an export adds to the user's columns. Only a workbook has those in words.
ON_SELLING = (
    *("sells", "sells_in_words", "sells_vendor", "sells_quote", "sells_page"),
    *("channels", "check", "correction"),
)
_ON_FORMS = (
    *("verdict", "reason", "verdict_in_words", "evidence"),
    *("form_ids", "form_urls", "relations", "vendors", "checked_at"),
)
REPORT_COLUMNS = ("seed", *ON_SELLING, *_ON_FORMS)
TOTALS_COLUMNS = ("total_by", "value", "sites")  # the first of a workbook's worksheet of totals
_MARKS = ("seed", "verdict", "reason", "evidence")  # the columns that an export is known by
_OWN = " (sheet)"


def own_heading(heading: str) -> str:
    """Return what a column of the user's is called beside ours."""
    return heading + _OWN if heading in REPORT_COLUMNS else heading


def is_export_header(line: Line) -> bool:
    return set(line.cells).issuperset(_MARKS) or set(line.cells).issuperset(TOTALS_COLUMNS)


def flat_record(record: dict[str, Any]) -> dict[str, Any] | None:
    """Return a record of a .jsonl export as the CSV export has it, or None if it is no such record."""
    cells, links = record.get("columns"), record.get("links") or {}
    if not (isinstance(cells, dict) and isinstance(links, dict) and record.keys() >= set(_MARKS)):
        return None
    own = {own_heading(heading): f"{cell} {links.get(heading, '')}".strip() for heading, cell in cells.items()}
    return own | {column: record[column] for column in _MARKS}


def without_report(lines: Iterable[Line], header: list[str]) -> Iterator[Line]:
    """Yield the lines with the user's columns alone. If they had none, `seed` stays."""
    if "seed" not in header:  # the totals, whose vendors are no seeds
        return
    seed = header.index("seed")
    # In an export without our columns on selling, one that is headed `check` or the like is the user's.
    ours = REPORT_COLUMNS if any(heading.startswith("sells_") for heading in header) else ("seed", *_ON_FORMS)
    kept = [column for column, heading in enumerate(header) if heading not in ours or column == seed == 0]
    for line in lines:
        cells = line.cells + [""] * (len(header) - len(line.cells))
        places = [*kept, *range(len(header), len(cells))]
        own = Line(line.number, [cells[column] for column in places], is_banner=line.is_banner, last_seed=cells[seed])
        own.links = {new: line.links[old] for new, old in enumerate(places) if old in line.links}
        if line.numbers is None:
            own.cells = list(map(unescaped, own.cells))
        else:
            own.numbers = {new: line.numbers[old] for new, old in enumerate(places) if old in line.numbers}
        if line.cells == header:
            own.cells = [heading.removesuffix(_OWN) for heading in own.cells]
        if any(own.cells) or own.links:
            yield own
