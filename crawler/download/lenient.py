"""Reading a reply that browsers show but libcurl refuses, such as one with a header line that has no colon.

libcurl still makes the connection, with its proxy, TLS and address check. Only the reading is done here.
"""

import http.client
import io
import selectors
from collections.abc import Callable
from time import monotonic
from typing import Any, TypeVar

import pycurl

from crawler.download.failures import E_WEIRD_SERVER_REPLY
from crawler.download.receiver import Receiver

_T = TypeVar("_T")
_CHUNK = 2**16
_MAX_HEADER_LINES = 1000


def exchange(curl: pycurl.Curl, message: bytes, receiver: Receiver, timeout: float) -> None:
    """Connect, send `message` and pass the reply to `receiver`. It blocks, and fails with pycurl.error."""
    connection = _Connection(curl, monotonic() + timeout)
    curl.setopt(pycurl.CONNECT_ONLY, True)
    curl.perform()
    connection.send(message)
    stream = io.BufferedReader(connection)
    for _ in range(_MAX_HEADER_LINES):
        line = stream.readline(_CHUNK)
        if not line.strip():
            break
        receiver.take_header(line)
    if not receiver.head.status:
        raise pycurl.error(E_WEIRD_SERVER_REPLY, "not HTTP")
    body = _body_of(stream, receiver)
    try:
        while chunk := body.read1(_CHUNK):
            if receiver.take_body(chunk) is not None:
                return
    except http.client.HTTPException:
        raise pycurl.error(pycurl.E_PARTIAL_FILE, "a chunk is missing") from None
    if body.length:
        raise pycurl.error(pycurl.E_PARTIAL_FILE, "the body is shorter than its length")


def _body_of(stream: "io.BufferedReader[Any]", receiver: Receiver) -> http.client.HTTPResponse:
    """The standard library's reader of lengths and chunks, started after the headers."""
    body = http.client.HTTPResponse(_Socket(stream))  # type: ignore[arg-type]
    length = receiver.head.header(b"content-length")
    body.chunked, body.chunk_left = b"chunked" in receiver.head.header(b"transfer-encoding").lower(), None
    body.length = int(length) if length.isdigit() and len(length) < 20 and not body.chunked else None
    return body


class _Socket:
    def __init__(self, stream: "io.BufferedReader[Any]") -> None:
        self.makefile = lambda mode: stream


class _Connection(io.RawIOBase):
    def __init__(self, curl: pycurl.Curl, deadline: float) -> None:
        self._curl = curl
        self._deadline = deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._when_ready(selectors.EVENT_READ, self._curl.recv_into, buffer)

    def send(self, message: bytes) -> None:
        while message:
            message = message[self._when_ready(selectors.EVENT_WRITE, self._curl.send, message) :]

    def _when_ready(self, event: int, action: Callable[[Any], _T], data: Any) -> _T:
        while monotonic() < self._deadline:
            try:
                return action(data)
            except BlockingIOError:
                with selectors.DefaultSelector() as selector:
                    selector.register(self._curl.getinfo(pycurl.ACTIVESOCKET), event)
                    selector.select(self._deadline - monotonic())
        raise pycurl.error(pycurl.E_OPERATION_TIMEDOUT, "timed out")
