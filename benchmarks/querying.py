"""The lists, totals, exports and pages of a sheet of 5,000 and of 50,000 rows, at rest and while a crawl writes.

python -m benchmarks.querying [--rows N] [--database URL]

The sheet and its nights are made up, so the shared folder is not read. A database that is given must be empty.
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

COMMAND = [sys.executable, "-m", "formscout"]
REPEATS = 5
SIZES = (5_000, 50_000)
COMMANDS = [
    "sites --limit 20",
    "sites",
    "sites --vendor vendor7.example",
    *(f"sites --by {by}" for by in ("sells", "vendor", "地市")),
    "correct www.s7.example --sells phone",
    "correct www.s7.example --undo",
    "results 北京 --limit 20",
    "show 77",
    "changes",
    "runs",
    *(f"{rows} -o out.{suffix}" for rows in ("sites", "results") for suffix in ("csv", "jsonl", "xlsx")),
]
PAGES = [
    "/",
    "/",
    "/check",
    "/report.html",
    "/sites",
    "/sites?after=4500_1",
    "/sites?sells=vendor",
    "/sites?check=true",
    "/sites?where=地市=云岭市",
    "/sites?q=兰溪",
    "/sites?q=nowhere",
    "/sites?vendor=vendor7.example",
    "/sites/7",
    "/sites/vendors",
    "/results",
    "/results?sort=title",
    "/results?after=1_0.51",
    "/results?mode=bus&language=zh&topic=ticketing",
    "/results?q=北京",
    "/results?q=汽车站",
    "/results?q=book+bus+tickets+online",
    "/results?q=nowhere",
    "/results/77",
    "/changes",
    "/changes?since=1y&kind=back",
    "/runs",
    "/runs/1",
    "/review",
    "/api/sites",
    "/api/results?q=北京",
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
def writer(url, count):
    started, stop = Event(), Event()
    process = Process(target=make_up, args=("keep_writing", url, count, started, stop))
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


def run(*words, cwd=None):
    """Seconds by the clock, CPU seconds and peak megabytes of one command."""
    start = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *words], cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"formscout {' '.join(words)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def make_up(job, *arguments):
    """Only other processes import the project, since a child's peak memory starts at its parent's."""
    from benchmarks import made_up_results

    getattr(made_up_results, job)(*arguments)


def apart(*job):
    process = Process(target=make_up, args=job)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(1)


def measure(rows, folder, url):
    def report(command, remark=""):
        figures = run(*command.split(), cwd=folder)
        print("{:7.2f} {:6.2f} {:8.0f}  formscout".format(*figures), command, remark, flush=True)

    os.environ.update(FORMSCOUT_HOME=folder, FORMSCOUT_DB=url, FORMSCOUT_TOKEN="")
    print(f"\n{rows:,} rows in {url.partition(':')[0]}\n\nclock s  CPU s  peak MB")
    apart("write_sheet", f"{folder}/stations.xlsx", rows)
    report("seeds add stations.xlsx")
    report("seeds add stations.xlsx", "(again)")
    apart("pretend_nights", url)
    report("sites --limit 1", "(works out every answer)")
    for command in COMMANDS:
        report(command)
    with server() as (client, pid):
        at_rest = time_pages(client, pid)
        with writer(url, rows // 2):
            beside_writer = time_pages(client, pid)
    print("\nMilliseconds: least and median by the clock, and the web server's mean CPU (without PostgreSQL's own)")
    print(f"{'at rest':>18} {'a crawl writing':>18}")
    for page in PAGES:
        print(at_rest[page], beside_writer[page], "", page)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--database")
    options = parser.parse_args()
    if options.database and not options.rows:
        parser.error("--database takes one size: give --rows")
    for size in [options.rows] if options.rows else SIZES:
        with tempfile.TemporaryDirectory() as home:
            measure(size, home, options.database or f"sqlite:///{home}/formscout.db")
