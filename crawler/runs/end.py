"""Ending a run: its evidence is settled into events, and the run is closed and reported."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from crawler.frontier.reasons import Reason
from crawler.monitor.settle import refresh, settle
from crawler.runs.begin import Start
from crawler.runs.work import Ending
from recognition.hosts import site_of
from storage import outcomes, seeds
from storage.crawl import frontier, leases, results, runs
from storage.database import Connection, Database
from storage.queries.changes import changes_of_run
from storage.queries.paging import Tally
from storage.sites.listing import SiteFilter, tally_sites


@dataclass(frozen=True)
class Report:
    """What a run found and how it ended."""

    run: Any  # its row
    outcomes: dict[str, int]
    changes: list[dict[str, Any]]
    statuses: dict[str, int]  # of all the topic's results
    unsettled: int  # results that a run which was cut short has listed, and the next will tell of
    closed_sites: int  # that had pages left, and were put off to a later run
    others_at_work: bool
    has_browser: bool
    sites: Tally  # of the user's rows
    of_pages: bool  # the topic's results are pages

    @property
    def change_counts(self) -> Counter[str]:
        return Counter(change["kind"] for change in self.changes)

    @property
    def failed(self) -> bool:
        return bool(self.run.error) or self.run.reason in (Reason.FAILED, Reason.UNREACHABLE)


def end_run(database: Database, run_id: int, start: Start, ending: Ending) -> Report:
    with database.write() as connection:
        run, counts = runs.get_run(connection, run_id), runs.outcome_counts(connection, run_id)
        reason, error = ending.reason, ending.error or start.search_error
        if reason in runs.CUT_SHORT:
            refresh(connection, start.topic)
        else:
            is_offline = _reached_nothing(connection, start, counts)
            if outage := settle(connection, start.topic, run_id, is_offline):
                reason, error = Reason.OUR_OUTAGE, outage
            elif is_offline:
                reason = Reason.UNREACHABLE
        runs.close_run(connection, run_id, reason, error)
        run = runs.get_run(connection, run_id)
        statuses = results.status_counts(connection, run.topic)
        unsettled = results.count_unsettled(connection, run.topic)
        closed = 0 if start.options.only else leases.count_closed_sites(connection, run_id)
        others = any(w.topic == run.topic and w.run_id != run_id and w.busy for w in leases.list_workers(connection))
    changes = changes_of_run(database, run_id)
    sites = tally_sites(database, SiteFilter(topic=run.topic, origin=(seeds.Origin.USER,)))
    has_browser, of_pages = bool(start.browser), start.topic.matches_pages
    return Report(run, counts, changes, statuses, unsettled, closed, others, has_browser, sites, of_pages)


def _reached_nothing(connection: Connection, start: Start, counts: dict[str, int]) -> bool:
    ends = counts.keys() - {outcomes.REDIRECT}
    if start.options.nightly:
        return bool(ends) and all(map(outcomes.is_outage, ends))
    if ends & outcomes.READ or not any(map(outcomes.is_outage, ends)):
        return False
    # A crawl that goes on from an earlier one may have had only the dead seeds left to try.
    sites = start.given_sites or set(map(site_of, seeds.list_seed_urls(connection, start.topic.name)))
    return not frontier.has_read_any(connection, start.topic.name, sites)
