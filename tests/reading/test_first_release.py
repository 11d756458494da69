"""Readers' data that release 0.1.0 made."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from crawler.pipelines.notices import notices_to_store
from formscout.digest import ranked_list
from formscout.digest.history_files import export_history, import_history
from recognition.page import parse_page
from storage.copying import copy_database
from storage.database import Database
from storage.reader.history import History, profile_names
from storage.reader.posts import record_items
from storage.schema import now
from tests.reading.first_release import DUMP, EXPORT, HOME_PAGE
from tests.reading.pages import LISTS

EVER = datetime(2000, 1, 1, tzinfo=UTC)


@pytest.fixture
def upgraded(tmp_path, database_url):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(DUMP.read_text(encoding="utf-8"))
    copy_database(f"sqlite:///{tmp_path}/old.db", database_url)
    with closing(Database(database_url)) as database:
        yield database


def test_visits_items_and_exports_open_whole(upgraded):
    exported = json.loads(EXPORT.read_text(encoding="utf-8"))
    assert json.loads(export_history(History(upgraded, "小梅"))) == exported | {"dislikes": [], "muted": []}
    assert import_history(History(upgraded, "copy"), EXPORT).added == 3
    assert profile_names(upgraded) == ["copy", "default", "小梅"]
    entries = ranked_list.digest(upgraded, "小梅", since=EVER)
    assert sorted(entry.id for entry in entries) == list(range(1, 10))
    assert (entries[0].title, entries[0].interest) == (LISTS["班次调整"][2], ("班次调整",))
    assert {entry.id for entry in entries if entry.opened} == {1, 2}


def test_an_unchanged_page_brings_no_notice_again(upgraded):
    notices = notices_to_store(parse_page(HOME_PAGE), "http://bus.test/")
    assert len(notices) == 9
    with upgraded.write() as connection:
        assert record_items(connection, "ticketing", "bus.test", "http://bus.test/", notices, now()) == 0
