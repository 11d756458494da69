"""The spider. It makes the request for a page, and yields one item with what became of it."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from crawler.context import Crawl
from crawler.download.failures import Refused
from crawler.download.handler import outcome_of_error
from crawler.items import Visit
from crawler.links.sitemaps import MAX_SITEMAP_BYTES
from crawler.settings import CRAWL_COMPONENTS, CRAWL_SETTINGS
from recognition.hosts import over_http, site_of
from recognition.links.extract import resolve_location, resolve_refresh
from recognition.urls import without_session
from storage import outcomes
from storage.crawl.links import Duty

logger = logging.getLogger(__name__)
_MAX_VALIDATOR = 200
_NEVER_A_PAGE = frozenset({304, 401, 410, 429})


class FormSpider(Spider):
    """Crawls for any topic. Settings: REDIRECT_HTTP_CODES, REFERER_ENABLED."""

    name = "ticketing"
    crawl: Crawl  # given by the command that starts it

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """Its components join Scrapy's base lists, which leaves the usual settings free for a user's own."""
        settings.setdict(CRAWL_SETTINGS, priority="spider")
        for name, components in CRAWL_COMPONENTS.items():
            settings.set(f"{name}_BASE", settings.getdict(f"{name}_BASE") | components, priority="spider")

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are in the frontier."""
        return
        yield

    def request_for(self, visit: Visit) -> Request:
        meta = {"visit": visit, "depth": visit.queued.depth, "verbatim_url": True, "handle_httpstatus_all": True}
        if visit.is_sitemap:
            meta |= {"download_maxsize": MAX_SITEMAP_BYTES, "truncate": True}
        else:
            meta["html_only"] = True
        if visit.may_fall_back_to_http:
            meta["may_fall_back"] = True
        headers = self._conditions(visit) | self._referer(visit)
        return Request(visit.url, headers=headers, meta=meta, errback=self.parse_failure, dont_filter=True)

    def _conditions(self, visit: Visit) -> dict[str, str]:
        page = visit.queued
        is_redirected_recheck = page.chain and page.duty == Duty.RECHECK  # its forms must be seen, to be moved here
        if page.judged_with != self.crawl.run.judged_with or is_redirected_recheck:
            return {}
        if self.settings.getbool("HTTPCACHE_ENABLED"):  # the cache would keep the 304 in place of the page
            return {}
        conditions = {"If-None-Match": page.etag, "If-Modified-Since": page.last_modified}
        return {name: value for name, value in conditions.items() if value}

    def _referer(self, visit: Visit) -> dict[str, str]:
        """Only within a site, so that no other site learns of the user's list."""
        parent = visit.queued.parent_url
        if parent and site_of(parent) == visit.host.site.name and self.settings.getbool("REFERER_ENABLED"):
            return {"Referer": parent.partition("#")[0]}
        return {}

    def parse(self, response: Response, **_: Any) -> list[Visit | Request]:
        visit: Visit | None = response.meta.get("visit")
        if visit is None:
            return []
        if response.status >= 400:
            response = response.meta.get("first_part", response)
        if again := self._after_break(response, visit):
            return [again]
        visit.outcome, visit.redirect = self._outcome_of(response, visit)
        if visit.redirect and (lasting := without_session(visit.redirect)) != visit.redirect:
            # A server without cookies sends each visitor to a URL with a session id. It is fetched, but never stored.
            is_same_page = lasting == without_session(visit.url).partition("#")[0]
            if is_same_page and not response.meta.get("has_session"):
                again = self.request_for(visit).replace(url=visit.redirect)
                again.meta["has_session"] = True
                return [again]
            visit.redirect = lasting
        if visit.outcome == outcomes.OK or _is_worth_reading_anyway(visit, response):
            _read(visit, response)
        if visit.outcome == outcomes.OK:
            visit.outcome = ""  # for its reading to decide
            return [visit]
        return [_settled(visit)]

    def _after_break(self, response: Response, visit: Visit) -> Request | None:
        """Return a second request for a page that broke off. What arrived is kept, in case that one fails."""
        is_cut = "dataloss" in response.flags and response.status == 200 and not visit.is_sitemap
        if not is_cut or "first_part" in response.meta or not self.settings.getbool("RETRY_ENABLED"):
            return None
        response.meta["first_part"] = response
        again = self.request_for(visit).replace(url=response.url)
        again.meta.update(first_part=response, dont_retry=True, dont_cache=True)
        return again

    def parse_failure(self, failure: Failure) -> list[Visit | Request]:
        meta = failure.request.meta  # type: ignore[attr-defined]
        if "first_part" in meta:
            return self.parse(meta["first_part"])
        visit: Visit = meta["visit"]
        outcome = outcome_of_error(failure.value)
        if outcome is None:
            logger.error("Could not fetch %s", visit.url, exc_info=failure.value)
        visit.outcome = outcome or outcomes.INTERNAL_ERROR
        visit.was_requested = visit.rendered or not isinstance(failure.value, Refused)
        return [_settled(visit)]

    def _outcome_of(self, response: Response, visit: Visit) -> tuple[str, str | None]:
        """With the URL that the response sends its reader on to, if any."""
        if response.meta.get("redirect_urls") and response.url != visit.url:  # a user has turned RedirectMiddleware on
            return outcomes.REDIRECT, response.url
        if 200 <= response.status < 300:
            refresh = response.headers.get(b"Refresh")
            onward = resolve_refresh(visit.url, refresh) if refresh else None
            return (outcomes.OK, None) if onward in (None, visit.url) else (outcomes.REDIRECT, onward)
        if response.status == 304:
            return outcomes.NOT_MODIFIED, None
        if response.status not in map(int, self.settings.getlist("REDIRECT_HTTP_CODES")):
            return outcomes.http(response.status), None
        location = response.headers.get(b"Location")
        target = resolve_location(visit.url, location) if location else None
        return outcomes.REDIRECT if target else outcomes.BAD_REDIRECT, target


