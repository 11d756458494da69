"""The leased sites and their hosts."""

from dataclasses import dataclass, field
from enum import Enum, auto

from storage.crawl.frontier import QueuedPage


class State(Enum):
    """Where a host is in its round: IDLE, QUEUED, FETCHING, FETCHED, and IDLE again. Only HostQueue changes it."""

    IDLE = auto()  # it has nothing to fetch in this run
    QUEUED = auto()  # its best page waits for a turn
    FETCHING = auto()  # Scrapy has that page
    FETCHED = auto()  # the page has its outcome, which is not yet committed


@dataclass(slots=True, eq=False)
class Site:
    """A registrable domain."""

    id: int
    name: str
    fetches: int = 0  # in this run
    renders_paid: int = 0
    renders_wasted: int = 0
    found: bool = False  # one of its hosts has shown a form of the topic
    blocked: bool = False
    hosts: list["Host"] = field(default_factory=list)
    # Until it has a form: its entry page, with the URL and label of each link from there to another host.
    entry: tuple["Host", QueuedPage, list[tuple[str, str]]] | None = None


@dataclass(slots=True, eq=False)
class Host:
    """A host is visited one page at a time."""

    id: int
    name: str
    site: Site
    found: bool = False
    best_page: QueuedPage | None = None
    state: State = State.IDLE

    @property
    def is_in_visit(self) -> bool:
        return self.state is State.FETCHING or self.state is State.FETCHED
