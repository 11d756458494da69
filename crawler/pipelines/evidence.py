"""Reads the pages that a result or an offer may rest on, once it is clear that they need no browser."""

from crawler.items import Visit
from crawler.pipelines.base import PagePipeline
from crawler.results.reading import controls_checksum
from crawler.urls import host_of
from recognition.page import Page
from storage import outcomes
from storage.crawl.links import PROMISING


class EvidencePipeline(PagePipeline):
    def read(self, visit: Visit, page: Page) -> None:
        if visit.outcome != outcomes.OK or visit.judged is None:
            return
        crawl = self.crawl
        if visit.judged.forms or self._may_offer(visit):
            how = visit.is_recheck, visit.rendered, visit.cut_short
            reading = crawl.reader.read(page, visit.url, visit.judged, crawl.run.judged_with, *how)
            if isinstance(reading, str):
                visit.outcome, visit.notices, visit.sightings = reading, None, []
                return
            visit.reading = reading
        visit.controls_checksum = controls_checksum(page)

    def _may_offer(self, visit: Visit) -> bool:
        """To read all of a page's links again costs a tenth of a visit, which most pages are not worth."""
        if visit.is_seed or visit.queued.priority >= PROMISING or self.crawl.evidence.is_watched(visit.url):
            return True
        return any(link.priority >= PROMISING and host_of(link.url) != visit.host.name for link in visit.links)
