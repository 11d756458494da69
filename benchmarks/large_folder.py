"""Commands on a data folder of the usual size and of ten times that, starting from the format of release 0.1.0."""

import os
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.testweb import FORMSCOUT, shared_folder
from crawler.options import CrawlOptions, Render
from crawler.runs.begin import begin_run, prepare
from storage.crawl import runs
from storage.database import Database
from tests.changes.first_release import DUMP

PAGES_A_SITE = 50
MODEL = "steady.test"  # the release's site of which the others are copies


def rows_like(connection: sqlite3.Connection, table: str, condition: str, changes: list[dict]) -> None:
    """Add a copy of one row for each of `changes`."""
    model = dict(connection.execute(f"SELECT * FROM {table} WHERE {condition}").fetchone())
    statement = f"INSERT INTO {table} VALUES ({', '.join(f':{name}' for name in model)})"
    connection.executemany(statement, (model | change for change in changes))


def make_old_folder(file: Path, pages: int) -> None:
    """Every site is a seed, and every other has a result. A tenth of the pages are due."""
    hosts = {1000 + number: f"line{number}.test" for number in range(pages // PAGES_A_SITE)}
    found = {key: host for key, host in hosts.items() if key % 2}
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.executescript(DUMP.read_text("utf-8"))
        connection.row_factory = sqlite3.Row
        rows_like(connection, "seeds", f"url LIKE '%{MODEL}%'", [{"url": f"http://{h}/"} for h in hosts.values()])
        rows_like(connection, "sites", f"name = '{MODEL}'", [{"id": key, "name": h} for key, h in hosts.items()])
        copies = [{"id": key, "site_id": key, "name": h, "found": key in found} for key, h in hosts.items()]
        rows_like(connection, "hosts", f"name = '{MODEL}'", copies)
        copies = [
            {"id": key * PAGES_A_SITE + page, "host_id": key, "url": f"http://{host}/{page or ''}"}
            | {"depth": min(page, 1), "kind": "link" if page else "seed", "matched": page == 1 and key in found}
            | {"due_at": "2000-01-01 00:00:00" if page % 10 == 5 else "2999-01-01 00:00:00"}
            for key, host in hosts.items()
            for page in range(PAGES_A_SITE)
        ]
        rows_like(connection, "pages", f"url = 'http://{MODEL}/'", copies)
        places = {key: {"url": f"http://{host}/1"} for key, host in found.items()}
        copies = [place | {"id": key, "site": found[key], "host": found[key]} for key, place in places.items()]
        rows_like(connection, "results", f"host = '{MODEL}'", copies)
        rows_like(connection, "events", "id = 1", [at | {"id": key, "result_id": key} for key, at in places.items()])


def seconds_of(*words: str) -> float:
    before = os.times()
    subprocess.run([FORMSCOUT, *words], check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def measure(home: Path, pages: int) -> None:
    make_old_folder(home / "formscout.db", pages)
    print(f"{pages:,} pages on {pages // PAGES_A_SITE:,} sites, in CPU seconds")
    print(f"  migration, with a command's start: {seconds_of('runs'):.2f}")
    print(f"  first `sites`: {seconds_of('sites'):.2f}")
    with closing(Database(f"sqlite:///{home}/formscout.db")) as database:
        for night in ("first", "next"):
            start = prepare(CrawlOptions(nightly=True, render=Render.NEVER), [], [], print)
            started_at = time.process_time()
            run_id = begin_run(database, start, print)
            print(f"  start of the {night} night: {time.process_time() - started_at:.2f}")
        failed = [(f"http://line{number}.test/lost", f"line{number}.test", "dns") for number in range(pages // 10)]
        with database.write() as connection:
            runs.add_failures(connection, run_id, failed)
    print(f"  `runs --failures` with {len(failed):,}: {seconds_of('runs', '--failures'):.2f}")
    print(f"  `changes`: {seconds_of('changes'):.2f}")


if __name__ == "__main__":
    shared_folder(__doc__)
    for size in (20_000, 200_000):
        with TemporaryDirectory() as folder:
            os.environ["FORMSCOUT_HOME"] = folder
            measure(Path(folder), size)
