"""Rows as lines of text, lined up in columns. On a narrow terminal nothing is cut: a row takes more lines."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from rich.cells import cell_len

from formscout.output.terminal import printable

_WIDEST_COLUMN = 70  # a longer cell pushes on the rest of its own line, rather than widen every line
_NARROWEST_WRAPPED = 36
_ROOMY = 44  # a last column this wide takes the cells that have no column below it
_GAP, _INDENT = 2, 4


class Table:
    """Laid out for its first rows, so that the rest can be printed as they come."""

    def __init__(self, names: Sequence[str], first_rows: Iterable[Sequence[object]], margin: str = "") -> None:
        self._names, self._margin = names, margin
        self._widths = _widths([names, *([cell_text(value) for value in row] for row in first_rows)])
        self._screen = _screen_width() - len(margin)
        self._side_by_side = 1 + sum(self._has_room(place) for place in range(1, len(names)))

    @property
    def fits(self) -> bool:
        return self._start(len(self._names)) - _GAP <= self._screen

    def header(self) -> str:
        return self._margin + _line(self._names[: self._side_by_side], self._widths)

    def lines(self, row: Sequence[object]) -> Iterator[str]:
        cells, last = [cell_text(value) for value in row], self._side_by_side - 1
        for part in _wrapped(cells[last], self._screen - self._start(last)):
            yield self._margin + _line([*cells[:last], part], self._widths)
            cells[:last] = [""] * last
        indent = self._start(last) if self._screen - self._start(last) >= _ROOMY else _INDENT
        for name, cell in zip(self._names[last + 1 :], cells[last + 1 :], strict=True):
            for part in _wrapped(cell if name == "url" else f"{name}: {cell}", self._screen - indent) if cell else ():
                yield self._margin + " " * indent + part

    def _start(self, place: int) -> int:
        return sum(width + _GAP for width in self._widths[:place])

    def _has_room(self, place: int) -> bool:
        """For this column and all before it. An address is never wrapped, so it needs its whole width."""
        width = self._widths[place] if self._names[place] == "url" else min(self._widths[place], _NARROWEST_WRAPPED)
        return self._start(place) + width <= self._screen


def table_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Every row on one line, for a table that is known to be narrow."""
    lines = [[cell_text(value) for value in row] for row in rows]
    widths = _widths(lines)
    return (_line(line, widths) for line in lines)


def cell_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.2f}"
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M}"
        case dict() | list() | tuple():
            return printable(", ".join(map(str, value)))
    return printable(str(value))


def some_names(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _screen_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def _widths(lines: Sequence[Sequence[str]]) -> list[int]:
    return [min(max(map(cell_len, cells)), _WIDEST_COLUMN) for cells in zip(*lines, strict=True)]


def _line(cells: Sequence[str], widths: Sequence[int]) -> str:
    padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=False))
    return (" " * _GAP).join(padded).rstrip()


def _wrapped(text: str, width: int) -> list[str]:
    """Addresses and paths stay whole, so that they can be clicked and copied."""
    if cell_len(text) <= width or any("/" in word and word.isascii() and len(word) > 20 for word in text.split()):
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), max(width, 10), overflow="fold")]
