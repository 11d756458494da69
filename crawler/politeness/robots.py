"""robots.txt, by RFC 9309."""

from dataclasses import dataclass, field

from cachetools import TLRUCache
from protego import Protego

from crawler.politeness.agent import NAME
from crawler.urls import origin_of
from storage import outcomes

MAX_REDIRECTS = 5
_MAX_BYTES = 512 * 1024
_CACHE_BYTES = 8 * 2**20  # of text; the parsed rules take several times that
_KEPT_SECONDS = 24 * 3600
_FAILURE_KEPT_SECONDS = 600


@dataclass(frozen=True)
class Rules:
    parsed: Protego | None = None  # None allows everything
    failure: str | None = None  # the outcome of every page, since the rules are not known
    size: int = 0
    sitemaps: list[str] = field(default_factory=list)
    crawl_delay: float = 0

    def refusal(self, url: str) -> str | None:
        if self.parsed and not self.parsed.can_fetch(url, NAME):
            return outcomes.ROBOTS
        return self.failure


def rules_from(outcome: str, body: bytes) -> Rules:
    if outcome == outcomes.OK:
        parsed = Protego.parse(body[:_MAX_BYTES].decode("utf-8-sig", errors="replace"))
        size = min(len(body), _MAX_BYTES)
        return Rules(parsed, None, size, list(parsed.sitemaps), parsed.crawl_delay(NAME) or 0)
    if outcome in outcomes.NO_ANSWER or outcome == outcomes.PRIVATE_ADDRESS:
        return Rules(failure=outcome)
    absent = outcome == outcomes.BAD_REDIRECT or (outcome.startswith("http_4") and outcome not in outcomes.PASSING)
    return Rules(failure=None if absent else outcomes.ROBOTS_UNAVAILABLE)


def robots_url(url: str) -> str:
    return f"{origin_of(url)}/robots.txt"


def new_cache() -> TLRUCache[str, Rules]:
    """Rules by the URL of their file."""
    return TLRUCache(
        _CACHE_BYTES,
        ttu=lambda _, rules, now: now + (_FAILURE_KEPT_SECONDS if rules.failure else _KEPT_SECONDS),
        getsizeof=lambda rules: 1000 + rules.size,
    )
