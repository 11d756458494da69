"""What the two steps of settling share: the evidence, what was last told, and the events so far."""

from collections import defaultdict
from datetime import datetime

from crawler.changes.routes import Routes
from crawler.changes.scopes import SeedScopes
from crawler.changes.versions import NIGHTS_UNTIL_GONE, Versions
from crawler.changes.web import ObservedWeb
from storage.crawl import offers, results, runs
from storage.crawl.offers import Offer
from storage.crawl.results import GONE, Event
from storage.database import Connection


class Settling:
    def __init__(self, connection: Connection, topic: str, now: datetime, was_offline: bool) -> None:
        self.connection = connection
        self.topic = topic
        self.now = now
        self.was_offline = was_offline  # the run reached no site at all, which may be the fault of our own network
        self.last_settled_at = runs.last_settled_at(connection, topic)
        self.web = ObservedWeb(connection, topic, now)
        self.seed_dates = offers.seed_dates(connection, topic)
        self.scopes = SeedScopes({seed: self.web.landing(seed) for seed in self.seed_dates})
        self.routes = Routes(self.web, self.scopes)
        self.versions = Versions(offers.load_versions(connection, topic))
        self.results = {result.id: result for result in results.all_results(connection, topic)}
        self.offers_of_seed: dict[str, dict[int, Offer]] = defaultdict(dict)
        self.offers_of_result: dict[int, list[Offer]] = defaultdict(list)
        for offer in offers.all_offers(connection, topic):
            self.add_offer(offer)
        self.events: list[Event] = []
        self.sighted: set[int] = set()  # the results that some page has now

    def add_offer(self, offer: Offer) -> None:
        self.offers_of_seed[offer.seed][offer.result_id] = offer
        self.offers_of_result[offer.result_id].append(offer)

    def has_been_down_too_long(self, nights: int) -> bool:
        return nights >= NIGHTS_UNTIL_GONE and not self.was_offline

    def current_offers(self, result_id: int) -> list[Offer]:
        return [offer for offer in self.offers_of_result.get(result_id, ()) if offer.status != GONE]

    def seeds_of(self, result_id: int) -> list[str]:
        return sorted(offer.seed for offer in self.current_offers(result_id))
