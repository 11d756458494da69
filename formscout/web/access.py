"""Who may use the server, and under which names."""

import hmac
import re
import socket
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self

from starlette.requests import Request

from formscout.web.sessions import SESSION_COOKIE, is_session
from recognition.errors import InputError

MIN_TOKEN_LENGTH = 16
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
        return self.token is not None and is_session(self.token, request.cookies.get(SESSION_COOKIE, ""))

    def is_token(self, text: str) -> bool:
        return self.token is not None and hmac.compare_digest(text.encode(errors="replace"), self.token.encode())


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
