import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests import servers
from tests.webs import BOOK, form, link, page


@pytest.fixture
def broker(postgres_url, monkeypatch):
    pytest.importorskip("celery")
    with servers.Redis() as redis:
        monkeypatch.setenv("FORMSCOUT_DB", postgres_url)
        monkeypatch.setenv("FORMSCOUT_BROKER", redis.url)
        yield redis


@pytest.fixture
def start_worker(web, broker, start, tmp_path):
    def run(machine):
        own_disk = os.environ | {"FORMSCOUT_HOME": str(tmp_path / machine)}
        with (tmp_path / f"{machine}.log").open("w") as log:
            return start("worker", "--processes", 1, env=own_disk, stderr=log, stdout=subprocess.DEVNULL)

    return run


@contextmanager
def database_down(server, url):
    name = url.rpartition("/")[2]
    with pytest.importorskip("psycopg").connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
        yield
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


def test_a_run_survives_a_database_outage_a_killed_worker_and_a_restarted_broker(
    web, broker, start_worker, start, crawl_words, found, sql, postgres_server, postgres_url, tmp_path
):
    for number in range(12):
        steps = {f"/{step}": page(link(f"/{step + 1}")) for step in range(1, 20)}
        web.sites[f"bus{number}.test"] = steps | {"/": page(link("/1")), "/20": page(BOOK), "/book": page(form())}
    machines = ["home", "far", "further"]  # the first is the leader's, which therefore sees its death at once
    workers = [start_worker(machine) for machine in machines]
    run = start(*crawl_words("--cluster", "--workers", 3, "--delay", 0.4))
    web.wait_until(lambda: {hit.host for hit in web.pages()} == set(web.sites))
    with database_down(postgres_server, postgres_url):
        logs = [tmp_path / f"{machine}.log" for machine in machines]
        wait_until(lambda: all("formscout: cannot use the database" in log.read_text() for log in logs))
    fetched = len(web.pages())
    web.wait_until(lambda: {hit.host for hit in web.pages()[fetched:]} == set(web.sites))
    os.killpg(workers[0].pid, signal.SIGKILL)
    broker.restart()
    told = run.communicate(timeout=300)[1]
    assert run.returncode == 0, told
    assert found() == {f"http://{host}/book": "live" for host in web.sites}
    assert min(gap for host in web.sites for gap in web.gaps(host)) >= 0.4
    assert sql("SELECT reason FROM runs") == [("finished",)]


def test_workers_get_a_learned_topic_without_a_shared_disk(
    web, broker, start_worker, formscout, crawl, found, tmp_path
):
    def login(number):
        fields = (
            f'<label>User <input name="user{number}"></label><label>Password <input type="password" name="p"></label>'
        )
        return page(f"<h1>Log in</h1><form>{fields}<button>Log in</button></form>", f"Club {number}")

    (tmp_path / "examples").mkdir()
    for number in range(10):
        (tmp_path / "examples" / f"{number}.html").write_text(login(number))
    formscout("topic", "learn", "login", "--examples", "examples", "--keywords", "log in")
    web.sites = {"club.test": {"/": login(11)}, "bus.test": {"/": page(form())}}
    start_worker("far")
    crawl("--cluster", "--topic", "login", "--workers", 2)
    assert found() == {"http://club.test/": "live"}
    # Another Celery app on this Redis shares no key with the worker, and does not hear from it.
    keys = pytest.importorskip("redis").Redis.from_url(broker.url).keys()
    assert keys and all(key.startswith(b"formscout:") for key in keys)
    with pytest.importorskip("celery").Celery("other", broker=broker.url) as other:
        assert other.control.ping(timeout=0.5) == []


def test_a_cluster_that_is_not_set_up_is_named(web, crawl, monkeypatch, postgres_url):
    pytest.importorskip("celery")
    web.sites["bus.test"] = {}
    assert "FORMSCOUT_BROKER" in crawl("--cluster", status=2).stderr
    monkeypatch.setenv("FORMSCOUT_BROKER", f"redis://:hunter2/#@hunter2@127.0.0.1:{servers.free_port()}/0")
    assert "PostgreSQL" in crawl("--cluster", status=2).stderr
    monkeypatch.setenv("FORMSCOUT_DB", postgres_url)
    told = crawl("--cluster", status=1).stderr
    assert "cannot reach the broker" in told and "hunter2" not in told and "Traceback" not in told
