"""A database that release 0.1.0 made is upgraded whole, and its next night tells only what has changed."""

import json
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import MetaData, create_engine, text, update

from recognition.verdict import Signature
from storage.crawl.observations import ANY_CONTROLS
from storage.database import Database
from storage.migrations import migrate
from storage.reviews import reject_result
from storage.schema import observations, results
from tests.changes import first_release
from tests.changes.nights import Nights, box, offer, page
from tests.webs import serving

KEPT = {
    "results": "id, url, status, rejected, score",
    "events": "id, result_id, run_id, kind, url, detail",
    "reviews": "id, url, has_form",
}


@pytest.fixture
def old(database_url, home):
    return restore(first_release.DUMP, database_url, home)


def restore(dump, database_url, home):
    """Fill the database, and give the rows that must be kept."""
    home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home / "formscout.db")) as source:
        source.executescript(dump.read_text("utf-8"))
        if database_url.startswith("postgres"):
            copy_to_postgres(source, database_url)
        return {
            table: source.execute(f"SELECT {columns} FROM {table} ORDER BY id").fetchall()
            for table, columns in KEPT.items()
        }


def copy_to_postgres(source, url):
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        migrate(connection, source.execute("SELECT * FROM alembic_version").fetchone()[0])
        tables = MetaData()
        tables.reflect(connection)
        for table in (table.name for table in tables.sorted_tables if table.name != "alembic_version"):
            rows = source.execute(f"SELECT * FROM {table}")
            names = [column[0] for column in rows.description]
            with connection.connection.cursor().copy(f"COPY {table} ({', '.join(names)}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            if "id" in names and table != "workers":
                connection.execute(
                    text(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")
                )
    engine.dispose()


def test_ids_history_and_marks_are_kept_and_results_gain_details_without_an_event(
    old, database_url, formscout, monkeypatch
):
    def rows(query):
        with closing(Database(database_url)) as database, database.read() as connection:
            return [tuple(row) for row in connection.execute(text(query))]

    assert {table: rows(f"SELECT {columns} FROM {table} ORDER BY id") for table, columns in KEPT.items()} == old
    assert set(rows("SELECT code FROM events")) == {
        (code,) for code in ("found", "form_changed", "moved", "unreachable", "page_removed")
    }
    assert ("http://moved.test/", "http://moved.test/buy") in rows("SELECT seed, url FROM offers")

    with serving() as web:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://{web.address}")
        web.sites = first_release.sites(night=3)
        web.sites["later.test"]["/book"] = page(box("http://vendor.test/search"))
        formscout("nightly", "--delay=0", "--render=never")
    changes = map(json.loads, formscout("changes", "--format=jsonl").stdout.splitlines())
    assert [(one["detail"], one["seeds"]) for one in changes] == [
        ("action host: later.test → vendor.test", ["http://later.test/"])
    ]
    now = rows("SELECT id, url, status FROM forms ORDER BY id")
    assert now[:-1] == [
        (id, url, status.replace("unreachable", "live")) for id, url, status, wrong, _ in old["results"] if not wrong
    ]
    assert now[-1][1].startswith("http://group.test/"), "that release took two branches for one"
    assert rows("SELECT url FROM results WHERE description IS NULL AND NOT rejected") == [("http://gone.test/book",)]
    assert rows("SELECT seed, relation FROM offers WHERE url LIKE '%vendor%'") == [("http://station.test/", "frame")]
    assert rows("SELECT id, url, has_form FROM reviews WHERE has_form IS NOT NULL ORDER BY id") == [
        review for review in old["reviews"] if review[2] is not None
    ]
    assert rows("SELECT count(*) FROM reviews WHERE url LIKE '%doubtful%'") == [(2,)], "a marked form was asked again"


def as_that_release_left_it(nights):
    """Of a form it noted the fields with a role, and for a topic that was learned without any, only the action."""
    with nights.database.write() as connection:
        for result in nights.results():
            roles = {} if "roleless" in result.url else result.signature["roles"]
            signature = Signature(roles=roles, host=result.host)._asdict()
            connection.execute(update(results).filter_by(id=result.id).values(signature=signature))
        connection.execute(update(observations).values(judged_with="", controls=ANY_CONTROLS))


def test_a_form_that_was_hardly_described_is_not_taken_for_its_neighbour_and_keeps_its_mark(sqlite):
    login = """<form action="/login"><label>From <input name="user"></label>
        <label>Password <input type="password" name="word"></label><label>Date <input name="d"></label></form>"""
    stories = {
        "http://removed.test/": (box() + login, login),
        "http://roleless-removed.test/": (box() + login, login),
        "http://roleless-steady.test/": (login + box(), login + box()),
        "http://wrong-moves.test/": (box(), offer("/buy")),
        "http://wrong-is-sent-away.test/": (box(), box("http://other.test/find")),
    }
    nights = Nights(sqlite, {seed: page(story[0]) for seed, story in stories.items()}, stories)
    nights.night()
    as_that_release_left_it(nights)
    for result in nights.results():
        if "wrong" in result.url:
            reject_result(sqlite, result.id)
    nights.web = {seed: page(story[1]) for seed, story in stories.items()}
    nights.web["http://wrong-moves.test/buy"] = page(box())
    told = [sorted(seed for *_, seed in nights.night()) for _ in range(2)]
    assert told == [[], ["http://removed.test/", "http://roleless-removed.test/"]]
    assert [seed for seed, row in nights.rows().items() if row.sells != "none"] == ["http://roleless-steady.test/"]
