"""Obeys robots.txt."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler.context import CrawlComponent
from crawler.download.failures import Refused
from crawler.download.handler import outcome_of_error
from crawler.politeness import robots
from crawler.politeness.agent import NAME
from recognition.hosts import host_of
from recognition.links.extract import resolve_location
from storage import outcomes

_PASSED_ON = ("visit", "proxy", "verbatim_url", "may_fall_back")


class RobotsMiddleware(CrawlComponent):
    """Refuses what robots.txt forbids. Settings: ROBOTSTXT_OBEY, ROBOTSTXT_USER_AGENT.

    While a host's rules are unknown, a request for them takes the page's place, and the page's is issued again after
    it. Both pass the scheduler, so that the host's delay holds for them too.
    """

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        super().__init__(crawler)
        self._agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or NAME

    def process_request(self, request: Request) -> Request | None:
        if "robots_for" in request.meta or request.meta.get("dont_obey_robotstxt"):
            return None
        url = robots.robots_url(request.url)
        rules = self.crawl.robots.get(url)
        if rules is None:
            return self._ask(url, request, redirects=0)
        self._apply(rules, request)
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if "robots_for" not in request.meta:
            return response
        self.crawler.stats.inc_value(f"robotstxt/response_status_count/{response.status}")
        if 200 <= response.status < 300:
            return self._resume(request, robots.parse(response.body, self._agent))
        location = response.headers.get(b"Location") if 300 <= response.status < 400 else None
        target = resolve_location(request.url, location) if location else None
        redirects = request.meta["robots_redirects"]
        if target is None or redirects >= robots.MAX_REDIRECTS:
            return self._resume(request, robots.rules_after(outcomes.http(response.status)))
        if known := self.crawl.robots.get(target):
            return self._resume(request, known)
        return self._ask(target, request.meta["robots_for"], redirects + 1)

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        outcome = outcome_of_error(exception)
        if "robots_for" not in request.meta or outcome is None:
            return None
        if outcome == outcomes.DROPPED:  # as by HTTPCACHE_IGNORE_MISSING, which says nothing of the host
            return None
        return self._resume(request, robots.rules_after(outcome))

    def _ask(self, url: str, page: Request, redirects: int) -> Request:
        self.crawler.stats.inc_value("robotstxt/request_count")
        meta = {key: page.meta[key] for key in _PASSED_ON if key in page.meta}
        meta |= {"robots_for": page, "robots_redirects": redirects}
        meta |= {"download_maxsize": robots.MAX_BYTES, "truncate": True}
        return Request(url, meta=meta, errback=page.errback, dont_filter=True)

    def _resume(self, request: Request, rules: robots.Rules) -> Request:
        page: Request = request.meta["robots_for"]
        self.crawl.robots[robots.robots_url(page.url)] = rules
        if request.url == robots.robots_url(request.url):
            self.crawl.robots[request.url] = rules
        self._apply(rules, page)
        return page

    def _apply(self, rules: robots.Rules, page: Request) -> None:
        self.crawl.delays.set_crawl_delay(host_of(page.url), rules.crawl_delay)
        if refusal := rules.refusal(page.url):
            self.crawler.stats.inc_value("robotstxt/forbidden" if refusal == outcomes.ROBOTS else "robotstxt/unknown")
            raise Refused(refusal)
