"""Baidu's web search, through its Qianfan platform."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from functools import partial

from yarl import URL

from crawler.seeds.search.pacing import Pacer
from crawler.seeds.search.service import HITS, SearchError, ask, quoted, refusal, urls_in
from recognition.errors import InputError

ENDPOINT = "https://qianfan.baidubce.com/v2/ai_search/web_search"
MAX_QUERY_UNITS = 72


@dataclass(frozen=True)
class Qianfan:
    key: str = field(repr=False)
    pacer: Pacer
    endpoint: str = field(default=ENDPOINT, repr=False)
    name = "Baidu Qianfan"

    async def pages(self, query: str) -> AsyncGenerator[list[str]]:
        _check_length(query)
        request = {
            "messages": [{"role": "user", "content": query}],
            "search_source": "baidu_search_v2",
            "resource_type_filter": [{"type": "web", "top_k": HITS}],
        }
        headers = {"Authorization": f"Bearer {self.key}"}
        status, reply, _ = await self.pacer.send(partial(ask, URL(self.endpoint), request, headers))
        if reply.get("code") not in (None, 0, "0", ""):  # errors arrive with status 200 too
            said = quoted(f"{reply['code']}: {reply.get('message', '')}", [self.key, *self.key.split("/")[1:]])
            raise SearchError(f"it reports error {said}")
        if status != 200:
            raise SearchError(refusal(status))
        yield urls_in((reply.get("references") or []) if {"references", "request_id"} & set(reply) else None)


def _check_length(query: str) -> None:
    units = sum(2 if character >= "\u2e80" else 1 for character in query)
    if units > MAX_QUERY_UNITS:
        raise InputError(
            f"the query {query[:20]!r}… is {units} units long, and Baidu Qianfan takes {MAX_QUERY_UNITS}"
            " (a Chinese character counts 2)"
        )
