"""Judges a page's forms against the topic."""

from crawler.items import Visit
from crawler.links import extract
from crawler.links.stubs import onward_address, reloads_itself
from crawler.pipelines.base import PagePipeline
from crawler.results.obstacles import named_obstacle
from recognition.page import Page
from recognition.verdict import Method, Verdict
from storage import outcomes
from storage.reviews import Doubt, is_doubtful


class FormsPipeline(PagePipeline):
    def read(self, visit: Visit, page: Page) -> None:
        host, marks = visit.host.name, self.crawl.marks
        visit.judged = judged = self.crawl.reader.judge(page, visit.url, visit.rendered)
        visit.sightings = [form for form in judged.forms if marks.get((host, form["fingerprint"])) is not False]
        visit.doubts = self._doubts(visit, page, judged.verdict)
        if judged.forms:
            if visit.has_error_status:
                visit.outcome, visit.cut_short = outcomes.OK, True
        elif _is_cookie_test(visit, page):
            visit.outcome, visit.redirect = outcomes.REDIRECT, visit.url
        elif (visit.is_recheck or visit.is_seed) and not visit.has_error_status:
            self._take_stub_for_redirect(visit, page)

    def _doubts(self, visit: Visit, page: Page, verdict: Verdict) -> list[Doubt]:
        """The page is kept once for each form that a person may come to mark."""
        if verdict.best is None or self.crawl.options.method is not Method.FULL:
            return []
        doubts = []
        for form in verdict.forms or [verdict.best]:
            key = visit.host.name, form.fingerprint
            if key not in self.crawl.marks and (verdict.match or is_doubtful(form.score, verdict.threshold)):
                self.crawl.marks[key] = None
                doubts.append(Doubt(*key, visit.url, page.title, form.score, verdict.threshold, page.html))
        return doubts

    def _take_stub_for_redirect(self, visit: Visit, page: Page) -> None:
        """A page that does nothing but send its reader on has not lost its form, and its seed owns where it leads."""
        onward = onward_address(page)
        target = extract.resolve(visit.url, onward, page.encoding) if onward else None
        if target in (None, visit.url) or visit.url in self.crawl.rendered_results:
            return
        ways_on = page.root.xpath("//a/@href | //area/@href | //frame/@src | //iframe/@src")
        assert isinstance(ways_on, list)
        has_other_ways = any(extract.resolve(visit.url, str(address), page.encoding) != target for address in ways_on)
        may_draw_a_form = not visit.is_recheck and page.root.find(".//script[@src]") is not None
        if not (has_other_ways or may_draw_a_form or named_obstacle(page)):
            visit.outcome, visit.redirect = outcomes.REDIRECT, target


def _is_cookie_test(visit: Visit, page: Page) -> bool:
    """Whether the page sets a cookie and loads itself again. That is worth one more request."""
    assert visit.response
    if b"Set-Cookie" not in visit.response.headers or visit.url in (visit.queued.chain or "").split():
        return False
    return reloads_itself(page, visit.url)
