"""The item that goes from the spider through the pipelines: one page, and what became of it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scrapy.http import Response

from crawler.frontier.held_sites import Host
from recognition.hosts import origin_of
from recognition.page import Page
from storage.crawl.frontier import QueuedPage
from storage.crawl.links import PROMISING, Duty, Kind, Link
from storage.crawl.observations import Observation
from storage.crawl.results import Form
from storage.reviews import Doubt

# The flags of a rendered response.
INCOMPLETE = "incomplete"  # a script or its data did not arrive
HELD_BACK = "held_back"  # the visit left out something that a visitor's would have had


class RenderReason(NamedTuple):
    """Why a page goes to the browser."""

    why: str
    is_needed: bool = True  # not on a faint sign: what the plain page lacks is then evidence all the same
    despite: str | None = None  # the outcome of the plain page, if it has an error status


@dataclass(slots=True, eq=False, repr=False)
class Visit:
    """It starts in the scheduler, and travels in the request's meta as `visit` until the spider yields it."""

    host: Host
    queued: QueuedPage
    # From the spider. The outcome of a reply that has a page is left to its reading.
    outcome: str = ""
    was_requested: bool = True  # not if robots.txt refused it, or its host was given up
    redirect: str | None = None
    response: Response | None = None
    etag: str | None = None
    last_modified: str | None = None
    cut_short: bool = False  # what the page lacks is then no evidence
    rendered: bool = False
    # From the pipelines.
    page: Page | None = None
    render: RenderReason | None = None
    observation: Observation | None = None  # unless it is a working page that nothing rests on
    sightings: list[Form] = field(default_factory=list)  # its forms, but for those marked as wrong
    doubts: list[Doubt] = field(default_factory=list)
    controls_checksum: int | None = None
    links: list[Link] = field(default_factory=list)
    checksum: int | None = None  # differs when the page has changed
    notices: list[dict[str, Any]] | None = None  # None unless the page was read for the digest

    @property
    def url(self) -> str:
        return self.queued.url

    @property
    def first_url(self) -> str:
        """The URL that was asked for before any redirect."""
        return (self.queued.chain or self.url).split()[0]

    @property
    def is_seed(self) -> bool:
        """Whether this is a seed's page, or the one that a seed redirects to."""
        return self.queued.depth == 0

    @property
    def is_entry(self) -> bool:
        return self.is_seed or self.url == f"{origin_of(self.url)}/"

    @property
    def is_expected(self) -> bool:
        """Whether this is an entry, a view of an application, or a page that a promising link led to."""
        return self.is_entry or self.queued.priority >= PROMISING or "#" in self.url

    @property
    def content_type(self) -> str:
        header = self.response.headers.get(b"Content-Type") if self.response else None
        return (header or b"").decode("latin-1")

    @property
    def has_error_status(self) -> bool:
        """Whether its page was read in spite of its status. Only what it has counts then, not what it lacks."""
        return self.response is not None and self.response.status >= 300

    @property
    def is_recheck(self) -> bool:
        """Whether a result's status may rest on this page."""
        return bool(self.queued.matched) or self.queued.duty == Duty.RECHECK

    @property
    def is_wanted(self) -> bool:
        """Whether a row's answer may rest on this page. Most links to other sites are followed on the off chance."""
        page = self.queued
        return not page.strays or self.is_recheck or page.is_offer or page.is_frame or page.priority >= PROMISING

    @property
    def is_sitemap(self) -> bool:
        return self.queued.kind == Kind.SITEMAP

    @property
    def may_fall_back_to_http(self) -> bool:
        return self.queued.kind == Kind.BARE_SEED
