"""The list of results, its exports, and each result's own page."""

from collections.abc import Iterator
from contextlib import closing
from typing import Annotated

from fastapi import APIRouter, Depends
from starlette.requests import Request
from starlette.responses import Response

from crawler.home import locks
from formscout.output.exporting import SUFFIXES
from formscout.web.comparison import compare_with_template
from formscout.web.downloads import download
from formscout.web.examples import example_arguments
from formscout.web.parameters import Db, Paging, SelectedResults
from formscout.web.rendering import found, render
from storage.crawl.liveness import Liveness
from storage.queries.paging import Row, Window
from storage.queries.results import COLUMNS, get_result, search_results, stream_results
from storage.queries.runs import page_of_runs
from storage.queries.stations import matching_names
from storage.sites.listing import with_names

router = APIRouter()


@router.get("/")
def results(request: Request, database: Db, selection: SelectedResults, window: Paging) -> Response:
    page, tally = search_results(database, selection, window)
    if not selection.is_narrowed() and not tally.facets["status"]:
        last_runs = page_of_runs(database, None, Window(1), Liveness(locks())).rows
        return render(request, "no_results.html", run=next(iter(last_runs), None))
    names = matching_names(database, [row["id"] for row in page.rows], selection.search)
    return render(request, "results.html", page=page, tally=tally, selection=selection, names=names, exports=SUFFIXES)


def _exported_rows(database: Db, selection: SelectedResults) -> Iterator[Iterator[Row]]:
    with closing(stream_results(database, selection)) as rows:  # a cancelled download would keep its connection
        yield rows


@router.get("/export.{extension}")
def export(rows: Annotated[Iterator[Row], Depends(_exported_rows)], extension: str) -> Response:
    return download(rows, COLUMNS, "results", extension)


@router.get("/results/{number}")
def result(request: Request, database: Db, number: int) -> Response:
    row = found(get_result(database, number))
    comparison = compare_with_template(row["tree"], row["topic"], row["template"])
    offers = (offer | {"topic": row["topic"], "seeds": [offer["seed"]]} for offer in row["offers"])
    row["offers"] = list(with_names(database, offers))
    examples = example_arguments(row["description"])
    return render(request, "result.html", result=row, comparison=comparison, examples=examples)
