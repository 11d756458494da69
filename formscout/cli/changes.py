from crawler.frontier.reasons import Reason
from crawler.home import database_url, locks
from formscout.cli import new_app
from formscout.inputs.filters import filtered_by, select_changes
from formscout.output.exporting import export_tables
from formscout.output.printing import ExportOption, Format, FormatOption, print_rows
from formscout.output.table import cell_text, some_names
from formscout.output.terminal import tell
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.export import ExportTable, Row
from storage.queries.changes import COLUMNS, ChangeFilter, stream_changes
from storage.queries.runs import KILLED, RUNNING, last_run

app = new_app()
_BRIEF = ("at", "kind", "result_id", "title", "url", "seeds", "detail")
_NEXT_TELLS = "The next run tells what has changed."
_UNCHECKED = "Some sites may not have been checked."
_ENDINGS = {
    RUNNING: "is still running. Its changes are told when it ends.",
    KILLED: f"was killed. {_NEXT_TELLS}",
    Reason.INTERRUPTED: f"was interrupted. {_NEXT_TELLS}",
    Reason.FAILED: f"failed: {{error}}. {_NEXT_TELLS}",
    Reason.OUR_OUTAGE: f"failed, most likely on our own network: {{error}}. {_NEXT_TELLS}",
    Reason.UNREACHABLE: f"failed: it reached no site. {_NEXT_TELLS}",
    Reason.MAX_PAGES: f"ran out of its budget of pages (--max-pages). {_UNCHECKED}",
    Reason.MAX_TIME: f"ran out of time (--max-time). {_UNCHECKED}",
}


@app.command()
@filtered_by(select_changes)
def changes(wanted: ChangeFilter, export: ExportOption = None, style: FormatOption = Format.TABLE) -> None:
    """List what is new, changed, gone or back since the last nightly run began, the latest first."""
    database = Database(database_url())
    rows = stream_changes(database, wanted)
    unfinished = last_run(database, wanted.topic, Liveness(locks())).unfinished
    if export:
        export_tables([ExportTable(rows, COLUMNS)], export)
    else:
        if style is Format.TABLE:
            rows = (row | {"title": some_names(row["names"]) or row["title"]} for row in rows)
        print_rows(rows, COLUMNS, style, _BRIEF, _why_empty(wanted, bool(unfinished)), spare=("seeds",))
    for run in unfinished:
        tell(_how_it_ended(run))


def _why_empty(wanted: ChangeFilter, is_unfinished: bool) -> str:
    if is_unfinished:
        return "No changes have been told."
    return (
        "No changes in that time." if wanted.since else "No changes in the last run. `--since 7d` looks further back."
    )


def _how_it_ended(run: Row) -> str:
    ending = _ENDINGS.get(run["reason"], f"was stopped by Scrapy ({{reason}}). {_UNCHECKED}").format(**run)
    return f"The last run of {run['topic']}, begun {cell_text(run['started_at'])}, {ending}"
