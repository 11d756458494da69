"""Does a seed's site offer a form of the topic, and if not, why? What was not seen is never taken for absent."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from crawler.monitor.graph import Graph
from recognition.findings import FRAME, LINK, Lead, Promise, Shown
from recognition.hosts import host_of, site_of
from recognition.selling.signs import names_login
from recognition.topics.topic import Topic
from storage import outcomes
from storage.crawl.links import PROMISING
from storage.crawl.observations import Observation
from storage.crawl.offers import Offer
from storage.crawl.results import LIVE
from storage.site_tables import SiteVerdict

BLOCKED, NOTHING = "blocked", "nothing"
# The log-odds of a link before any learning. One that says nothing has about -3.5, and "About us" far less.
PROMISING_PRIOR, LEAD_PRIOR, NEUTRAL_PRIOR = -1.2, -2.5, -4.0
_REASONS = (Shown.LOGIN, Shown.QR_CODE, Shown.TIMETABLE)  # of a site's several, the first here is given
_LEADS_TO_NO_FORM = frozenset({*outcomes.REMOVED, outcomes.NOT_HTML, outcomes.EMPTY, outcomes.PARKED})
_GUESS = 2 + len(_REASONS)  # the rank of a failure that may hide no form at all: any sign on the site goes first


class Finding(NamedTuple):
    """What one page says about its site. Of several, the one with the lowest rank decides."""

    rank: int
    verdict: SiteVerdict
    reason: str | None
    url: str


def _failed(cause: str | None, url: str, rank: int = 0) -> Finding:
    return Finding(rank, SiteVerdict.UNREACHABLE, cause, url)


def _unread(url: str) -> Finding:
    return Finding(1, SiteVerdict.UNFINISHED, None, url)


def _shown(reason: Shown, url: str) -> Finding:
    return Finding(2 + _REASONS.index(reason), SiteVerdict.NONE, reason.value, url)


class Verdicts:
    """Gives the verdict on any seed.

    `waiting` are the frontier's pages that promise something, and `barely_read` an unread page of each host whose
    site has not yet had its share of pages.
    """

    def __init__(
        self,
        graph: Graph,
        topic: Topic,
        waiting: Sequence[Any],
        barely_read: Mapping[str, str],
        blocked: Collection[str],
        lacked_renders: bool,
    ) -> None:
        self._graph, self._barely_read, self._blocked = graph, barely_read, blocked
        self._topic = topic
        self._lacked_renders = lacked_renders
        self._unread = {page.url for page in waiting if page.outcome is None}
        self._first_unread: dict[str, str] = {}
        for page in sorted(filter(_is_work_left, waiting), key=lambda page: page.url):
            for seed in graph.scopes.owners(page.url):
                self._first_unread.setdefault(seed, page.url)

    def of(self, seed: str, form_offers: list[Offer]) -> Finding:
        """`form_offers` are the seed's offers of a result that are not gone."""
        live = [offer for offer in form_offers if offer.status == LIVE]
        if live:
            return Finding(0, SiteVerdict.FOUND, None, min(live, key=lambda offer: offer.result_id or 0).page)
        landing, entry = self._graph.end_of(seed), self._graph.follow(seed)
        if site_of(seed) in self._blocked or site_of(landing) in self._blocked:
            return _failed(BLOCKED, landing)
        if entry is None:
            return _unread(landing)
        if entry.outcome == outcomes.PARKED:
            return Finding(0, SiteVerdict.NONE, outcomes.PARKED, landing)
        if entry.outcome not in outcomes.READ:
            return _failed(entry.outcome, landing)
        if form_offers:
            return _failed(form_offers[0].cause, form_offers[0].page)
        return min(self._findings(seed, landing), default=Finding(0, SiteVerdict.NONE, NOTHING, landing))

    def _findings(self, seed: str, landing: str) -> Iterator[Finding]:
        if unread := self._first_unread.get(seed) or self._barely_read.get(host_of(landing)):
            yield _unread(unread)
        for page in self._graph.pages_of_seed.get(seed, ()):
            yield from self._on(page, is_offered=page.url == landing)
            for lead in page.leads:
                yield from self._behind(page, lead)

    def _on(self, page: Observation, is_offered: bool) -> Iterator[Finding]:
        yield from (
            _shown(Shown(sign.shown), page.url) for sign in self._graph.signs_on(page) if sign.shown in _REASONS
        )
        if page.outcome == outcomes.NEEDS_BROWSER and is_offered and self._lacked_renders:
            yield _unread(page.url)
        elif page.outcome in outcomes.PARTLY_READ and is_offered:
            yield _failed(page.outcome, page.url, _GUESS)

    def _behind(self, page: Observation, lead: Lead) -> Iterator[Finding]:
        """Yield what the page that a lead ends at says. A frame may hold an advert, unless it is on a ticket page."""
        graph = self._graph
        is_named = lead.promise >= Promise.TOPIC
        is_offer = is_named or (lead.relation == FRAME and graph.is_ticket_page(page.url))
        end, behind = graph.end_of(lead.url), graph.follow(lead.url)
        if lead.relation not in (FRAME, LINK):
            return
        if site_of(end) in self._blocked:
            yield from [_failed(BLOCKED, end)] * is_offer
        elif behind is None:
            is_wanted = lead.promise > Promise.NOTHING and (lead.relation == FRAME or site_of(end) != site_of(page.url))
            yield from [_unread(end)] * (is_wanted and end in self._unread)
        elif is_offer and behind.outcome in outcomes.READ:
            yield from self._on(behind, is_offered=True)
        elif is_offer and ((end != lead.url and names_login(self._topic, end)) or behind.outcome == outcomes.http(401)):
            yield _shown(Shown.LOGIN, end)
        elif is_offer and behind.outcome not in _LEADS_TO_NO_FORM:
            yield _failed(behind.outcome, end, 0 if is_named else _GUESS)


def _is_work_left(page: Any) -> bool:
    """On a host whose form is found the crawl takes only the best links, so the rest are no work left undone."""
    is_promising = page.outcome is None and page.depth > 0 and page.prior >= PROMISING_PRIOR
    return is_promising and (not page.found or page.priority >= PROMISING)
