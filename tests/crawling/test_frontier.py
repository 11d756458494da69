"""The frontier by itself: a database and no Scrapy."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.frontier.frontier import Frontier
from crawler.frontier.held_sites import Host, Site, State
from crawler.frontier.queue import HostQueue
from crawler.frontier.selector import LinkSelector
from crawler.options import CrawlOptions
from crawler.politeness.delays import Delays
from recognition.hosts import host_of, site_of_host
from storage.crawl import frontier as pages
from storage.crawl import leases, links, runs
from storage.crawl.links import URGENT, Duty, Link
from storage.crawl.liveness import Liveness
from storage.schema import now


def queue_links(database, *queued):
    with database.write() as connection:
        hosts = {host_of(link.url) for link in queued}
        ids = links.register_hosts(connection, "t", {host: site_of_host(host) for host in hosts})
        links.add_again(connection, [(ids[host_of(link.url)], link) for link in queued])
        links.offer_waiting_sites(connection, "t")


class Worker:
    """Takes pages from a frontier, and commits each as fetched."""

    def __init__(self, database, folder, name="one", seeds=None, max_depth=0, **options):
        self.database, options = database, CrawlOptions(**{"delay": 0, **options})
        self.delays = Delays(options.delay)
        selector = LinkSelector(options, self.delays, lambda page: page.priority, seeds or {})
        with database.write() as connection:
            worker = leases.Worker(name, "t", runs.create_run(connection, "t", "crawl", {}, ""))
            self.frontier = Frontier(connection, worker, options, selector, self.delays, Liveness(folder), max_depth)
        self.commit()

    def commit(self, *hosts):
        with self.database.write() as connection:
            run = self.frontier.budget.report(connection)
            done = [{"page": host.best_page.id, "priority": None, "fetched_at": now()} for host in hosts]
            pages.update_pages(connection, done)
            self.frontier.take_in(connection, hosts, {})
            self.frontier.renew(connection, run)

    def fetch(self, most=1000):
        fetched = []
        while len(fetched) < most and (best := self.frontier.best_ready()):
            host = best[1]
            fetched.append(host.best_page.url)
            self.frontier.start_visit(host)
            assert host.state is State.FETCHING
            self.frontier.end_visit(host, was_requested=True)
            self.commit(host)
        return fetched

    def close(self):
        with self.database.write() as connection:
            self.frontier.close(connection)
        self.frontier.peers.leave(has_signed_off=True)


def test_the_best_page_of_all_hosts_comes_first_and_then_the_run_ends(database, tmp_path):
    chances = {"http://a.test/1": 0.2, "http://a.test/2": 0.9, "http://b.test/1": 0.5}
    queue_links(database, *(Link(url, chance, depth=1) for url, chance in chances.items()))
    worker = Worker(database, tmp_path)
    assert worker.fetch() == ["http://a.test/2", "http://b.test/1", "http://a.test/1"]
    assert worker.frontier.ending == "finished" and not worker.frontier.leased.sites


def test_the_page_limit_of_a_site_holds_over_its_hosts_and_the_rest_waits(database, tmp_path):
    queue_links(database, *(Link(f"http://t{number}.trap.test/", 0.9, depth=1) for number in range(7)))
    assert len(Worker(database, tmp_path, site_pages=4).fetch()) == 4
    assert len(Worker(database, tmp_path, "two", site_pages=4).fetch()) == 3


def test_a_platform_with_many_seeds_has_room_for_them(sqlite, tmp_path):
    queue_links(sqlite, *(Link(f"http://s{number}.group.test/", 0.6) for number in range(30)))
    assert len(Worker(sqlite, tmp_path, seeds={"group.test": 30}, site_pages=10).fetch()) == 30


def test_a_site_with_endless_hosts_is_loaded_in_part(sqlite, tmp_path):
    count = leases.MAX_HOSTS_AT_ONCE + 50
    queue_links(sqlite, *(Link(f"http://t{n}.trap.test/", 0.5 + n / 10_000, depth=1) for n in range(count)))
    worker = Worker(sqlite, tmp_path)
    assert len(worker.frontier.leased.hosts) == leases.MAX_HOSTS_AT_ONCE
    assert worker.fetch(1) == [f"http://t{count - 1}.trap.test/"]


def test_dull_first_pages_come_before_a_traps_fiftieth(sqlite, tmp_path):
    queue_links(sqlite, *(Link(f"http://trap.test/{number}", 0.95, depth=1) for number in range(50)))
    queue_links(sqlite, *(Link(f"http://dull.test/{number}", 0.005, depth=1) for number in range(5)))
    assert sum("dull" in url for url in Worker(sqlite, tmp_path, max_pages=35).fetch()) == 5


def test_a_night_rechecks_beyond_its_budget_and_the_longest_unseen_first(database, tmp_path):
    seed, result = (
        Link("http://a.test/", URGENT, duty=Duty.REVISIT),
        Link("http://a.test/book", URGENT, depth=1, duty=Duty.RECHECK),
    )
    turns = []
    for night in range(4):
        queue_links(database, seed, result)
        worker = Worker(database, tmp_path, str(night), nightly=True)
        turns += worker.fetch(1)
        worker.close()
    assert turns[0] != turns[1] and turns[2:] == turns[:2]
    queue_links(database, seed, result, Link("http://a.test/other", 0.9, depth=1))
    assert len(Worker(database, tmp_path, nightly=True, max_pages=1).fetch()) == 2


def test_pages_past_the_depth_limit_stay_queued(sqlite, tmp_path):
    queue_links(sqlite, Link("http://a.test/deep", 0.9, depth=3), Link("http://a.test/near", 0.1, depth=1))
    assert Worker(sqlite, tmp_path, max_depth=2).fetch() == ["http://a.test/near"]
    queue_links(sqlite, Link("http://b.test/", 0.1))
    assert "http://a.test/deep" in Worker(sqlite, tmp_path, "two").fetch()


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_leased_site_is_free_only_when_its_worker_is_dead(database, tmp_path, is_killed):
    queue_links(database, Link("http://a.test/", 0.6))
    first = Worker(database, tmp_path)
    if is_killed:
        first.frontier.peers.leave(has_signed_off=False)
    assert Worker(database, tmp_path, "two").fetch() == ["http://a.test/"] * is_killed


def test_a_long_pause_outlasts_the_run(sqlite, tmp_path):
    queue_links(sqlite, Link("http://a.test/", 0.6))
    first = Worker(sqlite, tmp_path)
    first.delays.pause("a.test", 3600)
    first.close()
    queue_links(sqlite, Link("http://b.test/", 0.6))
    second = Worker(sqlite, tmp_path, "two")
    assert second.fetch() == ["http://b.test/"] and second.frontier.ending == "finished"


@given(st.lists(st.tuples(st.integers(0, 5), st.floats(0.01, 1), st.integers(0, 10))), st.integers(0, 10))
def test_ready_hosts_come_best_first_and_once_each(entries, moment):
    queue, latest = HostQueue(), {}
    hosts = [Host(number, f"{number}.bus.test", Site(1, "bus.test")) for number in range(6)]
    for number, priority, ready_at in entries:
        latest[number] = priority, ready_at
        queue.put(hosts[number], priority, ready_at)
    taken = []
    while best := queue.best(moment):
        taken.append(best[0])
        queue.start_fetch(best[1])
    assert taken == sorted((priority for priority, ready_at in latest.values() if ready_at <= moment), reverse=True)
    assert (queue.counts[State.FETCHING], queue.counts[State.QUEUED]) == (len(taken), len(latest) - len(taken))
