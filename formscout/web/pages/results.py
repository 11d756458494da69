"""The list of results, its exports, and each result's own page."""

from collections.abc import Iterator
from contextlib import closing
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from formscout.output.exporting import SUFFIXES, can_write, export_chunks
from formscout.web.comparison import compare_with_template
from formscout.web.parameters import Db, Paging, SelectedResults
from formscout.web.rendering import found, render
from storage.queries.paging import Row, Window
from storage.queries.results import COLUMNS, get_result, search_results, stream_results
from storage.queries.runs import page_of_runs

router = APIRouter()
_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".jsonl": "application/jsonl",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@router.get("/")
def results(request: Request, database: Db, selection: SelectedResults, window: Paging) -> Response:
    page, tally = search_results(database, selection, window)
    if not selection.is_narrowed() and not tally.facets["status"]:
        last_runs = page_of_runs(database, None, Window(1)).rows
        return render(request, "no_results.html", run=next(iter(last_runs), None))
    exports = [suffix for suffix in SUFFIXES if can_write(suffix)]
    return render(request, "results.html", page=page, tally=tally, selection=selection, exports=exports)


def _exported_rows(database: Db, selection: SelectedResults) -> Iterator[Iterator[Row]]:
    with closing(stream_results(database, selection)) as rows:  # a cancelled download would keep its connection
        yield rows


@router.get("/export.{extension}")
def export(rows: Annotated[Iterator[Row], Depends(_exported_rows)], extension: str) -> Response:
    suffix = f".{extension}"
    if suffix not in SUFFIXES or not can_write(suffix):
        raise HTTPException(404)
    headers = {"Content-Disposition": f'attachment; filename="formscout-results{suffix}"'}
    chunks = export_chunks(rows, COLUMNS, suffix)
    return StreamingResponse(chunks, headers=headers, media_type=_MEDIA_TYPES[suffix])


@router.get("/results/{number}")
def result(request: Request, database: Db, number: int) -> Response:
    row = found(get_result(database, number))
    comparison = compare_with_template(row["tree"], row["topic"], row["template"])
    return render(request, "result.html", result=row, comparison=comparison)
