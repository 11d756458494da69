"""Parses a page once and finds its forms, links and items, or decides that only a browser can."""

import logging
from typing import Self, cast

from scrapy.crawler import Crawler

from crawler.forms import sighting_of
from crawler.items import read_items
from crawler.links import extract
from crawler.obstacles import obstacle_on
from crawler.render.policy import RenderPolicy
from crawler.spider import FormSpider
from crawler.urls import origin_of
from crawler.visit import Visit
from recognition.errors import UnreadablePage
from recognition.judge import judge
from recognition.matching.scoring import log_odds_of
from recognition.page import Page, parse_page
from recognition.verdict import Method, Verdict
from storage import outcomes
from storage.reviews import Doubt

logger = logging.getLogger(__name__)
_DOUBTFUL_WITHIN = 2.2  # log-odds either side of the threshold: from 0.1 to 0.9 around 0.5


class RecognitionPipeline:
    def __init__(self, spider: FormSpider) -> None:
        self._crawl = spider.crawl
        self._fetcher = spider.fetcher
        self._rendering = RenderPolicy(spider.crawl, spider.frontier)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(FormSpider, crawler.spider))

    def process_item(self, visit: Visit) -> Visit:
        """The parse is here, not in the spider, so that a tree is built, read and freed while the CPU has it cached."""
        if not visit.answer or visit.outcome not in (outcomes.OK, outcomes.RENDER_FAILED):
            return visit
        try:
            if visit.is_sitemap:
                self._crawl.links.read_sitemap(visit, visit.answer.body)
            else:
                self._read(visit, parse_page(visit.answer.body, visit.answer.content_type))
        except UnreadablePage as error:
            visit.outcome = error.cause
        except Exception:  # one odd page must not end a night's crawl
            logger.exception("Could not read %s", visit.url)
            visit.outcome, visit.sightings = outcomes.INTERNAL_ERROR, []
        return visit

    def _read(self, visit: Visit, page: Page) -> None:
        self._find_forms(visit, page)
        if visit.is_recheck and not visit.sightings and visit.outcome == outcomes.OK:
            self._explain_absence(visit, page)
        self._rendering.decide(visit, page)
        if visit.wants_browser or visit.redirect:
            return
        self._crawl.links.read_page(visit, page, outward_afresh=bool(visit.sightings) and not visit.host.found)
        if visit.outcome in outcomes.PARSED:
            read_items(visit, page, self._crawl.links)
        if visit.is_entry and not visit.sightings and not visit.waiting.fetched_at:
            rules = self._fetcher.rules_for(visit.url)
            self._crawl.links.add_sitemaps(visit, (rules and rules.sitemaps) or [f"{origin_of(visit.url)}/sitemap.xml"])

    def _find_forms(self, visit: Visit, page: Page) -> None:
        crawl, host = self._crawl, visit.host.name
        verdict = judge(page, crawl.topic, crawl.options.method, crawl.options.threshold)
        if verdict.best is None:
            return
        # A person's mark overrules the score.
        forms = [
            form
            for form in verdict.forms or [verdict.best]
            if (verdict.match if (mark := crawl.marks.get((host, form.fingerprint))) is None else mark)
        ]
        visit.sightings = [sighting_of(visit.url, page, verdict, form, visit.rendered) for form in forms]
        visit.doubt = self._doubt(visit, page, verdict)

    def _doubt(self, visit: Visit, page: Page, verdict: Verdict) -> Doubt | None:
        assert verdict.best
        key = visit.host.name, verdict.best.fingerprint
        distance = abs(log_odds_of(verdict.score) - log_odds_of(verdict.threshold))
        near = self._crawl.options.method is Method.FULL and distance <= _DOUBTFUL_WITHIN
        if not near or key in self._crawl.marks:
            return None
        self._crawl.marks[key] = None
        return Doubt(*key, visit.url, page.title, verdict.score, verdict.threshold, page.html)

    def _explain_absence(self, visit: Visit, page: Page) -> None:
        """A form is gone only from a real page, not from one that stands in its way or points to its new place."""
        onward = extract.onward_address(page)
        target = onward and extract.resolve(visit.url, onward, page.encoding)
        obstacle = obstacle_on(page)
        if target and obstacle in (None, outcomes.EMPTY):
            visit.outcome, visit.redirect = outcomes.REDIRECT, target
        elif obstacle:
            visit.outcome = obstacle
