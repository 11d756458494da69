"""Who may use the server, and under which names."""

import hmac
import re
import secrets
import socket
import time
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Self

from starlette.requests import Request

from crawler.home import home
from recognition.errors import InputError

MIN_TOKEN_LENGTH = 16
SESSION_COOKIE = "formscout_session"
SESSION_SECONDS = 30 * 24 * 3600
_HOST_HEADER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")


def is_loopback(address: str) -> bool:
    return _is_address(address) and ip_address(address).is_loopback


@dataclass(frozen=True)
class Access:
    """The token that visitors must give, and the host names that the server answers to."""

    token: str | None = None
    names: frozenset[str] = frozenset()
    public: bool = False  # listening beyond loopback

    @classmethod
    def for_server(cls, host: str, address: str, token: str | None, names: Sequence[str]) -> Self:
        public = not is_loopback(address)
        if token is None and (public or names):
            reached = host if public else names[0]
            raise InputError(f"others can reach {reached}, so it needs a token: set FORMSCOUT_TOKEN or give --token")
        if token is not None and not re.fullmatch(rf"[!-~]{{{MIN_TOKEN_LENGTH},}}", token):
            raise InputError(f"the token must be {MIN_TOKEN_LENGTH} or more ASCII characters, without spaces")
        known = {host.lower(), socket.gethostname().lower()} if public else {host.lower()}
        for name in names:
            if not (bare := _host_name(name)):
                raise InputError(f"'{name}' is not a host name such as forms.example.org")
            known.add(bare)
        return cls(token, frozenset(known), public)

    def answers_to(self, host_header: str) -> bool:
        """Any other name may be one that a stranger's site has pointed at this machine."""
        name = _host_name(host_header)
        return name in ("localhost", *self.names) or is_loopback(name) or (self.public and _is_address(name))

    def admits(self, request: Request) -> bool:
        if self.token is None:
            return True
        return self.is_token(_offered_token(request)) or self.is_signed_in(request)

    def is_signed_in(self, request: Request) -> bool:
        return self.token is not None and _is_fresh(self._session_file(request.cookies.get(SESSION_COOKIE, "")))

    def sign_in(self) -> str:
        """Return the cookie that a browser holds in place of the token."""
        cookie = secrets.token_urlsafe(32)
        file = self._session_file(cookie)
        file.parent.mkdir(parents=True, exist_ok=True)
        for old in file.parent.iterdir():
            if not _is_fresh(old):
                old.unlink(missing_ok=True)
        file.touch()
        return cookie

    def sign_out(self, request: Request) -> None:
        self._session_file(request.cookies.get(SESSION_COOKIE, "")).unlink(missing_ok=True)

    def is_token(self, text: str) -> bool:
        return self.token is not None and hmac.compare_digest(text.encode(errors="replace"), self.token.encode())

    def _session_file(self, cookie: str) -> Path:
        """An empty file, so that signing out ends a copied cookie too. Another token ends every session."""
        name = hmac.new((self.token or "").encode(), cookie.encode(errors="replace"), "sha256").hexdigest()
        return home() / "sessions" / name


def _is_fresh(file: Path) -> bool:
    with suppress(OSError):
        return time.time() - file.stat().st_mtime < SESSION_SECONDS
    return False


def _offered_token(request: Request) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.strip() if scheme.lower() == "bearer" else ""
    try:
        return b64decode(value).decode().partition(":")[2]  # all that most feed readers can send
    except ValueError:
        return ""


def _host_name(host_header: str) -> str:
    found = _HOST_HEADER.fullmatch(host_header.lower())
    return (found[1] or found[2]) if found else ""


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True
