import os
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from functools import partial

import pytest

from tests.webs import BOOK, form, link, page

SITES = 20


@pytest.fixture
def many_sites(web):
    """Each has eight pages before its form is linked to, and links to the next site."""
    for number in range(SITES):
        site = {f"/{step}": page(link(f"/{step + 1}")) for step in range(1, 6)}
        site["/"] = page(link("/1") + link(f"http://bus{(number + 1) % SITES}.test/"))
        web.sites[f"bus{number}.test"] = site | {"/6": page(BOOK), "/book": page(form())}
    return {f"http://{host}/book": "live" for host in web.sites}


def repeats(web):
    return len(web.pages()) - len({(hit.host, hit.path) for hit in web.pages()})


@pytest.mark.parametrize(
    ("database_url", "workers"), [("sqlite", 1), ("sqlite", 2), ("postgresql", 2)], indirect=["database_url"]
)
def test_a_killed_crawl_goes_on_at_once(web, many_sites, crawl_words, crawl, start, found, database_url, workers):
    web.latency = 0.02
    for pages in (40, 100):
        process = start(*crawl_words("--workers", workers))
        web.wait_for(pages)
        process.kill()
        process.communicate()  # until its workers have gone too
    crawl("--workers", workers)
    assert found() == many_sites and repeats(web) <= 2 * 2 * SITES


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_does_not_wait_for_slow_replies(web, many_sites, crawl_words, start, sql, workers):
    as_a_background_job = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    process = start(*crawl_words("--workers", workers), preexec_fn=as_a_background_job)
    web.wait_for(30)
    web.latency = 18
    os.killpg(process.pid, signal.SIGINT)
    told = process.communicate(timeout=15)[1]
    assert process.returncode == 130 and "Interrupted" in told and "Traceback" not in told
    assert sql("SELECT reason FROM runs") == [("interrupted",)] and sql("SELECT * FROM workers") == []


WHILE_FORKING = "os.register_at_fork(after_in_parent=ctrl_c)"
WHILE_SCRAPY_STARTS = """
from scrapy.crawler import AsyncCrawlerProcess as Process
start = Process.start
Process.start = lambda process: (ctrl_c(), start(process))
"""


@pytest.mark.parametrize(
    ("moment", "workers"),
    [(WHILE_FORKING, 2), (WHILE_SCRAPY_STARTS, 1), (WHILE_SCRAPY_STARTS, 2)],
    ids=["forking", "starting alone", "starting as a worker"],
)
def test_ctrl_c_during_the_start_ends_the_run_too(web, many_sites, crawl_words, sql, moment, workers):
    program = f"""
import contextlib, os, signal
from formscout.cli import main

def ctrl_c():
    with contextlib.suppress(FileExistsError):  # once, whichever process comes first
        os.mkdir(os.environ["FORMSCOUT_HOME"] + "/pressed")
        os.killpg(0, signal.SIGINT)

{moment}
main()
"""
    web.latency = 60
    command = [sys.executable, "-c", program, *map(str, crawl_words("--workers", workers))]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True, timeout=45)
    assert done.returncode == 130 and "Interrupted" in done.stderr and "Traceback" not in done.stderr
    assert sql("SELECT reason FROM runs") == [("interrupted",)] and sql("SELECT * FROM workers") == []


def test_two_crawls_never_fetch_the_same_page(web, many_sites, crawl_words, start, found, listed, database_url):
    web.latency = 0.05
    words = crawl_words()
    processes = [start(*words), start(*words)]
    web.wait_for(50)
    assert listed("runs")
    assert [process.wait(120) for process in processes] == [0, 0]
    assert found() == many_sites and repeats(web) == 0


def test_workers_are_one_run_with_one_budget_and_keep_the_delay(web, many_sites, crawl, found, sql, database_url):
    crawl("--workers", 3, "--max-pages", 100, "--delay", 0.2)
    assert sql("SELECT fetches, reason FROM runs") == [(100, "max_pages")]
    assert sum(hit.path != "/robots.txt" for hit in web.hits) == 100
    crawl("--workers", 3, "--delay", 0.2)
    assert found() == many_sites and repeats(web) == 0
    assert min(gap for host in web.sites for gap in web.gaps(host)) >= 0.2


def test_links_cross_from_one_workers_sites_to_anothers(web, crawl, found):
    for number in range(8):
        web.sites[f"bus{number}.test"] = {"/": page(form() + link(f"http://bus{number + 1}.test/", "Partner"))}
    crawl("--workers", 3, seeds=["http://bus0.test/"])
    assert len(found()) == 8 and max(Counter((hit.host, hit.path) for hit in web.hits).values()) == 1


def test_a_full_disk_stops_the_run_and_keeps_what_was_committed(web, many_sites, crawl, found, sql):
    crawl("--max-pages", 70)

    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    told = crawl(status=1, preexec_fn=small_disk).stderr
    assert "cannot use the database" in told and "Traceback" not in told
    assert sql("SELECT count(*) FROM pages WHERE outcome IS NOT NULL")[0][0] >= 70
    crawl()
    assert found() == many_sites


def test_a_deleted_database_stops_the_run(web, many_sites, crawl_words, start, home):
    process = start(*crawl_words("--delay", 1))
    web.wait_for(30)
    (home / "formscout.db").unlink()
    told = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "cannot use the database" in told and "Traceback" not in told


def test_a_lost_server_stops_the_run(web, many_sites, crawl_words, start, postgres_url, postgres_server, monkeypatch):
    psycopg = pytest.importorskip("psycopg")
    monkeypatch.setenv("FORMSCOUT_DB", postgres_url)
    process = start(*crawl_words("--delay", 1))
    web.wait_for(30)
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {postgres_url.rpartition('/')[2]} WITH (FORCE)")
    told = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "cannot use the database" in told and "Traceback" not in told


@pytest.mark.parametrize("workers", [1, 2])
def test_a_locked_database_does_not_keep_a_crawl_from_ending(web, many_sites, crawl_words, start, sqlite, workers):
    web.latency = 0.5
    processes = [start(*crawl_words("--workers", workers))]
    web.wait_for(1)
    with sqlite.write():
        time.sleep(1.5)  # until its heartbeat waits for the lock
        processes[0].terminate()
        if workers == 1:
            processes.append(start(*crawl_words("--max-time", 0.1)))
        for process in processes:
            told = process.communicate(timeout=35)[1]  # less than its usual patience
            assert process.returncode == 1 and "locked by another program" in told and "Traceback" not in told
