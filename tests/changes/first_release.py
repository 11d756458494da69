"""The web on which release 0.1.0 made first_release.sql, and how it did.

python -m tests.changes.first_release /path/to/python/with/that/release
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.changes.nights import box, frame, hidden, offer, page
from tests.webs import Reply, serving

DUMP = Path(__file__).with_suffix(".sql")
SEEDS = [
    *(f"http://{name}.test/" for name in ("steady", "changed", "gone", "moved", "down", "box", "station", "later")),
    *(f"http://{name}.test/" for name in ("wrong", "doubtful-right", "doubtful-wrong")),
    *(f"http://group.test/st{number}/" for number in (1, 2)),
]
_TOWNS = ("/tickets/york", "/tickets/hull")
_DOUBTFUL = """<form action="/"><label>Departure <input name="a"></label><label>Destination <input name="b"></label>
    <button>Go</button></form>"""
_MARK = """
from crawler.home import database_url
from formscout.web.marking import mark
from storage.database import Database
from storage.queries.doubts import get_review
from storage.reviews import reject_result
database = Database(database_url())
with database.read() as connection:
    reviews = connection.exec_driver_sql("SELECT id, host FROM reviews WHERE host LIKE 'doubtful%'").all()
    wrong = connection.exec_driver_sql("SELECT id FROM results WHERE host = 'wrong.test'").scalar_one()
assert len(reviews) == 2
for number, host in reviews:
    mark(database, get_review(database, number), "right" in host)
reject_result(database, wrong)
"""


def sites(night):
    """Night 2 was that release's last."""
    selling = {"/": page(offer("/book")), "/book": page(box())}
    web = {f"{name}.test": dict(selling) for name in ("steady", "changed", "gone", "moved", "down", "later", "wrong")}
    web["steady.test"]["/book"] = lambda hit: (
        Reply("", 304) if hit.headers["If-None-Match"] else Reply(page(box()), headers={"ETag": '"1"'})
    )
    web["box.test"] = {path: page(box(path) + "".join(map(offer, _TOWNS))) for path in ("/", *_TOWNS)}
    web["station.test"] = {"/": page(frame("http://vendor.test/embed"))}
    web["vendor.test"] = {"/embed": page(box("/q"), "Vendor")}
    web["group.test"] = {f"/st{number}/": page(box(hidden=hidden("st", number))) for number in (1, 2)}
    web |= {f"doubtful-{mark}.test": {"/": page(_DOUBTFUL)} for mark in ("right", "wrong")}
    if night > 1:
        web["changed.test"]["/book"] = page(box(origin="start", method="post"))
        web["gone.test"]["/book"] = None
        web["moved.test"] = {"/": page(offer("/buy")), "/buy": page(box())}
    if night == 2:
        web["down.test"]["/book"] = Reply("No", 403)
    return web


def make_dump(python, seeds, sites, dump):
    with serving() as web, tempfile.TemporaryDirectory() as home:
        proxy = f"http://{web.address}"
        settings = {"PATH": os.environ["PATH"], "FORMSCOUT_HOME": home, "http_proxy": proxy, "https_proxy": proxy}
        night = ["-m", "formscout", "nightly", "--delay=0", "--render=never", *(f"--seeds={seed}" for seed in seeds)]
        for number, words in ((1, night), (1, ["-c", _MARK]), (2, night)):
            web.sites = sites(number)
            subprocess.run([python, *words], env=settings, cwd=home, check=True)
        with closing(sqlite3.connect(f"{home}/formscout.db")) as database:
            dump.write_text("\n".join(database.iterdump()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    make_dump(sys.argv[1], SEEDS, sites, DUMP)
