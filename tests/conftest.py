import gc
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from storage.database import Database
from tests import forking, servers

# Its threads spin on cores that other tests need, and a fork is safe only without them.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# Each browser's driver would compile its scripts anew.
os.environ["NODE_COMPILE_CACHE"] = str(Path(__file__).parents[1] / ".pytest_cache" / "node")

gc.set_threshold(100_000, 10, 10)  # as the command does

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


@pytest.fixture(scope="session")
def forker():
    with forking.forker() as started:
        yield started


@pytest.fixture
def formscout(tmp_path, forker):
    """Run the real command, and check its exit status. With `options` of `subprocess.run`, Python starts afresh."""

    def run(*words, status=0, timeout=120, **options):
        words = list(map(str, words))
        if options:
            options |= {"capture_output": True, "encoding": "utf-8", "cwd": tmp_path, "timeout": timeout}
            done = subprocess.run([sys.executable, "-m", "formscout", *words], **options)
        else:
            done = forker.run(words, tmp_path, timeout)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def postgres_server():
    with servers.postgres() as url:
        yield url


def create_database(server, template="template1"):
    name = f"test_{uuid.uuid4().hex}"
    with pytest.importorskip("psycopg").connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{server}/{name}"


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty PostgreSQL database."""
    return create_database(postgres_server)


@pytest.fixture(scope="session")
def postgres_template(postgres_server):
    """The name of a migrated database. A copy of it is much cheaper than the migrations."""
    url = create_database(postgres_server)
    Database(url).close()
    return url.rpartition("/")[2]


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    file = tmp_path_factory.mktemp("template") / "formscout.db"
    Database(f"sqlite:///{file}").close()
    return file


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, home, monkeypatch):
    """Runs the test on both databases. Commands that it starts use the same one.

    It has no tables yet, unless the test also uses `database`.
    """
    if request.param == "sqlite":
        url = f"sqlite:///{home}/formscout.db"
    elif "database" in request.fixturenames:
        url = create_database(request.getfixturevalue("postgres_server"), request.getfixturevalue("postgres_template"))
    else:
        url = request.getfixturevalue("postgres_url")
    monkeypatch.setenv("FORMSCOUT_DB", url)
    return url


@pytest.fixture
def database(request, database_url):
    if database_url.startswith("sqlite"):
        yield request.getfixturevalue("sqlite")
    else:
        with closing(Database(database_url)) as opened:
            yield opened


@pytest.fixture
def sqlite(home, sqlite_template):
    """The default database, for tests whose subject is not the SQL."""
    file = home / "formscout.db"
    if not file.exists():
        home.mkdir(exist_ok=True)
        shutil.copy(sqlite_template, file)
    with closing(Database(f"sqlite:///{file}")) as opened:
        yield opened
