"""Seeds from a workbook, a CSV file or a plain list, or from one typed address."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from crawler.seeds.seed import Seed, parse_seed, shown
from crawler.seeds.sheets import Layout, SheetRow, find_layout, read_rows, same_layout
from crawler.seeds.workbooks import Line, is_workbook, read_workbook
from crawler.urls import MAX_URL_LENGTH
from recognition.errors import InputError
from recognition.text.tables import read_table

MAX_FILE_BYTES = 50 * 2**20
# What `formscout sites` adds to the user's columns in an export.
REPORT_COLUMNS = (
    "seed",
    "verdict",
    "reason",
    "evidence",
    "form_ids",
    "form_urls",
    "relations",
    "vendors",
    "checked_at",
)
_MOST_PROBLEMS = 20
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype|\?xml|html|table|meta|head)[\s>]", re.IGNORECASE)


@dataclass(frozen=True)
class SeedList:
    seeds: list[Seed]
    problems: list[str] = field(default_factory=list)  # one message for each line that could not be used
    path: Path | None = None
    rows: list[SheetRow] = field(default_factory=list)  # of a sheet; a plain list of addresses has none

    def first_problems(self) -> list[str]:
        """As many as are worth printing."""
        more = len(self.problems) - _MOST_PROBLEMS
        if more <= 1:
            return self.problems
        return [*self.problems[:_MOST_PROBLEMS], f"… and {more} more lines without an address."]


def read_seeds(source: str) -> SeedList:
    """`source` is a seed file's path, or a URL or bare domain that is itself the seed."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path's own raises for an unknown user
    is_folder = os.path.isdir(path)  # noqa: PTH112 - and for a URL too long to be a file's name
    if os.path.exists(path) and not is_folder:  # noqa: PTH110
        return _read_file(path)
    if seed := parse_seed(source.strip()):
        return SeedList([seed])
    if is_folder and source:
        raise InputError(f"{source} is a folder, not a seed file")
    if "://" in source:
        raise InputError(f"the seed {shown(source)} {_fault(source)}")
    raise InputError(f"there is no seed file {shown(source)!r}, and it is not a web address either")


def _read_file(path: Path) -> SeedList:
    try:
        worksheets = _read_worksheets(path)
    except (OSError, InputError) as error:
        raise InputError(f"cannot read the seed file {path}: {getattr(error, 'strerror', error)}") from None
    layouts = _layouts(worksheets)
    rows = [row for name, layout in layouts.items() for row in read_rows(name, worksheets[name], layout)]
    problems = [_problem(row, len(worksheets) > 1) for row in rows if not row.seeds]
    seeds: dict[str, Seed] = {}
    for seed in (seed for row in rows for seed in row.seeds):
        if seed.url not in seeds or not seed.bare:
            seeds[seed.url] = seed
    if not seeds:
        first = f" ({problems[0]})" if problems else ""
        raise InputError(f"the seed file {path} holds no web address{first}")
    left_out = [name for name, lines in worksheets.items() if lines and name not in layouts]
    problems[:0] = [f"{name}: left out, since this worksheet has no column of addresses" for name in left_out]
    is_sheet = any(layout.headings for layout in layouts.values()) or any(len(row.cells) > 1 for row in rows)
    problems = [f"{path}, {problem}" for problem in problems]
    return SeedList(list(seeds.values()), problems, path, rows if is_sheet else [])


def _read_worksheets(path: Path) -> dict[str, list[Line]]:
    """A text file is one worksheet without a name."""
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB")
    if _MARKUP.match(data):  # many systems export such a page under the name .xls
        raise InputError("it is a web page or XML; open it in a spreadsheet, and save it as .xlsx or as CSV")
    worksheets = read_workbook(data) if is_workbook(data) else {"": [Line(*row) for row in read_table(data)]}
    for lines in worksheets.values():
        _drop_report_columns(lines)
    return worksheets


def _drop_report_columns(lines: list[Line]) -> None:
    """An export may come back as the next sheet. Last time's verdicts are not the user's cells."""
    headings = lines[0].cells if lines else []
    if not set(REPORT_COLUMNS[:4]) <= set(headings):
        return
    has_own_addresses = headings.index("seed") > 0
    dropped = REPORT_COLUMNS if has_own_addresses else REPORT_COLUMNS[1:]
    columns = [column for column, heading in enumerate(headings) if heading in dropped]
    for line in lines:
        for column in columns:
            line.links.pop(column, None)
            if column < len(line.cells):
                line.cells[column] = ""


def _layouts(worksheets: dict[str, list[Line]]) -> dict[str, Layout]:
    """Those of the worksheets that list sites. Beside a table with a header, one without is taken for notes."""
    found = {name: find_layout(lines) for name, lines in worksheets.items()}
    headed = [layout for layout in found.values() if layout and layout.headings]
    layouts = {}
    for name, layout in found.items():
        if not headed or (layout and (layout.headings or _is_mostly_addresses(worksheets[name], layout))):
            layouts[name] = layout or Layout([], [], 0)
        elif alike := next(filter(None, (same_layout(worksheets[name], other) for other in headed)), None):
            layouts[name] = alike
    return layouts


def _is_mostly_addresses(lines: list[Line], layout: Layout) -> bool:
    rows = read_rows("", lines, layout)
    return sum(bool(row.seeds) for row in rows) > max(len(rows) / 2, 1)


def _problem(row: SheetRow, name_worksheet: bool) -> str:
    fault = f"{shown(row.typed)!r} {_fault(row.typed)}" if row.typed else "the address is missing"
    worksheet = f"{row.worksheet}, " if name_worksheet else ""
    return f"{worksheet}line {row.line}: {fault}"


def _fault(text: str) -> str:
    if len(text) > MAX_URL_LENGTH:
        return f"is longer than {MAX_URL_LENGTH} characters"
    return "is not a valid http or https address" if "://" in text else "is not a web address"
