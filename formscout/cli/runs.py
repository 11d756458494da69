from typing import Annotated

import typer

from crawler.home import database_url, locks
from formscout.cli import new_app
from formscout.inputs.filters import TopicName, filtered_by, select_causes
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.terminal import printable
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.queries.changes import KINDS
from storage.queries.paging import Row, Window
from storage.queries.runs import COLUMNS, FAILURE_COLUMNS, page_of_runs, stream_failures

app = new_app()
_BRIEF = ("id", "started_at", "seconds", "topic", "kind", "fetches", *KINDS, "reason", "failures")
_ALL = 10**9
_NO_RUNS = "No runs yet. Try `formscout crawl`, or `formscout demo`."


@app.command()
@filtered_by(select_causes)
def runs(
    causes: tuple[str, ...],
    topic: TopicName = None,
    limit: Annotated[int | None, typer.Option(min=1, max=_ALL, metavar="N", help="Only the last N runs.")] = None,
    failures: Annotated[
        bool, typer.Option("--failures", help="List the addresses that the last run could not read.")
    ] = False,
    style: FormatOption = Format.TABLE,
) -> None:
    """List the runs, the latest first: their counts, their failures by cause, and why each ended."""
    database, topic = Database(database_url()), topic and printable(topic)
    if failures or causes:
        _print_failures(database, page_of_runs(database, topic, Window(limit or 1)).rows, causes, style)
        return
    rows = page_of_runs(database, topic, Window(limit or _ALL), Liveness(locks())).rows
    if style is Format.TABLE:
        rows = [_in_words(run) for run in rows]
    print_rows(rows, COLUMNS, style, _BRIEF, _NO_RUNS, ("seconds", "topic"))


def _print_failures(database: Database, last_runs: list[Row], causes: tuple[str, ...], style: Format) -> None:
    if not last_runs:
        if_empty = _NO_RUNS
    elif any(cause in causes or not causes for run in last_runs for cause in run["failures"]):
        if_empty = "Only the number of that run's failures was kept. The next run keeps their addresses."
    else:
        if_empty = "No address failed for that cause." if causes else "No address failed."
    rows = (row for run in last_runs for row in stream_failures(database, run["id"], causes))
    print_rows(rows, FAILURE_COLUMNS, style, if_empty=if_empty)


def _in_words(run: Row) -> Row:
    failures = [f"{cause} {pages}" for cause, pages in run["failures"].items()]
    return run | {"failures": failures + ([f"error: {run['error']}"] if run["error"] else [])}
