"""Fetches until 80% of the forms are reached, on real sites with their real links."""

import math
import sys
from importlib import import_module
from pathlib import Path
from shutil import copytree
from statistics import median
from typing import Any

from benchmarks.testweb import CRAWL, FORMSCOUT, fresh, shared_folder

KINDS = ("login", "registration", "contact", "recovery")
RUNS = 3  # the order of replies differs from run to run
FORMSCOUT_PAGES, STOCK_PAGES = 600, 4000
FIGURE = "fetches_to_80_percent"


def focused_crawl(shared: Path, learned: Path, kind: str) -> dict[str, Any]:
    """Crawl with the topic in the data folder `learned`, and no link weights yet."""
    with fresh(shared) as bench:
        copytree(learned / "topics", bench.home / "topics")
        options = f"--topic {kind} --site-pages 500 --max-pages {FORMSCOUT_PAGES}"
        return bench.run(f"replay --kind {kind}", f"{CRAWL} {options}")


def main(shared: Path) -> None:
    sys.path += [str(shared / "score"), str(shared / "testweb")]
    scoring = import_module("topics")
    pages = scoring.labelled(import_module("corpus").unpack("pages"))
    rows = []
    for kind in KINDS:
        with fresh(shared) as bench:
            scoring.learn(FORMSCOUT, kind, pages, bench.home)
            focused = [focused_crawl(shared, bench.home, kind) for _ in range(RUNS)]
            stock = bench.stock(f"replay --kind {kind}", STOCK_PAGES)
        print(kind, "runs:", *(run[FIGURE] for run in focused), file=sys.stderr)
        fetches = median(run[FIGURE] or math.inf for run in focused)
        rows.append((kind, stock["targets"], fetches, stock[FIGURE] or math.inf))
    print("kind          forms  Formscout  stock")
    for kind, *figures in [*rows, ("in all", *(sum(column) for column in list(zip(*rows, strict=True))[1:]))]:
        print(f"{kind:12} {figures[0]:6} {figures[1]:10} {figures[2]:6}")


if __name__ == "__main__":
    main(shared_folder(__doc__))
