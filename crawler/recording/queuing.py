"""Puts the links of a batch into the frontier, and stores what the link model has learned."""

from collections import Counter
from collections.abc import Container, Sequence
from time import monotonic

from crawler.frontier.leases import LinkedHosts
from crawler.items import Visit
from crawler.links.model import LinkModel
from crawler.options import Order
from recognition.hosts import host_of, site_of_host
from storage.crawl import frontier, leases, link_weights, links
from storage.crawl.links import Link
from storage.database import Connection

_HOSTS_REMEMBERED = 20_000
# Past this many hosts, a page adds only its best new one to a site: some sites have endless subdomains.
_MANY_HOSTS = 500
_WORTH_PROMOTING = 0.03
_SHARING_SECONDS = 2


class LinkRecorder:
    def __init__(self, worker: leases.Worker, model: LinkModel, order: Order) -> None:
        self._worker = worker
        self._model = model
        self._focused = order is Order.FOCUSED
        self._host_ids: dict[str, int] = {}
        self._share_at = 0.0

    def record_ahead(self, connection: Connection, visits: Sequence[Visit]) -> set[Link]:
        """Add the plain links to known hosts, and return them. That needs no turn, since it creates no site or host."""
        by_host = ((self._host_ids.get(host_of(link.url)), link) for visit in visits for link in visit.links)
        known = [(host_id, link) for host_id, link in by_host if host_id and not (link.chain or link.duty)]
        links.add_links(connection, known)
        return {link for _, link in known}

    def record(self, connection: Connection, visits: Sequence[Visit], stored: Container[Link] = ()) -> LinkedHosts:
        """Add the links but for those that are `stored`. Return the hosts of all."""
        if len(self._host_ids) > _HOSTS_REMEMBERED:
            self._host_ids.clear()
        by_page = [[(host_of(link.url), link) for link in visit.links] for visit in visits]
        self._register_hosts(connection, by_page)
        plain: list[tuple[int, Link]] = []
        forced: list[tuple[int, Link]] = []
        best: dict[str, float] = {}
        for page_links in by_page:
            for host, link in page_links:
                if host_id := self._host_ids.get(host):
                    if link not in stored:
                        (forced if _must_be_fetched(link) else plain).append((host_id, link))
                    if link.priority > best.get(host, 0):
                        best[host] = link.priority
        links.add_links(connection, plain)
        links.add_again(connection, forced)
        return {host: (self._host_ids[host], priority) for host, priority in best.items()}

    def _register_hosts(self, connection: Connection, by_page: list[list[tuple[str, Link]]]) -> None:
        new_by_page = [[pair for pair in page_links if pair[0] not in self._host_ids] for page_links in by_page]
        site_of = {host: site_of_host(host) for page_links in new_by_page for host, _ in page_links}
        if not site_of:
            return
        counts = Counter(links.count_hosts(connection, self._worker.topic, set(site_of.values())))
        admitted: dict[str, str] = {}
        for page_links in new_by_page:
            served = set()
            for host, _ in sorted(page_links, key=lambda pair: -pair[1].priority):
                site = site_of[host]
                if host not in admitted and (counts[site] < _MANY_HOSTS or site not in served):
                    admitted[host] = site
                    counts[site] += 1
                    served.add(site)
        self._host_ids |= links.register_hosts(connection, self._worker.topic, admitted)

    def promote(self, connection: Connection) -> set[int]:
        """Raise the queued links that share a word with one that has just paid. Gives their hosts' ids."""
        model = self._model
        if not model.discoveries or not self._focused:
            return set()
        raised, host_ids = [], set()
        for row in frontier.waiting_with_word(connection, self._worker.id, model.discoveries):
            priority = model.chance(row.prior, row.words)
            if priority > row.priority + _WORTH_PROMOTING:
                raised.append({"page": row.id, "priority": priority})
                host_ids.add(row.host_id)
        model.discoveries.clear()
        frontier.update_pages(connection, raised)
        return host_ids

    def share_weights(self, connection: Connection, at_once: bool = False) -> None:
        """Now and then, store the changes to the model's weights and take over those of other workers."""
        model, topic, has_peers = self._model, self._worker.topic, self._worker.shares > 1
        if not (at_once or monotonic() >= self._share_at) or not (model.changes or has_peers):
            return
        link_weights.add_to_weights(connection, topic, model.changes)
        model.changes.clear()
        if has_peers or len(model.weights) > 2 * link_weights.MAX_WORDS:
            model.take_over(link_weights.load_weights(connection, topic))
        self._share_at = monotonic() + _SHARING_SECONDS


def _must_be_fetched(link: Link) -> bool:
    """A revisit follows its redirect or lead to the end, and a redirect back to the start may have set a cookie."""
    return bool(link.duty) or link.url in (link.chain or "").split()
