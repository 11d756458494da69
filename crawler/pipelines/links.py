"""Finds where a page, a sitemap or a redirect leads."""

import zlib

from crawler.items import Visit
from crawler.pipelines.base import PagePipeline
from crawler.politeness.robots import robots_url
from crawler.urls import origin_of, site_of
from recognition.page import Page, parse_page
from storage import outcomes
from storage.crawl.links import Kind, Link


class LinksPipeline(PagePipeline):
    """Settings: REDIRECT_ENABLED, REDIRECT_MAX_TIMES."""

    def process_item(self, visit: Visit) -> Visit:
        if not isinstance(visit, Visit):
            return visit
        if visit.redirect:
            self._follow_redirect(visit, visit.redirect)
        elif visit.is_sitemap and visit.response:
            self.crawl.links.read_sitemap(visit, visit.response.body)
        else:
            super().process_item(visit)
        return visit

    def read(self, visit: Visit, page: Page) -> None:
        finder, before_rendering = self.crawl.links, visit.links
        visit.host.site.found |= bool(visit.sightings)
        finder.read_page(visit, page, outward_afresh=bool(visit.sightings) and not visit.host.found)
        visit.links += before_rendering
        self._reread_entry_page(visit)
        if visit.is_entry and not visit.sightings and not visit.queued.fetched_at:
            rules = self.crawl.robots.get(robots_url(visit.url))
            finder.add_sitemaps(visit, (rules and rules.sitemaps) or [f"{origin_of(visit.url)}/sitemap.xml"])

    def _reread_entry_page(self, visit: Visit) -> None:
        """Ticket sites list each other, so the entry page's outward links are worth more once the site has a form."""
        site = visit.host.site
        if not site.found and visit.is_entry and visit.response:
            content_type = (visit.response.headers.get(b"Content-Type") or b"").decode("latin-1")
            site.entry = visit.host, visit.queued, zlib.compress(visit.response.body, 1), content_type
        elif site.found and site.entry:
            host, queued, packed, kind = site.entry
            site.entry, entry = None, Visit(host, queued)
            self.crawl.links.read_page(entry, parse_page(zlib.decompress(packed), kind), outward_afresh=True)
            visit.links += entry.links

    def _follow_redirect(self, visit: Visit, target: str) -> None:
        """The target takes its source's place in the frontier, where robots.txt, delays and leases apply to it too."""
        source, settings = visit.queued, self.crawler.settings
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
