"""The API's OpenAPI description, as a page."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from formscout.web.rendering import render

router = APIRouter()


@router.get("/api")
def guide(request: Request) -> Response:
    return render(request, "api.html", paths=request.app.openapi()["paths"])
