"""Lists, searches and exports on a large database, at rest and while a writer is at work.

python -m benchmarks.querying [--shared PATH] [--results 100000] [--database URL]

The results are made up, so the shared folder is not read. A database that is given must be empty, or one that this
benchmark filled before.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from multiprocessing import Event, Process

import httpx

from benchmarks.made_up_results import fill, keep_writing

COMMAND = [sys.executable, "-m", "formscout"]
REPEATS = 9
PAGES = [
    "/",
    "/?sort=title",
    "/?sort=site&reverse=true",
    "/?sort=first_seen&after=1_20270101T000000Z",
    "/?after=1_0.51",
    "/?mode=bus&language=zh&topic=ticketing",
    "/?site=line7.example",
    "/?q=北京",
    "/?q=tickets",
    "/?q=https&sort=title",
    "/?q=book+bus+tickets+online",
    "/?q=nowhere",
    "/?q=line777.example",
    "/?q=北京&sort=last_seen",
    "/?min_score=0.6&since=1y",
    "/results/77",
    "/changes",
    "/changes?since=1y&kind=back",
    "/changes?since=1y&topic=hotels",
    "/changes.atom",
    "/runs",
    "/runs/1",
    "/review",
    "/api/results?q=北京",
    "/api/changes",
    "/api/runs",
]


@contextmanager
def server():
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            with httpx.Client(base_url=process.stderr.readline().split()[2], trust_env=False, timeout=60) as client:
                yield client
        finally:
            process.terminate()


@contextmanager
def writer(url, count):
    started, stop = Event(), Event()
    process = Process(target=keep_writing, args=(url, count, started, stop))
    process.start()
    try:
        started.wait(60)
        yield
    finally:
        stop.set()
        process.join()


def time_pages(client):
    """Milliseconds by the clock. The pages take turns, so that a busy moment does not fall on one of them."""
    times = {page: [] for page in PAGES}
    for _ in range(REPEATS):
        for page in PAGES:
            start = time.perf_counter()
            client.get(page).raise_for_status()
            times[page].append(1000 * (time.perf_counter() - start))
    return times


def run(*words):
    """Seconds by the clock, CPU seconds and peak megabytes of one command."""
    start = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"formscout {' '.join(words)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def report_pages(url, count):
    with server() as client:
        at_rest = time_pages(client)
        with writer(url, count):
            busy = time_pages(client)
    print(" least  median  median while writing  (ms)")
    for page in PAGES:
        medians = statistics.median(at_rest[page]), statistics.median(busy[page])
        print(f"{min(at_rest[page]):6.0f} {medians[0]:7.0f} {medians[1]:21.0f}  {page}")


def report_commands(folder, count):
    commands = [["--help"], ["results", "北京", "--limit", "20"], ["show", "77"], ["changes"], ["runs"]]
    measured = [(words, sorted(run(*words) for _ in range(5))[2]) for words in commands]
    for suffix in ("csv", "jsonl", "xlsx"):
        for rows in (count // 10, count):
            words = ["results", "--status", "all", "--limit", str(rows), "--export"]
            measured.append(([*words, f"r.{suffix}"], run(*words, f"{folder}/r.{suffix}")))
    print("\nclock s  CPU s  peak MB")
    for words, (clock, cpu, memory) in measured:
        print(f"{clock:7.2f} {cpu:6.2f} {memory:8.0f}  formscout {' '.join(words)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared")
    parser.add_argument("--results", type=int, default=100_000)
    parser.add_argument("--database")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        url = options.database or f"sqlite:///{folder}/formscout.db"
        os.environ.update(FORMSCOUT_HOME=folder, FORMSCOUT_DB=url, FORMSCOUT_TOKEN="")
        # In a process of its own, since a child's peak memory starts at its parent's.
        filling = Process(target=fill, args=(url, options.results))
        filling.start()
        filling.join()
        if filling.exitcode:
            raise SystemExit(1)
        print(f"{options.results:,} results in {url.partition(':')[0]}\n")
        report_pages(url, options.results)
        report_commands(folder, options.results)


if __name__ == "__main__":
    main()
