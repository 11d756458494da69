"""What the HTTP client takes and gives."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from crawler.download.guard import AddressGuard

Headers = Sequence[tuple[bytes, bytes]]


@dataclass(slots=True)
class HttpRequest:
    url: str
    method: str = "GET"
    headers: Headers = ()
    body: bytes = b""
    proxy: str | None = None  # None leaves it to the environment; "" goes direct
    timeout: float = 20
    max_size: int = 0  # of the unpacked body; 0 for no limit
    truncate: bool = False  # cut a longer body instead of refusing it
    html_only: bool = False  # refuse a body whose declared type is plainly not HTML, without reading it
    guard: AddressGuard | None = None
    before_sending: Callable[[str], Awaitable[None]] | None = None  # is given the server's IP address, if known


@dataclass(slots=True)
class HttpReply:
    status: int
    headers: Headers
    body: bytes
    cut_short: bool = False  # the body is only what arrived before the connection failed

    def header(self, name: bytes) -> bytes:
        """The last value of the header with this lower-case name; empty if there is none."""
        for key, value in reversed(self.headers):
            if key.lower() == name:
                return value
        return b""
