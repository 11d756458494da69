"""Notes what a page shows in place of a form, which becomes the reason in `formscout sites`."""

import math
from functools import cached_property
from itertools import islice

from crawler.changes.landmarks import Landmarks
from crawler.items import Visit
from crawler.pipelines.base import PagePipeline
from crawler.results.obstacles import obstacle_on
from crawler.sites.wording import Wording
from recognition.page import Page
from recognition.signs.finding import find_sign, names_a_sign, sign_in_title
from storage import outcomes

_OFFERING_PRIOR = -1.4  # the log-odds of a link that says no more than "Tickets"
_RELATED_PRIOR = -2.2  # and of one that only names a bus or a station
_SMALL_PAGE = 200  # elements


class SignsPipeline(PagePipeline):
    """Reads only a seed's own page, those behind ticket links, and those whose label or title names a sign."""

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.crawl.topic)

    def read(self, visit: Visit, page: Page) -> None:
        if visit.sightings or not self._may_matter(visit):
            return
        words, link = self._wording.signs, visit.queued
        is_promised = self._is_promised(visit)
        if is_promised or (visit.is_seed and self._is_worth_reading(visit, page)):
            visit.sign = find_sign(page, words, link.anchor, visit.is_seed, is_promised) or _obstacle(visit, page)
        elif visit.is_seed:
            visit.sign = sign_in_title(page, words)
        elif not link.strays and names_a_sign(link.anchor, page.title, words) and self._is_worth_reading(visit, page):
            visit.sign = find_sign(page, words, link.anchor, is_entry=False, is_promised=False)

    def _is_worth_reading(self, visit: Visit, page: Page) -> bool:
        """A large page takes milliseconds, which are spent only if its title or one of its links is about the topic."""
        if next(islice(page.root.iter(), _SMALL_PAGE, None), None) is None:
            return True
        priors = [visit.queued.prior] * (not visit.is_seed) + [link.prior for link in visit.links if link.anchor]
        return max(priors, default=-math.inf) >= _RELATED_PRIOR or self.crawl.topic.is_named_in([page.title[:200]])

    def _may_matter(self, visit: Visit) -> bool:
        """A site that has its form needs no reason, unless it is losing the form or holds other seeds too."""
        if not visit.host.found or visit.is_seed or visit.queued.fetched_at:
            return True
        return self.crawl.seeds_by_site[visit.host.site.name] != 1

    def _is_promised(self, visit: Visit) -> bool:
        link = visit.queued
        if link.anchor or visit.is_seed:
            return self._wording.offers_form(link.anchor)
        # A redirect's target has no label of its own, but keeps the score of the link that led to it.
        is_redirected = bool(link.words) and "frame" not in link.words
        return is_redirected and link.prior >= _OFFERING_PRIOR


def _obstacle(visit: Visit, page: Page) -> str | None:
    """A captcha or an error page that leads nowhere has not shown that the site lacks a form."""
    has_links = any(True for _ in islice(page.root.iter("a", "area", "frame", "iframe"), 1, 2))
    if has_links or visit.outcome != outcomes.OK:
        return None
    # Taken for a page of the site, since no other is known, so that only its words can speak against it.
    obstacle = obstacle_on(page, visit.url, [Landmarks(page.title[:1], [], [])])
    return None if obstacle == outcomes.EMPTY or (obstacle == outcomes.STAND_IN and not page.title) else obstacle
