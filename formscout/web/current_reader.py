"""Which reader a request is from. A browser keeps the one that it chose last, in a cookie."""

from urllib.parse import unquote, urlencode

from starlette.requests import Request

from recognition.errors import InputError
from storage.reader.history import DEFAULT_PROFILE, profile_name

READER_COOKIE = "formscout_reader"


def chosen_reader(request: Request) -> str | None:
    """The reader that the address names, if it names a valid one."""
    return _valid(request.query_params.get("profile", ""))


def remembered_reader(request: Request) -> str:
    """The API and the feeds have no memory, so that one address gives everyone the same rows."""
    path = request.scope["path"]
    if path.startswith("/api/") or path.endswith(".atom"):
        return DEFAULT_PROFILE
    return _valid(unquote(request.cookies.get(READER_COOKIE, ""))) or DEFAULT_PROFILE


def reader_link(request: Request, path: str) -> str:
    """The link names the reader, so that it holds when another tab chooses someone else."""
    reader = chosen_reader(request) or remembered_reader(request)
    if reader == DEFAULT_PROFILE and not chosen_reader(request):
        return path
    return f"{path}?{urlencode({'profile': reader})}"


def _valid(name: str) -> str | None:
    try:
        return profile_name(name)
    except InputError:
        return None
