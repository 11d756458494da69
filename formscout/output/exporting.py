"""Rows as a .csv, .jsonl or .xlsx file."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

from formscout.output.files import check_output, writing
from formscout.output.terminal import tell
from storage.database import Database
from storage.export import ExportTable, csv_lines, jsonl_lines, write_xlsx
from storage.queries.results import COLUMNS, stream_results
from storage.queries.selection import Selection

SUFFIXES = (".csv", ".jsonl", ".xlsx")


def check_export(path: Path, inputs: Iterable[str] = ()) -> None:
    check_output(path, SUFFIXES, inputs)


def export_results(database: Database, path: Path, topic: str | None = None) -> None:
    """Replace `path` with all results but the gone ones, in the format that its suffix names."""
    selection = Selection(topic=(topic,) if topic else ())
    _write([ExportTable(stream_results(database, selection), result_columns(database, selection))], path)


def result_columns(database: Database, selection: Selection) -> tuple[str, ...]:
    """Return the columns of a spreadsheet of these results. Where all are pages, none has a `purpose`."""
    with closing(stream_results(database, selection)) as rows:
        is_page = (not (row["purpose"] or row["fields"] or row["method"]) for row in rows)
        has_only_pages = next(is_page, False) and all(is_page)
    return tuple(column for column in COLUMNS if not (has_only_pages and column == "purpose"))


def export_tables(tables: Iterable[ExportTable], path: Path) -> None:
    """Write the file that a listing command was asked for, and say so."""
    _write(tables, path)
    tell(f"Wrote {path}.")


def _write(tables: Iterable[ExportTable], path: Path) -> None:
    check_export(path)
    with writing(path) as file:
        file.writelines(export_chunks(tables, path.suffix.lower()))


def export_chunks(tables: Iterable[ExportTable], suffix: str) -> Iterator[bytes]:
    """Yield a file's bytes as they are asked for. A workbook is a zip archive, so it is built on disk first."""
    if suffix == ".xlsx":
        with TemporaryFile() as book:
            write_xlsx(tables, book)
            book.seek(0)
            yield from iter(partial(book.read, 2**16), b"")
        return
    [(rows, columns, _)] = tables  # a text file holds one
    lines = csv_lines(rows, columns) if suffix == ".csv" else jsonl_lines(rows)
    while chunk := "".join(islice(lines, 200)):
        yield chunk.encode(errors="replace")
