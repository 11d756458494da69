"""The survey: its totals, its crawl, and the report to hand on."""

from dataclasses import replace
from importlib.resources import files
from inspect import signature
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from crawler.home import learned_topics, locks
from formscout.inputs.filters import select_changes, select_results
from formscout.web.overview import overview_of
from formscout.web.pages.sheets import ask_for_sheet
from formscout.web.parameters import Db, KnownTopic, SelectedSites
from formscout.web.rendering import fill, link, render
from recognition.topics.folder import topic_names
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.events import Code
from storage.queries.changes import stream_changes
from storage.queries.paging import Window
from storage.queries.periods import last_run
from storage.schema import now
from storage.sites.listing import SiteFilter, chosen_sheets, page_of_sites, stream_sites, tally_sites

router = APIRouter()
_REPORTED_ROWS = 2000
_OF_RESULTS = {"q", *signature(select_results).parameters} - {"topic"}  # in bookmarks from when they were listed here


def _whole_survey(wanted: SelectedSites) -> SiteFilter:
    return SiteFilter(topic=wanted.topic, sheet=wanted.sheet)


Survey = Annotated[SiteFilter, Depends(_whole_survey)]


@router.get("/")
def survey(request: Request, database: Db, wanted: Survey, by: str = "") -> Response:
    if request.query_params.keys() & _OF_RESULTS:
        return RedirectResponse(f"/results?{request.url.query}", 303)
    topics = _topics_with_rows(database)
    if not topics:
        return ask_for_sheet(request, database)
    if len(topics) > 1 and not wanted.topic:  # so that every link on the page names the topic
        return RedirectResponse(link(request, topic=topics[0], lang=request.query_params.get("lang")), 303)
    topic = wanted.topic or topics[0]
    crawl = request.app.state.crawls.state(topic)  # first: totals that are read later are complete if it has ended
    values = {"topic": topic, "topics": topics, "sheets": chosen_sheets(database, replace(wanted, sheet=None))}
    return render(request, "survey.html", overview=overview_of(database, wanted, by), crawl=crawl, **values)


@router.post("/")
def control_crawl(
    request: Request, topic: KnownTopic, crawl: Annotated[Literal["resume", "again", "stop"], Form()]
) -> Response:
    if crawl == "stop":
        request.app.state.crawls.stop()
    else:
        request.app.state.crawls.start(topic, nightly=crawl == "again")
    return RedirectResponse(link(request), 303)


@router.get("/report.html")
def report(request: Request, database: Db, wanted: Survey, by: str = "") -> Response:
    """One file that needs no server and fetches nothing."""
    last = last_run(database, wanted.topic, Liveness(locks()))
    seeds = {seed for row in stream_sites(database, wanted) for seed in row["seeds"]}
    events = stream_changes(database, select_changes(topic=wanted.topic))
    # What a first crawl finds is new only to us.
    changes = [one for one in events if seeds & set(one["seeds"]) and (last.is_nightly or one["code"] != Code.FOUND)]
    styles = files("formscout.web") / "static"
    text = fill(
        request,
        "report.html",
        overview=overview_of(database, wanted, by),
        sheets=chosen_sheets(database, wanted),
        rows=page_of_sites(database, wanted, Window(_REPORTED_ROWS))[0].rows,
        changes=changes,
        last=last,
        today=now(),
        style="".join((styles / name).read_text("utf-8") for name in ("base.css", "parts.css")),
    )
    return HTMLResponse(text, headers={"Content-Disposition": 'attachment; filename="formscout-report.html"'})


def _topics_with_rows(database: Database) -> list[str]:
    """Return them with the one that has most rows first."""
    totals = {name: tally_sites(database, SiteFilter(topic=name)).total for name in topic_names(learned_topics())}
    return sorted(filter(totals.get, totals), key=lambda name: -totals[name])
