"""Scrapy's scheduler, over the frontier. A request is built only when its host is ready."""

import asyncio
import logging
from time import monotonic
from typing import TYPE_CHECKING, Self, cast

from scrapy import Request, Spider
from scrapy.core.engine import EngineState
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from crawler.pace import TICK_SECONDS, Pace
from crawler.reasons import Reason
from storage.errors import StorageError

if TYPE_CHECKING:
    from crawler.spider import FormSpider

logger = logging.getLogger(__name__)
_COMMIT_SECONDS = 1.0
_IDLE_COMMIT_SECONDS = 0.25


class FrontierScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast("FormSpider", crawler.spider)
        self._frontier = self._spider.frontier
        self._fetcher = self._spider.fetcher
        self._loop = asyncio.get_event_loop()
        self._pace = Pace()
        self._ticking = False
        self._alarm_at = 0.0
        self._closing: list[asyncio.Task[None]] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        self._timers = [
            self._loop.call_later(_IDLE_COMMIT_SECONDS, self._keep_house),
            self._loop.call_later(max(self._spider.crawl.seconds_left(), 0), self._stop, Reason.MAX_TIME),
        ]

    def close(self, reason: str) -> None:
        for timer in self._timers:
            timer.cancel()

    def has_pending_requests(self) -> bool:
        return True  # only the frontier can tell, and it closes the spider

    def enqueue_request(self, request: Request) -> bool:
        return False  # links go to the frontier with their page

    def next_request(self) -> Request | None:
        while not self._closing and self._pace.has_room(self._fetcher.under_way):
            try:
                host = self._frontier.next_host()
                request = host and self._fetcher.request_for(host)
            except Exception as error:
                self._fail(error)
                return None
            if host is None:
                self._end_or_wait()
                return None
            if request:
                return request
        self._tick()
        return None

    def _end_or_wait(self) -> None:
        if self._frontier.ending:
            self._stop(self._frontier.ending)
            return
        ready_at = self._frontier.next_ready_at()
        if ready_at < monotonic() + _COMMIT_SECONDS and not monotonic() < self._alarm_at <= ready_at:
            self._alarm_at = ready_at
            self._loop.call_later(ready_at - monotonic() + 0.002, self._wake)

    def _tick(self) -> None:
        def end() -> None:
            self._ticking = False
            self._pace.end_tick()
            self._wake()

        if not self._ticking:
            self._ticking = True
            self._pace.begin_tick()
            self._loop.call_later(TICK_SECONDS, end)

    def _keep_house(self) -> None:
        """Commit even while nothing happens: it is the heartbeat, and how other workers' links arrive."""
        if self._crawler.engine.state is EngineState.SPIDER_CLOSING:
            self._stop(Reason.INTERRUPTED)  # Ctrl-C and CLOSESPIDER_* would wait for slow downloads
            return
        try:
            if not self._spider.error:
                self._frontier.commit()
        except Exception as error:
            self._fail(error)
        if ending := (Reason.FAILED if self._spider.error else self._frontier.ending):
            self._stop(ending)
        pause = _COMMIT_SECONDS if self._frontier.holdings.sites else _IDLE_COMMIT_SECONDS
        self._timers[0] = self._loop.call_later(pause, self._keep_house)
        self._wake()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, StorageError):
            logger.error("The crawl failed", exc_info=error)
        self._spider.fail(error)
        self._stop(Reason.FAILED)

    def _stop(self, reason: str) -> None:
        if not self._closing:
            closing = self._crawler.engine.close_spider_async(reason=reason, mode="fast", error=reason == Reason.FAILED)
            self._closing.append(self._loop.create_task(closing))

    def _wake(self) -> None:
        # Scrapy has no public way to be asked again before its five-second heartbeat.
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()
