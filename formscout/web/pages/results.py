"""The list of results, its exports, and each result's own page."""

from contextlib import closing

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from formscout.output.exporting import result_columns
from formscout.web.calling import call_form
from formscout.web.downloads import download
from formscout.web.drawings import compare_with_template
from formscout.web.parameters import Cleanup, Db, Paging, SelectedResults, TypedResults
from formscout.web.rendering import found, render
from recognition.errors import InputError
from recognition.forms.places import places_of
from storage.export import ExportTable
from storage.queries.results import get_result, search_results, stream_results
from storage.queries.selection import Selection

router = APIRouter()


@router.get("/results")
def results(request: Request, database: Db, typed: TypedResults, window: Paging) -> Response:
    """A filter that cannot be used is shown again as it was typed, with the reason."""
    selection, problem = (Selection(), typed) if isinstance(typed, InputError) else (typed, None)
    page, tally = search_results(database, selection, window)
    values = {"page": page, "tally": tally, "selection": selection, "problem": problem}
    return render(request, "results.html", 400 if problem else 200, **values)


@router.get("/export.{extension}")
def export(database: Db, selection: SelectedResults, cleanup: Cleanup, extension: str) -> Response:
    rows = cleanup.enter_context(closing(stream_results(database, selection)))
    return download([ExportTable(rows, result_columns(database, selection))], "results", extension)


@router.get("/results/{number}")
def result(request: Request, database: Db, number: int) -> Response:
    row = found(get_result(database, number))
    comparison = compare_with_template(row["tree"], row["topic"], row["template"])
    call = call_form(row, request.query_params) if row["description"] else None
    places = list(dict.fromkeys(place.name for place in places_of(row["description"])))
    return render(request, "result.html", result=row, comparison=comparison, call=call, places=places)
