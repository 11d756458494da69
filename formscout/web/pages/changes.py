"""The changes, as a page and as an Atom feed."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid5

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from formscout.web.parameters import Db, Paging, SelectedChanges
from formscout.web.rendering import fill, render
from storage.queries.changes import KINDS, page_of_changes
from storage.queries.periods import last_run

router = APIRouter()
_FEED_ENTRIES = 200
_EVER = datetime.fromtimestamp(0, UTC)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@router.get("/changes")
def changes(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Response:
    page, last = page_of_changes(database, wanted, window), last_run(database, wanted.topic)
    return render(request, "changes.html", page=page, wanted=wanted, kinds=KINDS, last=last)


@router.get("/changes.atom")
def feed(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Response:
    """It reaches back past the last run, so that a reader who was away for a night misses nothing."""
    page = page_of_changes(database, replace(wanted, since=wanted.since or _EVER), replace(window, limit=_FEED_ENTRIES))
    for row in page.rows:
        row["urn"] = uuid5(NAMESPACE_URL, f"{row['url']}#{row['id']}@{row['at'].isoformat()}").urn
    origin, updated = str(request.base_url).rstrip("/"), page.rows[0]["at"] if page.rows else _EVER
    text = fill(request, "changes.atom", page=page, origin=origin, updated=updated)
    return Response(_NOT_IN_XML.sub(" ", text), media_type="application/atom+xml")
