"""What the components of one crawl process share. Each finds it as `spider.crawl`."""

import math
from collections import Counter
from pathlib import Path
from time import monotonic
from typing import Self
from uuid import uuid4

from scrapy.crawler import Crawler

from crawler.download.guard import AddressGuard
from crawler.frontier.frontier import Frontier
from crawler.frontier.selector import LinkSelector
from crawler.home import locks
from crawler.items import Visit
from crawler.links.finder import LinkFinder, follow_redirect
from crawler.links.model import LinkModel
from crawler.monitor.settle import refresh
from crawler.monitor.watchlist import Watchlist
from crawler.options import CrawlOptions, Render
from crawler.politeness import robots
from crawler.politeness.delays import Delays
from crawler.reading.examining import Examiner
from crawler.reading.forms import FormReader
from crawler.reading.reader import PageReader
from crawler.recording.batch import Batch
from crawler.recording.observing import FindingRecorder
from crawler.recording.queuing import LinkRecorder
from crawler.render.browser import find_browser
from crawler.render.choice import RenderChoice
from crawler.settings import REDIRECT_MAX_TIMES
from recognition.hosts import over_http, site_of
from recognition.topics.folder import load_topic
from storage import reviews, seeds
from storage.crawl import leases, link_weights, observations, runs
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.errors import StorageError
from storage.reader.news import search_hits
from storage.schema import now

_REFRESH_SECONDS, _REST_AFTER_REFRESH = 1.0, 100  # at least; times as long as the last one took
_MOST_REFRESHED = 30_000  # observations. More would hold up the downloads for too long


class Crawl:
    """One worker's share of one run. Making it enrols the worker; `max_depth` is Scrapy's DEPTH_LIMIT."""

    def __init__(self, database: Database, run_id: int, share: int, topics: Path, max_depth: int = 0) -> None:
        self.database = database
        self.most_redirects = REDIRECT_MAX_TIMES
        self.error: str | None = None  # why the crawl cannot go on
        with database.read() as connection:
            self.run = runs.get_run(connection, run_id)
            weights = link_weights.load_weights(connection, self.run.topic)
            stored = seeds.list_seeds(connection, self.run.topic)
            reviewed = reviews.reviewed_forms(connection, self.run.topic)
            watchlist = Watchlist(connection, self.run.topic)
            self.search_hits = search_hits(connection, self.run.topic)
        self.options = options = CrawlOptions.parse(self.run.options)
        self.topic = load_topic(self.run.topic, topics)
        self.browser = find_browser() if options.render is Render.AUTO else None

        own_seeds = [seed for seed in stored if seed["origin"] == seeds.Origin.USER]
        exempt = [seed for seed in own_seeds if not seed["is_guarded"]]
        fallbacks = [over_http(seed["url"]) for seed in exempt if seed["bare"]]
        self.guard = AddressGuard([*(seed["url"] for seed in exempt), *fallbacks])
        self.robots = robots.new_cache()
        self.delays = Delays(options.delay, options.workers)

        model = LinkModel(self.topic, weights)
        self.links = LinkFinder(model, options.order, self.robots)
        self.seeds_by_site = Counter(site_of(seed["url"]) for seed in own_seeds)
        selector = LinkSelector(options, self.delays, model.reconsider, self.seeds_by_site)
        worker = leases.Worker(uuid4().hex, self.run.topic, run_id, share, options.workers)
        with database.write() as connection:
            liveness = Liveness(locks())
            self.frontier = Frontier(connection, worker, options, selector, self.delays, liveness, max_depth)
        forms = FormReader(self.topic, options, watchlist, reviewed)
        renders = RenderChoice(options, self.frontier.budget, model.words, watchlist.rendered, bool(self.browser))
        examiner = Examiner(self.topic, self.seeds_by_site, watchlist.off_topic_sites)
        self.reader = PageReader(self.topic, watchlist, examiner, forms, self.links, renders)
        recorders = FindingRecorder(self.run, model, watchlist), LinkRecorder(worker, model, options.order)
        self.batch = Batch(database, self.run, self.frontier, self.delays, *recorders)
        self.open_visits: dict[str, Visit] = {}  # by host: those that have no outcome yet
        self._refresh_at = monotonic() + _REFRESH_SECONDS if share == 0 else math.inf
        self.batch.commit()

    def end_visit(self, visit: Visit) -> None:
        """Hand a visit that has its outcome to the next commit."""
        del self.open_visits[visit.host.name]
        if visit.redirect:
            follow_redirect(visit, visit.redirect, self.most_redirects)
        visit.response = visit.page = None  # a batch of pages would take more memory than all else
        self.delays.note_outcome(visit.host.name, visit.outcome)
        self.batch.add(visit)

    def refresh_answers(self) -> None:
        """Now and then, list what has been found so far. That takes a small share of the first worker's time."""
        if self.error or monotonic() < self._refresh_at:
            return
        began = monotonic()
        with self.database.write() as connection:
            if observations.count_observations(connection, self.run.topic) <= _MOST_REFRESHED:
                refresh(connection, self.topic)
        self._refresh_at = monotonic() + max(_REFRESH_SECONDS, _REST_AFTER_REFRESH * (monotonic() - began))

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
