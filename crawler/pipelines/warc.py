"""Keeps the pages of a crawl in a web archive, so that they can be judged again without being fetched."""

import gzip
import os
from http.client import responses
from io import BytesIO
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler.context import CrawlComponent
from crawler.items import Visit

# The body is stored unpacked, and an archive may be passed on to others.
_LEFT_OUT = frozenset({b"content-encoding", b"transfer-encoding", b"content-length", b"set-cookie"})
_QUICK_PACKING = 3


class WarcPipeline(CrawlComponent):
    """Appends a response record for each page that was read. It is on if the run has the option `warc`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.crawl.options.warc:
            raise NotConfigured
        self._path = Path(self.crawl.options.warc)

    def open_spider(self) -> None:
        self._file = self._path.open("ab", buffering=0)

    def close_spider(self) -> None:
        self._file.close()

    def process_item(self, visit: Visit) -> Visit:
        if isinstance(visit, Visit) and visit.page and visit.response and not visit.has_error_status:
            record = _record(visit.url, visit.response, visit.cut_short)
            self._append(gzip.compress(record, _QUICK_PACKING) if self._path.suffix.lower() == ".gz" else record)
            self.crawler.stats.inc_value("warc/records")
        return visit

    def _append(self, record: bytes) -> None:
        """One write for each record, so that those of several workers do not mix and a kill cuts none in two."""
        written = self._file.write(record)
        if written < len(record):
            os.ftruncate(self._file.fileno(), self._file.tell() - written)
            raise OSError(f"there is no room left for {self._path}")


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
