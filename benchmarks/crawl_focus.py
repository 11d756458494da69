"""Fetches until 80% of the forms are reached, on real sites with their real links."""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks.testweb import CRAWL, FORMSCOUT, fresh, shared_folder

KINDS = ("login", "registration", "contact", "recovery")
FIGURE = "fetches_to_80_percent"


def main(shared: Path) -> None:
    sys.path += [str(shared / "score"), str(shared / "testweb")]
    scoring = import_module("topics")
    pages = scoring.labelled(import_module("corpus").unpack("pages"))
    rows = []
    for kind in KINDS:
        with fresh(shared) as bench:
            scoring.learn(FORMSCOUT, kind, pages, bench.home)
            focused = bench.run(f"replay --kind {kind}", f"{CRAWL} --topic {kind} --site-pages 500")
            stock = bench.stock(f"replay --kind {kind}", 10_000)
        rows.append((kind, focused["targets"], focused[FIGURE], stock[FIGURE]))
    print("kind          forms  Formscout  stock")
    for kind, *figures in [*rows, ("in all", *(sum(column) for column in list(zip(*rows, strict=True))[1:]))]:
        print(f"{kind:12} {figures[0]:6} {figures[1]:10} {figures[2]:6}")


if __name__ == "__main__":
    main(shared_folder(__doc__))
