"""A crawl or a nightly run from the command line, with what follows it: the summary, the export, the notice."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crawler.frontier.reasons import Reason
from crawler.home import database_url, learned_topics
from crawler.options import CrawlOptions
from crawler.runs.end import Report
from crawler.runs.run import Run
from crawler.runs.shares import crawl_in_children, crawl_in_rounds
from crawler.runs.work import Ending, crawl_share
from crawler.seeds.remembering import remember
from crawler.seeds.seed_lists import read_seeds
from formscout.notifying.notify import check_targets, notify
from formscout.output.exporting import check_export, export_results
from formscout.output.progress import showing_progress
from formscout.output.terminal import tell
from recognition.errors import InputError
from recognition.topics.folder import load_topic
from storage.database import Database
from storage.errors import BadDatabaseUrl, StorageError

_INTERRUPTED = 130
_SHARES_IF_UNKNOWN = 4  # no worker has answered, but some may be starting


@dataclass(frozen=True)
class Job:
    """All that the command was asked to do."""

    options: CrawlOptions
    seeds: list[str]
    columns: list[str]
    searches: list[str]
    cluster: bool
    export: Path | None
    notify: list[str]


def run_job(job: Job) -> int:
    """Gives the exit status."""
    if job.cluster and job.options.warc:
        raise InputError("--warc needs one machine: the workers of a cluster share no disk")
    if job.export:
        check_export(job.export, job.seeds)
    if job.notify:
        check_targets(job.notify)
    if job.columns:
        _remember_columns(job)
    try:
        report = _run(job)
    except (StorageError, OSError) as error:
        if job.notify and not isinstance(error, BadDatabaseUrl):
            notify(job.notify, job.options.topic, ("Formscout: the run failed", str(error)))
        raise
    return _INTERRUPTED if report.run.reason == Reason.INTERRUPTED else int(report.failed)


def _remember_columns(job: Job) -> None:
    """Store the sheets with the user's choice, by which this run and later ones then read them."""
    sheets = [sheet for source in job.seeds if (sheet := read_seeds(source, job.columns)).path]
    if not sheets:
        raise InputError("--column needs a sheet: give --seeds FILE")
    topic = load_topic(job.options.topic, learned_topics())
    with Database(database_url()).write() as connection:
        remember(connection, topic.name, sheets, tell)


def _run(job: Job) -> Report:
    with Run(job.options, job.seeds, job.searches, tell) as run:
        report = run.end(_crawl(job, run))
        if job.notify:  # before the export, which takes a while and may fail: the events are told only once
            _send_report(job, run.database, report)
        if job.export:
            export_results(run.database, job.export, run.start.topic.name)
    return report


def _crawl(job: Job, run: Run) -> Ending:
    database, workers = run.database, job.options.workers
    if job.cluster:
        from formscout.cluster import Cluster

        cluster = Cluster(database, run.start.topic)
        if workers == 1:
            workers = cluster.slots or _SHARES_IF_UNKNOWN
    run_id = run.begin(workers)
    with showing_progress(database_url(), run_id):
        if job.cluster:
            return crawl_in_rounds(database, run_id, workers, partial(cluster.crawl, run_id))
        if workers > 1:
            in_children = partial(crawl_in_children, database, database_url(), run_id)
            return crawl_in_rounds(database, run_id, workers, in_children)
        return crawl_share(database, run_id, 0, learned_topics())


def _send_report(job: Job, database: Database, report: Report) -> None:
    from formscout.notifying.message import message_after  # it loads the digest, which most runs do not need

    notify(job.notify, job.options.topic, message_after(database, report))
