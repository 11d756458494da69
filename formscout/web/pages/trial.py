"""Try a page: the verdict and the blocks of HTML that is pasted or uploaded. Nothing is stored or fetched."""

import re
from typing import Any

from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response

from crawler.home import learned_topics
from formscout.inputs.mhtml import saved_page
from formscout.web.comparison import compare_with_template
from formscout.web.outline import outline
from formscout.web.rendering import render
from recognition.blocks import Block, page_tree
from recognition.errors import InputError
from recognition.judge import judge
from recognition.page import MAX_PAGE_BYTES, parse_page
from recognition.topics.folder import load_topic, topic_names

router = APIRouter()
DEFAULT_TOPIC = "ticketing"
MAX_SHOWN_BLOCKS = 300
_ONLY_AN_ADDRESS = re.compile(r"\s*(?:https?://|www\.)[^\s<]+\s*", re.IGNORECASE)


@router.get("/try")
def blank(request: Request) -> Response:
    return _show(request, DEFAULT_TOPIC, "")


@router.post("/try")
async def submit(request: Request) -> Response:
    # Read here, since FastAPI's own reading allows a pasted text only 1 MiB.
    async with request.form(max_files=1, max_fields=4, max_part_size=2 * MAX_PAGE_BYTES) as form:
        topic, pasted, file = str(form.get("topic", DEFAULT_TOPIC)), str(form.get("html", "")), form.get("file")
        if isinstance(file, UploadFile) and file.filename:
            return await run_in_threadpool(_answer, request, topic, await file.read(), file.filename)
    return await run_in_threadpool(_answer, request, topic, pasted, None)


def _answer(request: Request, topic: str, content: bytes | str, file_name: str | None) -> Response:
    pasted = content if isinstance(content, str) else ""
    try:
        return _show(request, topic, pasted, trial=_examine(content, topic) | {"file_name": file_name})
    except InputError as error:
        return _show(request, topic, pasted, problem=str(error))


def _examine(content: bytes | str, topic_name: str) -> dict[str, Any]:
    if content == "":
        raise InputError("Paste some HTML, or choose a file.")
    if isinstance(content, str) and _ONLY_AN_ADDRESS.fullmatch(content):
        raise InputError("That is an address. Paste the page's HTML, or run “formscout classify URL”.")
    topic = load_topic(topic_name, learned_topics())
    page = parse_page(content) if isinstance(content, str) else saved_page("", content).page()
    verdict = judge(page, topic)
    forms = [
        (form, outline(page, form), compare_with_template(form.tree, topic.name, form.template))
        for form in verdict.forms or filter(None, [verdict.best])
    ]
    tree = page_tree(page)
    return {"title": page.title, "verdict": verdict, "forms": forms, "tree": tree, "is_cut": _cut_short(tree)}


def _cut_short(tree: Block) -> bool:
    """Drop the blocks that are too many to show, the deepest first. Gives whether there were any."""
    kept, is_cut = [tree], False
    for block in kept:
        room = MAX_SHOWN_BLOCKS + 1 - len(kept)
        is_cut |= len(block.children) > room
        del block.children[room:]
        kept += block.children
    return is_cut


def _show(
    request: Request, topic: str, pasted: str, trial: dict[str, Any] | None = None, problem: str | None = None
) -> Response:
    choices = {"topic": topic, "topics": topic_names(learned_topics()), "max_bytes": MAX_PAGE_BYTES}
    return render(request, "try.html", 400 if problem else 200, pasted=pasted, trial=trial, problem=problem, **choices)
