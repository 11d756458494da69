"""The project as a user of Scrapy knows it: its commands, settings and middlewares."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from scrapy.settings import Settings

from crawler.extensions.unsupported import check_settings
from recognition.errors import InputError
from tests.webs import BOOK, Reply, form, link, page, redirect, serving

PROJECT = Path(__file__).parents[2]
OWN_COMPONENTS = """
import os
from scrapy import Request
from scrapy.exceptions import DropItem, IgnoreRequest

class Mine:
    def process_request(self, request):
        request.headers["X-Mine"] = "1"
        if "//elsewhere." in request.url:
            request.meta["proxy"] = os.environ["OTHER_PROXY"]
            request.cookies = {"mine": "1"}
        if request.url == "http://ignored.test/":
            raise IgnoreRequest

    def process_response(self, request, response):
        if response.status == 401:
            return request.replace(method="POST", body="let me in")
        if response.status == 402:
            return Request(request.url + "?paid")
        return response

class Loses:
    def process_item(self, item):
        if "//lost." in item.url:
            raise DropItem("mine")
        return item

class Tells:
    def process_item(self, visit):
        if visit.page:
            print(visit.url, visit.outcome, visit.redirect, visit.response.status, visit.page.root.tag,
                  len(visit.sightings), visit.links, visit.notices, visit.observation.why)
        return visit
