"""Crawling one share of a run in this process. Twisted's reactor cannot be restarted, so a process does so once."""

import asyncio
import gc
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.extensions.corestats import CoreStats
from scrapy.settings import Settings
from twisted.python.failure import Failure

from crawler.context import Crawl
from crawler.frontier.reasons import Reason
from crawler.runs.interrupts import hold_signals, hurry_on_signals, pass_on_held_signal
from crawler.spider import FormSpider
from storage.database import Database


class Ending(NamedTuple):
    reason: str
    error: str | None = None


def crawl_share(database: Database, run_id: int, share: int, topics: Path) -> Ending:
    hold_signals()
    hurry_on_signals(database)
    crawl = Crawl(database, run_id, share, topics)
    settings = Settings()
    settings.setmodule("crawler.settings", "project")
    settings.set("DOWNLOAD_DELAY", crawl.options.delay, "project")
    settings.set("LOG_LEVEL", "WARNING", "project")
    # A record for each page would be made only to be dropped.
    settings.set("LOG_LEVELS", {**settings.getdict("LOG_LEVELS"), "scrapy.core": "WARNING"}, "project")
    if not crawl.browser:  # Scrapy would import Playwright all the same
        settings.set("DOWNLOAD_HANDLERS_BY_NAME", {}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    endings: list[Ending] = []
    crawl_with(process, process.create_crawler(FormSpider), crawl, endings.append)
    return endings[0]


def crawl_with(process: CrawlerProcessBase, crawler: Crawler, crawl: Crawl, finish: Callable[[Ending], None]) -> None:
    """Calls `finish` once, after the last commit and before Scrapy closes its feeds."""
    is_closed = False

    def close(reason: str) -> None:
        nonlocal is_closed
        is_closed = True
        crawl.close()
        if crawl.error:
            finish(Ending(Reason.FAILED, crawl.error))
        else:
            finish(Ending(Reason.INTERRUPTED if reason == "shutdown" else reason))

    def fail(failure: Failure) -> None:
        """Scrapy would log the error and go on, as if the page had been handled."""
        crawl.fail(failure.value)

    def heed_signals() -> None:
        # Scrapy sets its own handlers once the reactor has started, which is before it runs this callback.
        asyncio.get_event_loop().call_soon(hurry_on_signals, crawl.database)
        asyncio.get_event_loop().call_soon(pass_on_held_signal)

    crawl.database.hurry(crawl.seconds_left())
    crawler.signals.connect(heed_signals, signals.engine_started)
    crawler.signals.connect(close, signals.spider_closed)
    crawler.signals.connect(fail, signals.spider_error)
    crawler.signals.connect(fail, signals.item_error)
    crawler.signals.connect(_shed_overhead, signals.spider_opened)
    process.crawl(crawler, crawl=crawl)
    process.start()
    if not is_closed:
        if process.bootstrap_failed:
            crawl.error = "Scrapy could not start"
        close("shutdown")


def _shed_overhead(sender: Crawler) -> None:
    # What start-up made stays for good, and a page's objects are freed by their counts.
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    # Every page without a form is dropped, and counting that would cost each a task of its own.
    if stats := sender.get_extension(CoreStats):
        sender.signals.disconnect(stats.item_dropped, signals.item_dropped)
