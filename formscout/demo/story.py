"""What the demo prints. Every row is read back from its database."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from crawler.monitor.doubts import Check
from crawler.runs.summary import count, site_lines
from formscout.digest.ranked_list import digest
from formscout.output.answered_sheet import proof_of, way_of
from storage.crawl.offers import ONLINE, UNKNOWN
from storage.database import Database
from storage.events import Code, in_words
from storage.queries.changes import ChangeFilter, stream_changes
from storage.queries.paging import Row
from storage.sites.listing import SiteFilter, stream_sites, tally_sites

_COLOURS = {"new": "green", "changed": "yellow", "gone": "red", "back": "green"}
_DIGEST_ITEMS = 3
_NO_PROOF = "its form is missing, but one night proves no loss"


class Story:
    def __init__(self, console: Console, database: Database) -> None:
        self._console, self._database = console, database

    def answers(self) -> None:
        self._heading("Night 1", "how each operator sells, and the sentence that shows it")
        self._rows(
            [Text(row["name"]), Text(way_of(row), _colour(row["sells"])), _proof(row)]
            for row in stream_sites(self._database, SiteFilter())
        )
        self._rows([[Text(next(site_lines(tally_sites(self._database, SiteFilter()))))]])

    def changes(self, night: int) -> None:
        told = list(stream_changes(self._database, ChangeFilter()))
        told.sort(key=lambda change: (list(_COLOURS).index(change["kind"]), change["url"]))
        rows = [[Text(_called(one)), Text(one["kind"], _COLOURS[one["kind"]]), Text(_gist(one))] for one in told]
        waiting = [row for row in stream_sites(self._database, SiteFilter()) if row["check"] == Check.NOT_SEEN]
        rows += [[Text(row["name"]), Text("waits", "dim"), Text(_NO_PROOF, "dim")] for row in waiting]
        self._heading(f"Night {night}", count(len(told), "change"))
        self._rows(rows)

    def digest(self) -> None:
        self._heading("Digest", "the operators' latest notices")
        entries = digest(self._database, limit=_DIGEST_ITEMS)
        self._rows([Text(entry.site, "cyan"), Text(entry.title)] for entry in entries)

    def next_steps(self, folder: Path) -> None:
        program, own_database = _program(), os.environ.get("FORMSCOUT_DB")
        self._heading("Next", "look around the demo's data")
        self._commands(
            f"export FORMSCOUT_HOME={shlex.quote(str(folder))}{' FORMSCOUT_DB=' if own_database else ''}",
            (f"{program} sites -o answers.xlsx", "each answer with its page, and totals"),
            (f"{program} sites --by vendor", "then try results 兰溪, changes, correct"),
            (f"{program} serve", "the same in a browser"),
        )
        self._heading("Then", "crawl the real web")
        self._commands(
            _own_home_again() + ("  # and set FORMSCOUT_DB again" if own_database else ""),
            (f"{program} crawl --seeds SHEET", "your own .xlsx or .csv"),
            (f"{program} schedule", "and again every night"),
        )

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


def _called(row: Row) -> str:
    return ", ".join(row["names"] or [row["site"]])


def _gist(change: Row) -> str:
    """Return how the way to sell has changed, if it has; else all that the event says."""
    facts = {name: fact for name, fact in change["facts"].items() if name != "differences"}
    return (in_words(Code.SELLS_CHANGED, facts) if "to" in facts else change["detail"]) or ""


def _colour(sells: str) -> str:
    return "green" if sells in ONLINE else "dim" if sells == UNKNOWN else "yellow"


def _proof(row: Row) -> Text:
    """Return the sentence that shows how a row sells, or else why nothing does."""
    proof = proof_of(row)
    return Text(f"“{proof['quote']}”") if proof else Text(row["reason"] or row["verdict"], "dim")


def _own_home_again() -> str:
    chosen = os.environ.get("FORMSCOUT_HOME")
    return f"export FORMSCOUT_HOME={shlex.quote(chosen)}" if chosen else "unset FORMSCOUT_HOME"


def _program() -> str:
    """`make demo` runs it from an environment that is not on PATH."""
    script = Path(sys.argv[0])
    if script.suffix == ".py":
        return f"{shlex.quote(sys.executable)} -m formscout"
    return "formscout" if shutil.which("formscout") == str(script) else shlex.quote(str(script))
