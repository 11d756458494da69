"""Stores what a visit showed of forms and offers, queues what that calls for, and teaches the link model."""

from datetime import datetime
from functools import partial
from typing import Any

from crawler.changes.recording import EvidenceRecorder, PageVisit, Recorded
from crawler.changes.scopes import plain_host
from crawler.items import Visit
from crawler.links.model import LinkModel
from crawler.urls import host_of
from storage import outcomes, reviews
from storage.crawl import evidence, frontier, leases, offers, rechecks
from storage.crawl.evidence import Lead
from storage.crawl.links import PROMISING, RECHECK, REVISIT, Link
from storage.database import Connection

_NEW_LEADS_FOLLOWED = 10


class FormRecorder:
    def __init__(self, run: Any, model: LinkModel, recorder: EvidenceRecorder) -> None:
        self._run = run
        self._model = model
        self._evidence = recorder

    def record(self, connection: Connection, visit: Visit, at: datetime, fetches: int) -> None:
        recorded = Recorded()
        if self._is_evidence(visit):
            recorded = self._evidence.record(connection, self._page_visit(connection, visit), at, fetches)
        for doubt in visit.doubts:
            reviews.keep_doubt(connection, self._run.topic, doubt)
        if not visit.sightings:
            self._learn_from_miss(visit)
        else:
            self._set_found(connection, visit, True)
            if recorded.new_forms:
                self._learn_from_find(connection, visit)
        self._follow_up(visit, recorded)
        self._search_for_lost(connection, visit, recorded)

    def _is_evidence(self, visit: Visit) -> bool:
        if visit.is_sitemap:
            return False
        if visit.is_seed or visit.queued.priority >= REVISIT or visit.url in self._evidence.observed:
            return True
        if visit.reading:
            return bool(visit.reading.forms or visit.reading.leads) or visit.is_entry
        return visit.outcome == outcomes.REDIRECT and visit.queued.priority >= PROMISING

    def _page_visit(self, connection: Connection, visit: Visit) -> PageVisit:
        page = visit.queued
        was_read = page.digest is not None or page.outcome in outcomes.READ | outcomes.REMOVED
        if page.controls_checksum is not None:
            same_controls = page.controls_checksum == visit.controls_checksum
        else:  # release 0.1.0 read the page, and kept a form only if it matched or came near
            same_controls = bool(page.matched) or (bool(visit.sightings) and not visit.doubts)
        path = partial(frontier.path_to, connection, page.id)
        judged_otherwise = page.judged_with != self._run.judged_with
        return PageVisit(
            visit.url, visit.outcome, visit.redirect, visit.reading, was_read, judged_otherwise, same_controls, path
        )

    def _follow_up(self, visit: Visit, recorded: Recorded) -> None:
        """Where a watched page now leads must be seen in the same run, whatever the budget, to tell what happened."""
        page = visit.queued
        if visit.redirect and recorded.had_evidence:
            visit.links = [link._replace(priority=RECHECK) for link in visit.links]
            return
        anchors = {link.url: link.anchor for link in visit.links} if recorded.new_leads else {}
        for lead in _urgent_leads(visit, recorded)[:_NEW_LEADS_FOLLOWED]:
            link = Link(lead.url, REVISIT, depth=page.depth + 1, strays=page.strays, parent_id=page.id)
            visit.links.append(link._replace(anchor=anchors.get(lead.url, "")))

    def _search_for_lost(self, connection: Connection, visit: Visit, recorded: Recorded) -> None:
        page, topic = visit.queued, self._run.topic
        # Only a run's first visit starts a search, or two pages could set each other off for ever.
        if page.fetched_at and page.fetched_at >= self._run.started_at:
            return
        lost = {lead.url for lead in recorded.lost_leads}
        lost_offers = lost and lost & offers.urls_offered_on(connection, topic, visit.url)
        if not (recorded.lost_a_form or lost_offers):
            return
        host, limit = plain_host(visit.url), rechecks.PAGES_TO_SEARCH_AGAIN
        likely = [
            url for lead in lost_offers for url in evidence.pages_leading_to(connection, topic, host, lead, limit)
        ]
        rechecks.search_again(connection, visit.host.id, page.id, likely)
        if recorded.lost_a_form:
            self._set_found(connection, visit, False)

    def _set_found(self, connection: Connection, visit: Visit, found: bool) -> None:
        if visit.host.found != found:
            visit.host.found = found
            leases.update_hosts(connection, [{"host": visit.host.id, "found": found}])

    def _learn_from_find(self, connection: Connection, visit: Visit) -> None:
        page, model = visit.queued, self._model
        model.learn(page.prior, page.words, 1)
        if page.parent_id:
            model.credit(*frontier.words_of(connection, page.parent_id))

    def _learn_from_miss(self, visit: Visit) -> None:
        page = visit.queued
        if visit.outcome == outcomes.OK and not page.fetched_at and not visit.host.found:
            self._model.learn(page.prior, page.words, 0)


def _urgent_leads(visit: Visit, recorded: Recorded) -> list[Lead]:
    page = visit.queued
    if not recorded.is_first:
        return recorded.new_leads if page.priority >= REVISIT or recorded.lost_leads else []
    # A new vendor's first page, itself an urgent lead, may only link to the form. One more step ends the chain.
    is_from_outside = page.parent_url is not None and host_of(page.parent_url) != visit.host.name
    if page.priority >= REVISIT and is_from_outside and not (visit.is_seed or visit.sightings):
        return [lead for lead in recorded.new_leads if host_of(lead.url) == visit.host.name]
    return []
