"""Lists, searches and exports on a large database, at rest and while a writer is at work.

python -m benchmarks.querying [--shared PATH] [--results 100000] [--database URL] [--pages-only]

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
from pathlib import Path

import httpx

from benchmarks.made_up_results import fill, keep_writing

COMMAND = [sys.executable, "-m", "formscout"]
REPEATS = 9
CRAWL_PAUSE = 0.1  # between the writer's transactions: up to 500 results a second
PAGES = [
    "/results",
    "/results?sort=title",
    "/results?sort=site&reverse=true",
    "/results?sort=first_seen&after=1_20270101T000000Z",
    "/results?after=1_0.51",
    "/results?mode=bus&language=zh&topic=ticketing",
    "/results?site=line7.example",
    "/results?q=北京",
    "/results?q=tickets",
    "/results?q=https&sort=title",
    "/results?q=book+bus+tickets+online",
    "/results?q=nowhere",
    "/results?q=第777客运站",
    "/results?q=客运站",
    "/results?q=line777.example",
    "/results?q=北京&sort=last_seen",
    "/results?min_score=0.6&since=1y",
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
                yield client, process.pid
        finally:
            process.terminate()


@contextmanager
def writer(url, count, pause):
    started, stop = Event(), Event()
    process = Process(target=keep_writing, args=(url, count, pause, started, stop))
    process.start()
    try:
        started.wait(60)
        yield
    finally:
        stop.set()
        process.join()


def cpu_seconds(pid):
    """Linux only."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def time_pages(client, pid):
    """The pages take turns, so that a busy moment does not fall on one of them."""
    clock, cpu = {page: [] for page in PAGES}, dict.fromkeys(PAGES, 0)
    for _ in range(REPEATS):
        for page in PAGES:
            used, start = cpu_seconds(pid), time.perf_counter()
            client.get(page).raise_for_status()
            clock[page].append(1000 * (time.perf_counter() - start))
            cpu[page] += 1000 * (cpu_seconds(pid) - used) / REPEATS
    return {
        page: f"{min(times):8.0f} {statistics.median(times):4.0f} {cpu[page]:4.0f}" for page, times in clock.items()
    }


def run(*words):
    """Seconds by the clock, CPU seconds and peak megabytes of one command."""
    start = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"formscout {' '.join(words)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def report_pages(url, count):
    with server() as (client, pid):
        columns = [time_pages(client, pid)]
        for pause in (CRAWL_PAUSE, 0):
            with writer(url, count, pause):
                columns.append(time_pages(client, pid))
    print("Milliseconds: least and median by the clock, and the web server's mean CPU (without PostgreSQL's own)")
    print(f"{'at rest':>18} {'a crawl writing':>18} {'writing flat out':>18}")
    for page in PAGES:
        print(*(column[page] for column in columns), "", page)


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
    parser.add_argument("--pages-only", action="store_true")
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
        if not options.pages_only:
            report_commands(folder, options.results)


if __name__ == "__main__":
    main()
