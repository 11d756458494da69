"""A crawl or a nightly run from the command line, with what follows it: the summary, the export, the notice."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from crawler.home import database_url, home, learned_topics
from crawler.options import CrawlOptions
from crawler.reasons import Reason
from crawler.runs.begin import Start, begin_run, prepare
from crawler.runs.end import Report, end_run
from crawler.runs.shares import crawl_in_children, crawl_in_rounds
from crawler.runs.summary import found, summary_lines
from crawler.runs.work import Ending, crawl_share
from formscout.output.exporting import check_export, export_results
from formscout.output.notify import check_targets, notify
from formscout.output.progress import showing_progress
from formscout.output.terminal import tell
from storage.database import Database
from storage.errors import BadDatabaseUrl, StorageError

_CHANGES_IN_A_NOTICE = 20
_INTERRUPTED = 130
_SHARES_IF_UNKNOWN = 4  # no worker has answered, but some may be starting


@dataclass(frozen=True)
class Job:
    options: CrawlOptions
    seeds: list[str]
    searches: list[str]
    cluster: bool
    export: Path | None
    notify: list[str]


def run_job(job: Job) -> int:
    """Gives the exit status."""
    if job.export:
        check_export(job.export)
    if job.notify:
        check_targets(job.notify)
    try:
        report = _run(job)
    except (StorageError, OSError) as error:
        if job.notify and not isinstance(error, BadDatabaseUrl):
            _send(job, "Formscout: the run failed", str(error))
        raise
    if job.notify and (report.failed or report.changes):
        _send(job, f"Formscout: {'the run failed' if report.failed else found(report)}", _notice(report))
    return _INTERRUPTED if report.run.reason == Reason.INTERRUPTED else int(report.failed)


def _run(job: Job) -> Report:
    start = prepare(job.options, job.seeds, job.searches, tell)
    with _alone(start.topic.name) if job.options.nightly else nullcontext():
        database = Database(database_url())
        ending, run_id = _crawl(job, database, start)
        report = end_run(database, run_id, start, ending)
        for line in summary_lines(report):
            tell(line)
        if job.export:
            export_results(database, job.export, start.topic.name)
    return report


def _crawl(job: Job, database: Database, start: Start) -> tuple[Ending, int]:
    if job.cluster:
        from formscout.cluster.dispatch import Cluster

        cluster = Cluster(database, start.topic)
        if job.options.workers == 1:
            start.options = replace(job.options, workers=cluster.slots or _SHARES_IF_UNKNOWN)
    workers = start.options.workers
    run_id = begin_run(database, start, tell)
    with showing_progress(database_url(), run_id):
        if job.cluster:
            return crawl_in_rounds(database, run_id, workers, partial(cluster.crawl, run_id)), run_id
        if workers > 1:
            in_children = partial(crawl_in_children, database, database_url(), run_id)
            return crawl_in_rounds(database, run_id, workers, in_children), run_id
        return crawl_share(database, run_id, 0, learned_topics()), run_id


@contextmanager
def _alone(topic: str) -> Iterator[None]:
    """The operating system frees the lock of a process that is killed."""
    try:
        lock = FileLock(home() / "locks" / f"nightly-{topic}.lock", blocking=False).acquire()
    except Timeout:
        raise OSError(f"another nightly run of {topic} is under way") from None
    with lock:
        yield


def _notice(report: Report) -> str:
    listed = [f"{change['kind']}: {change['url']}" for change in report.changes[:_CHANGES_IN_A_NOTICE]]
    return "\n".join([*summary_lines(report), *filter(None, [report.run.error]), *listed])


def _send(job: Job, title: str, body: str) -> None:
    if not notify(job.notify, title, body):
        tell("The notice could not be sent.")
