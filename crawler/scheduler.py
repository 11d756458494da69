"""Scrapy's scheduler, over the frontier. A request is made only when its host is ready."""

import asyncio
import logging
import math
from heapq import heappop, heappush
from time import monotonic
from typing import cast

from scrapy import Request, Spider, signals
from scrapy.core.engine import EngineState
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from crawler.context import CrawlComponent
from crawler.download.concurrency import TICK_SECONDS, ConcurrencyLimit
from crawler.frontier.held_sites import State
from crawler.frontier.reasons import Reason
from crawler.internals import wake_engine
from crawler.items import Visit
from crawler.spider import FormSpider
from recognition.hosts import host_of
from storage import outcomes
from storage.errors import StorageError

logger = logging.getLogger(__name__)
_COMMIT_SECONDS = 1.0
_IDLE_COMMIT_SECONDS = 0.25
_LOOK_AGAIN_SECONDS = 0.05


class FrontierScheduler(CrawlComponent, BaseScheduler):
    """New pages come from the frontier. A request that is issued again, such as a retry, waits here for its host."""

    supports_skip_dupefilter_once = True  # it filters nothing

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider = cast(FormSpider, crawler.spider)
        self._frontier = self.crawl.frontier
        settings = crawler.settings
        self.crawl.most_redirects = settings.getint("REDIRECT_MAX_TIMES") * settings.getbool("REDIRECT_ENABLED")
        self._reissued: list[tuple[float, int, Request]] = []  # a heap, by the time at which to look at each
        self._concurrency = ConcurrencyLimit()
        self._loop = asyncio.get_event_loop()
        self._is_ticking = False
        self._alarm_at = 0.0
        self._closing: asyncio.Task[None] | None = None
        crawler.signals.connect(self._end_lost_visits, signals.spider_idle)

    def open(self, spider: Spider) -> None:
        self._heartbeat = self._loop.call_later(_IDLE_COMMIT_SECONDS, self._commit_regularly)
        self._deadline = self._loop.call_later(max(self.crawl.seconds_left(), 0), self._stop, Reason.MAX_TIME)

    def close(self, reason: str) -> None:
        self._heartbeat.cancel()
        self._deadline.cancel()

    def has_pending_requests(self) -> bool:
        return False  # only the frontier can tell when the crawl is over; see _end_lost_visits

    def enqueue_request(self, request: Request) -> bool:
        host = host_of(request.url)
        if request.callback is None and "visit" not in request.meta and host in self.crawl.open_visits:
            # A middleware has put a request of its own making in the place of the page's.
            request.meta.update(self._spider.request_for(self.crawl.open_visits[host]).meta | request.meta)
            request.errback = request.errback or self._spider.parse_failure
        if retries := request.meta.get("retry_times"):
            self.crawl.delays.back_off(host, retries)
        heappush(self._reissued, (0, id(request), request))
        self.crawler.stats.inc_value("scheduler/reissued")
        return True

    def next_request(self) -> Request | None:
        if self._closing:
            return None
        under_way = self._frontier.queue.counts[State.FETCHING] - len(self._reissued)
        if not self._concurrency.has_room(under_way):
            self._tick()
            return None
        try:
            request = self._next_reissued() or self._next_from_frontier()
        except Exception as error:
            self._fail(error)
            return None
        if request is None:
            self._end_or_wait()
        return request

    def _next_reissued(self) -> Request | None:
        now = monotonic()
        while self._reissued and self._reissued[0][0] <= now:
            _, number, request = heappop(self._reissued)
            ready_at = self.crawl.delays.ready_at(host_of(request.url))
            if ready_at <= now:
                return request
            heappush(self._reissued, (now + _LOOK_AGAIN_SECONDS if ready_at == math.inf else ready_at, number, request))
        return None

    def _next_from_frontier(self) -> Request | None:
        if self.crawl.batch.is_due():
            self._commit()
        best = self._frontier.best_ready()
        if best is None:
            return None
        host = best[1]
        assert host.best_page
        self._frontier.start_visit(host)
        self._concurrency.count_page()
        visit = self.crawl.open_visits[host.name] = Visit(host, host.best_page)
        self.crawler.stats.inc_value("scheduler/dequeued")
        return self._spider.request_for(visit)

    def _end_lost_visits(self) -> None:
        """The engine is idle, so a visit whose request is not waiting here was dropped by some component."""
        waiting = {request.meta.get("visit") for _, _, request in self._reissued}
        for visit in [visit for visit in self.crawl.open_visits.values() if visit not in waiting]:
            self.crawl.end_visit(Visit(visit.host, visit.queued, outcomes.DROPPED))
            wake_engine(self.crawler)
        raise DontCloseSpider

    def _end_or_wait(self) -> None:
        if self._frontier.ending:
            self._stop(self._frontier.ending)
            return
        first_reissued = self._reissued[0][0] if self._reissued else math.inf
        ready_at = min(first_reissued, self._frontier.queue.next_ready_at(), self.crawl.batch.first_ready_at)
        now = monotonic()
        if ready_at < now + _COMMIT_SECONDS and not now < self._alarm_at <= ready_at:
            self._alarm_at = ready_at
            self._loop.call_later(ready_at - now + 0.002, wake_engine, self.crawler)

    def _tick(self) -> None:
        """Let the concurrency limit see whether the CPU has time to spare."""
        if not self._is_ticking:
            self._is_ticking = True
            self._concurrency.begin_tick()
            self._loop.call_later(TICK_SECONDS, self._end_tick)

    def _end_tick(self) -> None:
        self._is_ticking = False
        self._concurrency.end_tick()
        wake_engine(self.crawler)

    def _commit(self) -> None:
        if not self.crawl.error:
            self.crawl.batch.commit()
            self.crawler.stats.inc_value("formscout/commits")

    def _commit_regularly(self) -> None:
        if self.crawler.engine.state is EngineState.SPIDER_CLOSING:
            self._stop(Reason.INTERRUPTED)  # Ctrl-C and CLOSESPIDER_* would wait for slow downloads
            return
        try:
            self._commit()
            self.crawl.refresh_answers()
        except Exception as error:
            self._fail(error)
        if ending := (Reason.FAILED if self.crawl.error else self._frontier.ending):
            self._stop(ending)
        pause = _COMMIT_SECONDS if self._frontier.leased.sites else _IDLE_COMMIT_SECONDS
        self._heartbeat = self._loop.call_later(pause, self._commit_regularly)
        wake_engine(self.crawler)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, StorageError):
            logger.error("The crawl failed", exc_info=error)
        self.crawl.fail(error)
        self._stop(Reason.FAILED)

    def _stop(self, reason: str) -> None:
        if not self._closing:
            closing = self.crawler.engine.close_spider_async(reason=reason, mode="fast", error=reason == Reason.FAILED)
            self._closing = self._loop.create_task(closing)
