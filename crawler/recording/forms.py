"""Stores the forms that a visit saw or missed, and teaches the link model which links paid."""

from functools import partial
from typing import Any

from crawler.items import Visit
from crawler.links.model import LinkModel
from storage import outcomes, reviews
from storage.crawl import frontier, leases, sightings
from storage.database import Connection


class FormRecorder:
    def __init__(self, run: Any, model: LinkModel) -> None:
        self._run = run
        self._model = model

    def record(self, connection: Connection, visit: Visit, occasion: sightings.Occasion) -> None:
        if visit.doubt:
            reviews.keep_doubt(connection, self._run.topic, visit.doubt)
        host, page = visit.host, visit.queued
        if not (visit.sightings or visit.is_recheck):
            self._learn_from_miss(visit)
            return
        place = sightings.Place(self._run.topic, host.site.name, host.name, visit.url)
        if visit.outcome == outcomes.NOT_MODIFIED and page.matched and page.fetched_at:
            sightings.record_unchanged(connection, place, page.fetched_at, occasion.at)
        elif visit.sightings:
            path = partial(frontier.path_to, connection, page.id)
            if sightings.record_sightings(connection, place, visit.sightings, occasion, path):
                self._learn_from_find(connection, visit)
            self._set_found(connection, visit, True)
        else:
            self._learn_from_miss(visit)
        if visit.is_recheck and self._has_lost_a_form(connection, visit, place, occasion):
            frontier.search_again(connection, host.id, page.id)
            self._set_found(connection, visit, False)

    def _has_lost_a_form(
        self, connection: Connection, visit: Visit, place: sightings.Place, occasion: sightings.Occasion
    ) -> bool:
        before = visit.queued
        answered = visit.outcome in (outcomes.OK, outcomes.REDIRECT, *outcomes.REMOVED)
        # Only a run's first visit starts a search, or two pages could set each other off for ever.
        if not answered or (before.fetched_at and before.fetched_at >= self._run.started_at):
            return False
        here = [result for result in sightings.results_on_host(connection, place) if result.url == visit.url]
        return any(
            result.status != "gone" and not result.rejected and result.last_seen < occasion.at for result in here
        )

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
