"""The changes, as a page and as an Atom feed."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid5

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from crawler.home import locks
from formscout.web.downloads import FEED_ENTRIES, download, render_feed
from formscout.web.parameters import Cleanup, Db, Paging, SelectedChanges
from formscout.web.rendering import render
from storage.crawl.liveness import Liveness
from storage.export import ExportTable
from storage.queries.changes import COLUMNS, KINDS, page_of_changes, stream_changes
from storage.queries.runs import last_run

router = APIRouter()
_EVER = datetime.fromtimestamp(0, UTC)


@router.get("/changes")
def changes(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Response:
    page, last = page_of_changes(database, wanted, window), last_run(database, wanted.topic, Liveness(locks()))
    return render(request, "changes.html", page=page, wanted=wanted, kinds=KINDS, last=last)


@router.get("/changes/export.{extension}")
def export(database: Db, wanted: SelectedChanges, cleanup: Cleanup, extension: str) -> Response:
    rows = cleanup.enter_context(closing(stream_changes(database, wanted)))
    return download([ExportTable(rows, COLUMNS)], "changes", extension)


@router.get("/changes.atom")
def feed(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Response:
    """It reaches back past the last run, so that a reader who was away for a night misses nothing."""
    page = page_of_changes(database, replace(wanted, since=wanted.since or _EVER), replace(window, limit=FEED_ENTRIES))
    for row in page.rows:
        row["urn"] = uuid5(NAMESPACE_URL, f"{row['url']}#{row['id']}@{row['at'].isoformat()}").urn
    return render_feed(request, "changes.atom", page=page, updated=page.rows[0]["at"] if page.rows else _EVER)
