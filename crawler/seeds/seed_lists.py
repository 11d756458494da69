"""Seeds from a file or from one typed address, with the user's rows and a report of how they were read."""

import os
import pickle
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from crawler.home import database_url
from crawler.seeds.exports import is_export_header, without_report
from crawler.seeds.formats import read_file, read_worksheets
from crawler.seeds.markup import MAX_CELLS
from crawler.seeds.seed import Seed, parse_seed, shown
from crawler.seeds.table_layout import SheetRow, find_layout, find_name_column, narrow, read_rows, take_sample
from crawler.seeds.workbooks import Line, Worksheet
from recognition.errors import InputError
from recognition.hosts import MAX_URL_LENGTH
from storage.database import Database, batches
from storage.errors import BadDatabaseUrl
from storage.sites.rows import list_sheets

_MOST_PROBLEMS = 20
_MOST_TITLE_LINES = 20


class Spool:
    """Rows in a temporary file, so that a sheet of any length takes little memory. They can be read many times."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(2**20)  # noqa: SIM115 - closed with the spool
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []

    def extend(self, rows: Iterable[SheetRow]) -> None:
        for batch in batches(rows):
            self._starts.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(batch, self._file)

    def __iter__(self) -> Iterator[SheetRow]:
        for start in self._starts:
            self._file.seek(start)
            yield from pickle.load(self._file)


class Columns(NamedTuple):
    """How one worksheet was read, by its headings."""

    worksheet: str  # empty in a text file
    headings: list[str]
    addresses: list[str]  # none if the table has no header, and any cell could give one
    passed_over: list[str]  # the other columns that hold addresses
    name: str | None


class Choice(NamedTuple):
    """The columns of addresses that the user named, for tables that have all of these headings."""

    headings: frozenset[str]
    columns: Sequence[str]


@dataclass
class SeedList:
    """What one file or typed address gave."""

    path: Path | None = None
    rows: Spool = field(default_factory=Spool)
    columns: list[Columns] = field(default_factory=list)
    chosen: list[str] = field(default_factory=list)  # the headings of the columns that the user named
    is_sheet: bool = False  # rather than a plain list of addresses
    is_export: bool = False  # of `formscout sites`
    problems: list[str] = field(default_factory=list)  # the first of the lines that could not be used
    problem_count: int = 0

    def each_seed(self) -> Iterator[Seed]:
        return (seed for row in self.rows for seed in row.seeds)

    @property
    def seeds(self) -> list[Seed]:
        """Each address once. One that was typed with its scheme goes before one that was not."""
        seeds: dict[str, Seed] = {}
        for seed in self.each_seed():
            if seed.url not in seeds or not seed.bare:
                seeds[seed.url] = seed
        return list(seeds.values())

    def add_problem(self, problem: str) -> None:
        self.problem_count += 1
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(problem)

    def first_problems(self) -> list[str]:
        """Return the lines for a terminal: which columns were read, and the first twenty problems."""
        more = self.problem_count - len(self.problems)
        used = [_in_words(columns) for columns in self.columns if columns.addresses]
        lines = [f"{self.path}{text}" for text in used] + [f"{self.path}, {problem}" for problem in self.problems]
        return lines + [f"… and {more:,} more."] * bool(more)


def read_seeds(source: str, columns: Sequence[str] = ()) -> SeedList:
    """Read `source`: a seed file's path, or a URL or bare domain that is itself the seed.

    `columns` hold its addresses. Without any, those that were named for the same table before still do.
    """
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path's own raises for an unknown user
    is_folder = os.path.isdir(path)  # noqa: PTH112 - and for a URL too long to be a file's name
    if os.path.exists(path) and not is_folder:  # noqa: PTH110
        try:
            with path.open("rb") as file:
                data = read_file(file)
        except (OSError, InputError) as error:
            raise _unreadable(path, error) from None
        return read_sheet(data, path, columns, () if columns else _earlier_choices(path))
    if seed := parse_seed(source.strip()):
        typed = SeedList()
        typed.rows.extend([SheetRow("", 1, None, {}, [seed], {}, None)])
        return typed
    if is_folder and source:
        raise InputError(f"{source} is a folder, not a seed file")
    if "://" in source:
        raise InputError(f"the seed {shown(source)} {_fault(source)}")
    raise InputError(f"there is no seed file {shown(source)!r}, and it is not a web address either")


def read_sheet(data: bytes, path: Path, columns: Sequence[str] = (), earlier: Sequence[Choice] = ()) -> SeedList:
    """Return the rows in a file's bytes, and the columns that were used. `path` only names the file."""
    found = SeedList(path)
    try:
        tables = [_Table(worksheet) for worksheet in read_worksheets(data, path.name)]
        found.is_export = any(table.is_export for table in tables)
        found.chosen = _choose(tables, columns) if columns else _choose_as_before(tables, earlier)
        has_header = any(table.layout.headings and table.lists_sites(True) for table in tables)
        for table in tables:
            if table.lists_sites(has_header):
                found.rows.extend(table.rows(found, len(tables) > 1))
                found.columns.append(table.columns())
                found.is_sheet |= bool(table.layout.headings) or len(table.layout.names) > 1
            elif table.sample:
                found.add_problem(f"{table.name or 'it'}: left out, since this worksheet has no column of addresses")
    except InputError as error:
        raise _unreadable(path, error) from None
    if not any(found.each_seed()):
        first = f" ({found.problems[0]})" if found.problems else ""
        raise InputError(f"the seed file {path} holds no web address{first}")
    return found


