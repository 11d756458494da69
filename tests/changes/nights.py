"""Nights played on a web of strings: real recognition, recording and settling, with no network and any calendar."""

from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache

from sqlalchemy import insert, select, update

from crawler.changes.recording import EvidenceRecorder, PageVisit
from crawler.changes.settle import settle
from crawler.links.words import LinkWords
from crawler.results.reading import Fetch, PageReader
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from recognition.verdict import Method
from storage.crawl import offers, results, runs
from storage.queries.changes import KINDS
from storage.schema import events, seeds
from storage.schema import offers as offers_table
from storage.schema import results as results_table
from storage.schema import runs as runs_table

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


def page(body="<p>Tickets are sold at the window.</p>", title="Valley Lines"):
    menu = '<nav><a href="/">Home</a> <a href="/about">Our story</a> <a href="/fleet">The fleet</a></nav>'
    return f"<html><head><title>{title}</title></head><body>{menu}{body}</body></html>"


@cache
def _topic():
    topic = load_topic(TOPIC)
    return topic, LinkWords(topic)


class Nights:
    """`web` maps a URL to its HTML, to Moved, or to an error status. Any other URL answers 404."""

    def __init__(self, database, web, seed_urls):
        self.database, self.web, self.seeds = database, web, []
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)
        self.marks = {}
        self._read_before = {}
        self._judged = {}
        for url in seed_urls:
            self.add_seed(url)

    def add_seed(self, url):
        self.seeds.append(url)
        with self.database.write() as connection:
            connection.execute(insert(seeds), {"topic": TOPIC, "url": url, "origin": "user", "added_at": self._tick()})

    def night(self, days=1, killed_after=None, threshold=None, shuffle=None):
        """Visit every seed, result and offer, and follow every lead. Return the changes that were told."""
        self.now += timedelta(days=days)
        topic, words = _topic()
        judged_with = f"threshold {threshold}"
        reader = PageReader(self.database, topic, Method.FULL, threshold, words, self.marks)
        recorder = EvidenceRecorder(TOPIC, judged_with, True, self.seeds)
        with self.database.write() as connection:
            run_id = runs.create_run(connection, TOPIC, "nightly", {}, judged_with)
            urls = sorted({*self.seeds, *results.result_urls(connection, TOPIC), *offers.route_urls(connection, TOPIC)})
        if shuffle:
            shuffle(urls)
        queue, visited, redirected_from = deque((url, []) for url in urls), set(), {}
        while queue:
            url, path = queue.popleft()
            if url in visited:
                continue
            if len(visited) == killed_after:
                return self._told(run_id)
            visited.add(url)
            path = [*path, {"url": url, "anchor": ""}]
            visit = self._visit(url, reader, judged_with, threshold, redirected_from.get(url))
            if visit.redirect:
                redirected_from[visit.redirect] = redirected_from.get(url, url)
            visit.path = path.copy
            with self.database.write() as connection:
                recorder.record(connection, visit, self._tick())
            onward = [lead.url for lead in visit.reading.leads] if visit.reading else filter(None, [visit.redirect])
            queue.extend((target, path) for target in onward)
        if killed_after is None:
            with self.database.write() as connection:
                settle(connection, TOPIC, run_id, self._tick())
                ending = {"ended_at": self._tick(), "reason": "finished"}
                connection.execute(update(runs_table).where(runs_table.c.id == run_id).values(ending))
        return self._told(run_id)

    def _visit(self, url, reader, judged_with, threshold, first_url):
        answer = self.web.get(url, 404)
        if isinstance(answer, Moved):
            return PageVisit(url, "redirect", answer.to)
        if isinstance(answer, int):
            return PageVisit(url, f"http_{answer}")
        parsed = parse_page(answer, url=url)
        key = url, answer, threshold, len(self.marks)
        if key not in self._judged:
            self._judged[key] = reader.judge(parsed, url)
        reading = reader.read(
            parsed, Fetch(url, True, url not in self.seeds, first_url=first_url), self._judged[key], judged_with
        )
        if isinstance(reading, str):
            return PageVisit(url, reading)
        before, now = self._read_before.get(url), (judged_with, self._judged[key].controls_checksum)
        self._read_before[url] = now
        if before is None:
            return PageVisit(url, "ok", reading=reading)
        return PageVisit(url, "ok", None, reading, True, before[0] != now[0], before[1] == now[1])

    def _tick(self):
        self.now += timedelta(milliseconds=1)
        return self.now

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
        current = self._rows(select(offers_table).where(offers_table.c.status != "gone"))
        return sorted((one.seed, one.relation, one.vendor, one.url) for one in current)

    def _rows(self, query):
        with self.database.read() as connection:
            return connection.execute(query).all()
