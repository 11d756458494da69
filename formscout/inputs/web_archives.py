"""The pages in a web archive."""

import re
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from typing import Any

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from formscout.inputs.source import READ_LIMIT, Source
from recognition.errors import UnreadablePage
from recognition.hosts import without_password

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z][ -~\s]{4}")


class _Unpacked:
    """Hands on every byte before a fault, and the fault as an error: warcio takes EOFError for the proper end."""

    def __init__(self, stream: BufferedReader) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        try:
            return self._stream.read1(size)
        except EOFError as error:
            raise OSError("it ends inside a record") from error


def read_warc(stream: BufferedReader) -> Iterator[Source]:
    """Yield the HTML pages that were fetched with success. Raises OSError where the archive is damaged."""
    try:
        for record in WARCIterator(_Unpacked(stream)):
            source = _source(record) if _is_page(record) else None
            _read_to_end(record)
            if source:
                yield source
    # AttributeError is how warcio meets a response that names no URL.
    except (ArchiveLoadFailed, AttributeError) as error:
        raise OSError("a record is not in the WARC format") from error


def _is_page(record: Any) -> bool:
    if record.rec_type == "response":
        if not record.http_headers or not record.http_headers.get_statuscode().startswith("2"):
            return False
    elif record.rec_type != "resource":
        return False
    # Common Crawl notes what it found the content to be, since servers get it wrong.
    types = (_content_type(record), record.rec_headers.get_header("WARC-Identified-Payload-Type"))
    return not any(types) or any(kind and kind.lower().startswith(_HTML_TYPES) for kind in types)


def _content_type(record: Any) -> str | None:
    kind: str | None = (record.http_headers or record.rec_headers).get_header("Content-Type")
    return kind


def _source(record: Any) -> Source:
    url = without_password(record.rec_headers.get_header("WARC-Target-URI"))
    try:
        return Source(url, _body(record), url, _content_type(record))
    except DecodeError:
        return Source(url, UnreadablePage("unreadable", "the page's compressed body is damaged"), url)


def _body(record: Any) -> bytes:
    """Return the start of the body, unpacked. Some archives keep the headers of a body that they have unpacked."""
    headers = record.http_headers or record.rec_headers
    stream = record.raw_stream
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        stream = ChunkedDataReader(stream)
    body: bytes = stream.read(READ_LIMIT)
    packing = headers.get_header("Content-Encoding", "")
    if not packing or _MARKUP.match(body):
        return body
    return HTTPResponse(BytesIO(body), {"Content-Encoding": packing}, preload_content=False).read(READ_LIMIT)


def _read_to_end(record: Any) -> None:
    while record.raw_stream.read(2**16):
        pass
    if record.raw_stream.limit:
        raise OSError("it ends inside a record")
