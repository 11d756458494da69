"""What it costs to settle nights for a long list of seeds that all sell through one vendor."""

import resource
import time
from collections.abc import Iterator
from dataclasses import replace
from tempfile import TemporaryDirectory

from benchmarks.testweb import shared_folder
from crawler.monitor.saving import form_of
from crawler.monitor.settle import settle
from recognition.findings import FRAME, Lead, Promise, SeenForm
from recognition.judge import judge
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from storage.crawl import runs
from storage.crawl.observations import Observation, save_observations
from storage.database import Database
from storage.schema import now
from storage.seeds import Origin, add_seeds

SEEDS = [f"http://station{number}.test/" for number in range(10_000)]
TOPIC = load_topic("ticketing")
EMBED = "http://vendor.test/embed"
HTML = """<h2>Bus tickets</h2><form action="/search" method="{}"><label>From <input name="from"></label>
    <label>To <input name="to"></label><label>Date <input name="day"></label><button>Search buses</button></form>"""


def observations(method: str, is_shared: bool) -> Iterator[Observation]:
    """The seeds frame one page, or each a page of its own with its number in a hidden field."""
    page = parse_page(HTML.format(method), url=EMBED)
    verdict = judge(page, TOPIC)
    form, blank = verdict.forms[0], Observation("", "ok", now(), judged_with="alike", title="Station")
    for number, seed in enumerate(SEEDS):
        url = EMBED if is_shared else f"{EMBED}?station={number}"
        yield replace(blank, url=seed, leads=[Lead(url, FRAME, Promise.SALE, "Tickets")])
        if number == 0 or not is_shared:
            signature = form.signature._replace(values={"station": str(number)})
            details = [form_of(url, page, verdict, form)]
            yield replace(blank, url=url, forms=[SeenForm(signature, form.purpose)], details=details)


def play(is_shared: bool) -> None:
    with TemporaryDirectory() as folder, Database(f"sqlite:///{folder}/formscout.db").write() as connection:
        add_seeds(connection, TOPIC.name, Origin.USER, [{"url": url, "bare": False, "query": None} for url in SEEDS])
        for night, method in (("first night", "get"), ("quiet night", "get"), ("the form changes", "post")):
            run_id = runs.create_run(connection, TOPIC.name, "nightly", {}, "alike")
            save_observations(connection, TOPIC.name, list(observations(method, is_shared)))
            started = time.process_time()
            settle(connection, TOPIC, run_id)
            seconds = time.process_time() - started
            runs.close_run(connection, run_id, "finished", None)
            events = connection.exec_driver_sql(f"SELECT count(*) FROM events WHERE run_id = {run_id}").scalar()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print(f"  {night}: {seconds:.1f} s of CPU, {events:,} events, peak {peak} MB")


if __name__ == "__main__":
    shared_folder(__doc__)
    for shares_one_form in (True, False):
        print(f"{len(SEEDS):,} seeds with {'one shared form' if shares_one_form else 'a form each'}:")
        play(shares_one_form)
