"""What it costs to record and settle nights for a long list of seeds, half of which frame a page of one vendor."""

import resource
import time
from functools import partial
from tempfile import TemporaryDirectory

from crawler.changes.landmarks import Landmarks
from crawler.changes.recording import EvidenceRecorder, PageVisit, Reading
from crawler.changes.settle import settle
from crawler.results.reading import form_of
from storage.crawl.evidence import Lead

from benchmarks.testweb import shared_folder
from recognition.judge import judge
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from storage.crawl import runs
from storage.crawl.results import Form
from storage.database import Connection, Database
from storage.schema import now
from storage.seeds import Origin, add_seeds

SEEDS = [f"http://station{number}.test/" for number in range(20_000)]
TOPIC = "ticketing"
EMBED = "http://vendor.test/embed?station="
HTML = """<h2>Bus tickets</h2><form action="/search"><label>From <input name="from"></label>
    <label>To <input name="to"></label><label>Date <input name="day"></label><button>Search buses</button></form>"""
LANDMARKS = Landmarks("Station", list(range(8)), list(range(100)))


def record_night(connection: Connection, form: Form, night: int) -> None:
    """On the second night, one station in a hundred drops its frame."""
    recorder = EvidenceRecorder(TOPIC, "", True, SEEDS)
    for number, seed in enumerate(SEEDS):
        url, has_page = f"{EMBED}{number}", number % 2 == 0
        leads = [Lead(url, "frame")] if has_page and (night == 1 or number % 100) else []
        recorder.record(connection, PageVisit(seed, "ok", reading=Reading(LANDMARKS, leads)), now())
        if has_page:
            own = form | {"url": url, "outline": form["outline"] | {"fixed": {"station": str(number)}}}
            path = partial(list, [{"url": seed, "anchor": ""}, {"url": url, "anchor": ""}])
            recorder.record(connection, PageVisit(url, "ok", reading=Reading(LANDMARKS, [], [own]), path=path), now())


def main() -> None:
    page = parse_page(HTML, url=EMBED)
    verdict = judge(page, load_topic(TOPIC))
    form = form_of(EMBED, page, verdict, verdict.forms[0])
    with TemporaryDirectory() as folder, Database(f"sqlite:///{folder}/formscout.db").write() as connection:
        add_seeds(connection, TOPIC, Origin.USER, [{"url": url, "bare": False, "query": None} for url in SEEDS])
        for night in (1, 2):
            run_id, started = runs.create_run(connection, TOPIC, "nightly", {}, ""), time.process_time()
            record_night(connection, form, night)
            recorded = time.process_time()
            settle(connection, TOPIC, run_id, now())
            runs.close_run(connection, run_id, "finished", None)
            events = connection.exec_driver_sql(f"SELECT count(*) FROM events WHERE run_id = {run_id}").scalar()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            seconds = f"recording {recorded - started:.1f} s, settling {time.process_time() - recorded:.1f} s"
            print(f"night {night}: {seconds} of CPU, {events:,} events, peak {peak} MB")


if __name__ == "__main__":
    shared_folder(__doc__)
    main()
