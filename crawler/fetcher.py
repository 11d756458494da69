"""Decides what to ask of a ready host (its robots.txt, a page, a second try, a render) and takes the answer."""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawler.context import Crawl
from crawler.frontier.frontier import Frontier
from crawler.frontier.hosts import Host
from crawler.politeness import robots, waits
from crawler.replies import read_reply, redirect_link
from crawler.urls import host_of, over_http
from crawler.visit import Visit
from storage import outcomes
from storage.crawl.links import RECHECK

_RENDERS_AT_ONCE = 2


@dataclass(slots=True)
class Errand:
    """One request on behalf of a visit."""

    visit: Visit
    url: str
    robots: bool
    started_at: float


class Fetcher:
    def __init__(self, crawl: Crawl, frontier: Frontier, errback: Callable[..., Any], obey_robots: bool) -> None:
        self._crawl = crawl
        self._frontier = frontier
        self._holdings = frontier.holdings
        self._errback = errback
        self._obey_robots = obey_robots
        self._rules = robots.new_cache()
        self._rendering = 0
        self.under_way = 0

    def request_for(self, host: Host) -> Request | None:
        """None if the host's page came to an outcome without a request, or must wait."""
        assert host.page
        visit = host.unfinished or Visit(host, host.page)
        host.busy, host.unfinished = True, None
        rules = self.rules_for(visit.url)
        if refusal := host.trouble or (rules and rules.refusal(visit.url)):
            self._give_up(visit, refusal)
            return None
        if rules is None:
            return self._robots_request(visit)
        host.crawl_delay = rules.crawl_delay
        if visit.wants_browser:
            return self._render_request(visit)
        self._frontier.count_fetch(host)
        return self._request(visit, visit.url, conditions=self._conditions(visit), html_only=not visit.is_sitemap)

    def rules_for(self, url: str) -> robots.Rules | None:
        return self._rules.get(robots.robots_url(url)) if self._obey_robots else robots.Rules()

    def _conditions(self, visit: Visit) -> dict[str, str]:
        page = visit.waiting
        redirected_recheck = page.chain and page.priority >= RECHECK  # its forms must be seen, to be moved here
        if page.judged_with != self._crawl.run.judged_with or redirected_recheck:
            return {}
        conditions = {"If-None-Match": page.etag, "If-Modified-Since": page.last_modified}
        return {name: value for name, value in conditions.items() if value}

    def _robots_request(self, visit: Visit) -> Request | None:
        url = visit.robots_chain[-1] if visit.robots_chain else robots.robots_url(visit.url)
        if rules := self._rules.get(url):
            self._keep_rules(visit, url, rules)
            self.resume_later(visit)
            return None
        other = self._holdings.hosts.get(host_of(url), visit.host)
        if other.asked or other.ready_at > monotonic():
            self._wait(visit, max(other.ready_at - monotonic(), 0.05))
            return None
        other.asked = True
        return self._request(visit, url, robots=True)

    def _render_request(self, visit: Visit) -> Request | None:
        if self._rendering >= _RENDERS_AT_ONCE:
            self._wait(visit, 0.2)
            return None
        self._rendering += 1
        return self._request(visit, visit.url, download_handler="render")

    def _request(self, visit: Visit, url: str, robots: bool = False, **meta: object) -> Request:
        visit.host.asked = True
        self.under_way += 1
        meta |= {"errand": Errand(visit, url, robots, monotonic()), "verbatim_url": True}
        meta.setdefault("download_handler", "http")  # it serves https too, and Scrapy need not parse the URL to tell
        return Request(url, meta=meta, errback=self._errback)

    def _wait(self, visit: Visit, seconds: float) -> None:
        visit.host.ready_at = max(visit.host.ready_at, monotonic() + seconds)
        self.resume_later(visit)

    def resume_later(self, visit: Visit) -> None:
        visit.host.unfinished = visit
        self._holdings.offer(visit.host)

    def take(self, errand: Errand, reply: Response | str) -> Visit | None:
        """`reply` is a response, or the outcome of a failure. Gives the visit once it has its outcome."""
        visit, host = errand.visit, errand.visit.host
        self.under_way -= 1
        if visit.wants_browser and not errand.robots:
            self._rendering -= 1
        answer = read_reply(errand.url, reply)
        visit.attempts += 1
        gives_way_to_http = visit.may_fall_back and answer.outcome in outcomes.NO_ANSWER
        wait = waits.back_off(host, answer.outcome, visit.attempts, monotonic() - errand.started_at, answer.retry_after)
        if gives_way_to_http or visit.wants_browser:
            wait = None
        self._rest(errand, answer.retry_after if wait is None else wait)
        if wait is not None:
            self.resume_later(visit)
        elif errand.robots:
            self._take_robots(errand, answer.outcome, answer.redirect, answer.body)
        else:
            visit.take(answer)
            return visit
        return None

    def _rest(self, errand: Errand, at_least: float) -> None:
        host, asked = errand.visit.host, self._holdings.hosts.get(host_of(errand.url))
        waits.rest(host, self._crawl.options.delay, at_least)
        if asked and asked is not host:
            waits.rest(asked, self._crawl.options.delay, at_least)
            self._holdings.offer(asked)

    def _take_robots(self, errand: Errand, outcome: str, redirect: str | None, body: bytes) -> None:
        visit, host = errand.visit, errand.visit.host
        visit.attempts = 0
        if redirect and len(visit.robots_chain) < robots.MAX_REDIRECTS:
            visit.robots_chain.append(redirect)
        else:
            rules = robots.rules_from(outcomes.BAD_REDIRECT if redirect else outcome, body)
            self._keep_rules(visit, errand.url, rules)
            if rules.failure:
                self._give_up(visit, rules.failure)
                return
            if rules.crawl_delay <= waits.LONGEST_WAIT:  # or no run would ever get as far as a page
                host.ready_at = max(host.ready_at, monotonic() + rules.crawl_delay)
        self.resume_later(visit)

    def _keep_rules(self, visit: Visit, source: str, rules: robots.Rules) -> None:
        self._rules[robots.robots_url(visit.url)] = rules
        if source == robots.robots_url(source):
            self._rules[source] = rules
        visit.robots_chain.clear()

    def _give_up(self, visit: Visit, outcome: str) -> None:
        visit.outcome = outcome
        self.finish(visit)

    def finish(self, visit: Visit) -> None:
        """Hand a visit that has its outcome to the frontier."""
        if visit.may_fall_back and visit.outcome not in (*outcomes.SUCCESSES, *_SAID_NO):
            visit.outcome, visit.redirect = outcomes.REDIRECT, over_http(visit.url)
        if visit.is_sitemap and visit.outcome in outcomes.REMOVED:
            visit.outcome = outcomes.NO_SITEMAP
        if visit.redirect:
            link = redirect_link(visit.waiting, visit.redirect)
            visit.links = [link] if link else []
            if not link:
                visit.outcome, visit.redirect = outcomes.BAD_REDIRECT, None
        waits.note_outcome(visit.host, visit.outcome)
        self._frontier.finish(visit)


_SAID_NO = (outcomes.ROBOTS, outcomes.NEEDS_BROWSER, outcomes.RENDER_FAILED, outcomes.http(429))
