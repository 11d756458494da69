"""The one parse of a page, whose tree the other pipelines read."""

import logging

from crawler.items import Visit
from recognition.errors import UnreadablePage
from recognition.page import parse_page
from storage import outcomes

logger = logging.getLogger(__name__)


class ParsingPipeline:
    """Scrapy gives all waiting responses to the spider first. To parse there would keep all their trees in memory."""

    def process_item(self, visit: Visit) -> Visit:
        if not isinstance(visit, Visit) or visit.response is None or visit.is_sitemap:
            return visit
        try:
            visit.page = parse_page(visit.response.body, visit.content_type, visit.url)
        except UnreadablePage as error:
            if not visit.has_error_status:
                visit.outcome = error.cause
        except Exception:  # one odd page must not end a night's crawl
            logger.exception("Could not parse %s", visit.url)
            visit.outcome = outcomes.INTERNAL_ERROR
        return visit
