"""What the parts of one crawl process share."""

from uuid import uuid4

from crawler.home import learned_topics
from crawler.links.finder import LinkFinder
from crawler.links.model import LinkModel
from crawler.options import CrawlOptions
from recognition.topics.folder import load_topic
from storage.crawl import leases, link_weights, runs
from storage.database import Database
from storage.schema import now


class Crawl:
    def __init__(self, database: Database, run_id: int, share: int) -> None:
        self.database = database
        self.started_at = now()
        with database.read() as connection:
            self.run = runs.get_run(connection, run_id)
            weights = link_weights.load_weights(connection, self.run.topic)
        self.options = CrawlOptions.parse(self.run.options)
        self.topic = load_topic(self.run.topic, learned_topics())
        self.worker = leases.Worker(uuid4().hex, self.run.topic, run_id, share, self.options.workers)
        self.model = LinkModel(self.topic, weights)
        self.links = LinkFinder(self.model, self.options.order)

    def seconds_left(self) -> float:
        return float(self.options.max_time - (now() - self.run.started_at).total_seconds())
