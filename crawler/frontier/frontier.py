"""Hands out the ready host with the best page, and is brought up to date in each commit."""

from collections.abc import Collection
from time import monotonic
from typing import Any

from crawler.frontier.budget import Budget
from crawler.frontier.held_sites import Host, State
from crawler.frontier.leases import LeasedSites, LinkedHosts
from crawler.frontier.peers import Peers
from crawler.frontier.queue import HostQueue
from crawler.frontier.reasons import Reason
from crawler.frontier.selector import LinkSelector
from crawler.options import CrawlOptions
from crawler.politeness.delays import Delays
from storage import seeds
from storage.crawl import leases, links
from storage.crawl.liveness import Liveness
from storage.database import Connection

_UPKEEP_SECONDS = 2
_LOOK_AGAIN_SECONDS = 0.05  # at a host that is being asked on another's behalf, as for a redirected robots.txt
_REST_WORTH_SAVING = 2
_FAR_BETTER, _WAIT_FOR_BETTER = 2, 1.0  # times the priority; seconds
_WORTH_WAITING_FOR = 0.1  # the priority of a page whose links may well be better than a long shot


class Frontier:
    def __init__(
        self,
        connection: Connection,
        worker: leases.Worker,
        options: CrawlOptions,
        selector: LinkSelector,
        delays: Delays,
        liveness: Liveness,
        max_depth: int = 0,
    ) -> None:
        self.queue = HostQueue()
        self.selector = selector
        self.budget = Budget(worker, options)
        self.leased = LeasedSites(worker, self.queue, selector, delays, max_depth)
        self.peers = Peers(connection, worker, liveness)
        self.ending: str | None = None  # why there is nothing more to do
        self._options = options
        self._delays = delays
        self._upkeep_at = 0.0
        self._under_way: dict[Host, tuple[float, float]] = {}  # each uncommitted visit's priority and start

    def best_ready(self) -> tuple[float, Host] | None:
        """The best host that may be asked now and that the budget allows, with its priority."""
        now = monotonic()
        while best := self.queue.best(now):
            queued_with, host = best
            self.selector.demote(host)
            priority, ready_at = self.selector.priority(host), self._delays.ready_at(host.name)
            if priority >= queued_with and ready_at <= now:
                return (
                    best if self.budget.allows(host.best_page) and not self._should_wait(host, priority, now) else None
                )
            self.queue.put(host, priority, now + _LOOK_AGAIN_SECONDS if ready_at == float("inf") else ready_at)
        return None

    def _should_wait(self, host: Host, priority: float, now: float) -> bool:
        """Whether a long shot would only fill the moment until a far better page has given its links."""
        if not self.selector.is_long_shot(host):
            return False
        recent = (other for other, started_at in self._under_way.values() if now - started_at < _WAIT_FOR_BETTER)
        return max(recent, default=0) > max(_FAR_BETTER * priority, _WORTH_WAITING_FOR)

    def start_visit(self, host: Host) -> None:
        self._under_way[host] = self.selector.priority(host), monotonic()
        self.selector.count_visit(host)
        self.queue.start_fetch(host)
        self._count(host, 1)

    def end_visit(self, host: Host, was_requested: bool) -> None:
        """The host stays out of the queue until the commit, when its new links can compete."""
        self.queue.end_fetch(host)
        if not was_requested:
            self._count(host, -1)

    def _count(self, host: Host, fetches: int) -> None:
        host.site.fetches += fetches
        self.budget.count_fetches(fetches)

    def take_in(
        self, connection: Connection, visited: Collection[Host], linked: LinkedHosts, promoted: Collection[int] = ()
    ) -> None:
        """Follow what a commit has written: visits to some hosts, links to others, and raised priorities by host id."""
        self.leased.refresh(connection, self.end_visits(visited, linked, promoted))
        self.share(connection, visited, linked)
        self.leased.release_finished(connection, {host.site for host in visited})

    def end_visits(self, visited: Collection[Host], linked: LinkedHosts, promoted: Collection[int]) -> list[Host]:
        """Return the held hosts whose best page must be looked up again."""
        held = self.leased.hosts
        for host in visited:
            self.queue.make_idle(host)
            self._under_way.pop(host, None)
        changed = {*visited, *(held[name] for name, (_, best) in linked.items() if _is_improved(held.get(name), best))}
        if promoted:
            changed.update(host for host in held.values() if host.id in promoted)
        return sorted(changed, key=lambda host: host.id)

    def share(self, connection: Connection, visited: Collection[Host], linked: LinkedHosts) -> None:
        """Store what other workers must know: long delays, and the sites that have new links."""
        self.leased.save_rests(connection, visited, longer_than=_REST_WORTH_SAVING)
        if others := {name: offer for name, offer in linked.items() if name not in self.leased.hosts}:
            links.offer_sites(connection, others.values())
            self.leased.adopt(connection, others)

    def renew(self, connection: Connection, run: Any) -> None:
        """Lease more sites and budget as needed, and find out whether the crawl is over. `run` is Budget.report's."""
        was_idle = not self._has_work()
        if was_idle or monotonic() >= self._upkeep_at:
            self._upkeep(connection)
        self.budget.renew(connection, run.fetches, bool(self.leased.sites))
        self.ending = run.reason
        if not self.ending and was_idle and not self._has_work():
            self.ending = self._why_end(connection)

    def _has_work(self) -> bool:
        if self.queue.counts[State.FETCHING] or self.queue.counts[State.FETCHED]:
            return True
        if not self.budget.is_spent:
            return bool(self.queue.counts[State.QUEUED])
        return any(
            self.budget.exempts(host.best_page) and self.selector.priority(host) for host in self.leased.hosts.values()
        )

    def _upkeep(self, connection: Connection) -> None:
        self.peers.dismiss_dead(connection, rest=self._options.delay)
        self.leased.block(seeds.list_blocked(connection))
        self.leased.release_finished(connection, self.leased.sites.values())
        self.leased.claim(connection, swap=True)
        self._delays.forget_all_but(self.leased.hosts)
        self._upkeep_at = monotonic() + _UPKEEP_SECONDS

    def _why_end(self, connection: Connection) -> str | None:
        if self.budget.is_spent and not self._options.nightly:
            return Reason.MAX_PAGES
        if self.peers.may_bring_work(connection, self.budget.is_spent):
            return None
        return Reason.MAX_PAGES if self.budget.is_spent else Reason.FINISHED

    def close(self, connection: Connection) -> None:
        """Give back every site. Pages that are still being fetched wait for the next run."""
        self.leased.release(connection, list(self.leased.sites.values()))
        self.peers.sign_off(connection)


def _is_improved(host: Host | None, best_link: float) -> bool:
    return host is not None and (host.best_page is None or best_link > host.best_page.priority)
