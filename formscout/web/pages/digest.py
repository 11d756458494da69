"""The digest as a page and as an Atom feed, and the interests that the reader teaches it."""

from dataclasses import replace
from typing import Annotated
from uuid import NAMESPACE_URL, uuid5

from fastapi import APIRouter, Depends, Form, HTTPException, Query
from pydantic import Json
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from formscout.digest import feedback
from formscout.digest.options import typed_site
from formscout.digest.ranking import MAX_DIGEST
from formscout.digest.reading import DigestFilter, digest_page
from formscout.inputs.dates import parse_moment
from formscout.web.feeds import FEED_ENTRIES, render_feed
from formscout.web.parameters import Db, FormText, Paging, Profile, TopicName
from formscout.web.rendering import found, is_web_address, link, render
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
        profiles=feedback.profiles(database),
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
    item = found(feedback.find_item(database, dislike or restore or mute or unmute or 0))
    if dislike or restore:
        feedback.set_disliked(database, profile, item, bool(dislike))
    elif mute:
        feedback.mute(database, profile, [item["site"]])
    else:
        feedback.unmute(database, profile, [item["site"]])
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
    url = feedback.open_item(database, profile, number)
    return RedirectResponse(found(url if is_web_address(url) else None), 303)


@router.get("/interests")
def interests(request: Request, database: Db, profile: Profile) -> Response:
    reader = feedback.load_reader(database, profile)
    return render(request, "interests.html", history=reader, profile=profile, profiles=feedback.profiles(database))


@router.post("/interests")
def forget(request: Request, database: Db, profile: Profile, branch: Annotated[Json[list[str]], Form()]) -> Response:
    feedback.forget(database, profile, branch)
    return RedirectResponse(link(request), 303)


@router.post("/interests/unmute")
def unmute(request: Request, database: Db, profile: Profile, site: FormText) -> Response:
    feedback.unmute(database, profile, [site])
    return RedirectResponse(link(request, "/interests"), 303)


@router.post("/interests/restore")
def restore(request: Request, database: Db, profile: Profile, url: FormText = "", title: FormText = "") -> Response:
    feedback.forget_dislike(database, profile, url or None, title)
    return RedirectResponse(link(request, "/interests"), 303)
