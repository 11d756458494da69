"""The sites that this process has leased, each host with its best waiting page."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from time import monotonic

from crawler.frontier.hosts import Host, HostQueue, Site
from crawler.links.model import HIGH, LinkModel
from crawler.options import CrawlOptions, Order
from crawler.politeness.waits import LONGEST_WAIT
from crawler.urls import site_of_host
from storage.crawl import frontier, leases
from storage.crawl.links import REVISIT
from storage.database import Connection
from storage.schema import now

MAX_SITES = 1200  # enough to keep the CPU busy when each host is asked once a second
_SWAPPED_AT_ONCE = 200
_HALVED_AFTER_PAGES = 10


class Holdings:
    def __init__(self, worker: leases.Worker, options: CrawlOptions, model: LinkModel) -> None:
        self._worker = worker
        self._options = options
        self._focused = options.order is Order.FOCUSED
        self._model = model
        self.sites: dict[str, Site] = {}
        self.hosts: dict[str, Host] = {}
        self.queue = HostQueue()

    def rank(self, host: Host) -> float:
        """How much its best page is wanted now; 0 if not in this run."""
        page = host.page
        if (
            page is None
            or host.site.blocked
            or (host.ready_at - monotonic() > LONGEST_WAIT + self._options.delay and not host.trouble)
        ):
            return 0
        if page.priority >= REVISIT or host.unfinished:
            return page.priority
        if host.trouble or host.site.fetches >= self._options.site_pages or self._is_done(host):
            return 0
        return self.faded(page.priority, host.site) if page.depth else page.priority

    def faded(self, priority: float, site: Site) -> float:
        """Each page spent on a site makes its other links less promising."""
        return priority / (1 + site.fetches / _HALVED_AFTER_PAGES) if self._focused else priority

    def _is_done(self, host: Host) -> bool:
        return host.page is None or (self._focused and host.found and host.page.priority < HIGH)

    def offer(self, host: Host) -> None:
        """Give it a place in the queue, if it has something to fetch."""
        host.ticket = 0
        if not host.asked and (host.unfinished or not host.busy) and (rank := self.rank(host)):
            self.queue.put(host, rank)

    def site_rank(self, site: Site) -> float:
        return max(map(self.rank, site.hosts), default=0)

    def reconsider(self, host: Host) -> float | None:
        """Lower its page's priority if the model has come to doubt the link. Gives the new one."""
        page = host.page
        if page and self._focused and (priority := self._model.reconsider(page)) < page.priority:
            host.page = page._replace(priority=priority)
            return priority
        return None

    def refresh(self, connection: Connection, hosts: Iterable[Host]) -> None:
        """Look up each one's best page. A link that the model has since learned to doubt gives way to the next."""
        stale = {host.id: host for host in hosts if not host.busy}
        refreshed = list(stale.values())
        for host in refreshed:
            host.page = None
        for _ in range(3):
            demoted = []
            for page in frontier.best_pages(connection, stale):
                host = stale[page.host_id]
                host.page = page
                if lowered := self.reconsider(host):
                    demoted.append({"page": page.id, "priority": lowered})
                else:
                    del stale[host.id]
            if not demoted:
                break
            frontier.update_pages(connection, demoted)
        for host in refreshed:
            self.offer(host)

    def load_hosts(self, connection: Connection, sites: Collection[Site]) -> None:
        """Read these sites' hosts afresh: other workers may have added to them."""
        by_id = {site.id: site for site in sites}
        for row in leases.hosts_of(connection, by_id) if by_id else ():
            if row.name not in self.hosts:
                site = by_id[row.site_id]
                rest = (row.ready_at - now()).total_seconds() if row.ready_at else 0
                self.hosts[row.name] = host = Host(row.id, row.name, site, row.found, monotonic() + max(rest, 0))
                site.hosts.append(host)
                site.found |= host.found
        self.refresh(connection, [host for site in sites for host in site.hosts])

    def claim(self, connection: Connection, swap: bool) -> None:
        """Lease as many sites as there is room for. With `swap`, trade the worst that are held for better ones."""
        room, above = MAX_SITES - len(self.sites), 0.0
        worst = []
        if room < _SWAPPED_AT_ONCE and swap:
            worst = sorted(filter(_is_idle, self.sites.values()), key=self.site_rank)[:_SWAPPED_AT_ONCE]
            if worst and room <= 0:
                room, above = len(worst), 1.2 * self.site_rank(worst[-1])
        if room <= 0:
            return
        rows = leases.claim_sites(connection, self._worker, room, above)
        claimed = [Site(row.id, row.name, row.fetches, row.renders_paid, row.renders_wasted) for row in rows]
        self.sites.update({site.name: site for site in claimed})
        self.load_hosts(connection, claimed)
        self.release(connection, worst[: max(0, len(self.sites) - MAX_SITES)])

    def adopt(self, connection: Connection, host_names: Iterable[str]) -> None:
        """Take on hosts that have just been linked to, if their sites are held or can be."""
        names = set(map(site_of_host, host_names))
        self.load_hosts(connection, [self.sites[name] for name in names if name in self.sites])
        if not names <= self.sites.keys():
            self.claim(connection, swap=False)

    def drop(self, site_names: Iterable[str]) -> None:
        """Stop visiting these sites. Each is released once its visits are committed."""
        for name in site_names:
            for host in self.sites[name].hosts if name in self.sites else ():
                host.site.blocked = True
                self.offer(host)

    def release_finished(self, connection: Connection, sites: Iterable[Site]) -> None:
        finished = [site for site in sites if _is_idle(site) and not self.site_rank(site)]
        self.load_hosts(connection, finished)
        self.release(connection, [site for site in finished if not self.site_rank(site)], reload=False)

    def release(self, connection: Connection, sites: Collection[Site], reload: bool = True) -> None:
        if reload:
            self.load_hosts(connection, sites)
        leases.update_sites(connection, [self._parting_note(site) for site in sites])
        hosts = [host for site in sites for host in site.hosts]
        self.save_rests(connection, hosts)
        for host in hosts:
            host.ticket = 0
            del self.hosts[host.name]
        for site in sites:
            del self.sites[site.name]

    def save_rests(self, connection: Connection, hosts: Iterable[Host]) -> None:
        rests = ((host, max(host.ready_at - monotonic(), host.asked * self._options.delay)) for host in hosts)
        rows = [{"host": host.id, "ready_at": now() + timedelta(seconds=rest)} for host, rest in rests if rest > 0]
        leases.update_hosts(connection, rows)

    def _parting_note(self, site: Site) -> dict[str, object]:
        rank = self.site_rank(site)
        put_off = not rank and not all(map(self._is_done, site.hosts))
        return {
            "site": site.id,
            "worker_id": None,
            "priority": HIGH if put_off else rank or None,
            "closed": put_off,
            "fetches": site.fetches,
            "renders_paid": site.renders_paid,
            "renders_wasted": site.renders_wasted,
        }


def _is_idle(site: Site) -> bool:
    return not any(host.asked or (host.busy and not host.unfinished) for host in site.hosts)
