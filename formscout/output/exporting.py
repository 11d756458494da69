"""Rows saved as a file, which readers see either as it was or whole."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

from formscout.output.files import check_output, writing
from storage.database import Database
from storage.export import Row, csv_lines, jsonl_lines, write_xlsx
from storage.queries.results import COLUMNS, stream_results
from storage.queries.selection import Selection

SUFFIXES = (".csv", ".jsonl", ".xlsx")


def check_export(path: Path, inputs: Iterable[str] = ()) -> None:
    check_output(path, SUFFIXES, inputs)


def export_results(database: Database, path: Path, topic: str | None = None) -> None:
    """Replace `path` with all results but the gone ones, in the format that its suffix names."""
    export_rows(stream_results(database, Selection(topic=(topic,) if topic else ())), COLUMNS, path)


def export_rows(rows: Iterable[Row], columns: Sequence[str], path: Path) -> None:
    check_export(path)
    with writing(path) as file:
        file.writelines(export_chunks(rows, columns, path.suffix.lower()))


def export_chunks(rows: Iterable[Row], columns: Sequence[str], suffix: str) -> Iterator[bytes]:
    """A file's bytes, made as they are asked for. A workbook is a zip archive, so it is built on disk first."""
    if suffix == ".xlsx":
        with TemporaryFile() as book:
            write_xlsx(rows, columns, book)
            book.seek(0)
            yield from iter(partial(book.read, 2**16), b"")
        return
    lines = csv_lines(rows, columns) if suffix == ".csv" else jsonl_lines(rows)
    while chunk := "".join(islice(lines, 200)):
        yield chunk.encode(errors="replace")
