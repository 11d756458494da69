"""The part of the graph that some rows' answers rest on, so that a few rows are answered without loading all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from recognition.findings import FRAME
from recognition.hosts import plain_host, site_of
from storage.crawl import observations
from storage.crawl.observations import Observation
from storage.database import Connection
from storage.seeds import list_seed_urls
from storage.sites.answers import AnsweredRow, stale_rows

_NESTED_FRAMES = 2


def stale_parts(connection: Connection, topic: str) -> Iterator["GraphPart"]:
    """Yield the part for some rows that have no answer, until the caller has answered them all."""
    seeds_on_host = defaultdict(list)
    for seed in list_seed_urls(connection, topic):
        seeds_on_host[plain_host(seed)].append(seed)
    while rows := stale_rows(connection, topic):
        yield GraphPart(connection, topic, rows, seeds_on_host)


class GraphPart:
    """The rows' sites, those that they lead to, and those that these frame, each with all its observations."""

    def __init__(
        self, connection: Connection, topic: str, rows: list[AnsweredRow], seeds_on_host: Mapping[str, list[str]]
    ) -> None:
        self._connection, self._topic = connection, topic
        self.rows = rows
        self.seeds = {seed for row in rows for seed in row.seeds}
        self.sites: set[str] = set()
        self.settled: list[Observation] = []
        self.pending: list[Observation] = []
        own = self._add(self.seeds)
        behind = self._add(lead.url for page in own for lead in page.leads)
        for _ in range(_NESTED_FRAMES):
            behind = self._add(lead.url for page in behind for lead in page.leads if lead.relation == FRAME)
        # What one seed stands for depends on the others of its host.
        hosts = set(map(plain_host, [*self.seeds, *(page.url for page in self.settled + self.pending)]))
        self.neighbours = [seed for host in hosts for seed in seeds_on_host.get(host, ())]

    def _add(self, urls: Iterable[str]) -> list[Observation]:
        """Load the sites of these addresses and those that redirects join to them. Return the pages that are new."""
        connection, topic, added = self._connection, self._topic, []
        while new := set(map(site_of, urls)) - self.sites:
            self.sites |= new
            settled = list(observations.load_observations(connection, topic, False, new))
            pending = list(observations.load_observations(connection, topic, True, new))
            self.settled += settled
            self.pending += pending
            added += settled + pending
            targets = (page.redirect or (page.earlier and page.earlier.redirect) for page in settled + pending)
            urls = [*filter(None, targets), *observations.redirecting_to(connection, topic, new)]
        return added
