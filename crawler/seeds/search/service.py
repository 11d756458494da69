"""What the search services have in common: a request, answered in JSON."""

import json
from collections.abc import AsyncGenerator, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from yarl import URL

from crawler.download.client import HttpClient
from crawler.download.failures import FetchFailed
from crawler.download.messages import HttpRequest
from crawler.politeness.agent import user_agent
from crawler.politeness.delays import retry_after_seconds

HITS = 50
MAX_SECONDS = 60
MAX_REPLY_BYTES = 8 * 2**20


class SearchError(Exception):
    """A search that failed, which is not the same as one without hits. The message holds no key."""


class Answer(NamedTuple):
    status: int
    reply: dict[str, Any]  # its JSON object; empty if it is anything else
    retry_after: float = 0

    @property
    def is_busy(self) -> bool:
        """Qianfan may report its rate limit with status 200."""
        return self.status in (429, 500, 502, 503, 504) or str(self.reply.get("code")).startswith("RATE_LIMIT")


class Provider(Protocol):
    @property
    def name(self) -> str: ...

    def pages(self, query: str) -> AsyncGenerator[list[str]]:
        """The addresses of the hits, a page at a time."""


async def ask(url: URL, body: object = None, headers: Mapping[str, str] | None = None) -> Answer:
    """GET, or POST `body` as JSON.

    A redirect is not followed: it would take the key to another address.
    """
    sent = {"User-Agent": user_agent(), "Accept-Encoding": "gzip", **(headers or {})}
    request = HttpRequest(str(url), timeout=MAX_SECONDS, max_size=MAX_REPLY_BYTES + 1, truncate=True)
    if body is not None:
        request.method, request.body = "POST", json.dumps(body).encode()
        sent["Content-Type"] = "application/json"
    request.headers = [(name.encode(), value.encode()) for name, value in sent.items()]
    try:
        async with HttpClient() as client:
            reply = await client.fetch(request)
    except FetchFailed as failure:
        raise SearchError(f"{url.host} cannot be reached ({failure.outcome})") from None
    return Answer(reply.status, _json_object(reply.body), retry_after_seconds(reply.header(b"retry-after")))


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
