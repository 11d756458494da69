"""The runs. Their pages refresh themselves while they are open."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from crawler.home import locks
from formscout.web.drawings import plot_finds
from formscout.web.parameters import Db, Paging, SelectedCauses
from formscout.web.rendering import found, render
from storage.crawl.liveness import Liveness
from storage.queries.runs import RUNNING, get_run, page_of_failures, page_of_runs

router = APIRouter()


@router.get("/runs")
def runs(request: Request, database: Db, window: Paging) -> Response:
    page = page_of_runs(database, None, window, Liveness(locks()))
    if not page.rows:
        return render(request, "runs.html", page=page, run=None)
    featured = next((row for row in page.rows if row["reason"] == RUNNING), page.rows[0])
    run = found(get_run(database, featured["id"], Liveness(locks())))
    return render(request, "runs.html", page=page, run=run, plot=plot_finds(run["finds"], run["fetches"]))


@router.get("/runs/{number}")
def run(request: Request, database: Db, number: int, causes: SelectedCauses, window: Paging) -> Response:
    row = found(get_run(database, number, Liveness(locks())))
    failed = page_of_failures(database, number, window, causes)
    return render(
        request, "run.html", run=row, plot=plot_finds(row["finds"], row["fetches"]), failed=failed, causes=causes
    )
