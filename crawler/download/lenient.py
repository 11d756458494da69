"""Reading a reply that browsers show but libcurl refuses, such as one with a header line that has no colon.

libcurl still makes the connection, with its proxy, TLS and address check. Only the reading is done here.
"""

import http.client
import io
import selectors
from collections.abc import Callable
from itertools import islice, takewhile
from time import monotonic
from typing import Any, TypeVar

import pycurl

from crawler.download.failures import E_WEIRD_SERVER_REPLY
from crawler.download.receiver import STATUS_LINE, Receiver

_T = TypeVar("_T")
_CHUNK = 2**16
_MAX_JUNK, _MAX_HEAD = 4, 2**18  # bytes before the status line, and of the headers, as in Chromium


def exchange(curl: pycurl.Curl, message: bytes, receiver: Receiver, timeout: float) -> None:
    """Connect, send `message` and pass the reply to `receiver`. It blocks, and fails with pycurl.error."""
    connection = _Connection(curl, monotonic() + timeout)
    curl.setopt(pycurl.CONNECT_ONLY, True)
    curl.perform()
    connection.send(message)
    stream = io.BufferedReader(connection)
    status_line = _read_head(stream, receiver)
    while receiver.head.status < 200:  # an interim reply
        status_line = _read_head(stream, receiver)
    body = _body_of(stream, receiver, knows_chunks=b"/1.0" not in status_line)
    try:
        while chunk := body.read1(_CHUNK):
            if receiver.take_body(chunk) is not None:
                return
    except (http.client.HTTPException, ValueError):
        raise pycurl.error(pycurl.E_PARTIAL_FILE, "a chunk is missing") from None
    if body.length:
        raise pycurl.error(pycurl.E_PARTIAL_FILE, "the body is shorter than its length")


def _read_head(stream: "io.BufferedReader[Any]", receiver: Receiver) -> bytes:
    """Pass a reply's status and headers to `receiver`, and return its status line."""
    lines = iter(lambda: stream.readline(_MAX_HEAD), b"")
    status_line = next((line for line in islice(lines, _MAX_JUNK + 1) if len(line.strip()) > _MAX_JUNK), b"")
    if not STATUS_LINE.match(status_line):
        raise pycurl.error(E_WEIRD_SERVER_REPLY, "not HTTP")
    receiver.take_status(status_line)
    size = 0
    for line in takewhile(bytes.strip, lines):
        if (size := size + len(line)) > _MAX_HEAD:
            raise pycurl.error(E_WEIRD_SERVER_REPLY, "the headers have no end")
        receiver.take_header(line)
    return status_line


def _body_of(stream: "io.BufferedReader[Any]", receiver: Receiver, knows_chunks: bool) -> http.client.HTTPResponse:
    """The standard library's reader of lengths and chunks, started after the headers."""
    body = http.client.HTTPResponse(_Socket(stream))  # type: ignore[arg-type]
    length = receiver.head.header(b"content-length")
    codings = receiver.head.header(b"transfer-encoding").lower().replace(b",", b" ").split()
    body.chunked = knows_chunks and b"chunked" in codings
    body.chunk_left = None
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
