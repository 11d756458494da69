"""What the parts of one crawl process share."""

from pathlib import Path
from uuid import uuid4

from crawler.download.guard import AddressGuard
from crawler.links.finder import LinkFinder
from crawler.links.model import LinkModel
from crawler.options import CrawlOptions, Render
from crawler.render.browser import find_browser
from crawler.urls import over_http
from recognition.topics.folder import load_topic
from storage import reviews, seeds
from storage.crawl import absences, leases, link_weights, runs
from storage.database import Database
from storage.schema import now


class Crawl:
    def __init__(self, database: Database, run_id: int, share: int, topics: Path) -> None:
        self.database = database
        self.started_at = now()
        with database.read() as connection:
            self.run = runs.get_run(connection, run_id)
            weights = link_weights.load_weights(connection, self.run.topic)
            stored = seeds.list_seeds(connection, self.run.topic)
            self.marks = reviews.known_forms(connection, self.run.topic)
            self.rendered_results = absences.rendered_urls(connection, self.run.topic)
        own = [seed for seed in stored if seed["origin"] == seeds.Origin.USER]
        fallbacks = [over_http(seed["url"]) for seed in own if seed["bare"]]
        self.guard = AddressGuard([*(seed["url"] for seed in own), *fallbacks])
        self.options = CrawlOptions.parse(self.run.options)
        self.browser = find_browser() if self.options.render is Render.AUTO else None
        self.topic = load_topic(self.run.topic, topics)
        self.worker = leases.Worker(uuid4().hex, self.run.topic, run_id, share, self.options.workers)
        self.model = LinkModel(self.topic, weights)
        self.links = LinkFinder(self.model, self.options.order)

    def seconds_left(self) -> float:
        return float(self.options.max_time - (now() - self.run.started_at).total_seconds())
