import json
from itertools import count

import pytest

from recognition.urls import lasting_url
from storage.reader.items import record_items
from storage.schema import now
from tests.querying.rows import add_run


@pytest.fixture
def post(database):
    """Store one item as a crawl would, and say whether it was new."""
    numbers = count(1)

    def run(title, path=("News",), site="bus.test", at=None, topic="ticketing", **others):
        item = {"title": title, "url": f"http://{site}/{next(numbers)}", "path": path, "kind": "notice", "date": None}
        item |= others
        item["lasting_url"] = item["url"] and lasting_url(item["url"])
        with database.write() as connection:
            return bool(record_items(connection, topic, site, f"http://{site}/", [item], at or now()))

    return run


@pytest.fixture
def new_night(database):
    def run(topic="ticketing"):
        add_run(database, now(), "nightly", topic=topic)

    return run


@pytest.fixture
def rows(formscout):
    return lambda *words: [json.loads(line) for line in formscout(*words, "--format=jsonl").stdout.splitlines()]
