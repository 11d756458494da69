"""The visits that have ended since the last commit, and when to commit them."""

import math
from collections import Counter
from collections.abc import Container
from datetime import datetime
from functools import partial
from operator import attrgetter
from time import monotonic
from typing import Any

from crawler.frontier.frontier import Frontier
from crawler.frontier.leases import LinkedHosts
from crawler.items import Visit
from crawler.politeness.delays import Delays
from crawler.recording.observing import FindingRecorder
from crawler.recording.queuing import LinkRecorder
from crawler.recording.revisits import page_record
from storage import outcomes
from storage.crawl import frontier, runs
from storage.crawl.links import Link
from storage.database import Connection, Database
from storage.reader.posts import record_items
from storage.schema import now

_MAX_VISITS = 60  # with the requests under way, these are all that a kill can lose
_WORTH_AN_EARLY_COMMIT = 0.25  # how much better than the queue's best a new link must be


class Batch:
    """Collects the visits that have ended, and writes them in one transaction."""

    def __init__(
        self,
        database: Database,
        run: Any,
        frontier: Frontier,
        delays: Delays,
        findings: FindingRecorder,
        links: LinkRecorder,
    ) -> None:
        self._database = database
        self._run = run
        self._frontier = frontier
        self._delays = delays
        self._findings = findings
        self._links = links
        self._is_side_by_side = database.can_write_beside and run.options["workers"] > 1
        self._empty()

    def _empty(self) -> None:
        self._visits: list[Visit] = []
        self._best_link = 0.0
        self.first_ready_at = math.inf  # when the first of their hosts may be asked again

    def add(self, visit: Visit) -> None:
        host = visit.host
        self._visits.append(visit)
        self._frontier.end_visit(host, visit.was_requested)
        self.first_ready_at = min(self.first_ready_at, self._delays.ready_at(host.name))
        if visit.sightings and not (host.found or visit.queued.is_offer):
            self._frontier.selector.count_find(host)
        if visit.links:
            best = self._frontier.selector.discounted(max(visit.links, key=attrgetter("priority")), host.site)
            self._best_link = max(self._best_link, best)

    def is_due(self) -> bool:
        """Whether it is full, or keeps a ready host from a better page than any in the queue."""
        if len(self._visits) >= _MAX_VISITS or self._frontier.budget.needs_renewal:
            return True
        if self.first_ready_at > monotonic():
            return False
        best = self._frontier.best_ready()
        return best is None or self._best_link > best[0] + _WORTH_AN_EARLY_COMMIT

    def commit(self) -> None:
        """Also when it is empty: a commit is the worker's heartbeat, and brings it other workers' links."""
        if self._visits and self._is_side_by_side:
            self._commit_side_by_side()
            return
        with self._database.write() as connection:
            self._renew(connection, self._write_and_take_in(connection))

    def commit_last(self) -> None:
        with self._database.write() as connection:
            self._write_and_take_in(connection)
            self._links.share_weights(connection, at_once=True)
            self._frontier.close(connection)

    def _commit_side_by_side(self) -> None:
        """Take a turn only for what workers share. Adding links and choosing the next pages are most of the work.

        The links go first. After a kill between the steps their pages are fetched again, so nothing is lost.
        """
        visited = [visit.host for visit in self._visits]
        stored = self._database.write_beside(partial(self._links.record_ahead, visits=self._visits))
        with self._database.write() as connection:
            run, linked, promoted = self._write(connection, stored)
            self._frontier.share(connection, visited, linked)
            self._renew(connection, run)
        changed = self._frontier.end_visits(visited, linked, promoted)
        self._database.write_beside(partial(self._frontier.leased.refresh, hosts=changed))

    def _renew(self, connection: Connection, run: Any) -> None:
        self._links.share_weights(connection)
        self._frontier.renew(connection, run)

    def _write_and_take_in(self, connection: Connection) -> Any:
        visited = [visit.host for visit in self._visits]
        run, linked, promoted = self._write(connection)
        if visited:
            self._frontier.take_in(connection, visited, linked, promoted)
        return run

    def _write(self, connection: Connection, stored: Container[Link] = ()) -> tuple[Any, LinkedHosts, set[int]]:
        """Return the run's counts, the hosts that were linked to, and the ids of those with a promoted link."""
        visits = self._visits
        self._empty()
        run = self._frontier.budget.report(connection)
        if not visits:
            return run, {}, set()
        self._write_pages(connection, visits, now(), run.fetches)
        return run, self._links.record(connection, visits, stored), self._links.promote(connection)

    def _write_pages(self, connection: Connection, visits: list[Visit], at: datetime, fetches: int) -> None:
        run = self._run
        frontier.update_pages(connection, [page_record(visit, at, run.judged_with) for visit in visits])
        runs.add_outcomes(connection, run.id, Counter(visit.outcome for visit in visits))
        failed = [visit for visit in visits if visit.outcome not in outcomes.NOT_FAILURES]
        runs.add_failures(connection, run.id, [(visit.url, visit.host.site.name, visit.outcome) for visit in failed])
        self._findings.record(connection, visits, fetches)
        for visit in visits:
            if visit.notices is not None:
                record_items(connection, run.topic, visit.host.site.name, visit.url, visit.notices, at, run.id)
