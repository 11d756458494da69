"""What crawls of the test webs find, against what is there."""

import sys
from pathlib import Path
from typing import Any

from benchmarks.testweb import CRAWL, FORMSCOUT, Bench, fresh, shared_folder

SMALL = "ticketing --pages 8"


def report(name: str, bench: Bench, run: dict[str, Any]) -> None:
    found, wanted = bench.urls(), set(bench.truth()["targets"])
    print(f"{name}: {len(found & wanted)} of {len(wanted)} forms, {len(found - wanted)} false", end="; ")
    print(f"{run['forbidden_fetches']} forbidden fetches, {run['wall_s']:.0f} s, peak {run['peak_rss_mb']} MB")
    for url in sorted(found ^ wanted):
        print(f"  {'false' if url in found else 'missed'}: {url}")


def two_nights(shared: Path) -> None:
    with fresh(shared) as bench:
        report("ticketing, night 1", bench, bench.run(SMALL, CRAWL))
        told = set()
        for day in (1, 2):  # a loss is told on its second night
            later = f"{sys.executable} -P {Path(__file__).with_name('days_later.py')} {day}"
            run = bench.run(f"{SMALL} --night 2", CRAWL.replace(f"{FORMSCOUT} crawl", f"{later} nightly"))
            told |= {(change["kind"], change["url"]) for change in bench.rows("changes")}
        true = {(kind, url) for kind in ("new", "gone") for url in bench.truth()[kind]}
    print(
        f"nights 2 and 3: {len(told & true)} of {len(true)} changes, {len(told - true)} false; {run['fetches']} fetches"
    )
    for kind, url in sorted(told ^ true):
        print(f"  {'false' if (kind, url) in told else 'missed'}: {kind} {url}")


def killed(shared: Path) -> None:
    with fresh(shared) as bench:
        bench.run(f"{SMALL} --kill-after 700", CRAWL)
        before = {(hit["host"], hit["path"]) for hit in bench.requests() if hit["path"] != "/robots.txt"}
        report("killed and run again", bench, bench.run(SMALL, CRAWL))
        print(f"  {sum((hit['host'], hit['path']) in before for hit in bench.requests())} pages were fetched again")


def hard_webs(shared: Path) -> None:
    for world in ("faults", "scripted"):
        with fresh(shared) as bench:
            report(world, bench, bench.run(world, f"{FORMSCOUT} crawl --seeds {{seeds}}"))


if __name__ == "__main__":
    folder = shared_folder(__doc__)
    for check in (two_nights, killed, hard_webs):
        check(folder)
