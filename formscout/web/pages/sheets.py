"""Adding a sheet: it is uploaded or pasted, shown as it was read, and then crawled."""

from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Query
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from crawler.home import learned_topics
from crawler.monitor.settle import refresh_stale
from crawler.options import CrawlOptions
from crawler.seeds.formats import MAX_FILE_BYTES
from crawler.seeds.remembering import forget_sheet
from crawler.seeds.seed_lists import SeedList
from formscout.web import uploads
from formscout.web.parameters import Db, FormText, KnownTopic
from formscout.web.rendering import found, render
from recognition.errors import InputError
from recognition.topics.folder import topic_names
from storage.schema import now
from storage.sites.rows import list_sheets

router = APIRouter()
_SHOWN_ROWS = 6


def _waiting(key: str) -> Path:
    return found(uploads.waiting_upload(key))


WaitingFile = Annotated[Path, Depends(_waiting)]


@router.get("/sheets")
def sheets(request: Request, database: Db) -> Response:
    return ask_for_sheet(request, database)


def ask_for_sheet(request: Request, database: Db, pasted: str = "", problem: InputError | None = None) -> Response:
    with database.read() as connection:
        known = list_sheets(connection, None)
    values = {"sheets": known, "pasted": pasted, "problem": problem, "max_bytes": MAX_FILE_BYTES}
    return render(request, "sheets.html", 400 if problem else 200, **values)


@router.post("/sheets")
async def upload(request: Request, database: Db) -> Response:
    # Read here, since FastAPI's own reading allows a pasted text only 1 MiB.
    async with request.form(max_files=1, max_part_size=MAX_FILE_BYTES) as form:
        file, pasted = form.get("file"), str(form.get("pasted", ""))
        if isinstance(file, UploadFile) and file.filename:
            name, content = file.filename, await file.read()
        else:
            name, content = f"pasted {now().astimezone():%Y-%m-%d %H.%M.%S}.txt", pasted.encode("utf-8-sig", "replace")
    try:
        if not (pasted.strip() or (isinstance(file, UploadFile) and file.filename)):
            raise InputError("Choose a file, or paste some addresses.")
        key = await run_in_threadpool(uploads.keep_upload, name, content)
    except InputError as problem:
        return await run_in_threadpool(ask_for_sheet, request, database, pasted, problem)
    return RedirectResponse(f"/sheets/{key}", 303)


@router.post("/sheets/remove")
def remove(database: Db, topic: FormText, name: FormText) -> Response:
    with database.write() as connection:
        found(forget_sheet(connection, topic, name))
    refresh_stale(database)
    return RedirectResponse("/sheets", 303)


@router.get("/sheets/{key}")
def preview(
    request: Request, database: Db, file: WaitingFile, column: Annotated[list[str] | None, Query()] = None
) -> Response:
    problem = None
    try:
        sheet = uploads.read_upload(file, column or ())
    except InputError as error:
        sheet, problem = uploads.read_upload(file), error
    with database.read() as connection:
        is_known = str(uploads.stored_upload(file)) in (old.path for old in list_sheets(connection, None))
    topics = sorted(topic_names(learned_topics()), key=lambda name: name != CrawlOptions.topic)
    values = {"sheet": sheet, "problem": problem, "is_known": is_known, "topics": topics}
    return render(request, "sheet_preview.html", **values, **_first_rows(sheet))


@router.post("/sheets/{key}")
def accept(
    request: Request,
    database: Db,
    file: WaitingFile,
    topic: KnownTopic,
    column: Annotated[list[str] | None, Form()] = None,
) -> Response:
    uploads.accept_upload(database, file, topic, column or ())
    request.app.state.crawls.start(topic)
    return RedirectResponse(f"/?topic={topic}", 303)


@router.post("/sheets/{key}/discard")
def discard(file: WaitingFile) -> Response:
    uploads.discard_upload(file)
    return RedirectResponse("/sheets", 303)


def _first_rows(sheet: SeedList) -> dict[str, Any]:
    """Return the rows to show of each worksheet: its first, and its first without an address. And count them all."""
    shown: dict[tuple[str | None, bool], list[Any]] = defaultdict(list)
    total = lacking = 0
    for row in sheet.rows:
        total, lacking = total + 1, lacking + (not row.seeds)
        if len(alike := shown[row.worksheet, bool(row.seeds)]) < _SHOWN_ROWS:
            alike.append(row)
    return {"rows": sorted(chain(*shown.values()), key=lambda row: row.line), "total": total, "lacking": lacking}
