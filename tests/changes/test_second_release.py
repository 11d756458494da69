"""A database that release 0.2.0 made is upgraded whole, and its next nights tell only what has changed."""

import json
from contextlib import closing

from sqlalchemy import text

from storage.database import Database
from tests.changes import second_release
from tests.changes.nights import box, page
from tests.changes.test_first_release import KEPT, restore
from tests.crawling.conftest import pass_a_day
from tests.webs import serving


def test_all_is_kept_and_nothing_false_is_told(database_url, home, formscout, monkeypatch):
    def sql(query):
        with closing(Database(database_url)) as database, database.write() as connection:
            found = connection.execute(text(query))
            return [tuple(row) for row in found] if found.returns_rows else None

    def listed(command):
        return [json.loads(line) for line in formscout(command, "--format=jsonl").stdout.splitlines()]

    def answers(*hosts):
        rows = {row["seed"].split("/")[2].removesuffix(".test"): row for row in listed("sites")}
        return [(rows[host]["verdict"], rows[host]["reason"], rows[host]["sells"]) for host in hosts]

    old = restore(second_release.DUMP, database_url, home)
    assert {table: sql(f"SELECT {columns} FROM {table} ORDER BY id") for table, columns in KEPT.items()} == old
    assert answers("steady", "linking", "code", "counter", "lapsed", "dead") == [
        ("found", None, "web"),
        ("found", None, "vendor"),
        ("none", "qr_code", "messenger"),
        ("none", "nothing", "unknown"),
        ("none", "parked", "unknown"),
        ("unreachable", "http_404", "unknown"),
    ]
    told = []
    with serving() as web:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://{web.address}")
        web.sites = second_release.sites(night=3)
        web.sites["later.test"]["/book"] = page(box(origin="From"))
        for _ in range(3):
            formscout("nightly", "--delay=0", "--render=never")
            told += [(one["detail"], one["seeds"]) for one in listed("changes")]
            pass_a_day(sql)
    assert told == [("origin: from (text) → From (text)", ["http://later.test/"])]
    assert [sells for _, _, sells in answers("counter", "unread-vendor", "wrong")] == ["counter", "vendor", "none"]
    assert len(set(sql("SELECT form_id FROM site_forms WHERE seed LIKE '%merged%'"))) == 2
    assert sql("SELECT id FROM results WHERE rejected") == [(row[0],) for row in old["results"] if row[3]]
    assert sql("SELECT count(*) FROM reviews WHERE url LIKE '%doubtful%'") == [(2,)], "a marked form was asked again"
