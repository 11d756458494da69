"""Hands each page to the frontier, which commits its outcome, links and forms together. Only matches go on."""

from typing import Any, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from crawler.spider import FormSpider
from crawler.visit import Visit

_EXPORTED = ("title", "score", "mode", "language", "action", "method", "fields")


class StoragePipeline:
    def __init__(self, spider: FormSpider) -> None:
        self._fetcher = spider.fetcher
        self._exported: set[tuple[str, str]] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(FormSpider, crawler.spider))

    def process_item(self, visit: Visit) -> dict[str, Any]:
        if visit.wants_browser:
            self._fetcher.resume_later(visit)
            raise DropItem("to be rendered")
        if visit.answer:
            visit.answer.body = b""  # a batch of bodies would take more memory than all else
        self._fetcher.finish(visit)
        for sighting in visit.sightings:
            if (key := (visit.host.name, sighting["fingerprint"])) not in self._exported:
                self._exported.add(key)
                return {"url": visit.url, "site": visit.host.site.name} | {name: sighting[name] for name in _EXPORTED}
        raise DropItem("no new form")
