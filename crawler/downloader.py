"""Scrapy's downloader, with the crawl's delays in place of Scrapy's slots."""

import asyncio
from functools import partial
from time import monotonic
from typing import Any

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from crawler.context import Crawl
from crawler.download.failures import Refused
from crawler.download.handler import outcome_of_error
from crawler.politeness.delays import retry_after_seconds
from recognition.hosts import host_of
from storage import outcomes


class PoliteDownloader(Downloader):
    """Sends a request at once, since the scheduler hands out only those that are due, and notes how it went."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl: Crawl = crawler.spider.crawl  # type: ignore[union-attr]
        self._retry_times = crawler.settings.getint("RETRY_TIMES")
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._downloads: dict[Request, Deferred[Any]] = {}
        self._sent: set[Request] = set()  # those that no middleware answered or refused

    def fetch(self, request: Request) -> Deferred[Any]:  # type: ignore[override]
        self.active.add(request)
        self._crawl.delays.begin_request(host_of(request.url))
        download = self._downloads[request] = deferred_from_coro(self._pass_middlewares(request))
        return download.addBoth(self._end, request)

    async def _pass_middlewares(self, request: Request) -> Response | Request:
        if outcome := self._crawl.delays.given_up(host_of(request.url)):
            raise Refused(outcome)
        return await self.middleware.download_async(self._send, request)

    async def _send(self, request: Request) -> Response:
        delays, host = self._crawl.delays, host_of(request.url)
        self._sent.add(request)
        request.meta["address_guard"] = self._crawl.guard
        request.meta["before_sending"] = partial(self._wait_for_address, host)
        usual = request.meta.setdefault("usual_timeout", request.meta.get("download_timeout", self._timeout))
        request.meta["download_timeout"] = delays.timeout_for(host, usual, _is_wanted(request))
        self._signal(signals.request_reached_downloader, request=request)
        started_at = monotonic()
        try:
            response = await self.handlers.download_request_async(request)
        except Exception as error:
            self._note_failure(request, outcome_of_error(error) or outcomes.INTERNAL_ERROR, started_at)
            raise
        else:
            delays.note_answer(host)
            if response.status >= 400:
                retry_after = retry_after_seconds(response.headers.get(b"Retry-After"))
                self._note_failure(request, outcomes.http(response.status), started_at, retry_after)
            self._signal(signals.response_downloaded, response=response, request=request)
            return response
        finally:
            self._signal(signals.request_left_downloader, request=request)

    async def _wait_for_address(self, host: str, address: str) -> None:
        if seconds := self._crawl.delays.take_address_turn(host, address):
            await asyncio.sleep(seconds)

    def _note_failure(self, request: Request, outcome: str, started_at: float, retry_after: float = 0) -> None:
        """RetryMiddleware does the retrying, unless it is told here that the host is not worth it."""
        delays, host = self._crawl.delays, host_of(request.url)
        if outcome in outcomes.PASSING:
            delays.note_failed_request(host, outcome, monotonic() - started_at, retry_after)
        gives_way_to_http = request.meta.get("may_fall_back") and outcome in outcomes.NO_ANSWER
        if gives_way_to_http or not delays.is_worth_retrying(host, self._retry_times, _is_wanted(request)):
            request.meta["dont_retry"] = True

    def _signal(self, signal: object, **arguments: object) -> None:
        self.signals.send_catch_log(signal, spider=self.crawler.spider, **arguments)

    def _end(self, result: Any, request: Request) -> Any:
        self._crawl.delays.end_request(host_of(request.url), was_sent=request in self._sent)
        self._sent.discard(request)
        self.active.remove(request)
        del self._downloads[request]
        return result

    async def stop(self) -> int:
        """Cancel every download, and give their number."""
        downloads = list(self._downloads.values())
        for download in downloads:
            download.cancel()
        return len(downloads)


def _is_wanted(request: Request) -> bool:
    visit = request.meta.get("visit")
    return visit is None or visit.is_wanted
