"""The item that goes from the spider through the pipelines: one page, and what became of it."""

from dataclasses import dataclass, field
from typing import Any

from crawler.frontier.hosts import Host
from crawler.replies import Answer
from crawler.urls import origin_of
from storage import outcomes
from storage.crawl.frontier import Waiting
from storage.crawl.links import RECHECK, Kind, Link
from storage.crawl.sightings import Sighting
from storage.reviews import Doubt

PageItems = tuple[str, list[dict[str, Any]]]  # a page's URL, and its items for the digest


@dataclass(slots=True, eq=False, repr=False)
class Visit:
    host: Host
    waiting: Waiting
    attempts: int = 0
    robots_chain: list[str] = field(default_factory=list)  # where the request for robots.txt was redirected
    wants_browser: bool = False
    rendered: bool = False
    outcome: str = ""
    redirect: str | None = None
    answer: Answer | None = None
    # What was made of it.
    sightings: list[Sighting] = field(default_factory=list)
    items: list[PageItems] = field(default_factory=list)
    doubt: Doubt | None = None
    links: list[Link] = field(default_factory=list)
    digest: int | None = None  # differs when the page has changed

    @property
    def url(self) -> str:
        return self.waiting.url

    @property
    def is_entry(self) -> bool:
        return self.waiting.depth == 0 or self.url == f"{origin_of(self.url)}/"

    @property
    def is_recheck(self) -> bool:
        """Whether a result's status may rest on this page."""
        return bool(self.waiting.matched) or self.waiting.priority >= RECHECK

    @property
    def is_sitemap(self) -> bool:
        return self.waiting.kind == Kind.SITEMAP

    @property
    def may_fall_back(self) -> bool:
        return self.waiting.kind == Kind.BARE_SEED

    def take(self, answer: Answer) -> None:
        if self.wants_browser and answer.outcome not in (outcomes.OK, outcomes.REDIRECT):
            self.outcome = outcomes.RENDER_FAILED  # the plain page still has its links
        else:
            self.answer, self.outcome, self.redirect = answer, answer.outcome, answer.redirect
        self.rendered, self.wants_browser = self.wants_browser, False
