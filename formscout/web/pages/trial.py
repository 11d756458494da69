"""Try a page: the verdict and the blocks of HTML that is pasted or uploaded. Nothing is stored or fetched."""

import re
from base64 import b64decode, b64encode
from typing import Any

from fastapi import APIRouter, HTTPException
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response

from crawler.home import learned_topics
from crawler.options import CrawlOptions
from formscout.web.rendering import render, too_large
from formscout.web.trying import MAX_PAGES, Upload, try_pages
from recognition.errors import InputError
from recognition.page import MAX_PAGE_BYTES
from recognition.topics.folder import topic_names

router = APIRouter()
_ONLY_AN_ADDRESS = re.compile(r"(?:https?://|www\.)[^\s<]+", re.IGNORECASE)


@router.get("/try")
def blank(request: Request) -> Response:
    return _show(request, CrawlOptions.topic, "", [])


@router.post("/try")
async def submit(request: Request) -> Response:
    # Read here, since FastAPI's own reading allows a pasted text only 1 MiB.
    async with request.form(max_files=MAX_PAGES, max_part_size=2 * MAX_PAGE_BYTES) as form:
        topic, pasted = str(form.get("topic", CrawlOptions.topic)), str(form.get("html", ""))
        files = [file for file in form.getlist("file") if isinstance(file, UploadFile)]
        uploads = [Upload(file.filename, await file.read()) for file in files if file.filename]
        if not uploads and not pasted.strip():
            uploads = _sent_again(form)
    if sum(len(upload.content) for upload in uploads) > MAX_PAGE_BYTES:
        return too_large(request, MAX_PAGE_BYTES)
    return await run_in_threadpool(_answer, request, topic, pasted, uploads)


def _sent_again(form: FormData) -> list[Upload]:
    """A reply carries its files in hidden fields, so that they outlast a change of topic or language."""
    try:
        kept = zip(form.getlist("kept_name"), form.getlist("kept"), strict=True)
        return [Upload(str(name), b64decode(str(content))) for name, content in kept]
    except ValueError:
        raise HTTPException(400, "Choose the file again.") from None


def _answer(request: Request, topic: str, pasted: str, uploads: list[Upload]) -> Response:
    text = pasted.strip()
    if not text and not uploads and "lang" in request.query_params:
        return _show(request, topic, pasted, uploads)
    if not uploads and _ONLY_AN_ADDRESS.fullmatch(text):
        return _show(request, topic, pasted, uploads, 400, address=text if "://" in text else f"https://{text}")
    try:
        return _show(request, topic, pasted, uploads, trial=try_pages(topic, pasted, uploads))
    except InputError as error:
        return _show(request, topic, pasted, uploads, 400, problem=error)


def _show(
    request: Request, topic: str, pasted: str, uploads: list[Upload], status: int = 200, **outcome: Any
) -> Response:
    return render(
        request,
        "try.html",
        status,
        topic=topic,
        topics=topic_names(learned_topics()),
        max_bytes=MAX_PAGE_BYTES,
        pasted=pasted,
        kept=[(upload.name, b64encode(upload.content).decode()) for upload in uploads],
        **{"trial": None, "problem": None, "address": None} | outcome,
    )
