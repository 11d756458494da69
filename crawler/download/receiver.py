"""Collects a reply's headers and body within a request's limits, and unpacks it."""

import re
import zlib
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO

from crawler.download.failures import FetchFailed
from crawler.download.messages import HttpReply, HttpRequest
from storage import outcomes

_IN_MEMORY = 5 * 2**20  # a larger body, such as a sitemap's, waits on disk until it is whole
_ABORT = 0  # libcurl ends a transfer whose callback does not take all that it was given
# Any other type, misspelt ones included, is left to the parser to judge.
_NOT_HTML = re.compile(
    rb"(?:image|audio|video|font)/|text/(?:plain|css|csv|calendar|javascript)"
    rb"|application/(?!x?html|xml|octet-stream|unknown)",
    re.IGNORECASE,
)
_END_OF_PAGE = re.compile(rb"</html>", re.IGNORECASE)
_ZLIB_CODINGS = frozenset({b"gzip", b"x-gzip", b"deflate"})
_MOST_CODINGS = 3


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

    def take_header(self, line: bytes) -> None:
        if line.startswith(b"HTTP/"):  # also after an interim reply, whose headers are dropped
            code = line.partition(b" ")[2].strip()[:3]
            self.head.status = int(code) if code.isdigit() else 200
            self._headers.clear()
            return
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
        return bool(_NOT_HTML.match(self.head.header(b"content-type")))

    def reply(self, failure: str | None = None) -> HttpReply:
        """The reply, if enough of it arrived before `failure`. Otherwise raises FetchFailed."""
        with self._body:
            self._body.seek(0)
            reply = HttpReply(self.head.status or 200, self._headers, self._body.read(), cut_short=failure is not None)
        if self.refusal:
            raise FetchFailed(self.refusal)
        limit = self._request.max_size
        _unpack(reply, limit)
        if self.is_full or 0 < limit < len(reply.body):
            if not self._request.truncate:
                raise FetchFailed(outcomes.TOO_LARGE)
            reply.body, reply.cut_short = reply.body[:limit], True
        elif reply.cut_short:
            if reply.status < 300 and not reply.body.strip():
                raise FetchFailed(failure or outcomes.CONNECTION)
            reply.cut_short = not _END_OF_PAGE.search(reply.body[-200:])  # then only the length was wrong
        return reply


def _unpack(reply: HttpReply, limit: int) -> None:
    """Undo gzip and deflate, stopping one byte past `limit`. Other codings are left to Scrapy's middleware."""
    declared = b",".join(value for name, value in reply.headers if name.lower() == b"content-encoding")
    if not declared or not reply.body:
        return
    codings = [coding.strip() for coding in declared.lower().split(b",")]
    if b"br" in codings or b"zstd" in codings:
        return
    # Browsers ignore a coding that they do not know, such as "utf-8" or "none".
    for coding in [coding for coding in reversed(codings) if coding in _ZLIB_CODINGS][:_MOST_CODINGS]:
        has_wrapper = coding != b"deflate" or int.from_bytes(reply.body[:2]) % 31 == 0
        unpacker = zlib.decompressobj(32 + zlib.MAX_WBITS if has_wrapper else -zlib.MAX_WBITS)
        try:
            reply.body = unpacker.decompress(reply.body, limit and limit + 1)
        except zlib.error:
            raise FetchFailed(outcomes.CONNECTION) from None
        reply.cut_short = not unpacker.eof
    reply.headers = [(name, value) for name, value in reply.headers if name.lower() != b"content-encoding"]
