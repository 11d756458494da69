"""The digest, and the reader's tree that opening its items teaches."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException
from pydantic import Json
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from formscout.digest import reading
from formscout.inputs.dates import parse_moment
from formscout.web.parameters import Db, Paging, Profile, Since, TopicName
from formscout.web.rendering import found, is_web_address, link, render
from storage.queries.paging import Page, page_of_list

router = APIRouter()


def _digest_page(database: Db, profile: Profile, window: Paging, since: Since = None, topic: TopicName = None) -> Page:
    start = parse_moment(since) if since else None
    entries = reading.digest(database, profile, reading.MAX_DIGEST, start, topic or None, or_earlier=True)
    return page_of_list([vars(entry) for entry in entries], window)


DigestPage = Annotated[Page, Depends(_digest_page)]


@router.get("/digest")
def digest(request: Request, database: Db, profile: Profile, page: DigestPage) -> Response:
    return render(request, "digest.html", page=page, profile=profile, profiles=reading.profiles(database))


@router.get("/open/{number}")
def open_item(request: Request, database: Db, profile: Profile, number: int) -> Response:
    """The address comes from the database alone, so this cannot be made to lead anywhere else."""
    if request.method == "HEAD" or "prefetch" in request.headers.get("sec-purpose", ""):
        raise HTTPException(403, "Only a click opens an item.")
    url = reading.open_item(database, profile, number)
    return RedirectResponse(found(url if is_web_address(url) else None), 303)


@router.get("/interests")
def interests(request: Request, database: Db, profile: Profile) -> Response:
    tree = reading.interest_tree(database, profile)
    return render(request, "interests.html", tree=tree, profile=profile, profiles=reading.profiles(database))


@router.post("/interests")
def forget(request: Request, database: Db, profile: Profile, branch: Annotated[Json[list[str]], Form()]) -> Response:
    reading.forget(database, profile, branch)
    return RedirectResponse(link(request), 303)
