"""Formscout's optional extras: whether one is installed, and the message when it is not."""

from importlib.util import find_spec

from recognition.errors import InputError

_MODULES = {
    "cluster": "celery",
    "notify": "apprise",
    "plot": "matplotlib",
    "postgres": "psycopg",
    "render": "playwright",
}


def has_extra(extra: str) -> bool:
    """Return whether `extra` is installed, without importing it."""
    return find_spec(_MODULES[extra]) is not None


def missing_extra(extra: str, needed_by: str) -> str:
    return f"{needed_by} needs Formscout's `{extra}` extra, which is not installed"


def require_extra(extra: str, needed_by: str) -> None:
    """Raise InputError unless `extra` is installed. `needed_by` begins the message, as in "a plot"."""
    if not has_extra(extra):
        raise InputError(missing_extra(extra, needed_by))
