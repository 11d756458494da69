"""Nights on a web of strings, under any calendar. Only the network and Scrapy's engine are left out of a real run."""

from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import time_machine
from scrapy.http import Response
from scrapy.settings import Settings
from sqlalchemy import select, update
from twisted.python.failure import Failure

from crawler.context import Crawl
from crawler.download.failures import FetchFailed
from crawler.home import learned_topics
from crawler.items import Visit
from crawler.monitor.settle import refresh, refresh_stale
from crawler.options import CrawlOptions, Render
from crawler.runs.begin import begin_run, prepare
from crawler.runs.end import end_run
from crawler.runs.work import Ending
from crawler.spider import FormSpider
from storage.queries.changes import KINDS
from storage.schema import events
from storage.schema import offers as offers_table
from storage.schema import results as results_table
from storage.site_tables import site_rows

TOPIC = "ticketing"


@dataclass(frozen=True)
class Moved:
    to: str


def box(action="/search", hidden="", more="", method="get", hint="YYYY-MM-DD", origin="from"):
    return f"""<h2>Bus tickets</h2><form action="{action}" method="{method}">{hidden}
        <label>Leaving from <input name="{origin}"></label><label>Going to <input name="to"></label>
        <label>Travel date <input name="day" placeholder="{hint}"></label>{more}<button>Search buses</button></form>"""


def hidden(name, value):
    return f'<input type="hidden" name="{name}" value="{value}">'


def frame(url):
    return f'<iframe src="{url}" width="900" height="600"></iframe>'


def offer(url, words="Buy tickets"):
    return f'<p><a href="{url}">{words}</a></p>'


def page(body="<p>We are a family firm.</p>", title="Valley Lines"):
    menu = '<nav><a href="/">Home</a> <a href="/about">Our story</a> <a href="/fleet">The fleet</a></nav>'
    return f"<html><head><title>{title}</title></head><body>{menu}{body}</body></html>"


class Nights:
    """`web` maps a URL to its HTML, to Moved, to an error status or to FetchFailed. Any other gets `elsewhere`."""

    def __init__(self, database, web, seed_urls):
        self.database, self.web, self.seeds = database, web, list(seed_urls)
        self.elsewhere = 404
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)
        self.asked = []

    def add_seed(self, url):
        self.seeds.append(url)

    def night(self, days=1, killed_after=None, threshold=None):
        """Make a nightly run, and return the changes that it told."""
        self.now += timedelta(days=days, minutes=1)
        options = CrawlOptions(nightly=True, delay=0, render=Render.NEVER, threshold=threshold)
        with time_machine.travel(self.now):
            start = prepare(options, self.seeds, [], print)
            run_id = begin_run(self.database, start, print)
            with self._crawling(run_id) as crawl:
                is_finished = self._crawl(crawl, killed_after)
            if is_finished:
                self.report = end_run(self.database, run_id, start, Ending("finished"))
        return self._told(run_id)

    @contextmanager
    def _crawling(self, run_id):
        crawl = Crawl(self.database, run_id, 0, learned_topics())
        yield crawl
        crawl.close()

    def _crawl(self, crawl, killed_after):
        spider = FormSpider()
        spider.crawl, spider.settings = crawl, Settings()
        visits = refreshed_after = 0
        while visits != killed_after and not crawl.frontier.ending:
            if best := crawl.frontier.best_ready():
                host = best[1]
                crawl.frontier.start_visit(host)
                visit = crawl.open_visits[host.name] = Visit(host, host.best_page)
                self._answer(spider, spider.request_for(visit))
                crawl.reader.read(visit)
                crawl.end_visit(visit)
                visits += 1
            else:
                crawl.batch.commit()
                if visits > 2 * refreshed_after:  # a real run lists its findings now and then
                    refreshed_after = visits
                    with self.database.write() as connection:
                        refresh(connection, crawl.topic)
        return killed_after is None

    def _answer(self, spider, request):
        self.asked.append(request.url)
        answer = self.web.get(request.url, self.elsewhere)
        answer = answer() if callable(answer) else answer
        if isinstance(answer, FetchFailed):
            failure = Failure(answer)
            failure.request = request
            spider.parse_failure(failure)
        elif isinstance(answer, Moved):
            spider.parse(Response(request.url, 302, {"Location": answer.to}, request=request))
        elif isinstance(answer, int):
            spider.parse(Response(request.url, answer, request=request))
        else:
            headers = {"Content-Type": "text/html; charset=utf-8"}
            spider.parse(Response(request.url, 200, headers, answer.encode(errors="replace"), request=request))

    def rows(self):
        return {row.seed: row for row in self._rows(select(site_rows))}

    def rows_answered_one_by_one(self):
        for row in self.rows().values():
            with self.database.write() as connection:
                connection.execute(update(site_rows).filter_by(id=row.id).values(stale=True))
            refresh_stale(self.database)
        return self.rows()

    def _told(self, run_id):
        return sorted(
            (one.code, one.url, *one.seeds) for one in self.events() if one.run_id == run_id and one.kind in KINDS
        )

    def events(self):
        return self._rows(select(events).order_by(events.c.id))

    def results(self):
        return self._rows(select(results_table).order_by(results_table.c.id))

    def statuses(self):
        return {result.url: result.status for result in self.results()}

    def offers(self):
        current = self._rows(select(offers_table).where(offers_table.c.status != "gone", offers_table.c.result_id > 0))
        return sorted((one.seed, one.relation, one.vendor, one.url) for one in current)

    def _rows(self, query):
        with self.database.read() as connection:
            return connection.execute(query).all()
