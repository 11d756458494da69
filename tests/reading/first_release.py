"""How release 0.1.0 made first_release.sql: a crawl of one station, and two readers' visits.

python -m tests.reading.first_release /path/to/python/with/that/release
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.reading.pages import portal
from tests.webs import BOOK, form, page, serving

DUMP = Path(__file__).with_suffix(".sql")
EXPORT = Path(__file__).with_suffix(".json")  # of the reader 小梅
HOME_PAGE = portal().replace("<body>", f"<body>{BOOK}").replace('.html">', '.html?utm_source=home&id=7">', 2)
_COMMANDS = [
    "crawl --seeds=http://bus.test/ --delay=0 --render=never",
    "interests add 1 2 Notices/Fares --profile=小梅",
    "interests add 7",
    "interests export --profile=小梅",
]


def make_dump(python):
    with serving() as web, tempfile.TemporaryDirectory() as home:
        web.sites["bus.test"] = {"/": HOME_PAGE, "/book": page(form())}
        settings = {"PATH": os.environ["PATH"], "FORMSCOUT_HOME": home, "http_proxy": f"http://{web.address}"}
        settings["https_proxy"] = settings["http_proxy"]
        for words in _COMMANDS:
            printed = subprocess.check_output([python, "-m", "formscout", *words.split()], env=settings, cwd=home)
        EXPORT.write_bytes(printed)
        with closing(sqlite3.connect(f"{home}/formscout.db")) as database:
            DUMP.write_text("\n".join(database.iterdump()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    make_dump(sys.argv[1])
