import os
import subprocess
import sys
import uuid

import pytest
from hypothesis import settings

from storage.database import Database
from tests import servers

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a data folder of its own, and none of the user's settings."""
    for name in list(os.environ):
        if name.startswith("FORMSCOUT_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FORMSCOUT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def formscout(tmp_path):
    """Run the real command, and check its exit status."""

    def run(*words, status=0, timeout=120, **options):
        command = [sys.executable, "-m", "formscout", *map(str, words)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=timeout, **options)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def postgres_server():
    with servers.postgres() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty PostgreSQL database."""
    psycopg = pytest.importorskip("psycopg")
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres_server}/{name}"


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, home, monkeypatch):
    """Runs the test on both databases. Commands that it starts use the same one."""
    url = f"sqlite:///{home}/formscout.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    monkeypatch.setenv("FORMSCOUT_DB", url)
    return url


@pytest.fixture
def database(database_url):
    opened = Database(database_url)
    yield opened
    opened.close()


@pytest.fixture
def sqlite(home):
    """The default database, for tests whose subject is not the SQL."""
    opened = Database(f"sqlite:///{home}/formscout.db")
    yield opened
    opened.close()
