"""Which pages to render. One render costs as much as a hundred plain pages."""

from crawler.context import Crawl
from crawler.frontier.frontier import Frontier
from crawler.frontier.hosts import Site
from crawler.links.model import HIGH
from crawler.obstacles import shown_text
from crawler.options import Render
from crawler.visit import Visit
from recognition.page import Page
from storage import outcomes

_SHELL_TEXT, _SHELL_LINKS = 200, 5
_ON_TOPIC = 0.4
_FIRST_TRIES, _TRIES_EARNED = 3, 5  # renders that a site may waste at first, and for each that paid


class RenderPolicy:
    def __init__(self, crawl: Crawl, frontier: Frontier) -> None:
        self._crawl = crawl
        self._frontier = frontier

    def decide(self, visit: Visit, page: Page) -> None:
        """Send the visit to the browser, note that it needs one, or leave it as it is."""
        if visit.rendered:
            self._keep_account(visit)
        elif visit.sightings or visit.outcome not in (outcomes.OK, outcomes.EMPTY):
            return
        elif visit.url in self._crawl.rendered_results:
            self._ask_for_browser(visit, bool(self._crawl.browser))
        elif self._crawl.options.render is Render.AUTO and self._is_likely(visit, page):
            affordable = self._frontier.renders < self._crawl.options.max_renders
            possible = bool(self._crawl.browser) and affordable
            # A real page that has lost its plain form is not excused by a browser that might have found one.
            if possible or not visit.waiting.matched or _is_shell(page):
                self._ask_for_browser(visit, possible)

    def _ask_for_browser(self, visit: Visit, possible: bool) -> None:
        if possible:
            visit.wants_browser = True
            self._frontier.count_render()
        else:
            visit.outcome = outcomes.NEEDS_BROWSER

    def _keep_account(self, visit: Visit) -> None:
        if visit.url not in self._crawl.rendered_results:
            visit.host.site.renders_paid += bool(visit.sightings)
            visit.host.site.renders_wasted += not visit.sightings

    def _is_likely(self, visit: Visit, page: Page) -> bool:
        expected = visit.is_entry or visit.waiting.priority >= HIGH
        if not expected or not (_has_credit(visit.host.site) or visit.waiting.matched) or not _has_scripts(page):
            return False
        if _is_shell(page):
            return True
        headings = ["".join(map(str, heading.itertext())) for heading in page.root.iter("h1")]
        on_topic = any(self._crawl.topic.promise(text[:200]) >= _ON_TOPIC for text in [page.title, *headings[:3]])
        # Each night would otherwise render the home page of every site whose form is on another page.
        return on_topic and (not visit.host.found or bool(visit.waiting.matched))


def _has_credit(site: Site) -> bool:
    return site.renders_wasted < _FIRST_TRIES + _TRIES_EARNED * site.renders_paid


def _has_scripts(page: Page) -> bool:
    return any("json" not in script.get("type", "") for script in page.root.iter("script"))


def _is_shell(page: Page) -> bool:
    return sum(1 for _ in page.root.iter("a")) <= _SHELL_LINKS and len(shown_text(page)) < _SHELL_TEXT
