"""What the demo prints. Every row is read back from its database."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from formscout.demo.sample_web import LOOK_ALIKES
from formscout.digest.reading import digest
from storage.database import Database
from storage.queries.changes import changes_of_run
from storage.queries.paging import Row, Window
from storage.queries.results import stream_results
from storage.queries.runs import page_of_runs
from storage.queries.selection import Selection

_COLOURS = {"new": "green", "changed": "yellow", "gone": "red", "back": "green"}
_KEY_ROLES = ("origin", "destination", "date")
_DIGEST_ITEMS = 5


class Report:
    def __init__(self, console: Console, database: Database) -> None:
        self._console, self._database = console, database

    def first_night(self) -> None:
        results = list(stream_results(self._database, Selection()))
        self._heading("Night 1", f"{len(results)} ticket forms in {self._last_run()['fetches']} fetches")
        self._rows([Text(f"{row['score']:.2f}", "green"), _address(row["url"]), _labels(row)] for row in results)
        found = {row["host"] for row in results}
        if spared := [kind for host, kind in LOOK_ALIKES.items() if host not in found]:
            self._rows([[Text(f"Look-alikes left out: {', '.join(spared)}", "dim")]])

    def second_night(self) -> None:
        changes = changes_of_run(self._database, self._last_run()["id"])
        changes.sort(key=lambda change: list(_COLOURS).index(change["kind"]))
        self._heading("Night 2", f"{len(changes)} changes")
        self._rows(
            [Text(row["kind"], _COLOURS[row["kind"]]), _address(row["url"]), Text(row["detail"] or row["title"])]
            for row in changes
        )

    def digest(self) -> None:
        self._heading("Digest", "last night's notices on those sites")
        entries = digest(self._database, limit=_DIGEST_ITEMS)
        self._rows([Text(entry.site, "cyan"), Text(entry.title)] for entry in entries)

    def next_steps(self, folder: Path) -> None:
        program, own_database = _program(), os.environ.get("FORMSCOUT_DB")
        self._heading("Next", "look around the demo's data")
        self._commands(
            f"export FORMSCOUT_HOME={shlex.quote(str(folder))}{' FORMSCOUT_DB=' if own_database else ''}",
            (f"{program} results 汽车", "search; also try show 1, changes, digest"),
            (f"{program} serve", "the same in a browser"),
        )
        self._heading("Then", "crawl the real web")
        self._commands(
            _own_home_again() + ("  # and set FORMSCOUT_DB again" if own_database else ""),
            (f"{program} crawl", "from the starter seeds, or --seeds FILE"),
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


def _address(url: str) -> Text:
    return Text(url.removeprefix("http://").removesuffix("/"), "cyan")


def _labels(result: Row) -> Text:
    """The form's own words for where from, where to and when."""
    origin, destination, date = (result["fields"].get(role, {}).get("label") or "?" for role in _KEY_ROLES)
    return Text(f"{origin} → {destination}, {date}")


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
