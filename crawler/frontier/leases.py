"""The sites that this process has leased, each host with its best page in the queue."""

from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from typing import Any

from crawler.frontier.held_sites import Host, Site, State
from crawler.frontier.queue import HostQueue
from crawler.frontier.selector import LinkSelector
from crawler.politeness.delays import Delays
from recognition.hosts import site_of_host
from storage.crawl import frontier, leases
from storage.crawl.links import PROMISING
from storage.database import Connection
from storage.schema import now

MAX_SITES = 1200  # enough to keep the CPU busy when each host is asked once a second
_SWAPPED_AT_ONCE = 200
_DEMOTIONS_AT_ONCE = 3
_LONGEST_REST = timedelta(days=2)

LinkedHosts = Mapping[str, tuple[int, float]]  # by name: the host's id, and the priority of its best new link


class LeasedSites:
    def __init__(
        self, worker: leases.Worker, queue: HostQueue, selector: LinkSelector, delays: Delays, max_depth: int
    ) -> None:
        self.sites: dict[str, Site] = {}
        self.hosts: dict[str, Host] = {}
        self._worker = worker
        self._queue = queue
        self._selector = selector
        self._delays = delays
        self._max_depth = max_depth

    def enqueue(self, host: Host) -> None:
        """Give the host the place that its best page earns, unless it is being visited."""
        if not host.is_in_visit:
            self._queue.put(host, self._selector.priority(host), 0)

    def refresh(self, connection: Connection, hosts: Iterable[Host]) -> None:
        """Look up each one's best page. A link that has since lost promise gives way to the next."""
        refreshed = [host for host in hosts if not host.is_in_visit]
        stale = {host.id: host for host in refreshed}
        for host in refreshed:
            host.best_page = None
        for _ in range(_DEMOTIONS_AT_ONCE):
            demoted = []
            for page in frontier.best_pages(connection, stale, self._max_depth):
                host = stale[page.host_id]
                host.best_page = page
                if priority := self._selector.demote(host):
                    demoted.append({"page": page.id, "priority": priority})
                else:
                    del stale[host.id]
            if not demoted:
                break
            frontier.update_pages(connection, demoted)
        for host in refreshed:
            self.enqueue(host)

    def claim(self, connection: Connection, swap: bool) -> None:
        """Lease as many sites as there is room for. With `swap`, trade the worst that are held for better ones."""
        room, above, worst = MAX_SITES - len(self.sites), 0.0, []
        if room <= 0:
            at_rest = filter(_is_at_rest, self.sites.values()) if swap else []
            worst = sorted(at_rest, key=self._selector.site_priority)[:_SWAPPED_AT_ONCE]
            if not worst:
                return
            room, above = len(worst), self._selector.site_priority(worst[-1])
        claimed = [
            Site(row.id, row.name, row.fetches, row.renders_paid, row.renders_wasted, row.found)
            for row in leases.claim_sites(connection, self._worker, room, above)
        ]
        self.sites.update({site.name: site for site in claimed})
        self._load_hosts(connection, claimed)
        self.release(connection, worst[: max(0, len(self.sites) - MAX_SITES)])

    def adopt(self, connection: Connection, linked: LinkedHosts) -> None:
        """Take on hosts that have just been linked to. A site with only dull links is leased at the next upkeep."""
        held = {host_id: self.sites.get(site_of_host(name)) for name, (host_id, _) in linked.items()}
        adopted = []
        for row in leases.hosts_by_id(connection, [host_id for host_id, site in held.items() if site]):
            site = held[row.id]
            if site and len(site.hosts) < 2 * leases.MAX_HOSTS_AT_ONCE:  # the others are loaded when these are done
                adopted.append(self._add_host(row, site))
        self.refresh(connection, adopted)
        if any(best >= PROMISING and held[host_id] is None for host_id, best in linked.values()):
            self.claim(connection, swap=False)

    def _load_hosts(self, connection: Connection, sites: Collection[Site]) -> None:
        """Read these sites' hosts afresh: other workers may have added to them."""
        by_id = {site.id: site for site in sites}
        for row in leases.hosts_with_work(connection, by_id):
            if row.name not in self.hosts:
                self._add_host(row, by_id[row.site_id])
        self.refresh(connection, [host for site in sites for host in site.hosts])

    def _add_host(self, row: Any, site: Site) -> Host:
        host = self.hosts[row.name] = Host(row.id, row.name, site, row.found)
        site.hosts.append(host)
        # A longer rest was noted under a wrong clock.
        if row.ready_at and row.ready_at - now() < _LONGEST_REST:
            self._delays.pause(host.name, (row.ready_at - now()).total_seconds())
        return host

    def block(self, site_names: Iterable[str]) -> None:
        """Stop visiting these sites. Each is released once its visits are committed."""
        for name in self.sites.keys() & site_names:
            self.sites[name].blocked = True
            for host in self.sites[name].hosts:
                self.enqueue(host)

    def release_finished(self, connection: Connection, sites: Iterable[Site]) -> None:
        finished = [site for site in sites if _is_idle(site)]
        self._load_hosts(connection, finished)
        self._give_back(connection, [site for site in finished if _is_idle(site)])

    def release(self, connection: Connection, sites: Collection[Site]) -> None:
        self._load_hosts(connection, sites)
        self._give_back(connection, sites)

    def _give_back(self, connection: Connection, sites: Collection[Site]) -> None:
        leases.update_sites(connection, [self._released_row(site) for site in sites])
        hosts = [host for site in sites for host in site.hosts]
        self.save_rests(connection, hosts)
        for host in hosts:
            self._queue.make_idle(host)
            del self.hosts[host.name]
        for site in sites:
            del self.sites[site.name]

    def save_rests(self, connection: Connection, hosts: Iterable[Host], longer_than: float = 0) -> None:
        """Store the delays that are still running, so that they hold for the next process too."""
        rests = ((host, self._delays.rest_left(host.name)) for host in hosts)
        rows = [{"host": h.id, "ready_at": now() + timedelta(seconds=rest)} for h, rest in rests if rest > longer_than]
        leases.update_hosts(connection, rows)

    def _released_row(self, site: Site) -> dict[str, object]:
        priority = self._selector.site_priority(site)
        is_put_off = not priority and not all(map(self._selector.is_exhausted, site.hosts))
        return {
            "site": site.id,
            "worker_id": None,
            "priority": PROMISING if is_put_off else priority or None,
            "closed": is_put_off,
            "fetches": site.fetches,
            "renders_paid": site.renders_paid,
            "renders_wasted": site.renders_wasted,
        }


def _is_idle(site: Site) -> bool:
    return all(host.state is State.IDLE for host in site.hosts)


def _is_at_rest(site: Site) -> bool:
    return not any(host.is_in_visit for host in site.hosts)
