"""What the crawl has seen of each seed's site, and the verdict that follows from it."""

from collections.abc import Iterator
from typing import NamedTuple

from crawler.changes.scopes import SeedScopes
from crawler.frontier.reasons import Reason
from crawler.sites.wording import wording_of
from crawler.urls import host_of, site_of
from recognition.signs.finding import Sign
from recognition.topics.topic import Topic
from storage import outcomes, seeds
from storage.crawl.links import PROMISING
from storage.database import Connection
from storage.site_tables import SiteVerdict
from storage.sites import verdicts
from storage.sites.verdicts import Judgement, KnownPage

BLOCKED, NOTHING = "blocked", "nothing"
# The log-odds of a link before any learning. One that says nothing has about -3.5, and "About us" far less.
_PROMISING_PRIOR, _LEAD_PRIOR, _NEUTRAL_PRIOR = -1.2, -2.5, -4.0
# Links that say nothing may hide the form too, so a site must have had its share of pages, within these bounds.
_FEWEST_PAGES, _ENOUGH_PAGES = 5, 20
_UNRENDERED = (outcomes.NEEDS_BROWSER, outcomes.RENDER_FAILED)
_SHOWS_A_PAGE = (outcomes.OK, outcomes.NOT_MODIFIED, *_UNRENDERED)
_LEADS_TO_NO_FORM = (*outcomes.REMOVED, outcomes.NOT_HTML, outcomes.EMPTY)
_CUT_SHORT = (Reason.INTERRUPTED, Reason.FAILED)
_UNEXAMINED = "unexamined"  # the sign that the upgrade gives to pages which an earlier release read
_SIGNS = list(Sign)
_GUESS = 2 + len(_SIGNS)  # the rank of a failure that may hide no form at all: any sign on the site goes first


class Finding(NamedTuple):
    """What one page says about its site. Of several, the one with the lowest rank decides."""

    rank: int
    verdict: SiteVerdict
    reason: str | None
    url: str


def _failed(cause: str, url: str) -> Finding:
    return Finding(0, SiteVerdict.UNREACHABLE, cause, url)


def _unread(url: str) -> Finding:
    return Finding(1, SiteVerdict.UNFINISHED, None, url)


def _shown(sign: str, url: str) -> Finding:
    return Finding(2 + _SIGNS.index(Sign(sign)), SiteVerdict.NONE, sign, url)


