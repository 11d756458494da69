"""What a reply's status and headers say."""

from dataclasses import dataclass

from scrapy.http import Response

from crawler.links.extract import resolve_location, resolve_refresh
from crawler.politeness.waits import retry_after_seconds
from crawler.urls import site_of
from storage import outcomes
from storage.crawl.frontier import Waiting
from storage.crawl.links import Kind, Link

REDIRECTS = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 10
_MAX_VALIDATOR = 200


@dataclass(slots=True)
class Answer:
    outcome: str
    body: bytes = b""
    content_type: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    redirect: str | None = None
    retry_after: float = 0


def read_reply(url: str, reply: Response | str) -> Answer:
    if isinstance(reply, str):
        return Answer(reply)
    status, headers = reply.status, reply.headers
    if 200 <= status < 300:
        if (refresh := headers.get(b"Refresh")) and (onward := resolve_refresh(url, refresh)) not in (None, url):
            return Answer(outcomes.REDIRECT, redirect=onward)
        content_type = (headers.get(b"Content-Type") or b"").decode("latin-1")
        etag, last_modified = _validator(headers.get(b"Etag")), _validator(headers.get(b"Last-Modified"))
        return Answer(outcomes.OK, reply.body, content_type, etag, last_modified)
    if status == 304:
        return Answer(outcomes.NOT_MODIFIED)
    if status in REDIRECTS:
        location = headers.get(b"Location")
        target = resolve_location(url, location) if location else None
        return Answer(outcomes.REDIRECT if target else outcomes.BAD_REDIRECT, redirect=target)
    return Answer(outcomes.http(status), retry_after=retry_after_seconds(headers.get(b"Retry-After")))


def _validator(header: bytes | None) -> str | None:
    """Only what can safely be sent back."""
    text = (header or b"").decode("latin-1")
    return text if text and text.isascii() and text.isprintable() and len(text) <= _MAX_VALIDATOR else None


def redirect_link(source: Waiting, target: str) -> Link | None:
    """The target takes the place of its source in the frontier, where robots.txt, delays and leases apply to it too.

    None if the redirects go round or on too long. Coming back once is allowed: that is how sites test for cookies.
    """
    chain = [*(source.chain or "").split(), source.url]
    if len(chain) > MAX_REDIRECTS or chain.count(target) > 1:
        return None
    kind = Kind.SITEMAP if source.kind == Kind.SITEMAP else Kind.LINK
    strays = source.strays + (source.depth > 0 and site_of(target) != site_of(source.url))
    link = Link(target, source.priority, kind, source.depth, strays, source.id, "", source.prior, source.words)
    return link._replace(chain=" ".join(chain))
