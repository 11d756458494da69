"""How long a digest takes, by command and by web page, and a history's import.

python -m benchmarks.digest [--shared PATH] [--database URL]

The items are made up, so the shared folder is not read. All of them are new, which is the slowest case.
A database that is given must be empty.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from benchmarks.querying import run, server
from storage.crawl.runs import create_run
from storage.database import Database
from storage.reader.history import History, ItemVisit
from storage.reader.posts import record_items
from storage.schema import now

SIZES = (10_000, 100_000)
ITEMS_A_SITE = 200
READERS = {"newcomer": 0, "reader": 50, "veteran": 5000}
WORDING = [
    (
        "通知公告 班次调整 票价信息 客运动态 失物招领 招标公告 行业新闻",
        "北京 上海 成都 西安 客运站 班车 停运 增开 调整 票价 春运 通知",
        "",
    ),
    (
        "News Timetables Fares Closures Jobs Offers Events",
        "route coach stop closed winter fares student night diverted",
        " ",
    ),
]


def made_up_item(site, number, chance):
    topics, words, space = WORDING[site % 2]
    block = random.Random(site * 10 + number % 10)  # a site has ten lists, some with names of their own
    path = block.sample(topics.split(), 2)
    if number % 10 < 4:
        path[1] = space.join([path[1], *block.sample(words.split(), 2)])
    return {
        "title": f"{space.join(chance.sample(words.split(), 6))} {site}-{number}",
        "url": f"https://line{site}.example/news/{number}",
        "path": path,
        "kind": "notice" if number % 3 else "content",
        "date": f"{now() - timedelta(days=number // 10):%Y-%m-%d}",
    }


def add_sites(database, sites, chance):
    with database.write() as connection:
        for site in sites:
            items = [made_up_item(site, number, chance) for number in range(ITEMS_A_SITE)]
            record_items(connection, "ticketing", f"line{site}.example", f"https://line{site}.example/", items, now())


def add_readers(database, chance):
    with database.write() as connection:
        create_run(connection, "ticketing", "nightly", {}, "made up for a benchmark")
    for profile, count in READERS.items():
        opened = [made_up_item(chance.randrange(500), chance.randrange(10), chance) for _ in range(count)]
        History(database, profile).add(
            ItemVisit(tuple(item["path"]), item["title"], None, now() - timedelta(hours=age))
            for age, item in enumerate(opened)
        )


def page_seconds(client, address):
    start = time.perf_counter()
    client.get(address).raise_for_status()
    return time.perf_counter() - start


def report(size, folder):
    print(f"\n{size:,} new items; the median of five\nclock s  CPU s")
    history = Path(folder, "history.txt")
    history.write_text("".join(f"https://line{n % 5000}.example/news/{n // 5000}\n" for n in range(size)))
    commands = [["runs"], *(["digest", "--profile", profile] for profile in READERS)]
    for words in commands:
        clock, cpu, _ = sorted(run(*words) for _ in range(5))[2]
        print(f"{clock:7.2f} {cpu:6.2f}  formscout {' '.join(words)}")
    clock, cpu, _ = run("interests", "import", history, "--profile", f"importer{size}")
    print(f"{clock:7.2f} {cpu:6.2f}  formscout interests import, {size:,} URLs, once")
    with server() as (client, _):
        for address in (f"/digest?profile={profile}" for profile in READERS):
            print(f"{statistics.median(page_seconds(client, address) for _ in range(5)):7.2f} {'':6}  {address}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared")
    parser.add_argument("--database")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        url = options.database or f"sqlite:///{folder}/formscout.db"
        os.environ.update(FORMSCOUT_HOME=folder, FORMSCOUT_DB=url, FORMSCOUT_TOKEN="")
        database, chance = Database(url), random.Random(1)
        add_readers(database, chance)
        print(f"Visits: {READERS}. `runs` shows what starting a command costs.")
        for stored, size in zip((0, *SIZES), SIZES, strict=False):
            add_sites(database, range(stored // ITEMS_A_SITE, size // ITEMS_A_SITE), chance)
            report(size, folder)


if __name__ == "__main__":
    main()
