"""Replies that are no pages: a list as a file to download, or as an Atom feed."""

import re
from collections.abc import Iterable
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from formscout.output.exporting import export_chunks
from formscout.web.rendering import fill, found
from storage.export import ExportTable

FEED_ENTRIES = 200
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def download(tables: Iterable[ExportTable], name: str, extension: str) -> Response:
    media_type = found(_MEDIA_TYPES.get(extension))
    headers = {"Content-Disposition": f'attachment; filename="formscout-{name}.{extension}"'}
    return StreamingResponse(export_chunks(tables, f".{extension}"), headers=headers, media_type=media_type)


def render_feed(request: Request, template: str, **values: Any) -> Response:
    text = fill(request, template, origin=str(request.base_url).rstrip("/"), **values)
    return Response(_NOT_IN_XML.sub(" ", text), media_type="application/atom+xml")
