"""The doubtful pages, shown one at a time to be marked."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Form
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from crawler.monitor.settle import refresh_stale
from formscout.web.marking import judge_again, mark, with_current_score
from formscout.web.outline import outline
from formscout.web.parameters import Db, Paging
from formscout.web.rendering import found, render
from recognition.errors import InputError
from recognition.forms.signature import is_page
from recognition.verdict import Signature
from storage.database import Database
from storage.queries.paging import Row
from storage.queries.results import get_result
from storage.reviews import get_review, page_of_marks, reject_result, review_progress, waiting_reviews

router = APIRouter()
_UPCOMING = 8
_MARKS = {"right": True, "wrong": False, "undo": None}


@router.get("/review")
def first(request: Request, database: Db, marked: int = 0) -> Response:
    waiting = waiting_reviews(database, 1)
    return _show(request, database, get_review(database, waiting[0]["id"]) if waiting else None, marked)


@router.get("/review/marked")
def marks(request: Request, database: Db, window: Paging, marked: int = 0) -> Response:
    page, last = page_of_marks(database, window), get_review(database, marked)
    page = replace(page, rows=[with_current_score(database, row) for row in page.rows])
    return render(request, "marks.html", page=page, progress=review_progress(database), last=last)


@router.get("/review/{number}")
def one(request: Request, database: Db, number: int, marked: int = 0) -> Response:
    return _show(request, database, found(get_review(database, number)), marked)


@router.post("/review/{number}")
def answer(database: Db, number: int, answer: Annotated[Literal["right", "wrong", "undo"], Form()]) -> Response:
    review = found(get_review(database, number))
    _unlearn(database, review, _MARKS[answer])
    mark(database, found(get_review(database, number)), _MARKS[answer])
    if answer == "undo":
        return RedirectResponse(f"/review/{number}" if review["html"] else "/review/marked", 303)
    following = waiting_reviews(database, 1, after=review)
    path = f"/review/{following[0]['id']}" if following else "/review"
    return RedirectResponse(f"{path}?marked={number}", 303)


@router.post("/results/{number}/reject")
def reject(database: Db, number: int) -> Response:
    found(get_result(database, number))
    review_id = found(reject_result(database, number))
    refresh_stale(database)
    return RedirectResponse(f"/review/marked?marked={review_id}", 303)


def _unlearn(database: Database, review: Row, new_mark: bool | None) -> None:
    if review["has_form"] is not None:
        from formscout.teaching.marks import unlearn  # the trainer is slow to import

        unlearn(database, review["topic"], review["id"], new_mark)


def _show(request: Request, database: Database, review: Row | None, marked: int) -> Response:
    judged = None
    with suppress(InputError):  # a page that cannot be drawn can still be looked at and marked
        judged = judge_again(review) if review else None
    return render(
        request,
        "review.html",
        review=review and with_current_score(database, review),
        is_page=review and is_page(Signature(**review["signature"])),
        found=judged and judged.form,
        pieces=outline(judged.page, judged.form, judged.topic) if judged else [],
        upcoming=[with_current_score(database, row) for row in waiting_reviews(database, _UPCOMING, after=review)],
        progress=review_progress(database),
        last=get_review(database, marked),
    )
