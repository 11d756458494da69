"""SearXNG, the metasearch engine that anyone can host."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from functools import partial

from ada_url import normalize_url
from yarl import URL

from crawler.seeds.search.pacing import Pacer
from crawler.seeds.search.service import SearchError, ask, quoted, refusal, urls_in
from recognition.text.language import language_of_text

MAX_PAGES = 10
_LOCALES = {"zh-Hans": "zh-CN", "zh-Hant": "zh-TW", "no": "nb"}
_REFUSALS = {
    403: "it refuses to answer in JSON (403); add json to search.formats in its settings.yml",
    429: "its limiter refused the request (429); allow this machine, or turn server.limiter off",
}


@dataclass(frozen=True)
class SearXNG:
    address: str = field(repr=False)  # it may hold a password or a token
    pacer: Pacer
    name = "SearXNG"

    async def pages(self, query: str) -> AsyncGenerator[list[str]]:
        base = URL(normalize_url(self.address), encoded=True)
        url = base.with_path(f"{base.path.rstrip('/').removesuffix('/search')}/search", keep_query=True)
        if "language" not in url.query:
            url = url.update_query(language=_language_of(query))
        for page in range(1, MAX_PAGES + 1):
            status, reply, _ = await self.pacer.send(
                partial(ask, url.update_query(q=query, format="json", pageno=page))
            )
            if status != 200:
                raise SearchError(_REFUSALS.get(status) or refusal(status))
            hits = urls_in(reply.get("results"))
            if not hits and (silent := reply.get("unresponsive_engines")):
                raise SearchError(f"its engines did not answer: {quoted(silent, [base.password])}")
            yield hits


def _language_of(query: str) -> str:
    """SearXNG's own "auto" goes by the Accept-Language header, not by the query."""
    language = language_of_text(query) or "all"
    return _LOCALES.get(language, language)
