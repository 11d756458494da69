"""Seeds from a search service, which the environment names."""

import asyncio
import os
from contextlib import aclosing

from crawler.download.client import run_blocking
from crawler.options import seconds
from crawler.seeds.search.pacing import Pacer
from crawler.seeds.search.qianfan import ENDPOINT, Qianfan
from crawler.seeds.search.searxng import SearXNG
from crawler.seeds.search.service import HITS, MAX_SECONDS, Provider, SearchError
from crawler.seeds.seed import Seed
from recognition.errors import InputError
from recognition.hosts import normalise

__all__ = ["SETUP", "Provider", "SearchError", "provider_from_environment", "search_seeds"]

SEARXNG_URL = "FORMSCOUT_SEARXNG_URL"
QIANFAN_KEY = "FORMSCOUT_QIANFAN_KEY"
QIANFAN_URL = "FORMSCOUT_QIANFAN_URL"
PAUSE = "FORMSCOUT_SEARCH_PAUSE"
SETUP = f"set {SEARXNG_URL} to a SearXNG instance, or {QIANFAN_KEY} to a Baidu Qianfan API key"


def provider_from_environment() -> Provider | None:
    searxng, key, endpoint = (os.environ.get(name, "").strip() for name in (SEARXNG_URL, QIANFAN_KEY, QIANFAN_URL))
    if searxng and key:
        raise InputError(f"{SEARXNG_URL} and {QIANFAN_KEY} are both set; keep the one to search with")
    if searxng:
        return SearXNG(_address(SEARXNG_URL, searxng), _pacer())
    if key:
        key = key.removeprefix("Bearer ").strip()
        if not (key.isascii() and key.isprintable()) or " " in key:
            raise InputError(f"{QIANFAN_KEY} holds characters that no API key has")
        return Qianfan(key, _pacer(), _address(QIANFAN_URL, endpoint or ENDPOINT))
    if endpoint:
        raise InputError(f"{QIANFAN_URL} is set, but {QIANFAN_KEY} is not")
    return None


def _pacer() -> Pacer:
    """By default Baidu allows one query a second, and the engines behind SearXNG answer a burst with a captcha."""
    try:
        return Pacer(seconds(os.environ.get(PAUSE) or 1))
    except InputError as error:
        raise InputError(f"{PAUSE}: {error}") from None


def _address(variable: str, value: str) -> str:
    if normalise(value) is None:
        raise InputError(f"{variable} must be an address that starts with http:// or https://")
    return value


def search_seeds(provider: Provider, query: str, seconds_left: float = MAX_SECONDS) -> list[Seed]:
    """The first 50 hits. Not for a thread with a running event loop."""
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


async def _collect(provider: Provider, query: str, urls: dict[str, None], timeout: float) -> None:
    try:
        async with asyncio.timeout(timeout), aclosing(provider.pages(query)) as pages:
            async for hits in pages:
                before = len(urls)
                urls.update(dict.fromkeys(filter(None, map(normalise, hits))))
                if len(urls) == before or len(urls) >= HITS:
                    return
    except TimeoutError:
        raise SearchError(f"no full answer came within {timeout:.2g} seconds") from None
