"""What the notification after a run says."""

from collections.abc import Iterator
from typing import Any

from crawler.runs.end import Report
from crawler.runs.summary import count, found, summary_lines
from formscout.digest.documents import top_notices
from formscout.output.table import some_names
from storage.database import Database
from storage.queries.changes import last_starts, long_outages_of_run

_EVENTS_LISTED = 20
_LONGEST_DETAIL = 300
_MOST_URGENT_FIRST = ("gone", "changed", "back", "new")


def message_after(database: Database, report: Report) -> tuple[str, str] | None:
    """Return a title and a body, unless the run was quiet. A service may take only the start, so news comes first."""
    run = report.run
    since = last_starts(database, run.topic)[run.topic] if run.kind == "nightly" else run.started_at
    outages, notices = long_outages_of_run(database, run.id), top_notices(database, run.topic, since)
    if report.failed:
        title = "the run failed"
    elif report.changes:
        title = found(report)
    elif outages:
        title = f"{count(len(outages), 'form')} out of reach"
    elif notices:
        title = "new notices"
    else:
        return None
    changes = sorted(report.changes, key=lambda change: _MOST_URGENT_FIRST.index(change["kind"]))
    summary = [*summary_lines(report), *filter(None, [run.error])]
    news = [_listed(changes), _listed(outages), notices]
    parts = [summary, *news] if report.failed else [*news, summary]
    return f"Formscout: {title}", "\n\n".join(filter(None, map("\n".join, parts)))


def _listed(events: list[dict[str, Any]]) -> Iterator[str]:
    for event in events[:_EVENTS_LISTED]:
        yield f"{event['kind']}: {event['url']}"
        if event["detail"]:
            yield f"  {event['detail'][:_LONGEST_DETAIL]}"
        seeds = event["names"] or event["seeds"]
        if seeds and seeds != [event["url"]]:
            yield f"  concerns {some_names(seeds)}"
    if len(events) > _EVENTS_LISTED:
        yield f"And {len(events) - _EVENTS_LISTED:,} more."
