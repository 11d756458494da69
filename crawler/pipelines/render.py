"""Sends a page to the browser if only scripts may draw its form. One render costs as much as a hundred plain pages."""

from scrapy import Request
from scrapy.exceptions import DropItem

from crawler.frontier.hosts import Site
from crawler.items import Visit
from crawler.options import Render
from crawler.pipelines.base import PagePipeline
from crawler.results.obstacles import shown_text
from recognition.page import Page
from storage import outcomes
from storage.crawl.links import PROMISING

_SHELL_TEXT, _SHELL_LINKS = 200, 5
_ON_TOPIC = 0.4
_FIRST_TRIES, _TRIES_EARNED = 3, 5  # renders that a site may waste at first, and for each that paid


class RenderPipeline(PagePipeline):
    """The rendered page comes back as a new item of the same visit, which keeps the plain page's links."""

    def read(self, visit: Visit, page: Page) -> None:
        crawl = self.crawl
        if visit.rendered:
            self._keep_account(visit)
        elif visit.sightings or visit.outcome not in (outcomes.OK, outcomes.EMPTY):
            return
        elif visit.url in crawl.rendered_results:
            self._render(visit, possible=bool(crawl.browser))
        elif crawl.options.render is Render.AUTO and self._is_likely(visit, page):
            possible = bool(crawl.browser) and crawl.frontier.budget.allows_render
            # A real page that has lost its plain form is not excused by a browser that might have found one.
            if possible or not visit.queued.matched or _is_shell(page):
                self._render(visit, possible)

    def _render(self, visit: Visit, possible: bool) -> None:
        if not possible:
            visit.outcome = outcomes.NEEDS_BROWSER
            return
        assert visit.response and visit.response.request
        plain: Request = visit.response.request
        meta = {key: plain.meta[key] for key in ("visit", "depth", "verbatim_url", "handle_httpstatus_all")}
        meta |= {"download_handler": "render", "dont_cache": True, "dont_retry": True}
        visit.rendered, visit.response, visit.page = True, None, None
        self.crawl.frontier.budget.count_render()
        self.crawler.stats.inc_value("formscout/renders")
        self.crawler.engine.crawl(Request(visit.url, meta=meta, errback=plain.errback, dont_filter=True))
        raise DropItem("to be rendered")

    def _keep_account(self, visit: Visit) -> None:
        if visit.url not in self.crawl.rendered_results:
            visit.host.site.renders_paid += bool(visit.sightings)
            visit.host.site.renders_wasted += not visit.sightings

    def _is_likely(self, visit: Visit, page: Page) -> bool:
        expected = visit.is_entry or visit.queued.priority >= PROMISING
        if not expected or not (_has_credit(visit.host.site) or visit.queued.matched) or not _has_scripts(page):
            return False
        if _is_shell(page):
            return True
        headings = ["".join(map(str, heading.itertext())) for heading in page.root.iter("h1")]
        on_topic = any(self.crawl.topic.promise(text[:200]) >= _ON_TOPIC for text in [page.title, *headings[:3]])
        # Each night would otherwise render the home page of every site whose form is on another page.
        return on_topic and (not visit.host.found or bool(visit.queued.matched))


def _has_credit(site: Site) -> bool:
    return site.renders_wasted < _FIRST_TRIES + _TRIES_EARNED * site.renders_paid


def _has_scripts(page: Page) -> bool:
    return any("json" not in script.get("type", "") for script in page.root.iter("script"))


def _is_shell(page: Page) -> bool:
    return sum(1 for _ in page.root.iter("a")) <= _SHELL_LINKS and len(shown_text(page)) < _SHELL_TEXT
