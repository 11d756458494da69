"""Every use of a private name of Scrapy's. pyproject.toml caps its version for this."""

from scrapy.crawler import Crawler


def wake_engine(crawler: Crawler) -> None:
    """Have the scheduler asked again now. Scrapy's public way is to wait for its five-second heartbeat."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()
