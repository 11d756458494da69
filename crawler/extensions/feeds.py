"""The files that `scrapy crawl -o` and `-O` write."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any, BinaryIO

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.extensions.feedexport import FeedExporter

from crawler.context import Crawl
from storage.export import csv_lines
from storage.queries.results import stream_results
from storage.queries.selection import Selection

_COLUMNS = ("url", "site", "title", "score", "mode", "language", "action", "method", "fields")


def feed_row(form: Mapping[str, Any]) -> dict[str, Any]:
    return {name: form[name] for name in _COLUMNS}


class ResultsExporter(FeedExporter):
    """A crawl goes on where the last one stopped. So a feed that replaces its file gets the earlier results too."""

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


class CsvExporter(BaseItemExporter):
    """Through the writer of all other exports, so that a page's text never becomes a formula."""

    def __init__(self, file: BinaryIO, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._has_header = file.seekable() and file.tell() > 0  # -o appends

    def export_item(self, item: dict[str, Any]) -> None:
        header, line = csv_lines([item], list(self.fields_to_export or item))
        self._file.write((line if self._has_header else header + line).encode(errors="replace"))
        self._has_header = True
