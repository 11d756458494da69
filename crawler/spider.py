"""The spider: one share of one run. It takes each reply and yields one item for the page."""

import gc
import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.context import Crawl
from crawler.download.failures import FetchFailed
from crawler.fetcher import Errand, Fetcher
from crawler.frontier.frontier import Frontier
from crawler.visit import Visit
from storage import outcomes
from storage.errors import StorageError

logger = logging.getLogger(__name__)


class FormSpider(Spider):
    name = "ticketing"
    crawl: Crawl
    frontier: Frontier
    fetcher: Fetcher
    error: str | None = None  # why the crawl cannot go on

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Takes `crawl`, which `scrapy crawl` and `formscout crawl` make from their options."""
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.fetcher = Fetcher(
            spider.crawl, spider.frontier, spider.failed, crawler.settings.getbool("ROBOTSTXT_OBEY")
        )
        crawler.signals.connect(spider._on_error, signals.spider_error)
        crawler.signals.connect(spider._on_error, signals.item_error)
        crawler.signals.connect(spider._shed_overhead, signals.spider_opened)
        return spider

    def _shed_overhead(self) -> None:
        # What start-up made stays for good, and a page's objects are freed by their counts.
        gc.freeze()
        gc.set_threshold(20_000, 10, 10)
        # Every page without a form is dropped, and counting that would cost each a task of its own.
        if stats := self.crawler.get_extension(CoreStats):
            self.crawler.signals.disconnect(stats.item_dropped, signals.item_dropped)

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are in the frontier."""
        return
        yield

    def parse(self, response: Response, **_: Any) -> list[Visit]:
        assert response.request
        return self._take(response.request.meta["errand"], response)

    def failed(self, failure: Failure) -> list[Visit]:
        request = failure.request  # type: ignore[attr-defined]
        if isinstance(failure.value, FetchFailed):
            return self._take(request.meta["errand"], failure.value.outcome)
        logger.error("Could not fetch %s", request.url, exc_info=failure.value)
        return self._take(request.meta["errand"], outcomes.INTERNAL_ERROR)

    def _take(self, errand: Errand, reply: Response | str) -> list[Visit]:
        visit = self.fetcher.take(errand, reply)
        return [visit] if visit else []

    def _on_error(self, failure: Failure) -> None:
        """Scrapy would log it and go on, leaving a page without an outcome."""
        self.fail(failure.value)

    def fail(self, error: BaseException | None) -> None:
        self.error = self.error or (str(error) if isinstance(error, StorageError) else repr(error))
