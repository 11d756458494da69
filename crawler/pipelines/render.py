"""Sends a page to the browser if only scripts may draw its form. One render costs as much as a hundred plain pages."""

from scrapy import Request
from scrapy.exceptions import DropItem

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
        elif visit.has_error_status and not visit.sightings:
            if signs.tests_for_cookies(page) and self._can_afford(visit):
                self._render(visit, possible=True)
        elif visit.sightings or visit.outcome not in (outcomes.OK, outcomes.EMPTY):
            return
        elif visit.url in crawl.rendered_results:
            self._render(visit, possible=bool(crawl.browser))
        elif crawl.options.render is Render.AUTO and _has_credit(visit):
            possible = self._can_afford(visit)
            if self._shows_clear_signs(visit, page):
                # A real page that has lost its plain form is not excused by a browser that might have found one.
                if possible or not visit.queued.matched or signs.is_shell(page):
                    self._render(visit, possible)
            elif possible and self._shows_faint_signs(visit, page):
                self._render(visit, possible, on_faint_signs=True)

    def _can_afford(self, visit: Visit) -> bool:
        is_known = visit.url in self.crawl.rendered_results
        has_budget = self.crawl.frontier.budget.renders_left > 0 and _has_credit(visit)
        return bool(self.crawl.browser) and (is_known or has_budget)

    def _render(self, visit: Visit, possible: bool, on_faint_signs: bool = False) -> None:
        if not possible:
            visit.outcome = outcomes.NEEDS_BROWSER
            return
        assert visit.response and visit.response.request
        plain: Request = visit.response.request
        meta = {key: plain.meta[key] for key in _PASSED_ON if key in plain.meta}
        meta |= {"download_handler": "render", "dont_cache": True, "dont_retry": True}
        meta |= {"plain_links": {link.url for link in visit.links}, "on_faint_signs": on_faint_signs}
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
        is_incomplete = INCOMPLETE in visit.response.flags and not visit.response.meta["on_faint_signs"]
        if is_incomplete and not visit.sightings and (visit.is_recheck or not has_paid):
            visit.outcome = outcomes.RENDER_FAILED

    def _shows_clear_signs(self, visit: Visit, page: Page) -> bool:
        words = self.crawl.links.words
        if not visit.is_expected:
            return _lacks_form(visit) and signs.has_gap_for_form(page, words) and signs.has_scripts(page)
        if not signs.has_scripts(page):
            return False
        naming_the_topic = signs.is_on_topic, signs.has_gap_for_form, signs.names_a_widget, signs.has_button_for_topic
        return signs.is_shell(page) or (_lacks_form(visit) and any(shows(page, words) for shows in naming_the_topic))

    def _shows_faint_signs(self, visit: Visit, page: Page) -> bool:
        """Adverts and slide shows look the same, so these count only on an operator's page that offers no other way."""
        if visit.queued.strays or not (visit.is_expected and _lacks_form(visit) and signs.has_scripts(page)):
            return False
        if not visit.is_recheck and 2 * self.crawl.frontier.budget.renders_left <= self.crawl.options.max_renders:
            return False  # the other half is kept for clear signs
        faint_signs = signs.has_form_in_markup, signs.has_box_for_script, signs.has_scripted_way_on
        has_widget = signs.has_foreign_widget(page, visit.host.site.name)
        if not (has_widget or any(shows(page) for shows in faint_signs)):
            return False
        offered = offered_links(page, visit.url, self.crawl.links.words) if visit.is_entry else []
        return not any(link.relation == "link" for link in offered)


def _lacks_form(visit: Visit) -> bool:
    """Each night would otherwise render the home page of every site whose form is on another page."""
    return not visit.host.found or bool(visit.queued.matched)


def _has_credit(visit: Visit) -> bool:
    site = visit.host.site
    return visit.is_recheck or site.renders_wasted < _FIRST_TRIES + _TRIES_EARNED * site.renders_paid
