"""A sheet of 50,000 stations: reading it, judging it, exporting it and its web page.

python -m benchmarks.sites [--shared PATH] [--seeds 50000] [--database URL]

The stations and their crawl are made up, so the shared folder is not read. A database that is given must be empty.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from multiprocessing import Process

from sqlalchemy import insert, select, update
from xlsxwriter import Workbook

from benchmarks.made_up_results import made_up_offer, made_up_result
from benchmarks.querying import REPEATS, cpu_seconds, run, server
from storage.crawl.observations import Observation, save_observations
from storage.database import Database
from storage.schema import now, offers, results, seeds
from storage.site_tables import site_rows

PAGES = [
    "/sites",
    "/sites?after=45000_1",
    "/sites?verdict=unreachable",
    "/sites?verdict=none&reason=nothing",
    "/sites?sells=vendor",
    "/sites?check=true",
    "/sites?where=地市=云岭市",
    "/sites?q=兰溪",
    "/sites?q=nowhere",
    "/sites?q=example",
    "/sites?vendor=vendor7.example",
    "/sites?sheet=stations.xlsx",
    "/api/sites",
    "/api/results?q=兰溪",
    "/api/results?q=汽车站",
]
TOWNS = "清江 松溪 云岭 海州 白沙 青山 临河 东平 南安 北川 金湖 桃源 柳林 梅县 兰溪 竹山"
PAGES_OF_A_SITE = 6


def write_sheet(path, count):
    towns = TOWNS.split()
    with Workbook(path, {"strings_to_urls": False, "constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["序号", "地市", "车站名称", "网址", "电话"])
        for number in range(1, count + 1):
            city, town = towns[number % 7], towns[number % len(towns)]
            cells = [number, f"{city}市", f"{town}第{number}汽车站", f"www.s{number}.example", f"0571-8{number:07}"]
            sheet.write_row(number, 0, cells)


def pretend_crawl(url):
    """Four sites in ten have a form, half of those through one of 100 vendors. One in ten is down."""
    chance, seen = random.Random(1), now()
    with Database(url).write() as connection:
        urls = list(connection.scalars(select(seeds.c.url)))
        for number, seed in enumerate(urls):
            outcome, paths = ("dns", [""]) if number % 10 == 9 else ("ok", ["", *range(1, PAGES_OF_A_SITE)])
            visits = [Observation(f"{seed}{path}", outcome, seen, judged_with="made up") for path in paths]
            save_observations(connection, "ticketing", visits, is_pending=False)
            if number % 10 < 4:
                result = made_up_result(number + 1, chance, seen) | {"status": "live", "rejected": False}
                result_id = connection.scalar(insert(results).returning(results.c.id), result)
                vendor = f"vendor{chance.randrange(100)}.example" if number % 2 else None
                connection.execute(insert(offers), made_up_offer(seed, result_id, seen, vendor))
        connection.execute(update(site_rows).values(stale=True))
        connection.exec_driver_sql("ANALYZE" if url.startswith("postgres") else "SELECT 1")


def apart(job, *arguments):
    """Run in a process of its own, since a child's peak memory starts at its parent's."""
    process = Process(target=job, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(1)


def report(what, *words):
    print("{:7.2f} {:6.2f} {:8.0f} ".format(*run(*words)), what, flush=True)


def report_pages():
    print("\nmedian ms  CPU ms")
    with server() as (client, pid):
        for page in PAGES:
            client.get(page).raise_for_status()
            used, times = cpu_seconds(pid), []
            for _ in range(REPEATS):
                start = time.perf_counter()
                client.get(page)
                times.append(time.perf_counter() - start)
            print(f"{1000 * statistics.median(times):9.0f} {1000 * (cpu_seconds(pid) - used) / REPEATS:7.0f} ", page)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared")
    parser.add_argument("--seeds", type=int, default=50_000)
    parser.add_argument("--database")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        url, sheet = options.database or f"sqlite:///{folder}/formscout.db", f"{folder}/stations.xlsx"
        os.environ.update(FORMSCOUT_HOME=folder, FORMSCOUT_DB=url, FORMSCOUT_TOKEN="")
        apart(write_sheet, sheet, options.seeds)
        print(f"{options.seeds:,} seeds in {url.partition(':')[0]}\n\nclock s  CPU s  peak MB")
        report("adding the sheet", "seeds", "add", sheet)
        report("giving it again", "seeds", "add", sheet)
        apart(pretend_crawl, url)
        report("working out every verdict", "sites", "--limit", "1")
        report("the first 20 rows", "sites", "--limit", "20")
        for by in ("sells", "vendor", "地市"):
            report(f"--by {by}", "sites", "--by", by)
        report("correcting a row", "correct", "www.s7.example", "--sells", "phone")
        report("undoing that", "correct", "www.s7.example", "--undo")
        for suffix in ("csv", "jsonl", "xlsx"):
            for rows in (options.seeds // 10, options.seeds):
                report(f"{rows:,} rows as {suffix}", "sites", "--limit", str(rows), "-o", f"{folder}/out.{suffix}")
        report_pages()


if __name__ == "__main__":
    main()
