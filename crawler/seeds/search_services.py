"""Seeds from the search service that the environment names: SearXNG, or Baidu through its Qianfan platform."""

import asyncio
import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from time import monotonic
from typing import Any

from ada_url import normalize_url
from yarl import URL

from crawler.download.client import HttpClient, run_blocking
from crawler.download.failures import FetchFailed
from crawler.download.messages import HttpRequest
from crawler.options import seconds
from crawler.politeness.agent import user_agent
from crawler.politeness.delays import retry_after_seconds
from crawler.seeds.seed import Seed
from recognition.errors import InputError
from recognition.hosts import normalise
from recognition.text.language import language_of_text

HITS = 50
MAX_SECONDS = 60
MAX_REPLY_BYTES = 8 * 2**20
_BUSY = (429, 500, 502, 503, 504)
_RETRIES = 3
_LONGEST_WAIT = 30  # seconds; a service that asks for more has a quota that tonight cannot wait for
_FAILURES_IN_A_ROW = 2
MAX_PAGES = 10
_LOCALES = {"zh-Hans": "zh-CN", "zh-Hant": "zh-TW", "no": "nb"}
_REFUSALS = {
    403: "it refuses to answer in JSON (403); add json to search.formats in its settings.yml",
    429: "its limiter refused the request (429); allow this machine, or turn server.limiter off",
}
ENDPOINT = "https://qianfan.baidubce.com/v2/ai_search/web_search"
MAX_QUERY_UNITS = 72
SEARXNG_URL = "FORMSCOUT_SEARXNG_URL"
QIANFAN_KEY = "FORMSCOUT_QIANFAN_KEY"
QIANFAN_URL = "FORMSCOUT_QIANFAN_URL"
PAUSE = "FORMSCOUT_SEARCH_PAUSE"
SETUP = f"set {SEARXNG_URL} to a SearXNG instance, or {QIANFAN_KEY} to a Baidu Qianfan API key"


class SearchError(Exception):
    """A search that failed, which is not the same as one without hits. The message holds no key."""


class SearchService(ABC):
    """A service that answers in JSON. It is asked no faster than it allows, and again when it is busy."""

    name: str

    def __init__(self, address: str) -> None:
        self._url = URL(address, encoded=True)  # it may hold a password or a token
        try:
            # By default Baidu allows one query a second, and the engines behind SearXNG answer a burst with a captcha.
            self._pause = seconds(os.environ.get(PAUSE) or 1)
        except InputError as error:
            raise InputError(f"{PAUSE}: {error}") from None
        self._ready_at = 0.0
        self._failures = 0

    @abstractmethod
    def pages(self, query: str) -> AsyncGenerator[list[str]]:
        """Yield the addresses of the hits, a page at a time."""

    async def _ask(self, url: URL, body: object = None, key: str | None = None) -> tuple[int, dict[str, Any]]:
        """Return the status and the JSON object of the first reply that is not worth retrying, or else of the last."""
        if self._failures >= _FAILURES_IN_A_ROW:
            raise SearchError("it keeps refusing, so it is not asked again in this run")
        for attempt in range(_RETRIES + 1):
            await asyncio.sleep(max(self._ready_at - monotonic(), 0))
            try:
                async with HttpClient() as client:  # it follows no redirect, which would take the key elsewhere
                    reply = await client.fetch(_request(url, body, key))
            except FetchFailed as failure:
                raise SearchError(f"{url.host} cannot be reached ({failure.outcome})") from None
            finally:
                self._ready_at = monotonic() + self._pause
            answer = _json_object(reply.body)
            # Qianfan may report its rate limit with status 200.
            if reply.status not in _BUSY and not str(answer.get("code")).startswith("RATE_LIMIT"):
                self._failures = 0
                return reply.status, answer
            wait = retry_after_seconds(reply.header(b"retry-after"))
            if wait > _LONGEST_WAIT:
                self._failures = _FAILURES_IN_A_ROW
                break
            self._ready_at = monotonic() + max(wait, self._pause * 2**attempt)
        self._failures += 1
        return reply.status, answer


class SearXNG(SearchService):
    """The metasearch engine that anyone can host."""

    name = "SearXNG"

    async def pages(self, query: str) -> AsyncGenerator[list[str]]:
        url = self._url.with_path(f"{self._url.path.rstrip('/').removesuffix('/search')}/search", keep_query=True)
        if "language" not in url.query:  # its own "auto" goes by the Accept-Language header, not by the query
            language = language_of_text(query) or "all"
            url = url.update_query(language=_LOCALES.get(language, language))
        for page in range(1, MAX_PAGES + 1):
            status, answer = await self._ask(url.update_query(q=query, format="json", pageno=page))
            if status != 200:
                raise SearchError(_REFUSALS.get(status) or _refusal(status))
            hits = _urls_in(answer.get("results"))
            if not hits and (silent := answer.get("unresponsive_engines")):
                raise SearchError(f"its engines did not answer: {_quoted(silent, [url.password])}")
            yield hits


