"""Derive a topic's results, offers, answers and events from its observations.

Settling reads only what is stored. So it does not matter how many runs gathered the observations, or how they ended.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from operator import attrgetter
from typing import Any

from crawler.home import learned_topics
from crawler.monitor.answering import Answers, corrected, corrections_by_row
from crawler.monitor.graph import GIVEN_BY_SHEET, Graph
from crawler.monitor.graph_parts import GraphPart, stale_parts
from crawler.monitor.identity import Identities, Sighting
from crawler.monitor.losses import Absences, night_of
from crawler.monitor.offer_changes import UNLINKED, OfferChanges
from crawler.monitor.outages import own_outage
from crawler.monitor.result_changes import ResultChanges
from crawler.monitor.telling import Teller
from crawler.monitor.verdicts import LEAD_PRIOR, NEUTRAL_PRIOR, Verdicts
from crawler.monitor.ways import Ways
from recognition.errors import InputError
from recognition.findings import LINK, Lead, Promise
from recognition.forms.signature import same_form
from recognition.hosts import normalise, plain_host, site_of
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from recognition.verdict import Signature
from storage import reviews, seeds
from storage.crawl import observations, offers, rechecks, results, runs
from storage.crawl.observations import Observation
from storage.crawl.offers import Offer
from storage.crawl.results import GONE, Event, Result
from storage.database import Connection, Database, batches
from storage.schema import now
from storage.sites import answers
from storage.sites.rows import names_and_seeds

# Links that say nothing may hide the form too, so a site must have had its share of pages, within these bounds.
_FEWEST_PAGES, _ENOUGH_PAGES = 5, 20
_NIGHTS_OF_OUR_OUTAGE = 2  # after these, sites that fail alike while others work are taken at their word
_DETAILS_AT_ONCE = 500
_STATE_OF_RESULT, _STATE_OF_OFFER = (attrgetter(*(one.name for one in fields(kind))) for kind in (Result, Offer))


def settle(connection: Connection, topic: Topic, run_id: int, is_offline: bool = False) -> str | None:
    """End a run: tell what has changed. If the night was our own outage, change nothing, and return what showed it."""
    settled, pending = (observations.load_observations(connection, topic.name, flag) for flag in (False, True))
    settling = _Settling(connection, topic, settled, pending)
    nights = {night_of(moment) for moment in runs.outages_in_a_row(connection, topic.name)} - {night_of(now())}
    if outage := own_outage(settling.graph, has_lasted=len(nights) >= _NIGHTS_OF_OUR_OUTAGE):
        observations.discard_pending(connection, topic.name)
        rechecks.make_due(connection, topic.name, settling.graph.fresh)
        return outage
    observations.accept_pending(connection, topic.name, settling.graph.remembering())
    settling.tell_changes(run_id, is_offline)
    return None


def refresh(connection: Connection, topic: Topic, part: GraphPart | None = None) -> None:
    """Bring the answers up to date outside a run's end: during a crawl, or after a change to seeds or marks.

    It only adds what we did not know, and tells nothing: a form that an unfinished run has missed may only have moved.
    """
    run = runs.last_run(connection, topic.name)
    settled = part.settled if part else list(observations.load_observations(connection, topic.name, False))
    pending: Iterable[Observation] = ()
    if not (run and run.kind == "nightly" and observations.has_settled(connection, topic.name)):
        known = {page.url for page in settled}
        pending = part.pending if part else observations.load_observations(connection, topic.name, True)
        pending = [page for page in pending if page.url not in known]
    _Settling(connection, topic, settled, pending, part).add_unseen()


def refresh_stale(database: Database) -> None:
    """Answer for the rows that have no answer, as after a mark or an upgrade. Only some are in memory at a time."""
    for name in answers.stale_topics(database):
        try:
            topic = load_topic(name, learned_topics())
        except InputError:  # a learned topic that was removed, or lives on another machine
            continue
        with database.write() as connection:
            for part in stale_parts(connection, name):
                refresh(connection, topic, part)


def fare_leads(connection: Connection, topic: str) -> dict[str, Lead]:
    """Return by seed the place to buy that a GTFS feed names."""
    urls = {seed: normalise(typed.strip()) for seed, typed in answers.fare_urls(connection, topic).items()}
    return {seed: Lead(url, LINK, Promise.SALE, GIVEN_BY_SHEET) for seed, url in urls.items() if url}


class _Settling:
    """Loads the graph and what was last told, has the one brought in line with the other, and saves the difference."""

    def __init__(
        self,
        connection: Connection,
        topic: Topic,
        settled: Iterable[Observation],
        pending: Iterable[Observation],
        part: GraphPart | None = None,
    ) -> None:
        self._connection, self._topic, name = connection, topic.name, topic.name
        self._judged_by, self._part, self._sites = topic, part, part.sites if part else None
        self.graph = Graph(settled, pending, part.neighbours if part else seeds.list_seed_urls(connection, name))
        self.graph.add_leads(fare_leads(connection, name))
        self._offers: dict[str, dict[str, Offer]] = defaultdict(dict)
        for offer in offers.load_offers(connection, name, part.seeds if part else None):
            self._offers[offer.seed][offer.name] = offer
        self._results = {result.id: result for result in results.load_results(connection, name, self._sites)}
        elsewhere = {offer.result_id for offer in self._all_offers() if offer.result_id} - self._results.keys()
        self._results |= {result.id: result for result in results.load_results(connection, name, ids=elsewhere)}
        self._results_before = {number: _STATE_OF_RESULT(result) for number, result in self._results.items()}
        self._offers_before = {(offer.seed, offer.name): _STATE_OF_OFFER(offer) for offer in self._all_offers()}
        self._steps_before = {url for offer in self._all_offers() for url in offer.approach}
        ways = Ways(self.graph)
        self._identities = Identities(self.graph, ways, self._results.values())
        self._offer_changes = OfferChanges(self.graph, ways, self._identities, self._results, topic.sells)

    def tell_changes(self, run_id: int, is_offline: bool) -> None:
        absences = Absences(self.graph, self._searching, is_offline)
        held = {offer.result_id for offer in self._all_offers() if not offer.is_told}
        changes = ResultChanges(self.graph, self._identities, absences, self._seeds_of_results())
        for result in list(self._results.values()):
            changes.settle(result)
        changes.add_new(self._add_result)
        self._apply_marks()
        teller = Teller(self.graph, self._results, changes.events)
        for seed in self._seeds_with_findings():
            teller.tell_offers(self._offer_changes.settle(seed, self._offers[seed], absences, changes.sighted))
        offers_of = defaultdict(list)
        for offer in (offer for offer in self._all_offers() if offer.status != GONE):
            offers_of[offer.result_id].append(offer)
        for result in (result for result in self._results.values() if not result.settled):
            teller.announce(result, offers_of[result.id], result.id in held)
        self._describe(changes.described)
        self._save(teller.events(self._seeds_of_results()), run_id)

    def add_unseen(self) -> None:
        # On a site that has results, a form that seems new may be one of them that has moved.
        settled = {site_of(one.url) for one in self._results.values() if one.settled and one.url.startswith("http")}
        changes = ResultChanges(self.graph, self._identities, Absences(self.graph, (), False), {})

        def add_if_certain(sighting: Sighting) -> Result | None:
            may_be_known = site_of(sighting.url) in settled or plain_host(sighting.url) in self._searching
            return None if may_be_known else self._add_result(sighting)

        changes.add_new(add_if_certain)
        self._apply_marks()
        for seed in self._seeds_with_findings():
            self._offer_changes.add_unseen(seed, self._offers[seed])
        self._save(changes.events, None)

    def _seeds_with_findings(self) -> list[str]:
        found = self.graph.pages_of_seed.keys() | self._offers.keys()
        return sorted(found & self._part.seeds if self._part else found)

    def _all_offers(self) -> list[Offer]:
        return [offer for of_seed in self._offers.values() for offer in of_seed.values()]

    def _seeds_of_results(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for offer in sorted(self._all_offers(), key=lambda offer: offer.seed):
            if offer.result_id and offer.status != GONE and offer.is_told:
                found[offer.result_id].append(offer.seed)
        return found

    @cached_property
    def _waiting(self) -> list[Any]:
        return rechecks.waiting_pages(self._connection, self._topic, LEAD_PRIOR, self._sites)

    @cached_property
    def _searching(self) -> set[str]:
        """The hosts with pages that are yet to be read again, as to see whether a hidden value is stable."""
        return {plain_host(page.url) for page in self._waiting if page.duty}

    def _add_result(self, sighting: Sighting) -> Result | None:
        connection, page = self._connection, sighting.page
        details = observations.load_details(connection, self._topic, [page.url]).get(page.url)
        if not (details and (form := details[sighting.place])):
            return None
        path = rechecks.path_from_seed(connection, self._topic, page.url)
        result = results.add_result(connection, self._topic, form, sighting.form.signature, page.checked_at, path)
        self._results[result.id], result.fetches = result, page.fetches
        return result

    def _apply_marks(self) -> None:
        """Tie each kept page to the result that its form is. From then on a mark follows that result."""
        tied = {}
        urls = self._identities.on_page.keys() if self._part else None
        for review in reviews.without_result(self._connection, self._topic, urls):
            on_page = self._identities.on_page.get(review.url, ())
            sighting = same_form(Signature(**review.signature), on_page, lambda one: one.form.signature)
            if sighting and sighting.result:
                tied[review.id] = sighting.result.id
                sighting.result.rejected |= review.has_form is False
        reviews.tie_to_results(self._connection, tied)

    def _describe(self, described: dict[int, Sighting]) -> None:
        changed = [
            (number, one)
            for number, one in described.items()
            if one.url not in self.graph.unchanged or self._has_changed(self._results[number])
        ]
        for batch in batches(changed, _DETAILS_AT_ONCE):
            details = observations.load_details(self._connection, self._topic, {one.url for _, one in batch})
            forms = {number: details[one.url][one.place] for number, one in batch if one.url in details}
            results.describe_results(self._connection, {number: form for number, form in forms.items() if form})

    def _has_changed(self, result: Result) -> bool:
        return _STATE_OF_RESULT(result) != self._results_before.get(result.id)

    def _save(self, events: list[Event], run_id: int | None) -> None:
        connection, topic = self._connection, self._topic
        results.save_results(connection, list(filter(self._has_changed, self._results.values())))
        before = self._offers_before
        changed = [one for one in self._all_offers() if _STATE_OF_OFFER(one) != before.get((one.seed, one.name))]
        dropped = [(seed, name) for seed, name in before if name not in self._offers[seed]]
        offers.save_offers(connection, topic, changed, dropped)
        # The next visit to each new step must look for the way on, which a reply of 304 would not let it.
        steps = {url for offer in changed for url in offer.approach} - self._steps_before
        rechecks.forget_validators(connection, topic, steps)
        results.add_events(connection, topic, events, now(), run_id)
        self._answer()

    def _answer(self) -> None:
        connection, topic = self._connection, self._topic
        for offer in (offer for offer in self._all_offers() if offer.status == GONE and offer.cause == UNLINKED):
            self.graph.disown(offer.seed, offer.page)
        run = runs.last_run(connection, topic)
        share = min(max(run.options.get("site_pages", 0), _FEWEST_PAGES), _ENOUGH_PAGES) if run else 0
        barely_read = rechecks.barely_read_hosts(connection, topic, share, NEUTRAL_PRIOR, self._sites)
        lacked_renders = run is not None and run.renders >= run.options.get("max_renders", 1) > 0
        verdicts = Verdicts(
            self.graph, self._judged_by, self._waiting, barely_read, seeds.list_blocked(connection), lacked_renders
        )
        current = {seed: self._offer_changes.current(of_seed.values()) for seed, of_seed in self._offers.items()}
        answering = Answers(self.graph, verdicts, current, self._judged_by.sells)
        stored = answers.load_corrections(connection, topic)
        corrections = corrections_by_row(stored, names_and_seeds(connection, topic) if stored else ())
        rows = self._part.rows if self._part else answers.answered_rows(connection, topic)
        answered = ((row, corrected(answering.of_row(row.seeds), corrections.get(row.id))) for row in rows)
        answers.save_answers(connection, [(row.id, answer) for row, answer in answered if answer != row.answer])
