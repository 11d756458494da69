"""Keeps the pages of a crawl in a web archive, so that they can be judged again without being fetched."""

import fcntl
import gzip
import logging
import os
import re
import shutil
import zlib
from contextlib import suppress
from http.client import responses
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler.context import CrawlComponent
from crawler.items import Visit

# The body is stored unpacked, and an archive may be passed on to others.
_LEFT_OUT = frozenset({b"content-encoding", b"transfer-encoding", b"content-length", b"set-cookie"})
_QUICK_PACKING = 3
_CHUNK = 2**14
_LENGTH = re.compile(rb"content-length: *(\d{1,15})", re.IGNORECASE)
_RECORD_END = b"\r\n\r\n"

logger = logging.getLogger(__name__)


class WarcPipeline(CrawlComponent):
    """Appends a response record for each page that was read. It is on if the run has the option `warc`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.crawl.options.warc:
            raise NotConfigured
        self._path = Path(self.crawl.options.warc)

    def open_spider(self) -> None:
        self._file = self._path.open("ab", buffering=0)
        # Every writer holds a shared lock, so the first mends the file, while no record is on its way.
        with suppress(BlockingIOError):
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _set_cut_end_aside(self._path)
        fcntl.flock(self._file, fcntl.LOCK_SH)

    def close_spider(self) -> None:
        self._file.close()

    def process_item(self, visit: Visit) -> Visit:
        if isinstance(visit, Visit) and visit.page and visit.response and not visit.has_error_status:
            record = _record(visit.url, visit.response, visit.cut_short)
            self._append(gzip.compress(record, _QUICK_PACKING) if self._path.suffix.lower() == ".gz" else record)
            self.crawler.stats.inc_value("warc/records")
        return visit

    def _append(self, record: bytes) -> None:
        """Add the record in one write, so that those of several workers do not mix and a kill cuts none in two."""
        written = self._file.write(record)
        if written < len(record):
            os.ftruncate(self._file.fileno(), self._file.tell() - written)
            raise OSError(f"there is no room left for {self._path}")


def _set_cut_end_aside(path: Path) -> None:
    """Move a record that was cut, as by a power cut, to a file beside the archive. No reader gets past it."""
    with path.open("rb+") as file:
        end = _end_of_gzip_members(file) if path.suffix.lower() == ".gz" else _end_of_records(file)
        if end == file.seek(0, os.SEEK_END):
            return
        file.seek(end)
        with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", suffix=".cut", delete=False) as aside:
            shutil.copyfileobj(file, aside)
            aside.flush()
            os.fsync(aside.fileno())
        file.truncate(end)
    logger.warning("%s was damaged from byte %d on. That part is now in %s.", path, end, aside.name)


def _end_of_gzip_members(file: BinaryIO) -> int:
    """Return where the last whole one ends."""
    end, member = 0, zlib.decompressobj(wbits=31)
    with suppress(zlib.error):
        while chunk := file.read(_CHUNK):
            member.decompress(chunk)
            if member.eof:
                end, member = file.seek(-len(member.unused_data), os.SEEK_CUR), zlib.decompressobj(wbits=31)
    return end


def _end_of_records(file: BinaryIO) -> int:
    """Return where the last whole one ends."""
    end = 0
    while (start := file.read(_CHUNK)).startswith(b"WARC/"):
        header, is_whole, _ = start.partition(_RECORD_END)
        length = next(filter(None, map(_LENGTH.match, header.splitlines())), None)
        if not is_whole or not length:
            break
        file.seek(end + len(header) + len(_RECORD_END) + int(length[1]))
        if file.read(len(_RECORD_END)) != _RECORD_END:
            break
        end = file.tell()
    return end


def _record(url: str, response: Response, is_cut_short: bool) -> bytes:
    from warcio.statusandheaders import StatusAndHeaders
    from warcio.warcwriter import WARCWriter

    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
        if name.lower() not in _LEFT_OUT
    ]
    headers.append(("Content-Length", str(len(response.body))))
    status = f"{response.status} {responses.get(response.status, 'OK')}"
    buffer = BytesIO()
    writer = WARCWriter(buffer, gzip=False)
    record = writer.create_warc_record(
        url,
        "response",
        BytesIO(response.body),
        len(response.body),
        warc_headers_dict={"WARC-Truncated": "disconnect"} if is_cut_short else None,
        http_headers=StatusAndHeaders(status, headers, "HTTP/1.1"),
    )
    writer.write_record(record)
    return buffer.getvalue()
