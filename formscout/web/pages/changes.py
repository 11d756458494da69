"""The changes, as a page and as an Atom feed."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated
from uuid import NAMESPACE_URL, uuid5

from fastapi import APIRouter, Depends
from starlette.requests import Request
from starlette.responses import Response

from crawler.home import locks
from formscout.web.downloads import download
from formscout.web.feeds import FEED_ENTRIES, render_feed
from formscout.web.parameters import Db, Paging, SelectedChanges
from formscout.web.rendering import render
from storage.crawl.liveness import Liveness
from storage.queries.changes import COLUMNS, KINDS, page_of_changes, stream_changes
from storage.queries.paging import Row
from storage.queries.periods import last_run

router = APIRouter()
_EVER = datetime.fromtimestamp(0, UTC)


@router.get("/changes")
def changes(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Response:
    page, last = page_of_changes(database, wanted, window), last_run(database, wanted.topic, Liveness(locks()))
    return render(request, "changes.html", page=page, wanted=wanted, kinds=KINDS, last=last)


def _exported_rows(database: Db, wanted: SelectedChanges) -> Iterator[Iterator[Row]]:
    with closing(stream_changes(database, wanted)) as rows:  # a cancelled download would keep its connection
        yield rows


@router.get("/changes/export.{extension}")
def export(rows: Annotated[Iterator[Row], Depends(_exported_rows)], extension: str) -> Response:
    return download(rows, COLUMNS, "changes", extension)


@router.get("/changes.atom")
def feed(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Response:
    """It reaches back past the last run, so that a reader who was away for a night misses nothing."""
    page = page_of_changes(database, replace(wanted, since=wanted.since or _EVER), replace(window, limit=FEED_ENTRIES))
    for row in page.rows:
        row["urn"] = uuid5(NAMESPACE_URL, f"{row['url']}#{row['id']}@{row['at'].isoformat()}").urn
    return render_feed(request, "changes.atom", page=page, updated=page.rows[0]["at"] if page.rows else _EVER)
