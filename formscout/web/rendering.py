"""Templates, and the few functions that they call. Whatever they print is escaped."""

from datetime import datetime
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from formscout.output.terminal import printable
from formscout.web.commands import command_line
from formscout.web.current_reader import READER_COOKIE, chosen_reader, reader_link
from formscout.web.translation import LANGUAGE_COOKIE, LANGUAGES, Translator, language_of, translator
from storage.crawl.offers import SELLS

T = TypeVar("T")
_YEAR = 365 * 24 * 3600
_PLACE = ("after", "before", "marked")
_NOT_CARRIED_OVER = {*_PLACE, "lang", "by", "open"}


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    reply = HTMLResponse(fill(request, template, **values), status)
    if (chosen := request.query_params.get("lang")) in LANGUAGES:
        reply.set_cookie(LANGUAGE_COOKIE, chosen, max_age=_YEAR)
    if reader := chosen_reader(request):
        reply.set_cookie(READER_COOKIE, quote(reader), max_age=_YEAR, httponly=True)
    return reply


def fill(request: Request, template: str, **values: Any) -> str:
    words = translator(language_of(request))
    helpers = {
        "_": words.gettext,
        "ngettext": words.ngettext,
        "name_of": words.name_of,
        "in_words": words.event_in_words,
        "reason_in_words": words.reason_in_words,
        "explain": words.explain,
        "retell": words.retell,
        "link": partial(link, request),
        "same_page": partial(same_page, request),
        "reader_link": partial(reader_link, request),
        "command_line": partial(command_line, request.app.state.database),
    }
    return _environment.get_template(template).render(request=request, lang=words.language, **helpers, **values)


def refusal(request: Request, status: int, message: str, /, **values: object) -> Response:
    return _refusal(request, status, _translator_for(request).gettext(message, **values))


def too_large(request: Request, limit: int) -> Response:
    return refusal(
        request, 413, "That is too large. The limit is {size} MiB.", size=limit // 2**20 or round(limit / 2**20, 2)
    )


def failure(request: Request, status: int, error: Exception, summary: str) -> Response:
    return _refusal(request, status, _translator_for(request).explain(error, summary))


def _refusal(request: Request, status: int, message: str) -> Response:
    if _is_api(request):
        return JSONResponse({"detail": printable(message)}, status)
    return render(request, "refusal.html", status, code=status, message=printable(message))


def _is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/api/"))


def _translator_for(request: Request) -> Translator:
    return translator("en" if _is_api(request) else language_of(request))


def see_other(address: str) -> HTTPException:
    """A redirect that a dependency can raise."""
    headers = {"Location": address}
    return HTTPException(303, headers=headers)


def found(thing: T | None) -> T:
    if thing is None:
        raise HTTPException(404)
    return thing


def link(request: Request, path: str | None = None, /, **changes: Any) -> str:
    """The first page of this list, or of the one at `path`, with some parameters changed. None removes one."""
    dropped = _NOT_CARRIED_OVER | changes.keys()
    kept = [(name, value) for name, value in request.query_params.multi_items() if value and name not in dropped]
    query = urlencode(kept + [(name, value) for name, value in changes.items() if value], doseq=True)
    # A path of two slashes would name another host.
    return "/" + (path or request.scope["path"]).lstrip("/\\ \t\r\n") + (f"?{query}" if query else "")


def same_page(request: Request, /, **changes: Any) -> str:
    """This very page of a list, with some parameters changed."""
    place = {name: request.query_params.get(name) for name in (*_PLACE, "by")}
    return link(request, **place | changes)


def is_web_address(url: object) -> bool:
    return isinstance(url, str) and url.lower().startswith(("http://", "https://"))


def _readable_address(url: str) -> str:
    text = unquote(url)
    return printable(url if "\ufffd" in text else text).removeprefix("https://").removesuffix("/")


def _local(moment: datetime, with_time: bool = True) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M" if with_time else "%Y-%m-%d")


def _duration(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


_environment = Environment(
    loader=PackageLoader(__package__, "jinja"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals["SELLS"] = SELLS
_environment.tests["web_address"] = is_web_address
_environment.filters |= {
    "address": _readable_address,
    "local": _local,
    "moment": datetime.fromisoformat,
    "duration": _duration,
    "number": "{:,}".format,
    "score": "{:.2f}".format,
}
