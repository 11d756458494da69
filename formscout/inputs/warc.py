"""The pages in a web archive."""

from collections.abc import Iterator
from io import BufferedReader
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from crawler.urls import without_password
from formscout.inputs.source import READ_LIMIT, Source
from recognition.errors import UnreadablePage

_HTML_TYPES = ("text/html", "application/xhtml+xml")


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
    """The HTML pages that were fetched with success. Raises OSError where the archive is damaged."""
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
    packing = record.http_headers.get_header("Content-Encoding", "").lower() if record.http_headers else ""
    if packing in ("br", "zstd", "compress"):
        return Source(url, UnreadablePage("unreadable", f"the page is packed with {packing}"), url)
    return Source(url, record.content_stream().read(READ_LIMIT), url, _content_type(record))


def _read_to_end(record: Any) -> None:
    while record.raw_stream.read(2**16):
        pass
    if record.raw_stream.limit:
        raise OSError("it ends inside a record")
