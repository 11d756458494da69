"""The digest as a page and as an Atom feed, and the interests that the reader teaches it."""

from dataclasses import replace
from typing import Annotated
from uuid import NAMESPACE_URL, uuid5

from fastapi import APIRouter, Depends, Form, HTTPException, Query
from pydantic import Json
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from formscout.digest.ranked_list import DigestFilter, digest_page, typed_site
from formscout.digest.stories import MAX_DIGEST, Reader
from formscout.inputs.moments import parse_moment
from formscout.web.downloads import FEED_ENTRIES, render_feed
from formscout.web.parameters import Db, FormText, Paging, Profile, TopicName
from formscout.web.rendering import found, is_web_address, link, render
from storage.reader.history import History, profile_names
from storage.reader.posts import get_item
from storage.schema import now

router = APIRouter()


def _digest_filter(
    profile: Profile,
    since: Annotated[str, Query(description="A date, or a span such as 30d. Else the last week's unread items.")] = "",
    topic: TopicName = None,
    site: Annotated[str, Query(description="Only this site, even if it is muted.")] = "",
) -> DigestFilter:
    start = parse_moment(since) if since else None
    return DigestFilter(profile, start, topic or None, typed_site(site) if site else None)


SelectedItems = Annotated[DigestFilter, Depends(_digest_filter)]


@router.get("/digest")
def digest(request: Request, database: Db, wanted: SelectedItems, window: Paging) -> Response:
    page = digest_page(database, wanted, window)
    return render(
        request,
        "digest.html",
        page=page,
        is_cut=page.total == MAX_DIGEST,
        site=wanted.site,
        profile=wanted.profile,
        profiles=profile_names(database),
    )


@router.post("/digest")
def give_feedback(
    request: Request,
    database: Db,
    profile: Profile,
    dislike: Annotated[int | None, Form()] = None,
    restore: Annotated[int | None, Form()] = None,
    mute: Annotated[int | None, Form()] = None,
    unmute: Annotated[int | None, Form()] = None,
) -> Response:
    """Each button names its item. The reply leads back to that row, in the list as it was."""
    item = found(get_item(database, dislike or restore or mute or unmute or 0))
    history = History(database, profile)
    if dislike:
        history.mark(item, disliked=True)
    elif restore:
        history.forget_dislike(item["url"], item["title"])
    elif mute:
        history.mute([item["site"]])
    else:
        history.unmute([item["site"]])
    return RedirectResponse(f"{link(request, after=request.query_params.get('after'))}#item-{item['id']}", 303)


@router.get("/digest.atom")
def feed(request: Request, database: Db, wanted: SelectedItems, window: Paging) -> Response:
    page = digest_page(database, wanted, replace(window, limit=FEED_ENTRIES))
    urns = {item.id: uuid5(NAMESPACE_URL, f"{item.url}#{item.id}@{item.first_seen.isoformat()}") for item in page.shown}
    updated = max((item.first_seen for item in page.shown), default=now())
    return render_feed(request, "digest.atom", page=page, profile=wanted.profile, urns=urns, updated=updated)


@router.get("/open/{number}")
def open_item(request: Request, database: Db, profile: Profile, number: int) -> Response:
    """The address comes from the database alone, so this cannot be made to lead anywhere else."""
    if request.method == "HEAD" or "prefetch" in request.headers.get("sec-purpose", ""):
        raise HTTPException(403, "Only a click opens an item.")
    item = found(get_item(database, number))
    History(database, profile).mark(item)
    return RedirectResponse(found(item["url"] if is_web_address(item["url"]) else None), 303)


@router.get("/interests")
def interests(request: Request, database: Db, profile: Profile) -> Response:
    reader = Reader.of(History(database, profile))
    return render(request, "interests.html", history=reader, profile=profile, profiles=profile_names(database))


@router.post("/interests")
def forget(request: Request, database: Db, profile: Profile, branch: Annotated[Json[list[str]], Form()]) -> Response:
    History(database, profile).forget(branch)
    return RedirectResponse(link(request), 303)


@router.post("/interests/unmute")
def unmute(request: Request, database: Db, profile: Profile, site: FormText) -> Response:
    History(database, profile).unmute([site])
    return RedirectResponse(link(request, "/interests"), 303)


@router.post("/interests/restore")
def restore(request: Request, database: Db, profile: Profile, url: FormText = "", title: FormText = "") -> Response:
    History(database, profile).forget_dislike(url or None, title)
    return RedirectResponse(link(request, "/interests"), 303)
