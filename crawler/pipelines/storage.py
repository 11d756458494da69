"""Hands each visit to the next commit. Only forms go on, as rows for feeds and for a user's own pipelines."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from crawler.context import CrawlComponent
from crawler.extensions.feed_exports import feed_row
from crawler.items import Visit


class StoragePipeline(CrawlComponent):
    """Sets the stats formscout/outcome_count/*, formscout/links and formscout/forms."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._passed_on: set[tuple[str, str]] = set()

    async def process_item(self, visit: Visit) -> Any:
        if not isinstance(visit, Visit):
            return visit
        if self.crawl.open_visits.get(visit.host.name) is not visit:
            raise DropItem("the visit has ended already")
        self.crawl.end_visit(visit)
        stats = self.crawler.stats
        stats.inc_value(f"formscout/outcome_count/{visit.outcome}")
        stats.inc_value("formscout/links", len(visit.links))
        rows = self._new_rows(visit)
        if not rows:
            raise DropItem("no new form")
        stats.inc_value("formscout/forms", len(rows))
        for row in rows[1:]:  # a pipeline can return only one
            await self.crawler.engine.scraper.start_itemproc_async(row, response=None)
        return rows[0]

    def _new_rows(self, visit: Visit) -> list[dict[str, Any]]:
        rows = []
        for sighting in visit.sightings:
            key = visit.host.name, sighting["fingerprint"]
            if key not in self._passed_on:
                self._passed_on.add(key)
                rows.append(feed_row({**sighting, "url": visit.url, "site": visit.host.site.name}))
        return rows
