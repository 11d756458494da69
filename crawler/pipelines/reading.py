"""The pipelines that read a page, and send it to the browser if need be."""

from scrapy import Request
from scrapy.exceptions import DropItem

from crawler.context import CrawlComponent
from crawler.items import Visit

_PASSED_ON = ("visit", "depth", "verbatim_url", "handle_httpstatus_all", "proxy")


class ReadingPipeline(CrawlComponent):
    """Scrapy gives all waiting responses to the spider first. To parse there would keep all their trees in memory."""

    def process_item(self, visit: Visit) -> Visit:
        if isinstance(visit, Visit):
            self.crawl.reader.read(visit)
        return visit


class RenderPipeline(CrawlComponent):
    """The rendered page comes back as a new item of the same visit."""

    def process_item(self, visit: Visit) -> Visit:
        if not isinstance(visit, Visit) or visit.render is None or visit.rendered:
            return visit
        assert visit.response and visit.response.request
        plain: Request = visit.response.request
        meta = {key: plain.meta[key] for key in _PASSED_ON if key in plain.meta}
        meta |= {"download_handler": "render", "dont_cache": True, "dont_retry": True}
        headers = {"Referer": plain.headers["Referer"]} if "Referer" in plain.headers else None
        visit.rendered, visit.response, visit.page = True, None, None
        self.crawl.frontier.budget.count_render()
        self.crawler.stats.inc_value("formscout/renders")
        self.crawler.engine.crawl(
            Request(visit.url, headers=headers, meta=meta, errback=plain.errback, dont_filter=True)
        )
        raise DropItem("to be rendered")
