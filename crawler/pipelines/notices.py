"""Reads the notices that the digest is made of."""

import logging
from typing import Any, NamedTuple
from zlib import crc32

from cachetools import LRUCache
from lxml import etree
from scrapy.crawler import Crawler

from crawler.context import CrawlComponent
from crawler.items import Visit
from recognition.blocks.block_tree import page_notices
from recognition.page import Page, parse_page
from storage import outcomes

logger = logging.getLogger(__name__)
_KEPT_BYTES = 4 * 2**20
_DEEPEST_FRAME = 2


class _Home(NamedTuple):
    """A home page as it was sent."""

    url: str
    body: bytes
    content_type: str


class NoticesPipeline(CrawlComponent):
    """Reads every seed's page and frames, and the home and result pages of other sites with a form, if changed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # A site's home page comes before it is known to have a form. One that is pushed out is read the next night.
        self._homes: LRUCache[str, _Home] = LRUCache(_KEPT_BYTES, getsizeof=lambda home: len(home.body))

    def process_item(self, visit: Visit) -> Visit:
        if isinstance(visit, Visit) and visit.page and visit.outcome in outcomes.READ:
            self._read(visit, visit.page)
        return visit

    def _read(self, visit: Visit, page: Page) -> None:
        is_seeds_frame = self._is_seeds_frame(visit)
        if not (visit.sightings or visit.is_entry or is_seeds_frame):
            return
        site = visit.host.site
        if not (visit.sightings or site.found or is_seeds_frame or self._is_given_seed(visit)):
            self._keep_home(visit)
            return
        # The checksum of the links misses a new banner. With the text in it, it also shows that the page was read.
        visit.checksum = crc32(etree.tostring(page.root, method="text", encoding="utf-8"), visit.checksum or 0)
        home = self._homes.pop(site.name, None) if visit.sightings else None
        if visit.checksum == visit.queued.digest and not home:
            return
        self.crawler.stats.inc_value("notices/pages_read")
        visit.notices = notices_to_store(page, visit.url, bool(visit.observation and visit.observation.is_off_topic))
        if home:
            visit.notices += notices_to_store(parse_page(home.body, home.content_type, home.url), home.url)

    def _is_given_seed(self, visit: Visit) -> bool:
        """Return whether it is a seed that no search gave. A hit's news matters only if it has a form."""
        return visit.is_seed and visit.first_url not in self.crawl.search_hits

    def _is_seeds_frame(self, visit: Visit) -> bool:
        link = visit.queued
        is_near = link.depth <= _DEEPEST_FRAME and not link.strays
        return is_near and link.is_frame and link.parent_url not in self.crawl.search_hits

    def _keep_home(self, visit: Visit) -> None:
        response = visit.response
        if response and len(response.body) <= _KEPT_BYTES // 4:
            self._homes[visit.host.site.name] = _Home(visit.url, response.body, visit.content_type)


def notices_to_store(page: Page, url: str, is_off_topic: bool = False) -> list[dict[str, Any]]:
    """Return the page's notices as `storage.reader.posts.record_items` takes them."""
    try:
        return [notice._asdict() | {"page_url": url} for notice in page_notices(page, url, is_off_topic)]
    except Exception:  # the page's form is worth keeping all the same
        logger.exception("Could not read the notices on %s", url)
        return []
