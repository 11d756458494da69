"""The changes, as a page and as an Atom feed."""

from dataclasses import replace
from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid5

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from formscout.web.feeds import FEED_ENTRIES, render_feed
from formscout.web.parameters import Db, Paging, SelectedChanges
from formscout.web.rendering import render
from storage.queries.changes import KINDS, page_of_changes
from storage.queries.periods import last_run
from storage.sites.listing import with_names

router = APIRouter()
_EVER = datetime.fromtimestamp(0, UTC)


@router.get("/changes")
def changes(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Response:
    page, last = page_of_changes(database, wanted, window), last_run(database, wanted.topic)
    page = replace(page, rows=list(with_names(database, page.rows)))
    return render(request, "changes.html", page=page, wanted=wanted, kinds=KINDS, last=last)


@router.get("/changes.atom")
def feed(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Response:
    """It reaches back past the last run, so that a reader who was away for a night misses nothing."""
    page = page_of_changes(database, replace(wanted, since=wanted.since or _EVER), replace(window, limit=FEED_ENTRIES))
    page = replace(page, rows=list(with_names(database, page.rows)))
    for row in page.rows:
        row["urn"] = uuid5(NAMESPACE_URL, f"{row['url']}#{row['id']}@{row['at'].isoformat()}").urn
    return render_feed(request, "changes.atom", page=page, updated=page.rows[0]["at"] if page.rows else _EVER)
