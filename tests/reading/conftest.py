import json
import sys
from itertools import count
from types import SimpleNamespace

import pytest

from formscout.cli import main
from storage.reader.posts import record_items
from storage.schema import now
from tests.querying.rows import add_run


@pytest.fixture
def post(database):
    """Store one item as a crawl would, and say whether it was new."""
    numbers = count(1)

    def run(title, path=("News",), site="bus.test", at=None, topic="ticketing", **others):
        item = {"title": title, "url": f"http://{site}/{next(numbers)}", "path": path, "kind": "notice", "date": None}
        item |= others
        with database.write() as connection:
            return bool(record_items(connection, topic, site, f"http://{site}/", [item], at or now()))

    return run


@pytest.fixture
def new_night(database):
    def run(topic="ticketing"):
        add_run(database, now(), "nightly", topic=topic)

    return run


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run a command as the `formscout` fixture does, but in this process, which spares its start-up."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["formscout", *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            main()
        stdout, stderr = capsys.readouterr()
        assert (ending.value.code or 0) == status, stderr
        return SimpleNamespace(stdout=stdout, stderr=stderr)

    return run


@pytest.fixture
def rows(command):
    return lambda *words: [json.loads(line) for line in command(*words, "--format=jsonl").stdout.splitlines()]
