"""Cuts the entry pages of seeds, and of sites with a form, into the items that the digest is made of."""

import logging

from crawler.items import Visit
from crawler.pipelines.base import PagePipeline
from recognition.blocks.items import POSTED, page_items
from recognition.page import Page
from storage import outcomes

logger = logging.getLogger(__name__)


class NoticesPipeline(PagePipeline):
    def read(self, visit: Visit, page: Page) -> None:
        may_have_notices = visit.is_seed or visit.sightings or (visit.host.site.found and visit.is_entry)
        if not may_have_notices or visit.outcome != outcomes.OK:
            return
        try:
            visit.notices = [item._asdict() for item in page_items(page, visit.url, POSTED)]
        except Exception:  # the page's form is worth keeping all the same
            logger.exception("Could not cut %s into blocks", visit.url)
