"""What the demo prints. Every row is read back from its database."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from crawler.monitor.answers import tally_in_words
from formscout.digest.reading import digest
from storage.database import Database
from storage.queries.changes import changes_of_run
from storage.queries.paging import Row, Window
from storage.queries.runs import page_of_runs
from storage.sites.listing import SiteFilter, count_sites, stream_sites, with_names

_COLOURS = {"new": "green", "changed": "yellow", "gone": "red", "back": "green", "found": "green", "unreachable": "red"}
_DIGEST_ITEMS = 4


class Report:
    def __init__(self, console: Console, database: Database) -> None:
        self._console, self._database = console, database

    def first_night(self) -> None:
        self._heading("Night 1", tally_in_words(count_sites(self._database, SiteFilter())))
        self._rows(
            [Text(row["name"]), Text(row["verdict"], _COLOURS.get(row["verdict"], "")), _grounds(row), _evidence(row)]
            for row in stream_sites(self._database, SiteFilter())
        )

    def second_night(self) -> None:
        changes = list(with_names(self._database, changes_of_run(self._database, self._last_run()["id"])))
        changes.sort(key=lambda change: list(_COLOURS).index(change["kind"]))
        self._heading("Night 2", f"{len(changes)} changes")
        self._rows(
            [
                Text(", ".join(change["names"]) or change["site"]),
                Text(change["kind"], _COLOURS[change["kind"]]),
                Text(change["detail"] or _short(change["url"])),
            ]
            for change in changes
        )

    def digest(self) -> None:
        self._heading("Digest", "the stations' latest notices")
        entries = digest(self._database, limit=_DIGEST_ITEMS)
        self._rows([Text(entry.site, "cyan"), Text(entry.title)] for entry in entries)

    def next_steps(self, folder: Path) -> None:
        program, own_database = _program(), os.environ.get("FORMSCOUT_DB")
        self._heading("Next", "look around the demo's data")
        self._commands(
            f"export FORMSCOUT_HOME={shlex.quote(str(folder))}{' FORMSCOUT_DB=' if own_database else ''}",
            (f"{program} sites -o verdicts.xlsx", "the sheet, with a verdict in each row"),
            (f"{program} results 兰溪", "a station's form; then try show ID, changes, digest"),
            (f"{program} serve", "the same in a browser"),
        )
        self._heading("Then", "crawl the real web")
        self._commands(
            _own_home_again() + ("  # and set FORMSCOUT_DB again" if own_database else ""),
            (f"{program} crawl --seeds SHEET", "your own .xlsx or .csv"),
            (f"{program} schedule", "and again every night"),
        )

    def _last_run(self) -> Row:
        return page_of_runs(self._database, None, Window(1)).rows[0]

    def _heading(self, name: str, summary: str) -> None:
        self._console.print(Text.assemble("\n", (name, "bold"), f": {summary}"))

    def _rows(self, rows: Iterable[Sequence[Text]]) -> None:
        lines = list(rows)
        widths = [max(cell.cell_len for cell in column) for column in zip(*lines, strict=True)]
        for line in lines:
            for cell, width in zip(line[:-1], widths, strict=False):
                cell.align("left", width)
            self._console.print(Text("  ").join([Text(), *line]), soft_wrap=True)  # a broken line could not be pasted

    def _commands(self, setting: str, *commands: tuple[str, str]) -> None:
        self._rows([[Text(setting, "cyan")]])
        self._rows([Text(command, "cyan"), Text(f"# {comment}", "dim")] for command, comment in commands)


def _short(url: str) -> str:
    return url.partition("://")[2].removesuffix("/")


def _grounds(row: Row) -> Text:
    """Return the reason for a verdict, or the way to the form."""
    if not row["forms"]:
        return Text(row["reason"] or "")
    form = row["forms"][0]
    return Text(f"{form['relation']}: {form['vendor']}" if form["vendor"] else form["relation"])


def _evidence(row: Row) -> Text:
    return Text(_short(row["evidence"] or ""), "cyan")


def _own_home_again() -> str:
    chosen = os.environ.get("FORMSCOUT_HOME")
    return f"export FORMSCOUT_HOME={shlex.quote(chosen)}" if chosen else "unset FORMSCOUT_HOME"


def _program() -> str:
    """`make demo` runs it from an environment that is not on PATH."""
    script = Path(sys.executable).with_name("formscout")
    on_path = shutil.which("formscout")
    if not script.exists():
        return f"{shlex.quote(sys.executable)} -m formscout"
    if on_path and script.samefile(on_path):
        return "formscout"
    near = script.is_relative_to(Path.cwd()) and script.parent != Path.cwd()
    return shlex.quote(str(script.relative_to(Path.cwd()) if near else script))
