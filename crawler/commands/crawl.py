"""`scrapy crawl`, with the run begun before the spider opens and ended after it has closed."""

import sys
from argparse import Namespace
from typing import Any

from scrapy.commands import crawl

from crawler.home import database_url, learned_topics
from crawler.options import CrawlOptions
from recognition.errors import InputError
from storage.errors import BadDatabaseUrl, StorageError


class Command(crawl.Command):
    def _run_crawler(self, spidercls: Any, opts: Namespace) -> None:
        try:
            self.exitcode = self._crawl(spidercls, dict(opts.spargs))
        except (InputError, StorageError, OSError) as error:
            _tell(f"formscout: {error}")
            self.exitcode = 2 if isinstance(error, InputError | BadDatabaseUrl) else 1

    def _crawl(self, name: str, arguments: dict[str, str]) -> int:
        from crawler.context import Crawl
        from crawler.runs.begin import begin_run, prepare
        from crawler.runs.end import end_run
        from crawler.runs.summary import summary_lines
        from crawler.runs.work import crawl_with
        from crawler.spider import FormSpider
        from storage.database import Database

        assert self.crawler_process and self.settings
        sources, searches = ([arguments.pop(key)] if key in arguments else [] for key in ("seeds", "search"))
        options = CrawlOptions.parse({"topic": name, "delay": self.settings["DOWNLOAD_DELAY"], **arguments})
        if options.workers > 1:
            raise InputError("several workers need `formscout crawl --workers`")
        start = prepare(options, sources, searches, _tell)
        database = Database(database_url())
        run_id = begin_run(database, start, _tell)
        whole_run = Crawl(database, run_id, 0, learned_topics())
        ending = crawl_with(self.crawler_process, self._create_crawler(FormSpider), whole_run)
        report = end_run(database, run_id, start, ending)
        for line in summary_lines(report):
            _tell(line)
        return int(report.failed)


def _tell(message: str) -> None:
    print("".join(letter if letter.isprintable() else " " for letter in message), file=sys.stderr)
