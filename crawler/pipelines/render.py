"""Sends a page to the browser if only scripts may draw its form. One render costs as much as a hundred plain pages."""

from scrapy import Request
from scrapy.exceptions import DropItem

from crawler.frontier.hosts import Site
from crawler.items import Visit
from crawler.links.offers import offered_links
from crawler.options import Render
from crawler.pipelines.base import PagePipeline
from crawler.render import signs
from crawler.render.handler import INCOMPLETE
from recognition.page import Page
from storage import outcomes
from storage.crawl.links import PROMISING

_PASSED_ON = ("visit", "depth", "verbatim_url", "handle_httpstatus_all", "proxy")
_FIRST_TRIES, _TRIES_EARNED = 3, 5  # renders that a site may waste at first, and for each that paid


class RenderPipeline(PagePipeline):
    """The rendered page comes back as a new item of the same visit, which keeps the plain page's links."""

    def read(self, visit: Visit, page: Page) -> None:
        crawl = self.crawl
        if visit.rendered:
            self._judge_render(visit, page)
        elif visit.sightings or visit.outcome not in (outcomes.OK, outcomes.EMPTY):
            return
        elif visit.url in crawl.rendered_results:
            self._render(visit, possible=bool(crawl.browser))
        elif crawl.options.render is Render.AUTO and self._is_likely(visit, page):
            possible = bool(crawl.browser) and crawl.frontier.budget.allows_render
            # A real page that has lost its plain form is not excused by a browser that might have found one.
            if possible or not visit.queued.matched or signs.is_shell(page):
                self._render(visit, possible)

    def _render(self, visit: Visit, possible: bool) -> None:
        if not possible:
            visit.outcome = outcomes.NEEDS_BROWSER
            return
        assert visit.response and visit.response.request
        plain: Request = visit.response.request
        meta = {key: plain.meta[key] for key in _PASSED_ON if key in plain.meta}
        meta |= {"download_handler": "render", "dont_cache": True, "dont_retry": True}
        meta["plain_links"] = {link.url for link in visit.links}
        headers = {"Referer": plain.headers["Referer"]} if "Referer" in plain.headers else None
        visit.rendered, visit.response, visit.page = True, None, None
        self.crawl.frontier.budget.count_render()
        self.crawler.stats.inc_value("formscout/renders")
        self.crawler.engine.crawl(
            Request(visit.url, headers=headers, meta=meta, errback=plain.errback, dont_filter=True)
        )
        raise DropItem("to be rendered")

    def _judge_render(self, visit: Visit, page: Page) -> None:
        assert visit.response
        drawn_links = [link for link in visit.links if link.url not in visit.response.meta["plain_links"]]
        has_paid = bool(visit.sightings) or any(link.priority >= PROMISING for link in drawn_links)
        if visit.url not in self.crawl.rendered_results:
            visit.host.site.renders_paid += bool(visit.sightings)
            visit.host.site.renders_wasted += not has_paid
        # What a page lacks is no evidence while its scripts or their data are missing.
        if INCOMPLETE in visit.response.flags and not visit.sightings and (visit.is_recheck or not has_paid):
            visit.outcome = outcomes.RENDER_FAILED

    def _is_likely(self, visit: Visit, page: Page) -> bool:
        """Return whether the plain page shows signs that a script draws the form, or the way to it."""
        words, host, queued = self.crawl.links.words, visit.host, visit.queued
        if not (_has_credit(host.site) or visit.is_recheck):
            return False
        is_expected = visit.is_entry or queued.priority >= PROMISING or "#" in visit.url
        # Each night would otherwise render the home page of every site whose form is on another page.
        is_wanted = not host.found or bool(queued.matched)
        if not is_expected:
            return is_wanted and signs.has_gap_for_form(page, words) and signs.has_scripts(page)
        if not signs.has_scripts(page):
            return False
        if signs.is_shell(page):
            return True
        clear_signs = signs.is_on_topic, signs.has_gap_for_form, signs.names_a_widget, signs.has_button_for_topic
        if is_wanted and any(shows(page, words) for shows in clear_signs):
            return True
        # Adverts look like these too, so they count only on an operator's page that offers no other way.
        is_last_resort = is_wanted and not queued.strays
        has_faint_sign = is_last_resort and (
            signs.has_foreign_widget(page, host.site.name) or signs.has_scripted_menu(page)
        )
        return has_faint_sign and not (visit.is_entry and offered_links(page, visit.url, words))


def _has_credit(site: Site) -> bool:
    return site.renders_wasted < _FIRST_TRIES + _TRIES_EARNED * site.renders_paid
