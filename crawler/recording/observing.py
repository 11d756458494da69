"""Stores what visits showed, queues what that calls for, and teaches the link model."""

from collections.abc import Sequence
from typing import Any

from crawler.items import Visit
from crawler.links.model import LinkModel
from crawler.monitor.scopes import Scope
from crawler.monitor.watchlist import Watchlist
from crawler.reading.reader import observation_of
from recognition.findings import FRAME, LINK, Lead, Promise
from recognition.forms.signature import branch_of, fingerprint
from recognition.hosts import host_of
from recognition.verdict import Purpose
from storage import outcomes, reviews
from storage.crawl import frontier, leases, observations, rechecks
from storage.crawl.links import PROMISING, URGENT, Duty, Link
from storage.crawl.observations import Observation
from storage.database import Connection

_NEW_LEADS_FOLLOWED = 10


class FindingRecorder:
    """Records the visits of one worker."""

    def __init__(self, run: Any, model: LinkModel, watchlist: Watchlist) -> None:
        self._run, self._model, self._watchlist = run, model, watchlist
        self._searched: set[int] = set()  # the ids of hosts
        # By host and fingerprint: the first page with such a form and its hidden values, or None once it is read again.
        self._first_forms: dict[tuple[str, str], tuple[int, dict[str, str]] | None] = {}

    def record(self, connection: Connection, visits: Sequence[Visit], fetches: int) -> None:
        seen = [self._observation(visit, fetches) for visit in visits if self._is_observed(visit)]
        observations.save_observations(connection, self._run.topic, seen)
        for visit in visits:
            for doubt in visit.doubts:
                reviews.keep_doubt(connection, self._run.topic, doubt)
            self._learn(connection, visit)
            _mark_offers(visit)
            self._follow_new_leads(visit)
            self._search_for_lost(connection, visit)
        self._watchlist.observed.update((observation.url, True) for observation in seen)

    def _is_observed(self, visit: Visit) -> bool:
        if visit.is_sitemap or (visit.outcome == outcomes.NOT_MODIFIED and visit.url not in self._watchlist.observed):
            return False
        return visit.observation is not None or visit.outcome != outcomes.OK

    def _observation(self, visit: Visit, fetches: int) -> Observation:
        observation = visit.observation or observation_of(visit)
        observation.outcome, observation.redirect, observation.fetches = visit.outcome, visit.redirect, fetches
        observation.judged_with = self._run.judged_with
        if visit.outcome not in outcomes.READ:  # what stands in for a page says nothing of its site
            observation.leads, observation.signs = [], []
        return observation

    def _learn(self, connection: Connection, visit: Visit) -> None:
        page, model = visit.queued, self._model
        if visit.sightings:
            if self._note_forms(connection, visit) and not page.matched:
                model.learn(page.prior, page.words, 1)
                if page.parent_id:
                    model.credit(*frontier.words_of(connection, page.parent_id))
            # A search for times alone does not say how the site sells, so the rest of it is still read.
            forms = visit.observation.forms if visit.observation else ()
            if any(form.purpose != Purpose.LOOKUP for form in forms):
                self._set_found(connection, visit, True)
        elif visit.outcome == outcomes.OK and not page.fetched_at and not visit.host.found:
            model.learn(page.prior, page.words, 0)

    def _note_forms(self, connection: Connection, visit: Visit) -> bool:
        """Return whether the page has a form that is new to its host.

        Where a hidden value differs between two pages, the first is fetched again to see whether that value is stable.
        """
        assert visit.observation
        is_any_new = False
        for form in visit.observation.forms:
            key, values = (visit.host.name, fingerprint(form.signature)), branch_of(form.signature)
            if key not in self._first_forms:
                self._first_forms[key] = visit.queued.id, values
                is_any_new |= self._watchlist.form_like(visit.url, key[1]) is None
            elif (first := self._first_forms[key]) and first[1] != values and not visit.queued.matched:
                self._first_forms[key] = None
                rechecks.fetch_again(connection, visit.host.id, [first[0]])
        return is_any_new

    def _follow_new_leads(self, visit: Visit) -> None:
        """Where a watched page now leads must be seen in the same run, whatever the budget, to tell what happened."""
        page, observed = visit.queued, self._watchlist.observed
        if not (page.duty and visit.observation):
            return
        leads = [lead for lead in visit.observation.leads if _is_followed(lead) and not observed.get(lead.url)]
        if visit.url not in observed:
            # A new vendor's first page, itself an urgent lead, may only link to the form. One more step ends the chain.
            is_from_outside = page.parent_url is not None and host_of(page.parent_url) != visit.host.name
            goes_on = is_from_outside and not (visit.is_seed or visit.sightings)
            leads = [lead for lead in leads if goes_on and host_of(lead.url) == visit.host.name]
        elif visit.checksum == page.digest and page.outcome in outcomes.READ:
            return
        for lead in leads[:_NEW_LEADS_FOLLOWED]:
            link = Link(
                lead.url, URGENT, depth=page.depth + 1, strays=page.strays, parent_id=page.id, duty=Duty.REVISIT
            )
            known = next((one for one in visit.links if one.url == lead.url), link)
            visit.links.append(known._replace(priority=URGENT, duty=Duty.REVISIT))

    def _search_for_lost(self, connection: Connection, visit: Visit) -> None:
        if visit.outcome not in outcomes.ANSWERED:
            return
        found = visit.observation or observation_of(visit)
        watched = {visit.url, visit.first_url}
        has_lost_form = not found.forms and (
            bool(visit.queued.matched) or not watched.isdisjoint(self._watchlist.form_pages)
        )
        has_lost_lead = not self._watchlist.onward.get(visit.url, set()) <= {Scope.of(lead.url) for lead in found.leads}
        # While a seed sent its readers to another site, its other pages will have done so too.
        is_back = visit.is_seed and visit.queued.outcome == outcomes.REDIRECT and not visit.queued.chain
        if has_lost_form:
            self._set_found(connection, visit, False)
        # Once a run, or two pages could set each other off for ever.
        if (has_lost_form or has_lost_lead or is_back) and visit.host.id not in self._searched:
            self._searched.add(visit.host.id)
            rechecks.search_again(connection, visit.host.id, visit.queued.id)

    def _set_found(self, connection: Connection, visit: Visit, found: bool) -> None:
        if visit.host.found != found:
            visit.host.found = found
            leases.update_hosts(connection, [{"host": visit.host.id, "found": found}])


def _mark_offers(visit: Visit) -> None:
    """What an operator offers on another host is never skipped, even if only the sentence beside the link says so."""
    leads = visit.observation.leads if visit.observation and not visit.queued.strays else []
    offered = {lead.url for lead in leads if lead.promise >= Promise.TOPIC and host_of(lead.url) != visit.host.name}
    for place, link in enumerate(visit.links if offered else ()):
        if link.url in offered:
            visit.links[place] = link._replace(is_offer=True, priority=max(link.priority, PROMISING))


def _is_followed(lead: Lead) -> bool:
    return lead.relation in (FRAME, LINK) and lead.promise > 0
