"""Decide a visit's outcome, once, and note what its page shows."""

import logging

from crawler.items import HELD_BACK, INCOMPLETE, RenderReason, Visit
from crawler.links.finder import LinkFinder
from crawler.monitor.saving import MAX_TITLE
from crawler.monitor.scopes import Scope
from crawler.monitor.watchlist import Watchlist
from crawler.reading.examining import Examiner
from crawler.reading.forms import FormReader, Found, controls_checksum
from crawler.render.choice import RenderChoice
from recognition.errors import UnreadablePage
from recognition.hosts import host_of
from recognition.links.promises import fits_a_menu
from recognition.links.refresh import reloads_itself
from recognition.meaning.kinds import Judgement, PageKind, ends_inside_form, has_few_links, is_bare, kind_of
from recognition.page import Page, parse_page
from recognition.selling.leads import leads_on
from recognition.selling.signs import signs_on
from recognition.topics.topic import Topic
from storage import outcomes
from storage.crawl.observations import Earlier, Observation
from storage.schema import now

logger = logging.getLogger(__name__)


class PageReader:
    """Reads the replies of one run."""

    def __init__(
        self,
        topic: Topic,
        watchlist: Watchlist,
        examiner: Examiner,
        forms: FormReader,
        links: LinkFinder,
        renders: RenderChoice,
    ) -> None:
        self._topic, self._watchlist, self._examiner = topic, watchlist, examiner
        self._forms, self._links, self._renders = forms, links, renders

    def read(self, visit: Visit) -> None:
        """One odd page must not end a night's crawl."""
        if visit.response is None:
            return
        if visit.is_sitemap:
            visit.outcome = outcomes.OK
            self._links.read_sitemap(visit, visit.response.body)
            return
        try:
            visit.page = parse_page(visit.response.body, visit.content_type, visit.url)
            if visit.rendered:
                visit.page.facts["loaded"] = visit.response.meta.get("loaded", {})
            visit.outcome, why = self._read_page(visit, visit.page)
        except UnreadablePage as error:
            visit.outcome, why = visit.outcome or (outcomes.CUT_SHORT if visit.cut_short else error.cause), None
            visit.page, visit.observation, visit.sightings = None, None, []
        except Exception:
            logger.exception("Could not read %s", visit.url)
            visit.outcome, why = outcomes.INTERNAL_ERROR, None
            visit.page, visit.observation, visit.sightings = None, None, []
        if why:
            logger.debug(
                "%s is %s: %s",
                visit.url,
                "to be rendered" if visit.outcome == outcomes.NEEDS_BROWSER else visit.outcome,
                why,
            )
        if visit.observation:
            visit.observation.why = why

    def _read_page(self, visit: Visit, page: Page) -> tuple[str, str | None]:
        """Return the outcome, and what decided it."""
        if visit.outcome in outcomes.GONE_STATUSES and not visit.rendered:  # its forms are those of any page
            return self._send_to_browser(visit, self._renders.reason_for(visit, page)) or (visit.outcome, None)
        plain_links = {link.url for link in visit.links}  # a rendered page keeps those of the plain one
        found = self._forms.read(visit, page)
        visit.host.site.found |= bool(visit.sightings)
        visit.controls_checksum = controls_checksum(page)
        self._links.read_page(visit, page)
        is_examined = found or visit.url in self._watchlist.observed or self._examiner.is_worth_it(visit, page)
        visit.observation = self._observe(visit, page, found) if is_examined else None
        has_paid = visit.rendered and self._renders.note_gain(visit, plain_links)
        rendered_for = f"it was rendered, since {visit.render.why}" if visit.render else None
        if found:
            return outcomes.OK, rendered_for
        if _is_cookie_test(visit, page):
            visit.redirect = visit.url
            return outcomes.REDIRECT, "it sets a cookie and loads itself again"
        kind = kind_of(page) if _may_stand_in(visit, page) else Judgement(PageKind.WORKING)
        if kind.onward and not visit.cut_short and not self._may_draw_a_form(visit, page):
            visit.redirect = kind.onward
            return outcomes.REDIRECT, kind.why
        is_named = kind.kind not in (PageKind.WORKING, PageKind.STUB, PageKind.EMPTY)
        reason = None if visit.rendered else self._renders.reason_for(visit, page)
        if (self._renders.can_afford(visit) or not is_named) and (waiting := self._send_to_browser(visit, reason)):
            return waiting
        if visit.has_error_status:
            return visit.outcome, None
        if not is_named and self._lacks_scripts(visit, has_paid):
            return outcomes.RENDER_FAILED, "a script or its data did not arrive, or was held back"
        if visit.cut_short:
            return outcomes.CUT_SHORT, None
        return (
            (outcomes.OK, rendered_for) if kind.kind is PageKind.STUB else (kind.kind.value, kind.why or rendered_for)
        )

    def _send_to_browser(self, visit: Visit, reason: RenderReason | None) -> tuple[str, str] | None:
        if reason is None:
            return None
        visit.render = reason if self._renders.can_afford(visit) else None
        return outcomes.NEEDS_BROWSER, reason.why

    def _observe(self, visit: Visit, page: Page, found: list[Found]) -> Observation:
        queued, watchlist = visit.queued, self._watchlist
        targets = watchlist.targets_on(visit.url)
        is_watched = visit.url in watchlist.pages or visit.first_url in watchlist.pages
        has_signs = is_watched or not queued.strays or queued.is_offer
        is_in_menu = queued.parent_url and not queued.chain and queued.anchor and fits_a_menu(queued.anchor)
        is_broken = visit.cut_short or visit.has_error_status or (bool(found) and ends_inside_form(page))
        observation = observation_of(visit)
        observation.title = page.title[:MAX_TITLE]
        observation.digest, observation.controls = visit.checksum, visit.controls_checksum
        observation.is_whole, observation.is_bare = not is_broken, is_bare(page)
        if is_in_menu and queued.parent_url and host_of(queued.parent_url) == visit.host.name:
            observation.referrer = queued.parent_url
        observation.forms, observation.details = [seen for seen, _ in found], [details for _, details in found]
        observation.leads = leads_on(page, self._topic, (lambda url: Scope.of(url) in targets) if targets else None)
        observation.signs = signs_on(page, self._topic, visit.is_seed, is_watched) if has_signs else []
        observation.is_off_topic = self._examiner.note_subject(visit, page, bool(found))
        return observation

    def _may_draw_a_form(self, visit: Visit, page: Page) -> bool:
        """Return whether a page that sends its reader on has a script that may do more."""
        loads_a_script = not visit.is_recheck and page.root.find(".//script[@src]") is not None
        return loads_a_script or visit.url in self._renders.known

    def _lacks_scripts(self, visit: Visit, has_paid: bool) -> bool:
        """Return whether scripts or their data failed, and may have been needed to draw what the page lacks."""
        assert visit.response
        has_failed = INCOMPLETE in visit.response.flags and visit.render and visit.render.is_needed
        if not (has_failed or HELD_BACK in visit.response.flags):
            return False
        leads = {Scope.of(lead.url) for lead in visit.observation.leads} if visit.observation else set()
        expected = self._watchlist.onward.get(visit.url)
        if expected and expected <= leads and visit.url not in self._watchlist.form_pages:
            return False
        return visit.is_recheck or not has_paid


def observation_of(visit: Visit) -> Observation:
    """Return what any visit shows, even one without a page. Its outcome is filled in when the visit ends."""
    queued = visit.queued
    was_read = queued.digest is not None or queued.outcome in outcomes.ANSWERED
    earlier = Earlier(queued.judged_with, queued.controls_checksum) if was_read else None
    return Observation(visit.url, visit.outcome, now(), rendered=visit.rendered, earlier=earlier)


def _may_stand_in(visit: Visit, page: Page) -> bool:
    """Return whether the page's kind is worth judging. Only a whole domain is parked, and other stand-ins are short."""
    if visit.observation is None or visit.has_error_status:
        return False
    return visit.is_entry or visit.is_recheck or has_few_links(page)


def _is_cookie_test(visit: Visit, page: Page) -> bool:
    """Return whether the page sets a cookie and loads itself again. That is worth one more request."""
    assert visit.response
    has_tried = visit.rendered or visit.url in (visit.queued.chain or "").split()
    if has_tried or b"Set-Cookie" not in visit.response.headers:
        return False
    return reloads_itself(page)
