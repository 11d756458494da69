"""The web as the observations show it: its pages, where they lead, whose they are, and what is new on them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from zlib import crc32

from crawler.monitor.scopes import Scope, SeedScopes
from recognition.findings import FRAME, LINK, NOTICES, Lead, Promise, SeenForm, Sign
from recognition.forms.signature import fingerprint
from recognition.hosts import site_of
from recognition.urls import lasting_url
from storage import outcomes
from storage.crawl.observations import ANY_CONTROLS, Earlier, Observation

GIVEN_BY_SHEET = "agency_fare_url"  # the quote of a lead that no page shows
_A_NIGHT = timedelta(hours=12)


def key_of(finding: SeenForm | Lead | Sign) -> str:
    """Return what a finding is known by from night to night."""
    if isinstance(finding, SeenForm):
        return fingerprint(finding.signature)
    if isinstance(finding, Lead):
        return lasting_url(finding.url)
    # A standing sentence, such as one on children's tickets, must not hide a new one that ends all sales.
    return f"{finding.shown} {crc32(finding.quote.encode())}" if finding.shown in NOTICES else finding.shown


def stands_in(page: Observation) -> bool:
    """Return whether the page has nothing of its site: no text to speak of, no menu, and not its usual title."""
    has_its_title = page.earlier is not None and page.earlier.title == page.title
    return page.is_bare and not (page.forms or page.leads or has_its_title)


def is_conclusive(page: Observation) -> bool:
    """Return whether the observation tells what the page lacks as well as what it has."""
    return page.is_whole and page.outcome in outcomes.ANSWERED


class Graph:
    """Each page's latest observation. Those that are `fresh` were made since the last settling."""

    def __init__(self, settled: Iterable[Observation], pending: Iterable[Observation], seeds: Iterable[str]) -> None:
        self.pages = {page.url: page for page in settled}
        self.seeds = list(seeds)
        self.fresh: set[str] = set()
        self.unchanged: set[str] = set()  # the fresh ones that answered 304
        former = {seed: self._landing(seed) for seed in self.seeds if seed in self.pages}
        worked = {seed for seed in former if (page := self.follow(seed)) and page.outcome in outcomes.READ}
        self._take_in(pending)
        self.worked_before = worked & self.fresh  # of the seeds
        landings = {seed: self._landing(seed) for seed in self.seeds}
        self.scopes = SeedScopes(landings)
        moved = (seed for seed in self.worked_before if former[seed] != landings[seed])
        self._former_scopes = SeedScopes({seed: former[seed] for seed in moved})

    def _take_in(self, pending: Iterable[Observation]) -> None:
        for page in pending:
            before = self.pages.get(page.url)
            if page.outcome != outcomes.NOT_MODIFIED:
                page.earlier = _remembered(before) if before else page.earlier
            elif before:
                page = replace(before, checked_at=page.checked_at, earlier=_remembered(before))
                self.unchanged.add(page.url)
            else:
                continue
            self.pages[page.url] = page
            self.fresh.add(page.url)

    def add_leads(self, by_seed: Mapping[str, Lead]) -> None:
        """Take leads that the user's sheet gives as standing on each seed's own page."""
        for seed, lead in by_seed.items():
            if (page := self.follow(seed)) and page.outcome in outcomes.READ:
                page.leads = [lead, *(other for other in page.leads if other.url != lead.url)]

    def remembering(self) -> list[Observation]:
        """Return the fresh observations that cannot take the place of all that was known of their page."""
        fresh = (self.pages[url] for url in self.fresh)
        return [page for page in fresh if page.earlier and (page.is_bare or not is_conclusive(page))]

    def follow(self, url: str) -> Observation | None:
        """Return the page at the end of any redirects, or None if it has not been observed."""
        passed: set[str] = set()
        while (page := self.pages.get(url)) and page.outcome == outcomes.REDIRECT and page.redirect:
            if url in passed:
                return replace(page, outcome=outcomes.BAD_REDIRECT)
            passed.add(url)
            url = page.redirect
        return page

    def end_of(self, url: str) -> str:
        """Return the address at the end of any redirects, whether or not it has been observed."""
        passed: set[str] = set()
        while url not in passed and (page := self.pages.get(url)) and page.redirect:
            passed.add(url)
            url = page.redirect
        return url

    def _landing(self, url: str) -> str:
        """Return where the address redirected when it last answered."""
        passed: set[str] = set()
        while url not in passed and (page := self.pages.get(url)):
            passed.add(url)
            has_failed = page.earlier is not None and not is_conclusive(page)
            url = page.redirect or (page.earlier.redirect if page.earlier and has_failed else None) or url
        return url

    @cached_property
    def pages_of_seed(self) -> Mapping[str, list[Observation]]:
        """Each seed's own pages, those with the shortest address first."""
        owned: dict[str, list[Observation]] = defaultdict(list)
        for url in sorted(self.pages, key=lambda url: (len(url), url)):
            page = self.pages[url]
            if page.forms or page.leads or page.signs or page.outcome in outcomes.PARTLY_READ:
                for seed in self.scopes.owners(url):
                    owned[seed] += [] if self._is_left_behind(page, seed) else [page]
        return owned

    def disown(self, seed: str, url: str) -> None:
        """A page that its site no longer links to says nothing of how the site sells."""
        self.pages_of_seed[seed][:] = [page for page in self.pages_of_seed[seed] if page.url != url]

    def _is_left_behind(self, page: Observation, seed: str) -> bool:
        """Return whether the seed leads to another site, and its old site's page was last seen on an earlier night."""
        entry = self.pages.get(seed)
        if not (entry and entry.redirect) or entry.checked_at - page.checked_at < _A_NIGHT:
            return False
        return site_of(page.url) == site_of(seed) != site_of(self.end_of(seed)) and self.follow(seed) is not None

    @cached_property
    def leading_to(self) -> Mapping[Scope, list[tuple[Observation, Lead]]]:
        """The pages and leads that end at each page, whatever the spelling of its address."""
        found = defaultdict(list)
        for page in self.pages.values():
            for lead in page.leads:
                found[Scope.of(self.end_of(lead.url))].append((page, lead))
        return found

    def is_ticket_page(self, url: str, frames: int = 2) -> bool:
        """Return whether a link that offers the topic leads to the page, or to one that frames it."""
        return any(
            (lead.relation == LINK and lead.promise >= Promise.TOPIC)
            or (lead.relation == FRAME and frames > 0 and self.is_ticket_page(source.url, frames - 1))
            for source, lead in self.leading_to.get(Scope.of(url), ())
        )

    def signs_on(self, page: Observation) -> Iterator[Sign]:
        """Yield the page's signs, but for those that count only on a ticket page if it is none."""
        return (sign for sign in page.signs if not sign.needs_offer or self.is_ticket_page(page.url))

    def is_newly_owned(self, seed: str, page: Observation) -> bool:
        """Return whether the page is the seed's only through a redirect that is new tonight, as after a merger."""
        return seed in self._former_scopes.scopes and seed not in self._former_scopes.owners(page.url)

    def is_rejudged(self, page: Observation) -> bool:
        """Return whether the page was read before with another topic, threshold or version."""
        return page.url in self.fresh and page.earlier is not None and page.earlier.judged_with != page.judged_with

    def has_same_controls(self, page: Observation) -> bool:
        return page.earlier is not None and page.earlier.controls in (page.controls, ANY_CONTROLS)

    def was_there(self, page: Observation, finding: SeenForm | Lead | Sign) -> bool:
        """Forms with the same fields share a key, so there must have been as many."""
        key = key_of(finding)
        alike = sum(key_of(form) == key for form in page.forms) if isinstance(finding, SeenForm) else 1
        return page.earlier is not None and (page.earlier.findings or ()).count(key) >= alike

    def is_news(self, page: Observation, finding: SeenForm | Lead | Sign) -> bool:
        """Return whether the finding has appeared on its page, and is not merely new to us."""
        earlier = page.earlier
        if earlier is None or page.url not in self.fresh or self.was_there(page, finding):
            return False
        if page.rendered and not earlier.rendered:
            return False
        if isinstance(finding, SeenForm):  # forms are looked for on every page
            return finding.is_match and not (self.is_rejudged(page) and self.has_same_controls(page))
        return earlier.findings is not None and not self.is_rejudged(page) and finding.quote != GIVEN_BY_SHEET


def _remembered(page: Observation) -> Earlier | None:
    keys = [key_of(finding) for finding in page.findings]
    if is_conclusive(page) and not (page.earlier and page.earlier.title and stands_in(page)):
        return Earlier(page.judged_with, page.controls, keys if page.judged_with else None, page.title, page.rendered)
    earlier = page.earlier or Earlier(page.judged_with, page.controls)
    if not (page.earlier or page.redirect or keys):
        return None
    findings = None if earlier.findings is None else list((Counter(earlier.findings) | Counter(keys)).elements())
    return earlier._replace(findings=findings, redirect=page.redirect or earlier.redirect)
