"""Many crawl workers committing to one PostgreSQL database, with made-up pages in place of downloads."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psycopg

from benchmarks.testweb import shared_folder
from crawler.context import Crawl
from crawler.items import Visit
from crawler.options import CrawlOptions, Render
from crawler.runs.begin import Start, begin_run
from crawler.seeds.seed import Seed
from recognition.topics.folder import load_topic
from storage import outcomes
from storage.crawl.links import Link
from storage.database import Database
from tests import servers

SITES_EACH, PAGES_EACH = 120, 1000
OWN_LINKS, OTHER_SITES_LINKS, NEW_SITES_SHARE = 17, 2, 0.1  # of one page


class Work(NamedTuple):
    pages: int
    seconds_in_turn: float


class TimedDatabase(Database):
    """Counts the work that is done while the other writers are kept out.

    That is CPU time, its own and its server's: with more writers than cores, the clock would mostly count waiting.
    """

    seconds_in_turn = 0.0

    @contextmanager
    def write(self) -> Iterator[Any]:
        with super().write() as connection:
            server = connection.connection.driver_connection.info.backend_pid
            before = cpu_seconds(server)
            yield connection
        self.seconds_in_turn += cpu_seconds(server) - before


def cpu_seconds(server: int) -> float:
    return time.process_time() + int(Path(f"/proc/{server}/schedstat").read_text().split()[0]) / 1e9


def made_up_links(chance: Random, host: str, sites: int) -> list[Link]:
    hosts = [host] * OWN_LINKS + [f"site{chance.randrange(sites)}.test" for _ in range(OTHER_SITES_LINKS)]
    if chance.random() < NEW_SITES_SHARE:
        hosts.append(f"new{chance.randrange(sites)}.test")
    urls = {f"http://{host}/news/{chance.randrange(300)}.html" for host in hosts}
    return [Link(url, chance.uniform(0.05, 0.25), depth=1, anchor="News", words=" news ") for url in sorted(urls)]


def work(url: str, run_id: int, share: int, sites: int, beside: bool) -> Work:
    """Do what the scheduler and the pipelines would, until the frontier says that the run is over."""
    database, chance, pages = TimedDatabase(url), Random(share), 0
    database.can_write_beside = beside
    crawl = Crawl(database, run_id, share, Path())
    database.seconds_in_turn = 0
    while not crawl.frontier.ending:
        best = None if crawl.batch.is_due() else crawl.frontier.best_ready()
        if best is None:
            crawl.batch.commit()
            if crawl.frontier.best_ready() is None:
                time.sleep(0.25)
            continue
        host = best[1]
        assert host.best_page
        crawl.frontier.start_visit(host)
        crawl.batch.add(Visit(host, host.best_page, outcomes.OK, links=made_up_links(chance, host.name, sites)))
        pages += 1
    crawl.close()
    assert not crawl.error, crawl.error
    return Work(pages, database.seconds_in_turn)


def run_writers(url: str, writers: int, sites: int, pages: int, beside: bool = True) -> list[Work]:
    options = CrawlOptions(max_pages=pages, delay=0, render=Render.NEVER, workers=writers)
    seeds = [Seed(f"http://site{number}.test/", query="made up") for number in range(sites)]
    with closing(Database(url)) as database:
        run_id = begin_run(database, Start(options, load_topic(options.topic, Path()), searched=seeds), print)
    with get_context("fork").Pool(writers) as pool:
        return pool.starmap(work, [(url, run_id, share, sites, beside) for share in range(writers)], chunksize=1)


def measure(server: str, writers: int, beside: bool) -> str:
    name = f"writers_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        began_at = time.perf_counter()
        works = run_writers(f"{server}/{name}", writers, SITES_EACH * writers, PAGES_EACH * writers, beside)
        seconds = time.perf_counter() - began_at
        [(deadlocks,)] = admin.execute("SELECT deadlocks FROM pg_stat_database WHERE datname = %s", [name])
    pages, in_turn = map(sum, zip(*works, strict=True))
    return (
        f"{writers} writers: {pages:,} pages of a budget of {PAGES_EACH * writers:,}, {pages / seconds:,.0f} a second; "
        f"{1000 * in_turn / pages:.2f} ms a page in turn; {deadlocks} deadlocks"
    )


if __name__ == "__main__":
    shared_folder(__doc__)
    with TemporaryDirectory() as home, servers.postgres() as postgres:
        os.environ["FORMSCOUT_HOME"] = home
        for count in (2, 16):
            print("all in turn, ", measure(postgres, count, beside=False), flush=True)
            print("side by side,", measure(postgres, count, beside=True), flush=True)
