"""The rows that `scrapy crawl -o` and `-O` write, and what the log says of the other pages."""

import codecs
from collections.abc import Mapping
from contextlib import closing
from io import BytesIO
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter
from scrapy.logformatter import LogFormatter

from crawler.context import Crawl
from storage.export import csv_cell
from storage.queries.results import stream_results
from storage.queries.selection import Selection

_COLUMNS = ("url", "site", "title", "score", "mode", "language", "action", "method", "fields", "purpose")


def feed_row(form: Mapping[str, Any]) -> dict[str, Any]:
    return {name: form[name] for name in _COLUMNS}


class ResultsExporter(FeedExporter):
    """Gives a feed that replaces its file the earlier results too, since a crawl goes on where the last stopped."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl: Crawl = crawler.spider.crawl  # type: ignore[union-attr]
        self._replaces_a_file = any(
            feed.get("overwrite") or feed.get("mode") == "overwrite" for feed in self.feeds.values()
        )
        self._written: set[tuple[str, str | None]] = set()

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if isinstance(item, dict) and "url" in item:
            self._written.add((item["url"], item.get("mode")))
        await super().item_scraped(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        if self._replaces_a_file:
            selection = Selection(topic=(self._crawl.topic.name,))
            with closing(stream_results(self._crawl.database, selection)) as results:
                for result in results:
                    if (result["url"], result["mode"]) not in self._written:
                        await super().item_scraped(feed_row(result), spider)
        await super().close_spider(spider)


class CsvExporter(CsvItemExporter):
    """Scrapy's own, but a page's text never becomes a formula, and a file that is added to keeps its one header."""

    def __init__(self, file: BytesIO, encoding: str | None = None, **options: Any) -> None:
        if file.seekable() and file.tell() > 0:
            options["include_headers_line"] = False
        if codecs.lookup(encoding or "utf-8").name == "utf-8":
            encoding = "utf-8-sig"  # without the mark Excel garbles Chinese
        options.setdefault("errors", "replace")
        super().__init__(file, encoding=encoding, **options)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return csv_cell(super().serialize_field(field, name, value))


class QuietFormatter(LogFormatter):
    """Keeps dropped items out of the log: a page without a form is no news."""

    def dropped(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        return None
