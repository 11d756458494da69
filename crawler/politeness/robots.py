"""robots.txt, by RFC 9309."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from cachetools import TLRUCache

from recognition.hosts import origin_of
from storage import outcomes

MAX_REDIRECTS = 5
MAX_BYTES = 512 * 1024
_CACHE_BYTES = 8 * 2**20  # of text; the parsed rules take several times that
_KEPT_SECONDS = 24 * 3600
_FAILURE_KEPT_SECONDS = 600
_PRODUCT_TOKEN = re.compile(rb"[a-z_-]+|\*(?!\S)", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)
_RESERVED = "%:/?[]@!&'()+,;="  # but for * and $, which a pattern must escape to mean them


class Rule(NamedTuple):
    """An Allow or Disallow line."""

    length: int
    allows: bool
    pieces: list[str]  # what stands between the wildcards
    anchored: bool  # the pattern ends in $

    def matches(self, path: str) -> bool:
        """Takes each piece at its first place, which is never wrong and never backtracks."""
        first, *others = self.pieces
        if not path.startswith(first):
            return False
        position = len(first)
        if self.anchored:
            if not others:
                return path == first
            last = others.pop()
            if not path.endswith(last) or len(path) < len(first) + len(last):
                return False
            path = path[: len(path) - len(last)]
        for piece in others:
            position = path.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        return True


@dataclass
class Rules:
    """What one robots.txt says to this crawler."""

    rules: list[Rule] = field(default_factory=list)  # the most specific first
    crawl_delay: float = 0
    sitemaps: list[str] = field(default_factory=list)
    failure: str | None = None  # the outcome of every page, since the rules are not known
    size: int = 0

    def refusal(self, url: str) -> str | None:
        """The outcome that stands in the way of this URL, or None if it may be fetched."""
        if not self.rules:
            return self.failure
        path = _spelled_alike(url.partition("#")[0].removeprefix(origin_of(url)).encode())
        decisive = next((rule for rule in self.rules if rule.matches(path)), None)
        return outcomes.ROBOTS if decisive and not decisive.allows and path != "/robots.txt" else None


def parse(text: bytes, agent: str) -> Rules:
    """The groups that name `agent`, or else those for every crawler."""
    if len(text) >= MAX_BYTES:  # half a rule would say something else
        text = text[: max(text.rfind(b"\n", 0, MAX_BYTES), text.rfind(b"\r", 0, MAX_BYTES), 0)]
    own = _token_of(agent.encode())
    by_token: dict[bytes, Rules] = {}
    sitemaps: list[str] = []
    group: set[bytes] = set()
    named_last: set[bytes] = set()  # a Crawl-delay is for these alone, though by RFC 9309 it does not end the group
    group_has_rules, previous_key = False, b""
    for line in text.removeprefix(b"\xef\xbb\xbf").splitlines():
        key, _, value = line.partition(b"#")[0].partition(b":")
        key, value = key.strip().lower(), value.strip()
        if key == b"user-agent":
            if group_has_rules:
                group, group_has_rules = set(), False
            if previous_key != key:
                named_last = set()
            if (token := _token_of(value)) in (own, b"*"):
                group.add(token)
                named_last.add(token)
                by_token.setdefault(token, Rules())
        elif key == b"sitemap":
            sitemaps.append(value.decode(errors="replace"))
        elif key == b"crawl-delay":
            for token in named_last:
                by_token[token].crawl_delay = by_token[token].crawl_delay or _seconds(value)
        elif key in (b"allow", b"disallow"):
            group_has_rules = True
            for token in group if value else ():
                by_token[token].rules.append(_rule(value, allows=key == b"allow"))
        previous_key = key or previous_key
    chosen = by_token.get(own) or by_token.get(b"*") or Rules()
    return Rules(sorted(chosen.rules, reverse=True), chosen.crawl_delay, sitemaps, size=len(text))


def _token_of(agent: bytes) -> bytes:
    """The name without a version or comment."""
    found = _PRODUCT_TOKEN.match(agent)
    return found[0].lower() if found else b""


def _rule(pattern: bytes, allows: bool) -> Rule:
    pieces = [_spelled_alike(piece) for piece in pattern.removesuffix(b"$").split(b"*")]
    anchored = pattern.endswith(b"$")
    return Rule(len("*".join(pieces)) + anchored, allows, pieces, anchored)


def _seconds(value: bytes) -> float:
    try:
        seconds = float(value)
    except ValueError:
        return 0
    return seconds if 0 < seconds < math.inf else 0


def _spelled_alike(path: bytes) -> str:
    """One spelling for comparison: unreserved characters bare, all other escapes in capitals."""
    return _ESCAPE.sub(_plainest, quote(path, _RESERVED))


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def rules_after(outcome: str) -> Rules:
    """What holds when the request for robots.txt ended in this outcome instead of a file."""
    if outcome in outcomes.NO_ANSWER | outcomes.OUR_FAULT | {outcomes.PRIVATE_ADDRESS}:
        return Rules(failure=outcome)
    is_absent = outcome.startswith(("http_3", "http_4")) and outcome not in outcomes.PASSING
    return Rules(failure=None if is_absent else outcomes.ROBOTS_UNAVAILABLE)


def robots_url(url: str) -> str:
    return f"{origin_of(url)}/robots.txt"


def new_cache() -> TLRUCache[str, Rules]:
    """Rules by the URL of their file."""
    return TLRUCache(
        _CACHE_BYTES,
        ttu=lambda _, rules, now: now + (_FAILURE_KEPT_SECONDS if rules.failure else _KEPT_SECONDS),
        getsizeof=lambda rules: 1000 + rules.size,
    )
