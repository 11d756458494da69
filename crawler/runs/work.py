"""Crawling one share of a run in this process. Twisted's reactor cannot be restarted, so a process does so once."""

from pathlib import Path
from typing import NamedTuple

from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.settings import Settings

from crawler.context import Crawl
from crawler.frontier.frontier import Frontier
from crawler.reasons import Reason
from crawler.spider import FormSpider
from storage.database import Database
from storage.errors import StorageError


class Ending(NamedTuple):
    reason: str
    error: str | None = None


def crawl_share(database: Database, run_id: int, share: int, topics: Path) -> Ending:
    settings = Settings()
    settings.setmodule("crawler.settings", "project")
    settings.set("LOG_LEVEL", "WARNING", "project")
    # A record for each page would be made only to be dropped.
    settings.set("LOG_LEVELS", {**settings.getdict("LOG_LEVELS"), "scrapy.core": "WARNING"}, "project")
    process = AsyncCrawlerProcess(settings)
    return crawl_with(process, process.create_crawler(FormSpider), Crawl(database, run_id, share, topics))


def crawl_with(process: CrawlerProcessBase, crawler: Crawler, crawl: Crawl) -> Ending:
    frontier = Frontier(crawl)
    process.crawl(crawler, crawl=crawl, frontier=frontier)
    process.start()
    if process.bootstrap_failed or not isinstance(spider := crawler.spider, FormSpider):
        return Ending(Reason.FAILED, "Scrapy could not start")
    try:
        frontier.close(commit=not spider.error)
    except StorageError as error:
        spider.fail(error)
    if spider.error:
        return Ending(Reason.FAILED, spider.error)
    reason = crawler.stats.get_value("finish_reason", "shutdown")
    return Ending(Reason.INTERRUPTED if reason == "shutdown" else reason)
