"""Notes what a page shows in place of a form, which becomes the reason in `formscout sites`."""

from functools import cached_property
from itertools import islice

from crawler.changes.landmarks import landmarks_of
from crawler.items import Visit
from crawler.links.scripts import InlineScripts
from crawler.pipelines.base import PagePipeline
from crawler.results.obstacles import named_obstacle
from crawler.sites.wording import Wording, wording_of
from recognition.page import Page
from recognition.signs.finding import find_sign, names_a_sign, sign_in_title
from recognition.signs.glance import Glance, is_small
from storage import outcomes
from storage.crawl.frontier import path_to

_LEAST_PRIOR = -2.5  # in log-odds. A link that says no more than "Tickets" has more
_DEEPEST = 3
_FEW_LINKS = 8


class SignsPipeline(PagePipeline):
    """Reads only a seed's own page, those behind ticket links, and those whose label or title names a sign."""

    @cached_property
    def _wording(self) -> Wording:
        return wording_of(self.crawl.topic)

    @cached_property
    def _glance(self) -> Glance:
        return Glance(self._wording.signs)

    def read(self, visit: Visit, page: Page) -> None:
        if visit.sightings or visit.has_error_status or not self._may_matter(visit):
            return
        words, link = self._wording.signs, visit.queued
        label = self._label(visit)
        is_promised = _is_likely(visit) and self._wording.offers_form(label or "")
        # What a seed's page frames, or moves on to, is as good as that page.
        is_wanted = label is None or names_a_sign(label, page.title, words)
        # A label such as "Services" may hide one too. That is worth a look only where a look is cheap.
        is_wanted = is_wanted or (link.depth == 1 and is_small(page) and self._glance.has_sign_word(page))
        if not (visit.is_seed or is_promised or (is_wanted and not link.strays)):
            return
        if self._glance.may_have_sign(page) or (is_promised and self._may_ask_to_log_in(page)):
            visit.sign = find_sign(page, words, label or "", visit.is_seed, is_promised)
        elif visit.is_seed:
            visit.sign = sign_in_title(page, words)
        if visit.is_seed or is_promised:
            visit.sign = visit.sign or _obstacle(visit, page)

    def _may_ask_to_log_in(self, page: Page) -> bool:
        title = page.title[:200]
        return not self._wording.signs.cues(title).isdisjoint(("login", "buy")) or self.crawl.topic.is_named_in([title])

    def _may_matter(self, visit: Visit) -> bool:
        """A site that has its form needs no reason, unless it is losing the form or holds other seeds too."""
        if not visit.host.found or visit.is_seed or visit.queued.fetched_at:
            return True
        return self.crawl.seeds_by_site[visit.host.site.name] != 1

    def _label(self, visit: Visit) -> str | None:
        """Return the words that a visitor clicked to get here, past frames and redirects, if there was a click."""
        link = visit.queued
        if visit.is_seed:
            return None
        is_automatic = _is_framed(visit) or not link.anchor
        if not is_automatic or not _is_likely(visit) or link.depth > _DEEPEST or link.parent_id is None:
            return link.anchor
        with self.crawl.database.read() as connection:
            steps = path_to(connection, link.parent_id)
        return next((step["anchor"] for step in reversed(steps) if step["anchor"]), None)


def _is_framed(visit: Visit) -> bool:
    return "frame" in visit.queued.words


def _is_likely(visit: Visit) -> bool:
    return visit.queued.prior >= _LEAST_PRIOR or _is_framed(visit)


def _obstacle(visit: Visit, page: Page) -> str | None:
    """A captcha, an error or a server's default page that leads nowhere has not shown that the site lacks a form."""
    links = list(islice(page.root.iter("a", "area", "frame", "iframe"), _FEW_LINKS + 1))
    if len(links) > _FEW_LINKS or visit.outcome != outcomes.OK:
        return None
    if len(links) > 1 and landmarks_of(page, visit.url, with_texts=False).links:
        return None
    obstacle = named_obstacle(page)  # no other page of the site is known, so only its words can speak against it
    if obstacle == outcomes.STAND_IN and InlineScripts(page.root).moves():
        return None  # a message box, on the way to a login or the like
    return obstacle
