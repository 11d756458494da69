"""The list of sites with its exports and vendors, each row's own page, and the queue of rows to check."""

from contextlib import closing
from dataclasses import replace
from typing import Annotated, Any
from zlib import crc32

from fastapi import APIRouter, Depends, Form, HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from crawler.monitor.correcting import MAX_NOTE_LENGTH, correct, undo_correction
from crawler.monitor.settle import refresh_stale
from formscout.output.answered_sheet import site_tables
from formscout.output.totals import by_vendor
from formscout.web.downloads import download
from formscout.web.parameters import Cleanup, Db, FormText, ListedTopics, Paging, SelectedSites
from formscout.web.rendering import found, link, render, same_page
from formscout.web.translation import language_of, translator
from storage.queries.paging import Row
from storage.sites.listing import SiteFilter, chosen_sheets, page_of_sites, stream_sites, user_headings
from storage.sites.whole import get_site

router = APIRouter()
_UPCOMING = 7


@router.get("/sites")
def sites(request: Request, database: Db, topics: ListedTopics, wanted: SelectedSites, window: Paging) -> Response:
    page, tally = page_of_sites(database, wanted, window)
    if "open" in request.query_params and tally.total == len(page.rows) == 1:  # a link that knows only the address
        return RedirectResponse(f"/sites/{page.rows[0]['id']}", 303)
    sheets = list(dict.fromkeys(sheet.name for sheet in chosen_sheets(database, SiteFilter(topic=wanted.topic))))
    filled = (heading for row in page.rows for heading in row["columns"])
    headings = list(dict.fromkeys([*user_headings(database, wanted), *filled]))
    # The column of names comes first, and need not stand twice.
    naming = next((one for one in headings if all(row["columns"].get(one, "") == row["name"] for row in page.rows)), "")
    values = {"page": page, "tally": tally, "sheets": sheets, "headings": headings, "naming": naming}
    return render(request, "sites.html", wanted=wanted, topics=topics, is_narrowed=_is_narrowed(wanted), **values)


@router.get("/sites/vendors")
def vendors(request: Request, database: Db, wanted: SelectedSites) -> Response:
    platforms = by_vendor(database, wanted)
    return render(request, "vendors.html", platforms=platforms, is_narrowed=_is_narrowed(wanted))


@router.get("/sites/export.{extension}")
def export(request: Request, database: Db, wanted: SelectedSites, cleanup: Cleanup, extension: str) -> Response:
    rows = cleanup.enter_context(closing(stream_sites(database, wanted)))
    tables = site_tables(database, wanted, rows, f".{extension}", translator(language_of(request)))
    return download(tables, "sites", extension)


@router.get("/sites/{number}")
def site(request: Request, database: Db, number: int) -> Response:
    refresh_stale(database)
    crawl = request.app.state.crawls.state(found(get_site(database, number))["topic"])
    # Read after the crawl's state, so that the row is complete if that has ended.
    return _show(request, "site.html", site=found(get_site(database, number)), crawl=crawl)


@router.get("/check")
def check(request: Request, database: Db, wanted: SelectedSites, window: Paging, marked: int = 0) -> Response:
    """Show the first row to check behind the cursor. After the last, the queue goes round."""
    doubtful = replace(wanted, check=True)
    first, tally = page_of_sites(database, doubtful, replace(window, limit=1))
    if tally.total and not first.rows:
        return RedirectResponse(link(request, marked=marked), 303)
    upcoming = page_of_sites(database, doubtful, replace(window, limit=_UPCOMING + 1))[0].rows[1:]
    row = get_site(database, first.rows[0]["id"]) if first.rows else None
    values = {"left": tally.total, "skip": first.next, "upcoming": upcoming, "last": get_site(database, marked)}
    return _show(request, "check.html", site=row, **values)


def _meant_row(database: Db, row: Annotated[int, Form()], key: Annotated[int, Form()]) -> Row:
    """Rows get new ids when their sheet is edited, so a page that was open meanwhile may name another row."""
    meant = get_site(database, row)
    if meant is None or _key_of(meant) != key:
        raise HTTPException(409, "The sheet has changed since this page was shown. Nothing was changed.")
    return meant


MeantRow = Annotated[Row, Depends(_meant_row)]


@router.post("/check")
@router.post("/sites/{number}")
def answer(request: Request, database: Db, row: MeantRow, sells: FormText, note: FormText = "") -> Response:
    if sells == "undo":
        undo_correction(database, row["id"])
    else:
        correct(database, row["id"], sells, note)
    return RedirectResponse(same_page(request, marked=row["id"]), 303)


@router.post("/sites/{number}/crawl")
def read_again(request: Request, row: MeantRow) -> Response:
    if row["seeds"]:
        request.app.state.crawls.start(row["topic"], only=row["seeds"])
    return RedirectResponse(f"/sites/{row['id']}", 303)


def _is_narrowed(wanted: SiteFilter) -> bool:
    return wanted != SiteFilter(topic=wanted.topic)


def _key_of(row: Row) -> int:
    return crc32(ascii([row["topic"], row["name"], row["seeds"]]).encode())


def _show(request: Request, template: str, **values: Any) -> Response:
    return render(request, template, key_of=_key_of, note_length=MAX_NOTE_LENGTH, **values)
