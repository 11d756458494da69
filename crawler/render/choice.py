"""Which pages go to the browser. One render costs as much as a hundred plain pages."""

from crawler.frontier.budget import Budget
from crawler.items import RenderReason, Visit
from crawler.options import CrawlOptions, Render
from recognition.findings import LINK
from recognition.links.promises import LinkWords
from recognition.meaning import scripted
from recognition.page import Page
from storage import outcomes
from storage.crawl.links import PROMISING

_FIRST_TRIES, _TRIES_EARNED = 3, 5  # renders that a site may waste at first, and for each that paid


class RenderChoice:
    """`known` are the pages where only a browser has seen a result, or a step on the way to one."""

    def __init__(
        self, options: CrawlOptions, budget: Budget, words: LinkWords, known: set[str], has_browser: bool
    ) -> None:
        self._options, self._budget, self._words = options, budget, words
        self.known = known
        self._has_browser = has_browser

    def can_afford(self, visit: Visit) -> bool:
        has_budget = self._budget.renders_left > 0 and _has_credit(visit)
        return self._has_browser and (visit.url in self.known or has_budget)

    def reason_for(self, visit: Visit, page: Page) -> RenderReason | None:
        """Return why a plain page without a form of the topic should be rendered, if it should."""
        is_known = visit.url in self.known
        if visit.has_error_status:
            why = scripted.sign_despite_error(page)
            # A route that only a browser has seen working is not lost for want of one.
            is_worth_it = self.can_afford(visit) or (is_known and visit.outcome in outcomes.GONE_STATUSES)
            return RenderReason(why, despite=visit.outcome) if why and is_worth_it else None
        if is_known:
            return RenderReason("only a browser saw what it offers")
        is_expected = visit.is_expected or scripted.names_language(visit.queued.anchor)
        may_render = self._options.render is Render.AUTO and _has_credit(visit)
        if may_render and is_expected and scripted.is_shell(page):
            return RenderReason("it has scripts, and next to no text or links")
        if not _lacks_form(visit):
            return None
        is_ticket_page = is_expected and self._is_ticket_page(visit)
        if is_expected and (why := scripted.awaits_consent(page, is_ticket_page)):
            return RenderReason(why)
        if may_render:
            why = scripted.clear_sign(page, self._words, visit.is_expected)
        else:
            why = scripted.plain_need(page, self._words) if is_expected else None
        if why := why or (scripted.awaits_content(page, is_ticket_page) if _is_last_hope(visit) else None):
            # A real page that has lost its plain form is not excused by a browser that might have found one.
            return RenderReason(why) if self.can_afford(visit) or not visit.queued.matched else None
        why = self._faint_sign(visit, page) if may_render and self.can_afford(visit) else None
        return RenderReason(why, is_needed=False) if why else None

    def _faint_sign(self, visit: Visit, page: Page) -> str | None:
        if not visit.is_recheck and 2 * self._budget.renders_left <= self._options.render_budget:
            return None  # the other half is kept for clear signs
        if visit.is_seed and scripted.is_application(page):
            return "it is an application"
        return scripted.faint_sign(page, self._is_ticket_page(visit)) if _is_last_hope(visit) else None

    def _is_ticket_page(self, visit: Visit) -> bool:
        page = visit.queued
        is_named = self._words.offers(page.anchor) or (page.chain and not visit.is_seed and page.priority >= PROMISING)
        return bool(is_named or page.is_offer or page.matched)

    def note_gain(self, visit: Visit, plain_links: set[str]) -> bool:
        """Credit the site with what a render has shown. Return whether that was a form or a promising link."""
        drawn = [link for link in visit.links if link.url not in plain_links]
        has_paid = bool(visit.sightings) or any(link.priority >= PROMISING for link in drawn)
        if visit.url not in self.known:
            visit.host.site.renders_paid += bool(visit.sightings)
            visit.host.site.renders_wasted += not has_paid
        return has_paid


def _is_last_hope(visit: Visit) -> bool:
    """Return whether this is an operator's page that offers no other way. Elsewhere adverts would take the budget."""
    if not visit.is_expected or (visit.queued.strays and not visit.queued.is_offer):
        return False
    leads = visit.observation.leads if visit.observation and visit.is_entry else []
    return not any(lead.relation == LINK and lead.promise for lead in leads)


def _lacks_form(visit: Visit) -> bool:
    """Each night would otherwise render the home page of every site whose form is on another page."""
    return not visit.host.found or bool(visit.queued.matched)


def _has_credit(visit: Visit) -> bool:
    site = visit.host.site
    return visit.is_recheck or site.renders_wasted < _FIRST_TRIES + _TRIES_EARNED * site.renders_paid
