"""Judges a page's forms against the topic."""

from crawler.items import Visit
from crawler.links import extract
from crawler.pipelines.base import PagePipeline
from crawler.results.obstacles import obstacle_on
from crawler.results.sightings import sighting_of
from recognition.judge import judge
from recognition.matching.scoring import log_odds_of
from recognition.page import Page
from recognition.verdict import Method, Verdict
from storage import outcomes
from storage.reviews import Doubt

_DOUBTFUL_WITHIN = 2.2  # log-odds either side of the threshold: from 0.1 to 0.9 around 0.5


class FormsPipeline(PagePipeline):
    def read(self, visit: Visit, page: Page) -> None:
        self._find_forms(visit, page)
        if visit.is_recheck and not visit.sightings:
            self._explain_absence(visit, page)

    def _find_forms(self, visit: Visit, page: Page) -> None:
        crawl, host = self.crawl, visit.host.name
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
        near = self.crawl.options.method is Method.FULL and distance <= _DOUBTFUL_WITHIN
        if not near or key in self.crawl.marks:
            return None
        self.crawl.marks[key] = None
        return Doubt(*key, visit.url, page.title, verdict.score, verdict.threshold, page.html)

    def _explain_absence(self, visit: Visit, page: Page) -> None:
        """A form is gone only from a real page, not from one that stands in its way or points to its new place."""
        onward = extract.onward_address(page)
        target = onward and extract.resolve(visit.url, onward, page.encoding)
        obstacle = obstacle_on(page)
        if visit.cut_short:
            visit.outcome = outcomes.CUT_SHORT
        elif target and obstacle in (None, outcomes.EMPTY):
            visit.outcome, visit.redirect = outcomes.REDIRECT, target
        elif obstacle:
            visit.outcome = obstacle
