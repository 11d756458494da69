"""Pages a second beside the stock spider, and how the cost holds at scale."""

from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.testweb import CRAWL, FORMSCOUT, fresh, shared_folder
from storage.crawl import links
from storage.database import Database

FAST = f"{CRAWL} --site-pages 500"
REPEATS = 3


def ours(shared: Path, world: str, command: str) -> dict[str, Any]:
    with fresh(shared) as bench:
        return bench.run(world, command) | {"urls": bench.urls(), "requests": bench.requests()}


def times_as_fast(pairs: list[tuple[dict[str, Any], dict[str, Any]]], clock: str) -> str:
    ratios = [(one["fetches"] / one[clock]) / (other["fetches"] / other[clock]) for one, other in pairs]
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def against_stock(shared: Path) -> None:
    pairs = []
    for seed in range(1, REPEATS + 1):
        with fresh(shared) as bench:
            stock = bench.stock(f"ticketing --seed {seed}", 3000)
        pairs.append((ours(shared, f"ticketing --seed {seed}", f"{FAST} --max-pages 3000"), stock))
    print(f"Times the stock spider's pages a second: {times_as_fast(pairs, 'cpu_s')} by CPU")
    print(f"  {times_as_fast(pairs, 'wall_s')} by the clock")
    usual, large = pairs[0][0], ours(shared, "ticketing", f"{FAST} --max-pages 30000")
    for name, run in (("stock", pairs[0][1]), ("Formscout", usual), ("Formscout", large)):
        cost = 1000 * run["cpu_s"] / run["fetches"]
        print(f"  {name}, {run['fetches']:,} pages: {cost:.2f} ms of CPU a page, peak {run['peak_rss_mb']} MB")


def with_a_large_frontier(shared: Path) -> None:
    pairs = []
    for _ in range(REPEATS):
        with fresh(shared) as bench:
            fill_frontier(bench.home / "formscout.db", hosts=50_000, each=20)
            full = bench.run("ticketing", f"{FAST} --max-pages 3000")
        pairs.append((ours(shared, "ticketing", f"{FAST} --max-pages 3000"), full))
    print(f"Cost of a page with a million URLs waiting on 50,000 hosts: {times_as_fast(pairs, 'cpu_s')} times")


def fill_frontier(file: Path, hosts: int, each: int) -> None:
    """With links too dull to be taken, so that both runs fetch real pages."""
    with closing(Database(f"sqlite:///{file}")) as database, database.write() as connection:
        ids = links.register_hosts(
            connection, "ticketing", {f"www.idle{n}.test": f"idle{n}.test" for n in range(hosts)}
        )
        for host, host_id in ids.items():
            waiting = [links.Link(f"http://{host}/{n}", 1e-6, depth=2, prior=-9, words=" story ") for n in range(each)]
            links.add_links(connection, [(host_id, link) for link in waiting])


def politely(shared: Path) -> None:
    run = ours(shared, "ticketing --sites 1000 --latency 0.3", f"{FORMSCOUT} crawl --seeds {{seeds}} --max-pages 6000")
    rate, busy = run["fetches"] / run["wall_s"], run["cpu_s"] / run["wall_s"]
    print(f"Default politeness, 1,000 sites, 0.3 s latency: {rate:.0f} pages a second, CPU {busy:.0%} busy")
    print(f"  least gap on a host {run['least_gap_on_a_host_s']} s, peak {run['peak_rss_mb']} MB")


def with_two_workers(shared: Path) -> None:
    world = "ticketing --sites 800 --pages 8"
    pairs = [(ours(shared, world, f"{CRAWL} --workers 2"), ours(shared, world, CRAWL)) for _ in range(REPEATS)]
    same = all(two["urls"] == one["urls"] for two, one in pairs)
    print(f"Two workers against one: {times_as_fast(pairs, 'wall_s')} times; the same results: {same}")


if __name__ == "__main__":
    folder = shared_folder(__doc__)
    for measure in (against_stock, with_a_large_frontier, politely, with_two_workers):
        measure(folder)
