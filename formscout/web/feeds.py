"""Atom feeds."""

import re
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from formscout.web.rendering import fill

FEED_ENTRIES = 200
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def render_feed(request: Request, template: str, **values: Any) -> Response:
    text = fill(request, template, origin=str(request.base_url).rstrip("/"), **values)
    return Response(_NOT_IN_XML.sub(" ", text), media_type="application/atom+xml")
