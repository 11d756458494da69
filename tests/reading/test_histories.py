import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from formscout.digest.history_files import export_history, import_history
from formscout.digest.stories import Reader
from recognition.errors import InputError
from storage.reader.history import History, profile_names
from storage.reader.posts import get_item

WHEN = datetime(2024, 5, 1, tzinfo=UTC)
READ, OTHER = "http://bus.test/1", "https://private.test/diary"
BROWSERS = {
    "History": ("urls (url, last_visit_time)", (WHEN.timestamp() + 11_644_473_600) * 10**6),
    "places.sqlite": ("moz_places (url, last_visit_date)", WHEN.timestamp() * 10**6),
}


def history(database, profile):
    return Reader.of(History(database, profile)).visits


@pytest.fixture
def bring(database, post, tmp_path):
    post("Student fares cut", ["Notices", "Fares"])
    post("Drivers wanted", ["Jobs"])

    def run(data, profile="default"):
        (tmp_path / "file").write_bytes(data)
        return import_history(History(database, profile), tmp_path / "file")

    return run


@pytest.mark.parametrize(
    "data",
    [
        f"{READ}\n{OTHER}\n".encode(),
        f"\ufeff# mine\r\n\r\n {READ} \r\n{OTHER}".encode(),
        f"{READ}\r\n{OTHER}\r\n".encode("utf-16"),
        f'title;url\n"Fares; cut";{READ}\nDiary;{OTHER}\n'.encode(),
        b"www.bus.test/1?utm_source=x\nprivate.test/diary",
    ],
)
def test_a_list_is_matched_against_the_items_once(database, bring, data):
    assert (bring(data), bring(data)) == ((2, 1, 1), (2, 1, 0))
    assert [(visit.path, visit.url) for visit in history(database, "default")] == [(("Notices", "Fares"), READ)]


@pytest.mark.parametrize("name", BROWSERS)
def test_the_history_of_a_running_browser_is_read_with_its_times(database, bring, tmp_path, name):
    table, time = BROWSERS[name]
    with closing(sqlite3.connect(tmp_path / name)) as browser:
        browser.executescript(f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; CREATE TABLE {table}")
        bookmark = "http://bus.test/2", None
        browser.executemany(f"INSERT INTO {table} VALUES (?, ?)", [(READ, int(time)), (OTHER, int(time)), bookmark])
        browser.commit()
        assert import_history(History(database, "default"), tmp_path / name) == (2, 1, 1)
    assert [visit.at for visit in history(database, "default")] == [WHEN]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no URLs"),
        (b"just some words", "no URLs"),
        (b"SQLite format 3\0" + b"x" * 2000, "damaged"),
        (b'{"visits": [', "not valid JSON"),
        (b'{"visits": [{"path": ["A"], "at": "2024-05-01"}, {"path": 3}]}', "not as"),
    ],
)
def test_a_bad_file_is_named_and_adds_nothing(database, bring, data, cause):
    with pytest.raises(InputError, match=cause):
        bring(data)
    assert profile_names(database) == []


def test_an_export_reads_back_whole(database, bring):
    for number in (1, 2):
        History(database, "default").mark(get_item(database, number))
    History(database, "default").mark(get_item(database, 2), disliked=True)
    History(database, "default").mute(["jobs.test"])
    exported = export_history(History(database, "default")).encode()
    assert (bring(exported, "copy").added, bring(exported, "copy").added) == (3, 0)
    assert history(database, "copy") == history(database, "default")
    assert list(Reader.of(History(database, "copy")).muted) == ["jobs.test"]


def test_forgetting_and_erasing_touch_nothing_else(database, bring):
    for profile in ("one", "two"):
        bring(b"http://bus.test/1\nhttp://bus.test/2", profile)
    assert History(database, "one").forget(["notices"]) == 1
    assert [node.path for node in Reader.of(History(database, "one")).interests.tree.walk()] == [("Jobs",)]
    History(database, "one").mute(["jobs.test"])
    assert History(database, "one").erase() == 1
    assert (profile_names(database), len(history(database, "two"))) == (["two"], 2)
