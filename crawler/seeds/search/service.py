"""What the search services have in common: a request, answered in JSON."""

import json
from collections.abc import AsyncGenerator, Iterable
from typing import Any, Protocol

import aiohttp
from yarl import URL

from crawler.download.body import read_body
from crawler.download.failures import outcome_of
from crawler.download.proxies import Proxies
from crawler.politeness.agent import user_agent

HITS = 50
MAX_REPLY_BYTES = 8 * 2**20


class SearchError(Exception):
    """A search that failed, which is not the same as one without hits. The message holds no key."""


class Provider(Protocol):
    @property
    def name(self) -> str: ...

    def pages(self, query: str) -> AsyncGenerator[list[str]]:
        """The addresses of the hits, a page at a time."""


async def ask(method: str, url: URL, **options: Any) -> tuple[int, dict[str, Any]]:
    """The reply's status, and its JSON object (empty, if it is anything else)."""
    proxy = Proxies().choose(url.scheme, url.raw_host or "", url.port or 0)
    try:
        async with (
            aiohttp.ClientSession(headers={"User-Agent": user_agent()}) as session,
            # A redirect would take the key, and the choice of proxy, to another address.
            session.request(method, url, proxy=proxy, allow_redirects=False, **options) as reply,
        ):
            return reply.status, _json_object(await read_body(reply, MAX_REPLY_BYTES))
    except (aiohttp.ClientError, OSError, ValueError) as error:
        # Never the error's own text, which quotes addresses with their passwords.
        raise SearchError(f"{url.host} cannot be reached ({outcome_of(error)})") from None


def _json_object(body: bytes) -> dict[str, Any]:
    if len(body) > MAX_REPLY_BYTES:
        raise SearchError(f"its reply is larger than {MAX_REPLY_BYTES // 2**20} MiB")
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def urls_in(hits: object) -> list[str]:
    if not isinstance(hits, list):
        raise SearchError("its reply is not a list of hits in JSON; check the service's address")
    return [hit["url"] for hit in hits if isinstance(hit, dict) and isinstance(hit.get("url"), str)]


def quoted(text: object, secrets: Iterable[str | None]) -> str:
    """A service's own words, which may repeat the key that it was sent."""
    words = str(text)
    for secret in filter(None, secrets):
        words = words.replace(secret, "…")
    return " ".join(words.split())[:200]


def refusal(status: int) -> str:
    hint = "; set the address that it redirects to" if 300 <= status < 400 else ""
    return f"it answered with status {status}{hint}"
