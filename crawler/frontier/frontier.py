"""Hands out hosts with their best pages, takes back visits, and commits them in batches."""

import math
from datetime import timedelta
from time import monotonic
from typing import Any

from crawler.context import Crawl
from crawler.frontier.holdings import Holdings
from crawler.frontier.hosts import Host
from crawler.frontier.presence import Presence
from crawler.frontier.recorder import Recorder
from crawler.options import Order
from crawler.reasons import Reason
from crawler.visit import Visit
from storage import seeds
from storage.crawl import frontier, leases, link_weights, links, runs
from storage.crawl.links import REVISIT
from storage.database import Connection
from storage.schema import now

# With the requests under way, these are all that a kill can lose.
_BATCH = 60
_ALLOWANCE = 200
_WORTH_AN_EARLY_COMMIT = 0.25  # how much better than the queue's best a new link must be
_WORTH_RAISING = 0.03
_UPKEEP_SECONDS = 2
_WAIT_FOR_PEERS = timedelta(seconds=10)


class Frontier:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._worker = crawl.worker
        self._presence = Presence(crawl.worker.id)
        self._recorder = Recorder(crawl)
        self.holdings = Holdings(crawl.worker, crawl.options, crawl.model)
        self.ending: str | None = None  # why there is nothing more to do
        self.renders = 0  # by the whole run
        self._allowance = 0
        self._budget_spent = False
        self._upkeep_at = 0.0
        self._reset_batch()
        with crawl.database.write() as connection:
            leases.enrol(connection, crawl.worker)
        self.commit()

    def _reset_batch(self) -> None:
        self._visits: list[Visit] = []
        self._fetches = self._renders = 0
        self._best_link = 0.0
        self._first_ready_at = math.inf

    def next_host(self) -> Host | None:
        """The ready host with the best page. It leaves the queue until it is offered again."""
        if self._commit_is_due():
            self.commit()
        while best := self.holdings.queue.best(monotonic()):
            priority, host = best
            self.holdings.reconsider(host)
            if self.holdings.rank(host) < priority or host.ready_at > monotonic() or host.asked:
                self.holdings.offer(host)
            elif self._allowance > 0 or self._is_beyond_budget(priority):
                host.ticket = 0
                return host
            else:
                break
        return None

    def _is_beyond_budget(self, priority: float) -> bool:
        return self._crawl.options.nightly and priority >= REVISIT

    def next_ready_at(self) -> float:
        return min(self._first_ready_at, self.holdings.queue.next_ready_at())

    def count_fetch(self, host: Host) -> None:
        host.site.fetches += 1
        self._fetches += 1
        self._allowance -= 1

    def count_render(self) -> None:
        self._renders += 1
        self.renders += 1

    def finish(self, visit: Visit) -> None:
        """Its host stays out of the queue until the commit, when its new links can compete."""
        self._visits.append(visit)
        self._first_ready_at = min(self._first_ready_at, visit.host.ready_at)
        if visit.links:
            best = self.holdings.faded(max(link.priority for link in visit.links), visit.host.site)
            self._best_link = max(self._best_link, best)

    def _commit_is_due(self) -> bool:
        if len(self._visits) >= _BATCH or (self._allowance <= 0 < self._fetches and not self._budget_spent):
            return True
        if self._first_ready_at > monotonic():
            return False
        best = self.holdings.queue.best(monotonic())
        return not best or self._allowance <= 0 or self._best_link > best[0] + _WORTH_AN_EARLY_COMMIT

    def commit(self) -> None:
        with self._crawl.database.write() as connection:
            run = self._record(connection)
            idle = not self._has_work()
            if idle or monotonic() >= self._upkeep_at:
                self._upkeep(connection)
            self._renew_allowance(connection, run)
            self.ending = run.reason or (self._why_end(connection) if idle and not self._has_work() else None)

    def _record(self, connection: Connection) -> Any:
        holdings, visits = self.holdings, self._visits
        run = runs.add_counts(connection, self._worker.run_id, self._fetches, self._renders)
        self.renders = run.renders
        linked = self._recorder.record(connection, visits, run.fetches) if visits else {}
        self._reset_batch()
        visited = {visit.host for visit in visits}
        for host in visited:
            host.busy = False
        improved = {
            held
            for name, (_, priority) in linked.items()
            if (held := holdings.hosts.get(name)) and (held.page is None or priority > held.page.priority)
        }
        holdings.refresh(connection, sorted(visited | improved | self._promoted(connection), key=lambda host: host.id))
        holdings.save_rests(connection, [host for host in visited if host.ready_at > monotonic() + 2])
        if elsewhere := {name: offer for name, offer in linked.items() if name not in holdings.hosts}:
            links.offer_sites(connection, elsewhere.values())
            holdings.adopt(connection, elsewhere)
        holdings.release_finished(connection, {host.site for host in visited})
        return run

    def _promoted(self, connection: Connection) -> set[Host]:
        """Raise the waiting links that share a word with one that has just paid. Gives their hosts."""
        model = self._crawl.model
        if not model.discoveries or self._crawl.options.order is Order.BREADTH:
            return set()
        rows = frontier.waiting_with_word(connection, self._worker.id, model.discoveries)
        model.discoveries.clear()
        raised = [
            (row, new) for row in rows if (new := model.chance(row.prior, row.words)) > row.priority + _WORTH_RAISING
        ]
        frontier.update_pages(connection, [{"page": row.id, "priority": priority} for row, priority in raised])
        ids = {row.host_id for row, _ in raised}
        return {host for host in self.holdings.hosts.values() if host.id in ids}

    def _has_work(self) -> bool:
        def is_active(host: Host) -> bool:
            if host.asked or (host.busy and not host.ticket):
                return True
            return bool(host.ticket) and (not self._budget_spent or self._is_beyond_budget(self.holdings.rank(host)))

        return any(map(is_active, self.holdings.hosts.values()))

    def _upkeep(self, connection: Connection) -> None:
        holdings = self.holdings
        for other in leases.list_workers(connection):
            if other.id != self._worker.id and self._presence.is_alive(other) is False:
                self._dismiss(connection, other.id, self._crawl.options.delay)
        holdings.drop(seeds.list_blocked(connection))
        holdings.release_finished(
            connection, [s for s in holdings.sites.values() if not any(h.ticket for h in s.hosts)]
        )
        holdings.claim(connection, swap=True)
        if self._crawl.model.changes or self._worker.shares > 1:
            self._share_weights(connection)
        self._upkeep_at = monotonic() + _UPKEEP_SECONDS

    def _share_weights(self, connection: Connection) -> None:
        model, topic = self._crawl.model, self._worker.topic
        link_weights.add_to_weights(connection, topic, model.changes)
        model.changes.clear()
        if self._worker.shares > 1 or len(model.weights) > 2 * link_weights.MAX_WORDS:
            model.weights = link_weights.load_weights(connection, topic)

    def _renew_allowance(self, connection: Connection, run: Any) -> None:
        """Workers set part of the run's budget aside before they spend it, so that together they never exceed it."""
        left = self._crawl.options.max_pages - run.fetches
        self._budget_spent = left <= 0
        if self._worker.shares > 1:
            left -= runs.allowed_to_others(connection, self._worker.run_id, self._worker.id)
        share = math.ceil(left / self._worker.shares) if self.holdings.sites else 0
        self._allowance = max(0, min(share, _ALLOWANCE))
        leases.beat(connection, self._worker, self._allowance)

    def _why_end(self, connection: Connection) -> str | None:
        """None while work may yet come: from a site that is free, from a peer, or from a worker that may be dead."""
        worker, nightly = self._worker, self._crawl.options.nightly
        if self._budget_spent and not nightly:
            return Reason.MAX_PAGES
        above = 1 if self._budget_spent else 0
        with_work = leases.shares_with_work(connection, worker.topic, worker.run_id, worker.shares, above)
        others = [w for w in leases.list_workers(connection) if w.topic == worker.topic and w.id != worker.id]
        peers = [other for other in others if other.run_id == worker.run_id]
        if worker.share in with_work or any(other.busy and not self._presence.is_alive(other) for other in others):
            return None
        if self._budget_spent:
            return Reason.MAX_PAGES
        starting = with_work and now() - self._crawl.started_at < _WAIT_FOR_PEERS
        if starting or any(peer.busy or peer.share in with_work for peer in peers):
            return None
        return Reason.FINISHED

    def close(self, commit: bool) -> None:
        """Without `commit`, as after a failure, the next crawl takes this one for killed."""
        try:
            if not commit:
                return
            with self._crawl.database.write() as connection:
                self._record(connection)
                self._share_weights(connection)
                self.holdings.release(connection, list(self.holdings.sites.values()))
                self._dismiss(connection, self._worker.id, 0)
        finally:
            self._presence.close()

    def _dismiss(self, connection: Connection, worker_id: str, rest: float) -> None:
        leases.dismiss(connection, worker_id, now() + timedelta(seconds=rest))
        self._presence.forget(worker_id)
