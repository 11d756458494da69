"""Reads the pages that a result or an offer may rest on, once it is clear that they need no browser."""

from crawler.changes.recording import Reading
from crawler.items import Visit
from crawler.pipelines.base import PagePipeline
from crawler.results.reading import Fetch
from crawler.urls import host_of
from recognition.page import Page
from storage import outcomes
from storage.crawl.links import PROMISING, REVISIT


class EvidencePipeline(PagePipeline):
    def read(self, visit: Visit, page: Page) -> None:
        if visit.outcome == outcomes.RENDER_FAILED:
            self._read_in_part(visit, page)
        if visit.outcome != outcomes.OK or visit.judged is None:
            return
        if visit.reading is None and (visit.judged.forms or self._may_offer(visit)):
            reading = self._read(visit, page, visit.cut_short)
            if isinstance(reading, str):
                visit.outcome, visit.notices, visit.sightings = reading, None, []
                return
            visit.reading = reading
        visit.controls_checksum = visit.judged.controls_checksum

    def _read_in_part(self, visit: Visit, page: Page) -> None:
        """Some script has failed. That is no matter if the others have drawn all the frames and links of last time."""
        reading = self._read(visit, page, cut_short=True)
        if isinstance(reading, Reading) and reading.leads and visit.url in self.crawl.rendered_results:
            visit.outcome, visit.reading = outcomes.OK, reading

    def _read(self, visit: Visit, page: Page, cut_short: bool) -> Reading | str:
        assert visit.judged
        crawl = self.crawl
        is_observed = visit.url in crawl.evidence.observed
        fetch = Fetch(visit.url, is_observed, visit.is_recheck, visit.rendered, cut_short, visit.first_url)
        return crawl.reader.read(page, fetch, visit.judged, crawl.run.judged_with)

    def _may_offer(self, visit: Visit) -> bool:
        """To read all of a page's links again costs a tenth of a visit, which most pages are not worth."""
        queued = visit.queued
        if visit.is_seed or queued.priority >= REVISIT or self.crawl.evidence.is_watched(visit.url):
            return True
        if queued.priority >= PROMISING and self._may_be_a_vendors(visit):
            return True
        own_host = f"//{visit.host.name}/"
        return any(link.priority >= PROMISING and own_host not in link.url for link in visit.links)

    def _may_be_a_vendors(self, visit: Visit) -> bool:
        """A vendor's links within its site lead on to the form. A seed owns its pages, however they are linked."""
        parent = visit.queued.parent_url
        return not (parent and host_of(parent) == visit.host.name and self.crawl.seeds_by_site[visit.host.site.name])
