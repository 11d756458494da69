"""The browsers that are signed in. Each has an empty file in the data folder, so that signing out ends it for good."""

import hmac
import secrets
import time
from contextlib import suppress
from pathlib import Path

from crawler.home import home

SESSION_COOKIE = "formscout_session"
SESSION_SECONDS = 30 * 24 * 3600


def open_session(token: str) -> str:
    """Return what a signed-in browser holds in place of the token."""
    cookie = secrets.token_urlsafe(32)
    file = _file(token, cookie)
    file.parent.mkdir(parents=True, exist_ok=True)
    for old in file.parent.iterdir():
        if not _is_fresh(old):
            old.unlink(missing_ok=True)
    file.touch()
    return cookie


def is_session(token: str, cookie: str) -> bool:
    return _is_fresh(_file(token, cookie))


def close_session(token: str, cookie: str) -> None:
    _file(token, cookie).unlink(missing_ok=True)


def _file(token: str, cookie: str) -> Path:
    """Its name does not give the cookie away, and another token ends every session."""
    return home() / "sessions" / hmac.new(token.encode(), cookie.encode(errors="replace"), "sha256").hexdigest()


def _is_fresh(file: Path) -> bool:
    with suppress(OSError):
        return time.time() - file.stat().st_mtime < SESSION_SECONDS
    return False