class Survey:
    """Reads a topic's pages and offers once, and then judges any of its seeds."""

    def __init__(self, connection: Connection, topic: Topic) -> None:
        run = verdicts.last_run(connection, topic.name)
        # Until a run has ended by itself, a form that it saw may not have become an offer yet.
        self._is_settled = run is None or (run.ended_at is not None and run.reason not in _CUT_SHORT)
        self._lacked_renders = run is not None and run.renders >= run.options.get("max_renders", 1) > 0
        self._wording = wording_of(topic)
        self._blocked = seeds.list_blocked(connection)
        self._offers = verdicts.best_offers(connection, topic.name)
        notable = verdicts.notable_pages(connection, topic.name, _LEAD_PRIOR, matched=not self._is_settled)
        self._pages = {page.url: page for page in notable}
        share = min(max(run.options.get("site_pages", 0), _FEWEST_PAGES), _ENOUGH_PAGES) if run else 0
        self._barely_read = verdicts.barely_read_hosts(connection, topic.name, share, _NEUTRAL_PRIOR)
        landings = {seed: self._follow(seed) for seed in seeds.list_seed_urls(connection, topic.name)}
        self._scopes = SeedScopes(landings)
        self._findings: dict[str, Finding] = {}
        for page_url, finding in self._all_findings(connection, topic.name):
            for seed in self._scopes.owners(page_url):
                self._findings[seed] = min(finding, self._findings.get(seed, finding))

    def judge(self, seed: str) -> Judgement:
        offer = self._offers.get(seed)
        if offer and offer.status == "live":
            return Judgement(SiteVerdict.FOUND, None, offer.page, offer.last_seen, seed)
        landing = self._follow(seed)
        entry = self._pages.get(landing) or self._pages.get(seed)
        _, verdict, reason, evidence = self._at_entry(seed, landing) or self._within_site(seed, landing)
        return Judgement(verdict, reason, evidence, entry.fetched_at if entry else None, seed)

    def _at_entry(self, seed: str, landing: str) -> Finding | None:
        """Return what the seed's own address settles, whatever the site's other pages once showed."""
        if self._blocked and not self._blocked.isdisjoint([site_of(seed), site_of(landing)]):
            return _failed(BLOCKED, landing)
        if seed not in self._pages:
            return _unread(seed)
        page = self._pages.get(landing)
        if page is None:  # it redirects to an inner page, which was read
            return None
        if not _is_read(page):
            return _unread(landing)
        if page.sign == Sign.PARKED:
            return _shown(page.sign, landing)
        cause = _cause(page)
        return _failed(cause, landing) if cause else None

    def _within_site(self, seed: str, landing: str) -> Finding:
        if offer := self._offers.get(seed):
            return _failed(offer.cause, offer.page)
        findings = [self._findings[seed]] if seed in self._findings else []
        if unread := self._barely_read.get(host_of(landing)):
            findings.append(_unread(unread))
        return min(findings, default=Finding(0, SiteVerdict.NONE, NOTHING, landing))

    def _all_findings(self, connection: Connection, topic: str) -> Iterator[tuple[str, Finding]]:
        """Yield each finding with the page whose owners it concerns."""
        for page in self._pages.values():
            is_promising = page.prior >= _PROMISING_PRIOR and page.depth > 0
            # On a host whose form is found the crawl takes only the best links, so the rest are no work left undone.
            is_wanted = is_promising and (not page.host_found or (page.priority or 0) >= PROMISING)
            if finding := self._behind(page.url, is_wanted, self._wording.offers_form(page.anchor)):
                yield page.url, finding
        leads = list(verdicts.all_leads(connection, topic))
        ticket_pages = {self._follow(target) for _, target, relation in leads if relation == "link"}
        for page_url, target, relation in leads:
            # A frame may hold a map or an advert, which is no loss, unless it stands where the form should.
            is_named = relation == "link" or self._wording.names_form(target)
            is_offer = is_named or (page_url in ticket_pages and not self._wording.names_map_or_media(target))
            is_own_link = relation == "link" and site_of(target) == site_of(page_url)  # judged above, by its label
            finding = None if is_own_link else self._behind(target, True, is_offer)
            if finding and finding.verdict is SiteVerdict.UNREACHABLE and not is_named:
                finding = finding._replace(rank=_GUESS)
            if finding and (is_offer or finding.verdict is SiteVerdict.UNFINISHED):
                yield page_url, finding

    def _behind(self, url: str, is_wanted: bool, offers_form: bool) -> Finding | None:
        """Return what the page that a link leads to says, past any redirects."""
        end = self._follow(url)
        page = self._pages.get(end)
        if self._blocked and site_of(end) in self._blocked:
            return _failed(BLOCKED, end) if offers_form else None
        if page and ((not _is_read(page) and is_wanted) or (page.matched and not self._is_settled)):
            return _unread(end)
        if page and page.sign in _SIGNS[1:] and page.outcome in _SHOWS_A_PAGE:
            is_elsewhere = site_of(end) != site_of(url) and not offers_form
            return None if is_elsewhere else _shown(page.sign, end)
        if page and page.outcome in _UNRENDERED and (offers_form or page.depth == 0):
            return self._unrendered(page)
        if not offers_form:
            return None
        if (end != url and self._wording.names_login(end)) or (page and page.outcome == outcomes.http(401)):
            return _shown(Sign.LOGIN, end)
        cause = _cause(page) if page else None
        return _failed(cause, end) if cause and cause not in _LEADS_TO_NO_FORM else None

    def _unrendered(self, page: KnownPage) -> Finding:
        """Return the finding for a page where scripts may draw a form."""
        if page.outcome == outcomes.NEEDS_BROWSER and self._lacked_renders:
            return _unread(page.url)
        return Finding(_GUESS, SiteVerdict.UNREACHABLE, page.outcome, page.url)

    def _follow(self, url: str) -> str:
        passed = set()
        while url not in passed and (page := self._pages.get(url)) and page.outcome == outcomes.REDIRECT:
            passed.add(url)
            url = page.redirect or url
        return url


def _is_read(page: KnownPage) -> bool:
    return page.outcome is not None and page.sign != _UNEXAMINED


def _cause(page: KnownPage) -> str | None:
    """Return why the page, at the end of any redirects, could not be read."""
    if page.outcome == outcomes.REDIRECT:
        return outcomes.BAD_REDIRECT
    if page.outcome not in _SHOWS_A_PAGE:
        return page.outcome
    return page.sign if page.sign not in (*_SIGNS, _UNEXAMINED) else None  # a captcha or the like, sent as a page
