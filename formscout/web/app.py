"""The application: its routes, its guard, and how errors are answered."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from formscout.web import api
from formscout.web.access import Access
from formscout.web.crawls import Crawls
from formscout.web.pages import changes, digest, results, review, runs, sheets, sign_in, sites, survey, trial
from formscout.web.rendering import failure, refusal
from formscout.web.request_checks import Guard
from formscout.web.translation import N_
from recognition.errors import InputError
from storage.database import Database
from storage.errors import StorageError
from storage.queries.paging import BadCursor

_PAGES = (survey, sheets, results, sites, changes, runs, digest, review, trial, sign_in)
# By pydantic's type of error, whose own messages do not name the value.
_BAD_VALUES = {
    "int_parsing": N_("{name} must be a whole number"),
    "float_parsing": N_("{name} must be a number"),
    "bool_parsing": N_("{name} must be true or false"),
    "greater_than_equal": N_("{name} must be {ge} or more"),
    "less_than_equal": N_("{name} can be {le} at most"),
    "enum": N_("{name} must be one of {expected}"),
    "missing": N_("{name} is missing"),
}


def create_app(database: Database, access: Access) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from another host.
    app = FastAPI(title="Formscout", version=version("formscout"), docs_url=None, redoc_url=None, lifespan=_lifespan)
    app.state.database = database
    app.state.access = access
    app.state.crawls = Crawls(database)
    app.add_middleware(Guard, access=access)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.include_router(api.router)
    for module in _PAGES:
        app.include_router(module.router, include_in_schema=False)
    for kind in (HTTPException, RequestValidationError, InputError, BadCursor, StorageError):
        app.add_exception_handler(kind, _explain)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.crawls.stop()


def _explain(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException(status_code=404):
            return refusal(request, 404, "There is nothing at this address.")
        case HTTPException(status_code=303):
            return Response(status_code=303, headers=error.headers)
        case HTTPException():
            reply = refusal(request, error.status_code, error.detail)
            reply.headers.update(error.headers or {})
            return reply
        case RequestValidationError():
            first = error.errors()[0]
            message = _BAD_VALUES.get(first["type"], N_("{name} cannot be used: {detail}"))
            return refusal(request, 400, message, name=first["loc"][-1], detail=first["msg"], **first.get("ctx", {}))
        case StorageError():
            return failure(request, 503, error, N_("The database cannot be used"))
    return failure(request, 400, error, N_("A value in the request cannot be used"))