def _is_worth_reading_anyway(visit: Visit, response: Response) -> bool:
    """A browser shows a page whatever its status.

    Old sites send working pages with 500 and cookie tests with 403, and static hosts an application with 404.
    """
    if visit.redirect or visit.is_sitemap or visit.may_fall_back_to_http:
        return False
    if visit.rendered:
        return _has_plain_status(visit)
    return visit.is_expected and bool(response.body) and response.status not in _NEVER_A_PAGE


def _has_plain_status(visit: Visit) -> bool:
    """Return whether the browser met the error status that the plain request did."""
    return visit.render is not None and visit.outcome == visit.render.despite


def _read(visit: Visit, response: Response) -> None:
    headers = response.headers
    visit.response, visit.cut_short = response, "dataloss" in response.flags
    visit.etag, visit.last_modified = _validator(headers.get(b"ETag")), _validator(headers.get(b"Last-Modified"))


def _validator(header: bytes | None) -> str | None:
    """Only what can safely be sent back."""
    text = (header or b"").decode("latin-1")
    return text if text and text.isascii() and text.isprintable() and len(text) <= _MAX_VALIDATOR else None


def _settled(visit: Visit) -> Visit:
    """Some failures mean something else for a render, a sitemap or a guess at https."""
    if visit.outcome in outcomes.SUCCESSES:
        return visit
    if visit.rendered:
        is_explained = _has_plain_status(visit) or visit.outcome in outcomes.OUR_FAULT
        visit.outcome = visit.outcome if is_explained else outcomes.RENDER_FAILED
    elif visit.is_sitemap and visit.outcome in outcomes.REMOVED:
        visit.outcome = outcomes.NO_SITEMAP
    elif visit.may_fall_back_to_http and visit.outcome not in (outcomes.ROBOTS, outcomes.http(429)):
        visit.outcome, visit.redirect = outcomes.REDIRECT, over_http(visit.url)
    return visit
