"""`scrapy crawl`, with the run begun before the spider opens and ended when it closes."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from scrapy.commands import crawl

from crawler.extensions.unsupported import check_settings
from crawler.home import learned_topics
from crawler.options import CrawlOptions
from recognition.errors import InputError
from storage.errors import BadDatabaseUrl, StorageError


class Command(crawl.Command):
    def run(self, args: list[str], opts: Namespace) -> None:
        assert self.crawler_process
        own_spiders = set(self.crawler_process.spider_loader.list()) - {CrawlOptions.topic}
        if len(args) != 1 or args[0] in own_spiders:
            super().run(args, opts)
            return
        with self._errors_in_one_line():
            self._crawl(args[0], dict(opts.spargs))

    def _crawl(self, topic: str, arguments: dict[str, str]) -> None:
        from crawler.context import Crawl
        from crawler.runs.run import Run
        from crawler.runs.work import Ending, crawl_with
        from crawler.spider import FormSpider

        def finish(ending: Ending) -> None:
            with self._errors_in_one_line():
                self.exitcode = int(run.end(ending).failed)

        process, settings = self.crawler_process, self.settings
        assert process and settings
        check_settings(settings)
        seeds, searches = ([arguments.pop(key)] if key in arguments else [] for key in ("seeds", "search"))
        options = CrawlOptions.parse({"topic": topic, "delay": settings["DOWNLOAD_DELAY"], **arguments})
        if options.workers > 1:
            raise InputError("several workers need `formscout crawl --workers`")
        with Run(options, seeds, searches, _tell) as run:
            whole_run = Crawl(run.database, run.begin(), 0, learned_topics(), settings.getint("DEPTH_LIMIT"))
            self.exitcode = 1  # until the run has ended
            crawl_with(process, process.create_crawler(FormSpider), whole_run, finish)

    @contextmanager
    def _errors_in_one_line(self) -> Iterator[None]:
        try:
            yield
        except (InputError, StorageError, OSError) as error:
            _tell(f"formscout: {error}")
            self.exitcode = 2 if isinstance(error, InputError | BadDatabaseUrl) else 1


def _tell(message: str) -> None:
    print("".join(letter if letter.isprintable() else " " for letter in message), file=sys.stderr)
