"""The survey: its totals, its crawl, and the report to hand on."""

from dataclasses import replace
from importlib.resources import files
from inspect import signature
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from crawler.home import locks
from crawler.options import CrawlOptions
from formscout.inputs.filters import select_changes, select_results
from formscout.web.overview import overview_of
from formscout.web.pages.sheets import ask_for_sheet
from formscout.web.parameters import Db, KnownTopic, ListedTopics, SelectedSites
from formscout.web.rendering import fill, link, render, see_other
from storage.crawl.liveness import Liveness
from storage.events import Code
from storage.queries.changes import stream_changes
from storage.queries.paging import Window
from storage.queries.runs import last_run
from storage.schema import now
from storage.sites.listing import SiteFilter, chosen_sheets, page_of_sites, seeds_of_sites

router = APIRouter()
_REPORTED_ROWS = 2000


def _whole_survey(wanted: SelectedSites) -> SiteFilter:
    return SiteFilter(topic=wanted.topic, sheet=wanted.sheet)


Survey = Annotated[SiteFilter, Depends(_whole_survey)]


def _lead_on_old_bookmark(request: Request) -> None:
    """The results were listed at this address once."""
    if request.query_params.keys() & {"q", *signature(select_results).parameters} - {"topic"}:
        raise see_other(f"/results?{request.url.query}")


@router.get("/", dependencies=[Depends(_lead_on_old_bookmark)])
def survey(request: Request, database: Db, topics: ListedTopics, wanted: Survey, by: str = "") -> Response:
    if not topics:
        return ask_for_sheet(request, database)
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
def report(request: Request, database: Db, topics: ListedTopics, wanted: Survey, by: str = "") -> Response:
    """One file that needs no server and fetches nothing."""
    last = last_run(database, wanted.topic, Liveness(locks()))
    seeds = seeds_of_sites(database, wanted)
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
        topic=wanted.topic or next(iter(topics), CrawlOptions.topic),
        today=now(),
        style="".join((styles / name).read_text("utf-8") for name in ("base.css", "parts.css")),
    )
    return HTMLResponse(text, headers={"Content-Disposition": 'attachment; filename="formscout-report.html"'})
