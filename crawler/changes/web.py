"""The web as the evidence shows it."""

from collections import defaultdict
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from crawler.changes.scopes import plain_host
from storage import outcomes
from storage.crawl import evidence, rechecks
from storage.crawl.evidence import Lead, Sighting
from storage.database import Connection

_LONGEST_SEARCH = timedelta(days=3)  # a host that allows few requests a night would take weeks


class State(Enum):
    WORKING = auto()
    REMOVED = auto()
    UNREACHABLE = auto()
    UNKNOWN = auto()  # it has not been visited yet


class Ending(NamedTuple):
    """Where an address leads, past any redirects."""

    url: str
    state: State
    outcome: str = ""
    checked_at: datetime | None = None


class ObservedWeb:
    def __init__(self, connection: Connection, topic: str, now: datetime) -> None:
        self._now = now
        self.pages = {page.url: page for page in evidence.all_observations(connection, topic)}
        self.forms: dict[str, list[Sighting]] = {}  # of the pages that worked when last visited
        for sighting in evidence.all_sightings(connection, topic):
            if self.pages[sighting.url].outcome == outcomes.OK:
                self.forms.setdefault(sighting.url, []).append(sighting)
        self._queued = rechecks.still_queued(connection, topic)
        self._queued_on_host = defaultdict(list)
        for url, fetched_at in self._queued.items():
            self._queued_on_host[plain_host(url)].append(fetched_at)

    def follow(self, url: str) -> Ending:
        passed: set[str] = set()
        redirected_at = None
        while url not in passed:
            passed.add(url)
            page = self.pages.get(url)
            if page is None or (redirected_at and url in self._queued and page.checked_at < redirected_at):
                return Ending(url, State.UNKNOWN)
            if page.outcome != outcomes.REDIRECT or not page.redirect:
                checked_at = max(page.checked_at, redirected_at or page.checked_at)
                return Ending(url, _state_of(page.outcome), page.outcome, checked_at)
            url, redirected_at = page.redirect, redirected_at or page.checked_at
        return Ending(url, State.UNREACHABLE, outcomes.BAD_REDIRECT, redirected_at)

    def landing(self, url: str) -> str:
        """Return where the address redirected when it last answered."""
        passed: set[str] = set()
        while url not in passed and (page := self.pages.get(url)) and page.redirect:
            passed.add(url)
            url = page.redirect
        return url

    def leads(self, url: str) -> list[Lead]:
        page = self.pages.get(url)
        return page.leads if page and page.outcome == outcomes.OK else []

    def is_still_searched(self, url: str) -> bool:
        """Return whether what the page has lost may yet turn up on a page that the run did not get to."""
        page = self.pages.get(url)
        if page is None or page.lost_at is None or self._now - page.lost_at > _LONGEST_SEARCH:
            return False
        if any(lead.url in self._queued and lead.url not in self.pages for lead in self.leads(url)):
            return True
        lost_at = page.lost_at
        return any(not fetched_at or fetched_at < lost_at for fetched_at in self._queued_on_host.get(page.host, ()))


def _state_of(outcome: str) -> State:
    if outcome == outcomes.OK:
        return State.WORKING
    return State.REMOVED if outcome in outcomes.REMOVED else State.UNREACHABLE
