"""What the components of one crawl process share. Each finds it as `spider.crawl`."""

from collections import Counter
from pathlib import Path
from typing import Self
from uuid import uuid4

from scrapy.crawler import Crawler

from crawler.changes.recording import EvidenceRecorder
from crawler.download.guard import AddressGuard
from crawler.frontier.frontier import Frontier
from crawler.frontier.selector import LinkSelector
from crawler.home import locks
from crawler.items import Visit
from crawler.links.finder import LinkFinder
from crawler.links.model import LinkModel
from crawler.options import CrawlOptions, Render
from crawler.politeness import robots
from crawler.politeness.delays import Delays
from crawler.recording.batch import Batch
from crawler.recording.forms import FormRecorder
from crawler.recording.links import LinkRecorder
from crawler.render.browser import find_browser
from crawler.results.reading import PageReader
from crawler.urls import over_http, site_of
from recognition.topics.folder import load_topic
from storage import reviews, seeds
from storage.crawl import evidence, leases, link_weights, rechecks, runs
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.errors import StorageError
from storage.schema import now


class Crawl:
    """One worker's share of one run. Making it enrols the worker; `max_depth` is Scrapy's DEPTH_LIMIT."""

    def __init__(self, database: Database, run_id: int, share: int, topics: Path, max_depth: int = 0) -> None:
        self.database = database
        self.error: str | None = None  # why the crawl cannot go on
        with database.read() as connection:
            self.run = runs.get_run(connection, run_id)
            weights = link_weights.load_weights(connection, self.run.topic)
            stored = seeds.list_seeds(connection, self.run.topic)
            self.marks = reviews.known_forms(connection, self.run.topic)
            self.rendered_results = rechecks.urls_to_render(connection, self.run.topic)
            observed = evidence.observed_urls(connection, self.run.topic)
        self.options = options = CrawlOptions.parse(self.run.options)
        self.topic = load_topic(self.run.topic, topics)
        self.browser = find_browser() if options.render is Render.AUTO else None

        own_seeds = [seed for seed in stored if seed["origin"] == seeds.Origin.USER]
        fallbacks = [over_http(seed["url"]) for seed in own_seeds if seed["bare"]]
        self.guard = AddressGuard([*(seed["url"] for seed in own_seeds), *fallbacks])
        self.robots = robots.new_cache()
        self.delays = Delays(options.delay, options.workers)

        model = LinkModel(self.topic, weights)
        self.links = LinkFinder(model, options.order)
        self.reader = PageReader(database, self.topic, options.method, options.threshold, model.words, self.marks)
        seed_urls = [seed["url"] for seed in stored]
        self.evidence = EvidenceRecorder(self.run.topic, self.run.judged_with, options.nightly, seed_urls, observed)
        self.seeds_by_site = Counter(site_of(seed["url"]) for seed in own_seeds)
        selector = LinkSelector(options, self.delays, model.reconsider, self.seeds_by_site)
        worker = leases.Worker(uuid4().hex, self.run.topic, run_id, share, options.workers)
        with database.write() as connection:
            liveness = Liveness(locks())
            self.frontier = Frontier(connection, worker, options, selector, self.delays, liveness, max_depth)
        recorders = FormRecorder(self.run, model, self.evidence), LinkRecorder(worker, model, options.order)
        self.batch = Batch(database, self.run, self.frontier, self.delays, *recorders)
        self.open_visits: dict[str, Visit] = {}  # by host: those that have no outcome yet
        self.batch.commit()

    def end_visit(self, visit: Visit) -> None:
        """Hand a visit that has its outcome to the next commit."""
        del self.open_visits[visit.host.name]
        visit.response = visit.page = None  # a batch of pages would take more memory than all else
        self.delays.note_outcome(visit.host.name, visit.outcome)
        self.batch.add(visit)

    def seconds_left(self) -> float:
        return float(self.options.max_time - (now() - self.run.started_at).total_seconds())

    def fail(self, error: BaseException | None) -> None:
        """The scheduler then stops the crawl, and nothing more is committed."""
        self.error = self.error or (str(error) if isinstance(error, StorageError) else repr(error))

    def close(self) -> None:
        try:
            if not self.error:
                self.batch.commit_last()
        except Exception as error:
            self.fail(error)
        self.frontier.peers.leave(has_signed_off=not self.error)


class CrawlComponent:
    """A Scrapy component that works on the crawl."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.crawl: Crawl = crawler.spider.crawl  # type: ignore[union-attr]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