class Qianfan(SearchService):
    """Baidu's web search."""

    name = "Baidu Qianfan"

    def __init__(self, address: str, key: str) -> None:
        super().__init__(address)
        self._key = key.removeprefix("Bearer ").strip()
        if not re.fullmatch("[!-~]+", self._key):
            raise InputError(f"{QIANFAN_KEY} holds characters that no API key has")

    async def pages(self, query: str) -> AsyncGenerator[list[str]]:
        units = sum(2 if character >= "\u2e80" else 1 for character in query)
        if units > MAX_QUERY_UNITS:
            raise InputError(
                f"the query {query[:20]!r}… is {units} units long, and Baidu Qianfan takes {MAX_QUERY_UNITS}"
                " (a Chinese character counts 2)"
            )
        request = {
            "messages": [{"role": "user", "content": query}],
            "search_source": "baidu_search_v2",
            "resource_type_filter": [{"type": "web", "top_k": HITS}],
        }
        status, answer = await self._ask(self._url, request, self._key)
        if answer.get("code") not in (None, 0, "0", ""):  # errors arrive with status 200 too
            said = _quoted(f"{answer['code']}: {answer.get('message', '')}", [self._key, *self._key.split("/")[1:]])
            raise SearchError(f"it reports error {said}")
        if status != 200:
            raise SearchError(_refusal(status))
        yield _urls_in((answer.get("references") or []) if {"references", "request_id"} & set(answer) else None)


def provider_from_environment() -> SearchService | None:
    searxng, key, endpoint = (os.environ.get(name, "").strip() for name in (SEARXNG_URL, QIANFAN_KEY, QIANFAN_URL))
    if searxng and key:
        raise InputError(f"{SEARXNG_URL} and {QIANFAN_KEY} are both set; keep the one to search with")
    if searxng:
        return SearXNG(_address(SEARXNG_URL, searxng))
    if key:
        return Qianfan(_address(QIANFAN_URL, endpoint or ENDPOINT), key)
    if endpoint:
        raise InputError(f"{QIANFAN_URL} is set, but {QIANFAN_KEY} is not")
    return None


def _address(variable: str, value: str) -> str:
    if normalise(value) is None:
        raise InputError(f"{variable} must be an address that starts with http:// or https://")
    return normalize_url(value)


def search_seeds(provider: SearchService, query: str, seconds_left: float = MAX_SECONDS) -> list[Seed]:
    """Return the first 50 hits. Not for a thread with a running event loop."""
    query = " ".join(query.split())
    if not query:
        raise InputError("a search needs words to search for")
    urls: dict[str, None] = {}
    try:
        run_blocking(_collect(provider, query, urls, min(seconds_left, MAX_SECONDS)))
    except SearchError as error:
        if not urls:  # hits from the pages before a failure are as good as any
            raise SearchError(f"{provider.name} could not search for {query!r}: {error}") from None
    return [Seed(url, query=query) for url in urls][:HITS]


async def _collect(provider: SearchService, query: str, urls: dict[str, None], timeout: float) -> None:
    try:
        async with asyncio.timeout(timeout), aclosing(provider.pages(query)) as pages:
            async for hits in pages:
                before = len(urls)
                urls.update(dict.fromkeys(filter(None, map(normalise, hits))))
                if len(urls) == before or len(urls) >= HITS:
                    return
    except TimeoutError:
        raise SearchError(f"no full answer came within {timeout:.2g} seconds") from None


def _request(url: URL, body: object, key: str | None) -> HttpRequest:
    """Return a GET, or a POST of `body` as JSON."""
    headers = {"User-Agent": user_agent(), "Accept-Encoding": "gzip"}
    request = HttpRequest(str(url), timeout=MAX_SECONDS, max_size=MAX_REPLY_BYTES + 1, truncate=True)
    if body is not None:
        request.method, request.body = "POST", json.dumps(body).encode()
        headers |= {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}
    request.headers = [(name.encode(), value.encode()) for name, value in headers.items()]
    return request


def _json_object(body: bytes) -> dict[str, Any]:
    if len(body) > MAX_REPLY_BYTES:
        raise SearchError(f"its reply is larger than {MAX_REPLY_BYTES // 2**20} MiB")
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _urls_in(hits: object) -> list[str]:
    if not isinstance(hits, list):
        raise SearchError("its reply is not a list of hits in JSON; check the service's address")
    return [hit["url"] for hit in hits if isinstance(hit, dict) and isinstance(hit.get("url"), str)]


def _quoted(text: object, secrets: Iterable[str | None]) -> str:
    """Return a service's own words, without the key that they may repeat."""
    words = str(text)
    for secret in filter(None, secrets):
        words = words.replace(secret, "…")
    return " ".join(words.split())[:200]


def _refusal(status: int) -> str:
    hint = "; set the address that it redirects to" if 300 <= status < 400 else ""
    return f"it answered with status {status}{hint}"
