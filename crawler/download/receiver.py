"""Collects a reply's headers and body within a request's limits, and unpacks it."""

import re
import sys
import zlib
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO

import brotli  # type: ignore[import-untyped]

from crawler.download.failures import FetchFailed
from crawler.download.messages import HttpReply, HttpRequest
from storage import outcomes

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_IN_MEMORY = 5 * 2**20  # a larger body, such as a sitemap's, waits on disk until it is whole
_ABORT = 0  # libcurl ends a transfer whose callback does not take all that it was given
# Any other type, misspelt ones included, is left to the parser to judge.
_NOT_HTML = re.compile(
    rb"(?:image|audio|video|font)/|text/(?:plain|css|csv|calendar|javascript)"
    rb"|application/(?!x?html|xml|octet-stream|unknown)",
    re.IGNORECASE,
)
_END_OF_PAGE = re.compile(rb"</html>", re.IGNORECASE)
_PLAIN_TEXT = re.compile(rb"\s*(?:[<#]|user-agent|$)", re.IGNORECASE)  # a page, or robots.txt
_CODINGS = frozenset({b"gzip", b"x-gzip", b"deflate", b"br", b"zstd"})
_GZIP_HEADER, _HAS_EXTRA, _HAS_NAME, _HAS_COMMENT, _HAS_CHECKSUM = 10, 4, 8, 16, 2  # RFC 1952
STATUS_LINE = re.compile(rb".{0,4}?HTTP[^\s:]*(?:\s+(\d{3})?|$)", re.IGNORECASE)  # as loosely as Chromium reads it
_MOST_CODINGS, _MOST_UNPACKED = 3, 2**30


class Receiver:
    def __init__(self, request: HttpRequest) -> None:
        self._headers: list[tuple[bytes, bytes]] = []
        self.head = HttpReply(0, self._headers, b"")  # its status is 0 until one arrives
        self.refusal: str | None = None  # the outcome, if the transfer was given up on purpose
        self.is_full = False
        self._request = request
        is_small = 0 < request.max_size <= _IN_MEMORY
        self._body: IO[bytes] = BytesIO() if is_small else SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._size = 0
        self._is_in_head = False

    def take_status(self, line: bytes) -> None:
        """It may follow an interim reply, whose headers are dropped."""
        found = STATUS_LINE.match(line)
        self.head.status = (int(found[1] or 0) if found else 0) or 200
        self._is_in_head = True
        self._headers.clear()

    def take_header(self, line: bytes) -> None:
        if line.startswith(b"HTTP/") and not self._is_in_head:  # some scripts print another among the headers
            self.take_status(line)
            return
        self._is_in_head = bool(line.strip())
        name, colon, value = line.partition(b":")
        if colon:
            self._headers.append((name.strip(), value.strip()))

    def take_body(self, chunk: bytes) -> int | None:
        if not self._size and self._is_unwanted():
            self.refusal = outcomes.NOT_HTML
            return _ABORT
        self._size += len(chunk)
        self._body.write(chunk)
        self.is_full = 0 < self._request.max_size < self._size
        return _ABORT if self.is_full else None

    def _is_unwanted(self) -> bool:
        if not self._request.html_only or self.head.status >= 300:
            return False
        kind = self.head.header(b"content-type")
        return bool(_NOT_HTML.match(kind)) and b"text/html" not in kind

    def reply(self, failure: str | None = None) -> HttpReply:
        """The reply, if enough of it arrived before `failure`. Otherwise raises FetchFailed."""
        with self._body:
            self._body.seek(0)
            reply = HttpReply(self.head.status or 200, self._headers, self._body.read(), cut_short=failure is not None)
        if self.refusal:
            raise FetchFailed(self.refusal)
        limit = self._request.max_size
        try:
            _unpack(reply, (limit or _MOST_UNPACKED) + 1)
        except (zlib.error, brotli.error, zstd.ZstdError):
            if reply.status < 300:  # any other status says enough
                raise FetchFailed(outcomes.CONNECTION) from None
            reply.body = b""
        if self.is_full or 0 < limit < len(reply.body):
            if not self._request.truncate:
                raise FetchFailed(outcomes.TOO_LARGE)
            reply.body, reply.cut_short = reply.body[:limit], True
        elif reply.cut_short:
            if reply.status < 300 and not reply.body.strip() and not self._may_be_empty(failure):
                raise FetchFailed(failure or outcomes.CONNECTION)
            reply.cut_short = not _END_OF_PAGE.search(reply.body[-200:])  # then only the length was wrong
        return reply

    def _may_be_empty(self, failure: str | None) -> bool:
        """Return whether a file such as robots.txt was answered, with nothing, and only its end was left unmarked."""
        has_promised_more = self.head.header(b"content-length").strip(b"0").isdigit() and not self._size
        has_answered = bool(self.head.status) and failure != outcomes.TIMEOUT
        return self._request.truncate and has_answered and not has_promised_more


def _unpack(reply: HttpReply, most: int) -> None:
    """Undo the reply's codings, stopping at about `most` bytes."""
    declared = b",".join(value for name, value in reply.headers if name.lower() == b"content-encoding")
    if not declared:
        return
    reply.headers = [(name, value) for name, value in reply.headers if name.lower() != b"content-encoding"]
    codings = [coding.strip() for coding in reversed(declared.lower().split(b","))] if reply.body else []
    # Browsers ignore a coding that they do not know, such as "utf-8" or "none".
    for coding in [coding for coding in codings if coding in _CODINGS][:_MOST_CODINGS]:
        reply.body, is_whole = _unpacked(reply.body, coding, most)
        reply.cut_short = not is_whole


def _unpacked(body: bytes, coding: bytes, most: int) -> tuple[bytes, bool]:
    """Return the bytes, and whether their end was reached. As in browsers, no checksum is looked at."""
    if coding == b"br":
        stream = brotli.Decompressor()
        return stream.process(body, output_buffer_limit=most), stream.is_finished()
    if coding == b"zstd":
        try:
            return zstd.ZstdFile(BytesIO(body)).read(most), True
        except EOFError:
            return zstd.ZstdDecompressor().decompress(body, most), False
    if body.startswith(b"\x1f\x8b"):
        body = _after_gzip_header(body)
    elif int.from_bytes(body[:2]) % 31 == 0:  # zlib's header
        body = body[2:]
    elif coding != b"deflate":
        if _PLAIN_TEXT.match(body):  # it was never packed
            return body, True
        raise zlib.error("no gzip header")
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    return inflater.decompress(body, most), inflater.eof


def _after_gzip_header(body: bytes) -> bytes:
    flags, rest = int.from_bytes(body[3:4]), body[_GZIP_HEADER:]
    if flags & _HAS_EXTRA:
        rest = rest[2 + int.from_bytes(rest[:2], "little") :]
    for has_text in (_HAS_NAME, _HAS_COMMENT):
        rest = rest.partition(b"\0")[2] if flags & has_text else rest
    return rest[2:] if flags & _HAS_CHECKSUM else rest
