"""The link selector: how much a host's best page is wanted in this run."""

import math
from collections.abc import Callable, Mapping

from crawler.frontier.held_sites import Host, Site
from crawler.options import CrawlOptions, Order
from crawler.politeness.delays import Delays
from recognition.hosts import site_of
from storage.crawl.frontier import QueuedPage
from storage.crawl.links import PROMISING, Link

_HALVED_AFTER_PAGES = 10
_FIRST_ROUND_PAGES = 25  # a site gets more only when no site that has had fewer is ready
_SECOND_ROUND = 1e-4
_FURTHER_FORM = 0.2  # what a site's second form is worth beside another site's first
_LIFTED = 0.25
_OFFERS_FOR_EACH_SEED = 2  # one vendor may serve the frames of all the seeds, each after a redirect
_SEEDS_FOR_EACH_LIMIT = 10
# Pages that are spent on sites which no seed names or offers: at first, for each seed, and for each seller found there.
_FIRST_EXPLORED, _EXPLORED_FOR_SEED, _EXPLORED_FOR_FIND = 20, 0.25, 25
_AFTER_THE_ROWS = 1e-6


class LinkSelector:
    """`rescore` gives a page's priority by what has been learned since it was queued; `seeds` counts them by site."""

    def __init__(
        self, options: CrawlOptions, delays: Delays, rescore: Callable[[QueuedPage], float], seeds: Mapping[str, int]
    ) -> None:
        self._site_pages = options.site_pages
        self._focused = options.order is Order.FOCUSED
        self._delays = delays
        self._rescore = rescore
        self._seeds = seeds
        self._offer_pages = _OFFERS_FOR_EACH_SEED * sum(seeds.values())
        is_survey = self._focused and bool(seeds) and not options.explores_freely
        credit = (_FIRST_EXPLORED + _EXPLORED_FOR_SEED * sum(seeds.values())) / options.workers
        self._pages_to_explore = credit if is_survey else math.inf

    def priority(self, host: Host) -> float:
        """The priority of this host's best page, or 0 if it should not be fetched in this run."""
        page = host.best_page
        if page is None or host.site.blocked or self._delays.is_away(host.name):
            return 0
        if page.duty:
            return page.priority
        if self._delays.given_up(host.name) or self._is_over_limit(host.site, page) or self.is_exhausted(host):
            return 0
        if self._is_exploring(host) and self._pages_to_explore < math.inf:
            return self.discounted(page, host.site) * _AFTER_THE_ROWS
        return self.discounted(page, host.site) if page.depth else page.priority

    def _is_exploring(self, host: Host) -> bool:
        """Return whether its best page is on a stranger's site, and no operator's offer or promising link."""
        page = host.best_page
        if page is None or not page.strays or page.duty or page.is_offer or host.site.name in self._seeds:
            return False
        is_sent_on_by_operator = page.chain is not None and site_of(page.chain.split()[0]) in self._seeds
        return page.priority < PROMISING and not is_sent_on_by_operator

    def count_visit(self, host: Host) -> None:
        self._pages_to_explore -= self._is_exploring(host)

    def count_find(self, host: Host) -> None:
        """A stranger's site that turns out to have the form is a reason to go on exploring."""
        self._pages_to_explore += _EXPLORED_FOR_FIND * (host.site.name not in self._seeds)

    def site_priority(self, site: Site) -> float:
        return max(map(self.priority, site.hosts), default=0)

    def discounted(self, link: Link | QueuedPage, site: Site) -> float:
        """Each page spent on a site makes its other links less promising."""
        if not self._focused:
            return link.priority
        priority = _chance_of(link)
        if site.found:
            priority *= _FURTHER_FORM
        priority /= 1 + site.fetches / _HALVED_AFTER_PAGES
        return priority if site.fetches < _FIRST_ROUND_PAGES else priority * _SECOND_ROUND

    def is_long_shot(self, host: Host) -> bool:
        """Whether its best page promises little, and is on a site that no seed names or that has its form."""
        page = host.best_page
        if page is None or not page.depth or not self._focused:
            return False
        return _chance_of(page) < PROMISING and (host.site.found or host.site.name not in self._seeds)

    def is_exhausted(self, host: Host) -> bool:
        """Whether it has nothing left that is worth asking the user to go on for."""
        if self._pages_to_explore <= 0 and self._is_exploring(host):
            return True
        return host.best_page is None or (self._focused and host.found and host.best_page.priority < PROMISING)

    def _is_over_limit(self, site: Site, page: QueuedPage) -> bool:
        """A platform that holds many of the user's seeds gets the limit once for every ten."""
        limit = self._site_pages * max(1, self._seeds.get(site.name, 0) / _SEEDS_FOR_EACH_LIMIT)
        if page.is_offer and page.strays:
            limit = max(limit, self._offer_pages)
        return site.fetches >= limit

    def demote(self, host: Host) -> float | None:
        """Lower its best page's priority if the link has lost promise. Gives the new priority, or None."""
        page = host.best_page
        if page is None or not self._focused:
            return None
        priority = self._rescore(page)
        if priority >= page.priority:
            return None
        host.best_page = page._replace(priority=priority)
        return priority


def _chance_of(link: Link | QueuedPage) -> float:
    """An offer's priority is lifted so that it is never skipped. That makes it no likelier."""
    return link.priority * _LIFTED if link.is_offer and link.priority <= PROMISING else link.priority