def stored_path(path: Path) -> str:
    return os.path.abspath(path.expanduser()).encode(errors="replace").decode()  # noqa: PTH100 - a link keeps its name


class _Table:
    """A worksheet whose first lines have been read, and its layout found."""

    def __init__(self, worksheet: Worksheet) -> None:
        self.name = worksheet.name
        top = list(islice(worksheet.lines, _MOST_TITLE_LINES))
        header = next((line.cells for line in top if is_export_header(line)), None)
        self.is_export = header is not None
        self._rest: Iterator[Line] = chain(top, worksheet.lines)
        if header:
            self._rest = without_report(self._rest, list(header))
        self.sample, self._found = take_sample(self._rest)
        self.layout = find_layout(self.sample, self._found, worksheet.starts_with_header)
        self.is_wanted = True

    def lists_sites(self, beside_header: bool) -> bool:
        """Return whether to read it. Beside a table with a header, one without is notes unless mostly addresses."""
        if not self.is_wanted or not self.sample:
            return False
        if self.layout.headings or self.layout.address_columns:
            return bool(self.layout.address_columns)
        return not beside_header or len(self._found) > max(len(self.sample) / 2, 1)

    def rows(self, report: SeedList, name_worksheet: bool) -> Iterator[SheetRow]:
        layout, cells = self.layout, 0
        layout.name_column = find_name_column(layout, self.sample)
        where = f"{self.name}, line" if name_worksheet else "line"

        def body() -> Iterator[Line]:
            for line in chain(self.sample[layout.body :], self._rest):
                if narrow(line, layout):
                    report.add_problem(f"{where} {line.number}: its cells far beyond the last heading are kept as one")
                yield line

        for row, typed, line in read_rows(self.name, body(), layout):
            if row is None:
                report.add_problem(f"{where} {line.number}: left out, since it is a total")
                continue
            if not row.seeds:
                fault = f"{shown(typed)!r} {_fault(typed)}" if typed else "the address is missing"
                report.add_problem(f"{where} {line.number}: {fault}")
            if (cells := cells + len(row.cells)) > MAX_CELLS:
                raise InputError(f"it has more than {MAX_CELLS:,} cells")
            yield row

    def columns(self) -> Columns:
        layout = self.layout
        used = [layout.name_of(column) for column in layout.address_columns]
        others = [layout.name_of(at) for at in layout.columns_with_addresses if at != layout.name_column]
        name = None if layout.name_column is None else layout.name_of(layout.name_column)
        headings = [heading for _, heading in sorted(layout.names.items())]
        return Columns(self.name, headings, used, [other for other in others if other not in used], name)


def _has_column(tables: list[_Table], typed: str) -> bool:
    return any(table.layout.column_called(typed) is not None for table in tables)


def _choose(tables: list[_Table], columns: Sequence[str]) -> list[str]:
    """Take the addresses from these columns, and return their headings. A worksheet with none of them is left out."""
    for typed in columns:
        if not _has_column(tables, typed):
            names = dict.fromkeys(name for table in tables for name in table.layout.names.values())
            raise InputError(f"it has no column {typed!r}; its columns are {', '.join(islice(names, 50)) or 'A, B, …'}")
    chosen: list[str] = []
    for table in tables:
        places = {table.layout.column_called(typed) for typed in columns}
        table.layout.address_columns = sorted(place for place in places if place is not None)
        table.is_wanted = bool(table.layout.address_columns)
        chosen += map(table.layout.name_of, table.layout.address_columns)
    return list(dict.fromkeys(chosen))


def _choose_as_before(tables: list[_Table], earlier: Sequence[Choice]) -> list[str]:
    headings = {name for table in tables for name in table.layout.names.values()}
    for choice in earlier:
        if choice.headings <= headings and all(_has_column(tables, name) for name in choice.columns):
            return _choose(tables, choice.columns)
    return []


def _earlier_choices(path: Path) -> list[Choice]:
    """Return the choice that was made for this file, whatever its headings are now, and then those for others."""
    try:
        database = Database(database_url(), create=False)
    except BadDatabaseUrl:
        return []
    with closing(database), database.read() as connection:
        sheets = [sheet for sheet in list_sheets(connection, None) if sheet.chosen]
    own = [Choice(frozenset(), sheet.chosen) for sheet in sheets if sheet.path == stored_path(path)]
    return own + [Choice(frozenset(chain(*sheet.headings.values())), sheet.chosen) for sheet in sheets]


def _in_words(columns: Columns) -> str:
    worksheet = f", {columns.worksheet}" if columns.worksheet else ""
    names = f", names from {columns.name}" if columns.name else ""
    others = f" Not used: {', '.join(columns.passed_over)}; --column chooses." if columns.passed_over else ""
    return f"{worksheet}: addresses from {' and '.join(columns.addresses)}{names}.{others}"


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"cannot read the seed file {path}: {getattr(error, 'strerror', error)}")


def _fault(text: str) -> str:
    if len(text) > MAX_URL_LENGTH:
        return f"is longer than {MAX_URL_LENGTH} characters"
    return "is not a valid http or https address" if "://" in text else "is not a web address"
