"""Finds where a page, a sitemap or a redirect leads."""

from crawler.items import Visit
from crawler.pipelines.base import PagePipeline
from crawler.politeness.robots import robots_url
from crawler.urls import origin_of, site_of
from recognition.page import Page
from recognition.urls import without_session
from storage import outcomes
from storage.crawl.links import PROMISING, Kind, Link


class LinksPipeline(PagePipeline):
    """Settings: REDIRECT_ENABLED, REDIRECT_MAX_TIMES."""

    def process_item(self, visit: Visit) -> Visit:
        if not isinstance(visit, Visit):
            return visit
        if visit.redirect:
            visit.redirect = without_session(visit.redirect)
            self._follow_redirect(visit, visit.redirect)
        elif visit.is_sitemap and visit.response:
            self.crawl.links.read_sitemap(visit, visit.response.body)
        else:
            super().process_item(visit)
        return visit

    def read(self, visit: Visit, page: Page) -> None:
        finder, before_rendering = self.crawl.links, visit.links
        visit.host.site.found |= bool(visit.sightings)
        finder.read_page(visit, page)
        visit.links += before_rendering
        if visit.has_error_status and not visit.sightings:
            visit.checksum, visit.links = None, [link for link in visit.links if link.priority >= PROMISING]
        elif visit.is_entry and not visit.sightings and not visit.queued.fetched_at:
            rules = self.crawl.robots.get(robots_url(visit.url))
            finder.add_sitemaps(visit, (rules and rules.sitemaps) or [f"{origin_of(visit.url)}/sitemap.xml"])

    def _follow_redirect(self, visit: Visit, target: str) -> None:
        """The target takes its source's place in the frontier, where robots.txt, delays and leases apply to it too."""
        source, settings = visit.queued, self.crawler.settings
        if "#" not in target and not visit.rendered:  # a browser carries the hash route along
            target += "".join(source.url.partition("#")[1:])
        chain = [*(source.chain or "").split(), source.url]
        most = settings.getint("REDIRECT_MAX_TIMES") if settings.getbool("REDIRECT_ENABLED") else 0
        # Coming back once is allowed: that is how sites test for cookies.
        if len(chain) > most or chain.count(target) > 1:
            visit.outcome, visit.redirect = outcomes.BAD_REDIRECT, None
            return
        kind = Kind.SITEMAP if visit.is_sitemap else Kind.LINK
        strays = source.strays + (source.depth > 0 and site_of(target) != site_of(source.url))
        link = Link(target, source.priority, kind, source.depth, strays, source.id, "", source.prior, source.words)
        visit.links = [link._replace(chain=" ".join(chain))]
