"""What the pipelines that read a page have in common."""

import logging

from scrapy.exceptions import DropItem

from crawler.context import CrawlComponent
from crawler.items import Visit
from recognition.errors import UnreadablePage
from recognition.page import Page
from storage import outcomes

logger = logging.getLogger(__name__)


class PagePipeline(CrawlComponent):
    """Calls `read` for each visit that has a parsed page. One odd page must not end a night's crawl."""

    def process_item(self, visit: Visit) -> Visit:
        if not isinstance(visit, Visit) or visit.page is None:
            return visit
        try:
            self.read(visit, visit.page)
        except DropItem:
            raise
        except UnreadablePage as error:
            visit.outcome, visit.page = error.cause, None
        except Exception:
            logger.exception("Could not read %s", visit.url)
            visit.outcome, visit.page, visit.sightings = outcomes.INTERNAL_ERROR, None, []
        return visit

    def read(self, visit: Visit, page: Page) -> None:
        raise NotImplementedError