"""


def run_scrapy(*words):
    command = [sys.executable, "-m", "scrapy", *map(str, words), "-s", "DOWNLOAD_DELAY=0"]
    return subprocess.run(command, cwd=PROJECT, capture_output=True, encoding="utf-8", timeout=120)


def scrapy(*words):
    return run_scrapy("crawl", "ticketing", *words)


@pytest.fixture
def crawl_with_settings(web, tmp_path):
    def run(*words, **settings):
        (tmp_path / "seeds.txt").write_text("\n".join(f"http://{host}/" for host in web.sites))
        options = [word for name, value in settings.items() for word in ("-s", f"{name}={value}")]
        done = scrapy("-a", f"seeds={tmp_path / 'seeds.txt'}", *options, *words)
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_a_users_own_components_work_and_every_page_has_an_outcome(
    web, crawl_with_settings, tmp_path, monkeypatch, outcomes, found
):
    (tmp_path / "mine.py").write_text(OWN_COMPONENTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    web.sites = {
        "again.test": {"/": lambda hit: page(form()) if hit.method == "POST" else Reply("", 401)},
        "anew.test": {"/": Reply("", 402), "/?paid": page(form())},
        **{f"{name}.test": {"/": page(form())} for name in ("elsewhere", "ignored", "lost")},
    }
    with serving() as other:
        other.sites = web.sites
        monkeypatch.setenv("OTHER_PROXY", f"http://{other.address}")
        pipelines = '{"mine.Loses": 1, "mine.Tells": 190}'
        done = crawl_with_settings(DOWNLOADER_MIDDLEWARES='{"mine.Mine": 50}', ITEM_PIPELINES=pipelines)
    assert "http://again.test/ ok None 200 html 1 " in done.stdout
    assert set(found()) == {f"http://{name}.test/" for name in ("again", "anew", "elsewhere")}
    assert [outcomes()[f"http://{name}.test/"] for name in ("ignored", "lost")] == ["dropped"] * 2
    assert all(hit.headers["X-Mine"] == "1" and hit.host != "elsewhere.test" for hit in web.hits)
    assert [hit.headers["Cookie"] for hit in other.pages()] == ["mine=1"]
    assert "'formscout/forms': 3" in done.stderr and "'downloader/request_count'" in done.stderr


def test_the_usual_settings_act(web, crawl_with_settings, outcomes):
    web.sites = {
        "deep.test": {"/": Reply(page(BOOK), headers={"Set-Cookie": "a=1"}), "/book": page(link("/2", "Bus tickets"))},
        "teapot.test": {"/": Reply("", 418)},
        "busy.test": {"/": Reply("", 503)},
        "chain.test": {"*": lambda hit: redirect(hit.path + "a")},
    }
    crawl_with_settings(DEPTH_LIMIT=1, COOKIES_ENABLED=0, RETRY_TIMES=1, RETRY_HTTP_CODES=418, REDIRECT_MAX_TIMES=2)
    assert [len(web.paths(host)) for host in web.sites] == [2, 2, 1, 3]
    assert not any(hit.headers["Cookie"] for hit in web.hits) and outcomes()["http://teapot.test/"] == "http_418"


def test_the_http_cache_replays_a_crawl(web, crawl_with_settings, tmp_path, monkeypatch):
    web.sites["bus.test"] = {"/": page(BOOK), "/book": page(form())}
    for number in range(2):
        web.hits.clear()
        monkeypatch.setenv("FORMSCOUT_HOME", str(tmp_path / f"home{number}"))
        assert "1 new form" in crawl_with_settings(HTTPCACHE_ENABLED=1, HTTPCACHE_DIR=tmp_path / "cache").stderr
    assert not web.hits


def test_a_file_that_is_overwritten_keeps_the_earlier_results(web, crawl_with_settings, tmp_path):
    for name in ("first", "second"):
        web.sites[f"{name}.test"] = {"/": page(form())}
        crawl_with_settings("-O", tmp_path / "forms.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "forms.jsonl").read_text().splitlines()]
    assert sorted(row["site"] for row in rows) == ["first.test", "second.test"]
    assert rows[0].keys() == rows[1].keys() and rows[0]["fields"] == rows[1]["fields"]


def test_a_csv_feed_obeys_its_options_and_keeps_one_header(web, crawl_with_settings, tmp_path):
    own = {"encoding": "gbk", "fields": {"title": "Name"}, "item_export_kwargs": {"lineterminator": ";"}}
    feeds = {str(tmp_path / "own.csv"): {"format": "csv", **own}, str(tmp_path / "usual.csv"): {"format": "csv"}}
    for name in ("first", "second"):
        web.sites[f"{name}.test"] = {"/": page(form(), f"=汽车票{name}")}
        crawl_with_settings(FEEDS=json.dumps(feeds))
    assert (tmp_path / "own.csv").read_text("gbk") == "Name;'=汽车票first;'=汽车票second;"
    assert [line[:5] for line in (tmp_path / "usual.csv").read_text("utf-8").splitlines()] == [
        "\ufeffurl,",
        *["http:"] * 2,
    ]


def test_a_setting_that_cannot_work_stops_the_crawl_by_name(web):
    done = scrapy("-a", "seeds=http://bus.test/", "-s", "JOBDIR=job")
    assert done.returncode == 2 and "JOBDIR" in done.stderr.splitlines()[-1] and not web.hits


@pytest.mark.parametrize(
    ("name", "harmless", "refused"),
    [
        ("AUTOTHROTTLE_ENABLED", "False", "1"),
        ("CONCURRENT_REQUESTS_PER_DOMAIN", "1", "8"),
        ("RANDOMIZE_DOWNLOAD_DELAY", "0", "True"),
        ("DEPTH_PRIORITY", "0", "1"),
        ("TWISTED_REACTOR", Settings()["TWISTED_REACTOR"], "twisted.internet.selectreactor.SelectReactor"),
    ],
)
def test_only_a_value_that_cannot_be_honoured_is_refused(name, harmless, refused):
    settings = Settings()
    settings.setmodule("crawler.settings")
    settings.set(name, harmless, "cmdline")
    check_settings(settings)
    settings.set(name, refused, "cmdline")
    with pytest.raises(InputError, match=name):
        check_settings(settings)


def test_the_manuals_spider_and_the_shell_work_in_the_checkout(web, tmp_path):
    manual = (PROJECT / "docs/scrapy.md").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(manual.partition("```python\n")[2].partition("```")[0])
    web.sites["bus.example"] = {"/": redirect("/home"), "/home": page(BOOK), "/book": page(form())}
    done = run_scrapy("runspider", tmp_path / "mine.py", "-o", "-:jsonl")
    assert json.loads(done.stdout)["action"] == "http://bus.example/trips", done.stderr
    assert "Bus tickets" in run_scrapy("shell", "http://bus.example/book", "-c", "response.css('h2').get()").stdout
