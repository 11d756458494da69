"""The JSON API. It only reads."""

from typing import Any

from fastapi import APIRouter
from starlette.requests import Request

from crawler.home import locks
from formscout.digest.reading import digest_page
from formscout.web.api_models import (
    Change,
    Failure,
    Item,
    Listing,
    Refusal,
    ResultListing,
    Run,
    SiteListing,
    WholeResult,
    WholeRun,
)
from formscout.web.pages.digest import SelectedItems
from formscout.web.pages.sites import SelectedSites
from formscout.web.parameters import Db, Paging, SelectedChanges, SelectedResults, TopicName
from formscout.web.rendering import found, link
from storage.crawl.liveness import Liveness
from storage.queries.changes import page_of_changes
from storage.queries.paging import Page
from storage.queries.results import get_result, search_results
from storage.queries.runs import get_run, page_of_failures, page_of_runs
from storage.sites.listing import page_of_sites

router = APIRouter(prefix="/api", responses={"4XX": {"model": Refusal, "description": "Refused"}})


@router.get("/results", response_model=ResultListing)
def results(request: Request, database: Db, selection: SelectedResults, window: Paging) -> Any:
    """The forms that were found."""
    page, tally = search_results(database, selection, window)
    return _listing(request, page) | {"total": tally.total}


@router.get("/results/{id}", response_model=WholeResult)
def result(database: Db, id: int) -> Any:
    """One result, with its controls and parameters, its offers, its evidence and its history."""
    return found(get_result(database, id))


@router.get("/sites", response_model=SiteListing)
def sites(request: Request, database: Db, wanted: SelectedSites, window: Paging) -> Any:
    """The verdict on each seed, or each row of a sheet, in your order."""
    page, tally = page_of_sites(database, wanted, window)
    return _listing(request, page) | {"total": tally.total}


@router.get("/changes", response_model=Listing[Change])
def changes(request: Request, database: Db, wanted: SelectedChanges, window: Paging) -> Any:
    """What is new, changed, gone or back, the latest first."""
    return _listing(request, page_of_changes(database, wanted, window))


@router.get("/runs", response_model=Listing[Run])
def runs(request: Request, database: Db, window: Paging, topic: TopicName = None) -> Any:
    """The runs, the latest first."""
    return _listing(request, page_of_runs(database, topic, window, Liveness(locks())))


@router.get("/runs/{id}", response_model=WholeRun)
def run(database: Db, id: int) -> Any:
    """One run, with its finds against its fetches."""
    return found(get_run(database, id, Liveness(locks())))


@router.get("/runs/{id}/failures", response_model=Listing[Failure])
def failures(request: Request, database: Db, id: int, window: Paging) -> Any:
    """The addresses that a run could not read."""
    found(get_run(database, id))
    return _listing(request, page_of_failures(database, id, window))


@router.get("/digest", response_model=Listing[Item])
def digest(request: Request, database: Db, wanted: SelectedItems, window: Paging) -> Any:
    """The last week's unread notices, the best for the reader first. Later pages keep the first one's order."""
    page = digest_page(database, wanted, window)
    return _listing(request, Page([vars(entry) for entry in page.shown], page.previous, page.next))


def _listing(request: Request, page: Page) -> dict[str, Any]:
    origin = str(request.base_url).rstrip("/")
    return {
        "items": page.rows,
        "previous": page.previous and origin + link(request, before=page.previous),
        "next": page.next and origin + link(request, after=page.next),
    }
