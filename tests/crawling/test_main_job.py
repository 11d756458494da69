import csv
import json
import os
import pty
from contextlib import suppress

import pytest

from tests.crawling.test_scrapy import scrapy
from tests.webs import BOOK, form, link, page


def test_a_crawl_finds_the_form_and_records_the_way_to_it(web, crawl, listed, sql, database_url):
    web.sites["bus.test"] = {"/": page(link("/about") + BOOK), "/book": page(form()), "/about": page()}
    web.sites["soup.test"] = {"/": page(title="Soups")}
    told = crawl().stderr
    [result] = listed("results")
    assert (result["url"], result["site"], result["status"]) == ("http://bus.test/book", "bus.test", "live")
    assert {role: field["name"] for role, field in result["fields"].items()} == {
        "origin": "fromCity",
        "destination": "toCity",
        "date": "day",
    }
    [(path, action)] = sql("SELECT CAST(path AS TEXT), action FROM results")
    assert [step["anchor"] for step in json.loads(path)] == ["", "Book bus tickets"]
    assert action == "http://bus.test/trips"
    assert "1 new form" in told and "formscout results" in told
    assert {hit.method for hit in web.hits} == {"GET"} and "/trips" not in web.paths("bus.test")


def test_scrapy_crawl_exports_each_match_once_and_as_text(web, tmp_path, found):
    header = page(form() + link("/tickets", "Buy bus tickets"), title="=1+1 Buses")
    web.sites["bus.test"] = {"/": header, "/tickets": header}
    done = scrapy("-a", "seeds=http://bus.test/", "-o", tmp_path / "out.csv", "-o", tmp_path / "out.jsonl")
    assert done.returncode == 0, done.stderr
    assert "WARNING" not in done.stderr and "ERROR" not in done.stderr and "elnet console" not in done.stderr
    [row] = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row["title"] == "'=1+1 Buses"
    assert json.loads((tmp_path / "out.jsonl").read_text())["url"] == "http://bus.test/"
    assert web.paths("bus.test") == ["/", "/tickets"] and found() == {"http://bus.test/": "live"}


def test_scrapys_own_limits_work(web, sql):
    web.sites["big.test"] = {"*": lambda hit: page(link(hit.path + "a") + link(hit.path + "b"))}
    assert scrapy("-a", "seeds=http://big.test/", "-s", "CLOSESPIDER_PAGECOUNT=5").returncode == 0
    assert len(web.hits) <= 6 and sql("SELECT reason FROM runs") == [("closespider_pagecount",)]


@pytest.mark.parametrize(("argument", "named"), [("seeds=./absent.txt", "absent.txt"), ("max_pages=many", "many")])
def test_scrapy_names_a_mistake_in_one_line(web, argument, named):
    done = scrapy("-a", argument)
    assert done.returncode and named in done.stderr.splitlines()[-1] and "Traceback" not in done.stderr


@pytest.mark.parametrize("words", [("--max-pages", 0), ("--max-time", "soon"), ("--topic", "none"), ("--delay", "nan")])
def test_a_mistaken_option_stops_the_crawl_before_it_starts(web, crawl, words):
    web.sites["bus.test"] = {"/": page(form())}
    assert len(crawl(*words, status=2).stderr.splitlines()) == 1 and not web.hits


def test_a_second_crawl_goes_on_from_the_remembered_seeds(web, crawl, formscout, found):
    for number in range(6):
        web.sites[f"bus{number}.test"] = {"/": page(BOOK), "/book": page(form())}
    assert "--max-pages" in crawl("--max-pages", 5).stderr and len(web.pages()) == 5
    formscout("crawl", "--delay", 0)
    assert len(found()) == 6 and len(web.pages()) == 12


def test_starter_seeds_are_used_only_until_the_user_names_some(web, formscout, crawl, found):
    told = formscout("crawl", "--delay", 0, status=1).stderr
    assert "No seed could be reached" in told and "formscout demo" in told
    assert len({hit.host for hit in web.hits}) > 24
    web.hits.clear()
    web.sites["bus.test"] = {"/": page(form())}
    crawl()
    assert {hit.host for hit in web.hits} == {"bus.test"} and found()


def test_a_bare_domain_is_tried_over_https_and_then_http(web, crawl, found):
    web.sites["bus.test"] = {"/": page(form())}
    crawl(seeds=["bus.test"])
    assert web.hits[0].method == "CONNECT" and found() == {"http://bus.test/": "live"}


def test_a_blocked_site_is_never_asked(web, crawl, formscout):
    web.sites["bus.test"] = {"/": page(form() + link("http://www.shy.test/", "Bus tickets"))}
    formscout("seeds", "block", "shy.test")
    crawl(seeds=["http://bus.test/", "http://shy.test/"])
    assert {hit.host for hit in web.hits} == {"bus.test"}


def test_a_terminal_shows_progress_and_finds_as_plain_text(web, crawl_words, start, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    web.sites["bus.test"] = {"/": page(form(), title="[red]Buses&#27;]0;x"), "*": page()}
    web.sites["slow.test"] = {"*": lambda hit: page(link(hit.path + "a"))}
    screen, terminal = pty.openpty()
    process = start(*crawl_words("--delay", 0.5, "--site-pages", 8), stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    assert process.wait() == 0
    assert b"new forms: 1" in shown and b"[red]Buses" in shown and b"\x1b]0;" not in shown
