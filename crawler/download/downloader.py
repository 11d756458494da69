"""Scrapy's downloader without its per-host slots, since the scheduler hands out only what may be asked at once."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred


class DirectDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._under_way: dict[Request, Deferred[Any]] = {}

    def fetch(self, request: Request) -> Deferred[Any]:  # type: ignore[override]
        self.active.add(request)
        download = deferred_from_coro(self.middleware.download_async(self.handlers.download_request_async, request))
        self._under_way[request] = download
        return download.addBoth(self._forget, request)

    def _forget(self, result: Any, request: Request) -> Any:
        self.active.remove(request)
        del self._under_way[request]
        return result

    async def stop(self) -> int:
        downloads = list(self._under_way.values())
        for download in downloads:
            download.cancel()
        return len(downloads)
