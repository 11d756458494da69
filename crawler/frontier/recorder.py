"""Writes a batch of visits: their outcomes, forms, items and links, in the caller's transaction."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from cachetools import LRUCache

from crawler.context import Crawl
from crawler.frontier.revisits import page_record
from crawler.urls import host_of, site_of_host
from crawler.visit import Visit
from storage import outcomes, reviews
from storage.crawl import frontier, leases, links, runs, sightings
from storage.crawl.links import REVISIT, Link
from storage.database import Connection
from storage.reader.items import record_items
from storage.schema import now


class Recorder:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._host_ids: LRUCache[str, int] = LRUCache(20_000)

    def record(self, connection: Connection, visits: Sequence[Visit], fetches: int) -> dict[str, tuple[int, float]]:
        """Gives each host that was linked to, with its id and the priority of its best new link."""
        topic, occasion = self._crawl.topic.name, sightings.Occasion(now(), self._crawl.run.id, fetches)
        frontier.update_pages(connection, [page_record(v, occasion.at, self._crawl.run.judged_with) for v in visits])
        runs.add_outcomes(connection, self._crawl.run.id, Counter(visit.outcome for visit in visits))
        for visit in visits:
            self._record_forms(connection, visit, occasion)
            for url, items in visit.items:
                record_items(connection, topic, visit.host.site.name, url, items, occasion.at, occasion.run_id)
            if visit.doubt:
                reviews.keep_doubt(connection, topic, visit.doubt)
        return self._record_links(connection, [link for visit in visits for link in visit.links])

    def _record_forms(self, connection: Connection, visit: Visit, occasion: sightings.Occasion) -> None:
        host, page = visit.host, visit.waiting
        if not (visit.sightings or visit.is_recheck):
            self._learn_from_miss(visit)
            return
        place = sightings.Place(self._crawl.topic.name, host.site.name, host.name, visit.url)
        if visit.outcome == outcomes.NOT_MODIFIED and page.matched and page.fetched_at:
            sightings.record_unchanged(connection, place, page.fetched_at, occasion.at)
        elif visit.sightings:
            path = partial(frontier.path_to, connection, page.id)
            if sightings.record_sightings(connection, place, visit.sightings, occasion, path):
                self._learn_from_find(connection, visit)
            self._set_found(connection, visit, True)
        else:
            self._learn_from_miss(visit)
        if visit.is_recheck and self._has_lost_a_form(connection, visit, place, occasion):
            frontier.search_again(connection, host.id, page.id)
            self._set_found(connection, visit, False)

    def _has_lost_a_form(
        self, connection: Connection, visit: Visit, place: sightings.Place, occasion: sightings.Occasion
    ) -> bool:
        before = visit.waiting
        answered = visit.outcome in (outcomes.OK, outcomes.REDIRECT, *outcomes.REMOVED)
        # Only a run's first visit starts a search, or two pages could set each other off for ever.
        if not answered or (before.fetched_at and before.fetched_at >= self._crawl.run.started_at):
            return False
        here = [result for result in sightings.results_on_host(connection, place) if result.url == visit.url]
        return any(
            result.status != "gone" and not result.rejected and result.last_seen < occasion.at for result in here
        )

    def _set_found(self, connection: Connection, visit: Visit, found: bool) -> None:
        if visit.host.found != found:
            visit.host.found = found
            leases.update_hosts(connection, [{"host": visit.host.id, "found": found}])

    def _learn_from_find(self, connection: Connection, visit: Visit) -> None:
        page, model = visit.waiting, self._crawl.model
        model.learn(page.prior, page.words, 1)
        if page.parent_id:
            model.credit(*frontier.words_of(connection, page.parent_id))

    def _learn_from_miss(self, visit: Visit) -> None:
        page = visit.waiting
        if visit.outcome == outcomes.OK and not page.fetched_at and not visit.host.found:
            self._crawl.model.learn(page.prior, page.words, 0)

    def _record_links(self, connection: Connection, found: list[Link]) -> dict[str, tuple[int, float]]:
        hosts = [host_of(link.url) for link in found]
        ids = {host: self._host_ids.get(host, 0) for host in set(hosts)}
        if unknown := {host: site_of_host(host) for host, host_id in ids.items() if not host_id}:
            registered = links.register_hosts(connection, self._crawl.topic.name, unknown)
            ids |= registered
            self._host_ids.update(registered)
        plain: list[tuple[int, Link]] = []
        forced: list[tuple[int, Link]] = []
        best: dict[str, float] = {}
        for host, link in zip(hosts, found, strict=True):
            (forced if link.chain and _must_be_fetched(link) else plain).append((ids[host], link))
            if link.priority > best.get(host, 0):
                best[host] = link.priority
        links.add_links(connection, plain)
        links.add_again(connection, forced)
        return {host: (ids[host], priority) for host, priority in best.items()}


def _must_be_fetched(redirect: Link) -> bool:
    """A revisit follows its redirect to the end, and a redirect back to the start may have set a cookie."""
    return redirect.priority >= REVISIT or redirect.url in (redirect.chain or "").split()
