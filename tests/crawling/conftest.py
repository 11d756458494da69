import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from sqlalchemy import text

from crawler.home import database_url
from storage.database import Database
from tests.webs import serving


@pytest.fixture
def web(home, monkeypatch):
    """Every request of the commands that a test starts goes here."""
    with serving() as served:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://{served.address}")
        yield served


@pytest.fixture
def crawl_words(web, tmp_path):
    def words(*options, command="crawl", seeds=None):
        (tmp_path / "seeds.txt").write_text("\n".join(seeds or [f"http://{host}/" for host in web.sites]))
        return [command, "--seeds", tmp_path / "seeds.txt", "--delay", 0, "--render", "never", *options]

    return words


@pytest.fixture
def crawl(formscout, crawl_words):
    """Crawl from the home page of each of the web's sites, or from `seeds`."""

    def run(*options, command="crawl", seeds=None, **others):
        return formscout(*crawl_words(*options, command=command, seeds=seeds), **others)

    return run


@pytest.fixture
def start():
    """Start a command without waiting for it."""
    started = []

    def run(*words, **options):
        command = [sys.executable, "-m", "formscout", *map(str, words)]
        options = {"stderr": subprocess.PIPE, **options}
        started.append(subprocess.Popen(command, encoding="utf-8", start_new_session=True, **options))
        return started[-1]

    yield run
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def sql():
    def run(statement):
        with closing(Database(database_url())) as database, database.write() as connection:
            result = connection.execute(text(statement))
            return [tuple(row) for row in result] if result.returns_rows else None

    return run


def pass_a_day(sql):
    """Make the next run count as another night."""
    for table in ("results", "offers"):
        sql(f"UPDATE {table} SET unreachable_on = NULL")


@pytest.fixture
def found(sql):
    """Each result's status by its URL."""
    return lambda: dict(sql("SELECT url, status FROM results"))


@pytest.fixture
def outcomes(sql):
    return lambda: dict(sql("SELECT url, outcome FROM pages WHERE outcome IS NOT NULL"))


@pytest.fixture
def listed(formscout):
    def run(*words):
        return [json.loads(line) for line in formscout(*words, "--format", "jsonl").stdout.splitlines()]

    return run
