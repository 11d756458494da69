"""A run from start to end, whichever command starts it."""

import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

from filelock import FileLock, Timeout

from crawler.home import database_url, locks
from crawler.options import CrawlOptions
from crawler.runs.begin import begin_run, prepare
from crawler.runs.end import Report, end_run
from crawler.runs.interrupts import hurry_on_signals
from crawler.runs.summary import summary_lines
from crawler.runs.warc_file import checked_archive
from crawler.runs.work import Ending
from storage.crawl import runs
from storage.crawl.liveness import Liveness, run_name
from storage.database import Database


class Run:
    """Making it checks and reads all that the user gave. Enter it, `begin`, crawl, and `end`."""

    def __init__(
        self, options: CrawlOptions, seeds: Sequence[str], searches: Sequence[str], tell: Callable[[str], None]
    ) -> None:
        # A shell's background job starts with SIGINT ignored. Scrapy heeds it anyway, so the workers' parent must.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        if options.warc is not None:
            options = replace(options, warc=checked_archive(options.warc))
        self.start = prepare(options, seeds, searches, tell)
        self._tell = tell
        self._liveness = Liveness(locks())
        self._held = ExitStack()

    def __enter__(self) -> Self:
        topic = self.start.topic.name
        if self.start.options.nightly:
            try:
                self._held.enter_context(FileLock(locks() / f"nightly-{topic}.lock", blocking=False))
            except Timeout:
                raise OSError(f"another nightly run of {topic} is under way") from None
        self.database = Database(database_url())
        self.database.hurry(self.start.options.max_time)
        hurry_on_signals(self.database)
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def begin(self, workers: int = 1) -> int:
        """Queue what is due, and give the run's id."""
        self.start.options = replace(self.start.options, workers=workers)
        self._id = begin_run(self.database, self.start, self._tell)
        with self.database.read() as connection:
            self._name = run_name(runs.get_run(connection, self._id))
        self._alive = self._liveness.hold(self._name)
        return self._id

    def end(self, ending: Ending) -> Report:
        report = end_run(self.database, self._id, self.start, ending)
        self._alive.release()
        self._liveness.forget(self._name)
        for line in summary_lines(report):
            self._tell(line)
        return report
