"""The JSON API. It only reads, and sends nothing to any site."""

import re
from contextlib import closing
from itertools import islice
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter, Query
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from crawler.home import locks
from formscout.calling.form_request import python_program, stored_request
from formscout.digest.ranked_list import Entry, digest_page
from formscout.output.totals import totals
from formscout.web.pages.digest import SelectedItems
from formscout.web.parameters import (
    Db,
    Paging,
    SelectedCauses,
    SelectedChanges,
    SelectedResults,
    SelectedSites,
    TopicName,
)
from formscout.web.rendering import found, link, render
from storage.crawl.liveness import Liveness
from storage.queries.changes import page_of_changes
from storage.queries.models import ChangeRow, FailureRow, ResultRow, RunRow, SiteRow, WholeResult, WholeRun, WholeSite
from storage.queries.paging import BadCursor, RowPage
from storage.queries.results import get_result, search_results, stream_places
from storage.queries.runs import get_run, page_of_failures, page_of_runs
from storage.sites.listing import page_of_sites
from storage.sites.whole import get_site

T = TypeVar("T")


class Listing(BaseModel, Generic[T]):
    """One page of a list, with the addresses of its neighbours."""

    items: list[T]
    previous: str | None
    next: str | None


class CountedListing(Listing[T], Generic[T]):
    """One page of a list, with the number of rows on all pages."""

    total: int


class Refusal(BaseModel):
    """Why a request was not answered."""

    detail: str


router = APIRouter(prefix="/api", responses={"4XX": {"model": Refusal, "description": "Refused"}})


@router.get("", include_in_schema=False)
def guide(request: Request) -> Response:
    return render(request, "api.html", paths=request.app.openapi()["paths"])


@router.get("/sites", response_model=CountedListing[SiteRow])
def sites(request: Request, database: Db, wanted: SelectedSites, window: Paging) -> Any:
    """How each site sells, with the proof, in your order."""
    page, tally = page_of_sites(database, wanted, window)
    return _listing(request, page) | {"total": tally.total}


@router.get("/sites/{id}", response_model=WholeSite)
def site(database: Db, id: int) -> Any:
    """One row, with the pages that were read, those that failed, and its history."""
    return found(get_site(database, id))


@router.get("/totals")
def site_totals(
    database: Db,
    wanted: SelectedSites,
    by: Annotated[str, Query(description="sells, vendor, verdict, reason, or a heading of yours.")] = "sells",
) -> dict[str, Any]:
    """The sites in groups. Each has the filter that gives its rows."""
    return {"items": list(totals(database, wanted, by).rows)}


@router.get("/results", response_model=CountedListing[ResultRow])
def results(request: Request, database: Db, selection: SelectedResults, window: Paging) -> Any:
    """The forms that were found."""
    page, tally = search_results(database, selection, window)
    return _listing(request, page) | {"total": tally.total}


@router.get("/results/{id}", response_model=WholeResult)
def result(database: Db, id: int) -> Any:
    """One result, with its controls and parameters, its offers, its evidence and its history."""
    return found(get_result(database, id))


@router.get("/results/{id}/request")
def form_request(request: Request, database: Db, id: int) -> dict[str, Any]:
    """The request that a form makes, also as curl and Python. Give values by role or name, as in ?origin=York."""
    result, values = found(get_result(database, id)), dict(request.query_params)
    written = stored_request(result, values)
    return written.to_row() | {"curl": written.to_curl(), "python": python_program(result, values)}


@router.get("/places", response_model=Listing[dict[str, Any]])
def places(
    request: Request,
    database: Db,
    selection: SelectedResults,
    window: Paging,
    name: Annotated[str, Query(description="Only this place, and the stops whose names begin with it.")] = "",
    result_id: Annotated[int | None, Query(ge=1, le=2**31 - 1, description="Only the places of this form.")] = None,
) -> Any:
    """The places that each form lists."""
    place = window.before or window.after or "0"
    if not re.fullmatch("[0-9]{1,9}", place):
        raise BadCursor
    start = max(int(place) - window.limit, 0) if window.before else int(place)
    end = start + window.limit
    with closing(stream_places(database, selection, name, result_id)) as found_places:
        rows = list(islice(found_places, start, end + 1))
    previous, following = str(start) if start else None, str(end) if len(rows) > window.limit else None
    return _listing(request, RowPage(rows[: window.limit], previous, following))


@router.get("/changes", response_model=Listing[ChangeRow])
def changes(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Any:
    """What is new, changed, gone or back, the latest first."""
    return _listing(request, page_of_changes(database, wanted, window))


@router.get("/runs", response_model=Listing[RunRow])
def runs(request: Request, database: Db, window: Paging, topic: TopicName = None) -> Any:
    """The runs, the latest first."""
    return _listing(request, page_of_runs(database, topic, window, Liveness(locks())))


@router.get("/runs/{id}", response_model=WholeRun)
def run(database: Db, id: int) -> Any:
    """One run, with its finds against its fetches."""
    return found(get_run(database, id, Liveness(locks())))


@router.get("/runs/{id}/failures", response_model=Listing[FailureRow])
def failures(request: Request, database: Db, id: int, causes: SelectedCauses, window: Paging) -> Any:
    """The addresses that a run could not read."""
    found(get_run(database, id))
    return _listing(request, page_of_failures(database, id, window, causes))


@router.get("/digest", response_model=Listing[Entry])
def digest(request: Request, database: Db, wanted: SelectedItems, window: Paging) -> Any:
    """The last week's unread notices, the best for the reader first. Later pages keep the first one's order."""
    page = digest_page(database, wanted, window)
    return _listing(request, RowPage(list(map(vars, page.shown)), page.previous, page.next))


def _listing(request: Request, page: RowPage) -> dict[str, Any]:
    origin = str(request.base_url).rstrip("/")
    return {
        "items": page.rows,
        "previous": page.previous and origin + link(request, before=page.previous),
        "next": page.next and origin + link(request, after=page.next),
    }
