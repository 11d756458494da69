import json
import threading
import time
import traceback
from contextlib import closing
from itertools import pairwise

import pytest

from crawler.home import database_url
from crawler.options import CrawlOptions
from crawler.runs.begin import begin_run, prepare
from crawler.seeds import search_services
from crawler.seeds.search_services import SearchError, provider_from_environment, search_seeds
from crawler.seeds.seed import Seed
from formscout.demo.proxy import serving
from formscout.demo.sample_web import documents
from recognition.errors import InputError
from storage.crawl.runs import get_run
from storage.database import Database

KEY = "bce-v3/ALTAK-madeup/0123456789abcdef"
QUERY = "公路客运 & 售票"


@pytest.fixture(autouse=True)
def no_pause(home, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_SEARCH_PAUSE", "0")


@pytest.fixture
def searxng(service, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_SEARXNG_URL", f"http://ann:sesame@{service.host}/searx/")
    return provider_from_environment()


@pytest.fixture
def qianfan(service, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_QIANFAN_KEY", KEY)
    monkeypatch.setenv("FORMSCOUT_QIANFAN_URL", f"http://{service.host}/v2/ai_search/web_search")
    return provider_from_environment()


def hits(numbers):
    return [{"url": f"http://site{number}.test/"} for number in numbers]


def test_searxng_is_paged_up_to_fifty_distinct_hits(service, searxng):
    service.answer = lambda request: (
        200,
        {"results": hits(range(at := 20 * int(request.query["pageno"]) - 20, at + 22))},
    )
    assert search_seeds(searxng, QUERY) == [Seed(hit["url"], query=QUERY) for hit in hits(range(50))]
    assert [request.query for request in service.requests] == [
        {"q": QUERY, "format": "json", "pageno": page, "language": "zh-CN"} for page in "123"
    ]
    assert service.requests[0].target.startswith("/searx/search?")
    assert service.requests[0].headers["Authorization"].startswith("Basic ")


@pytest.mark.parametrize("later", [(200, {"results": []}), (200, {"results": hits([1])}), (403, b"")])
def test_paging_ends_at_an_empty_repeated_or_refused_page(service, searxng, later):
    first = {"results": [*hits([1]), {"url": "javascript:x"}, {"url": None}, 7], "unresponsive_engines": [["a", "b"]]}
    service.answer = lambda request: (200, first) if request.query["pageno"] == "1" else later
    assert [seed.url for seed in search_seeds(searxng, QUERY)] == ["http://site1.test/"]
    assert len(service.requests) == 2


def test_no_hits_is_no_failure(service, searxng):
    service.answer = lambda _: (200, {"results": [], "unresponsive_engines": []})
    assert search_seeds(searxng, QUERY) == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((403, b""), "search.formats"),
        ((429, b""), "limiter"),
        ((502, b""), "status 502"),
        ((301, b""), "redirects"),
        ((200, b"<html>"), "not a list of hits"),
        ((200, b"[" * 100_000), "not a list of hits"),
        ((200, b" " * (8 * 2**20 + 1)), "larger than 8 MiB"),
        ((200, {"results": [], "unresponsive_engines": [["baidu", "CAPTCHA"]]}), "baidu.*CAPTCHA"),
    ],
)
def test_searxng_failures_name_their_cause(service, searxng, answer, message):
    service.answer = lambda _: answer
    with pytest.raises(SearchError, match=message):
        search_seeds(searxng, QUERY)


def test_a_silent_service_is_given_up(service, searxng, monkeypatch):
    monkeypatch.setattr(search_services, "MAX_SECONDS", 0.1)
    over = threading.Event()
    service.answer = lambda _: (over.wait(10), (200, b""))[1]
    with pytest.raises(SearchError, match="no full answer"):
        search_seeds(searxng, QUERY)
    over.set()


def test_searches_count_towards_the_runs_deadline(service, searxng):
    released = threading.Event()
    service.answer = lambda request: released.wait(30) and (200, {"results": []})
    told = []
    start = prepare(CrawlOptions(max_time=0.2), [], ["first", "second"], told.append)
    released.set()
    assert "first failed" in start.search_error
    assert "from second on are left out" in told[-1]
    with closing(Database(database_url())) as database:
        run_id = begin_run(database, start, lambda line: None)
        with database.read() as connection:
            assert get_run(connection, run_id).started_at == start.searched_at


def test_the_proxy_is_used_and_its_password_kept(service, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_SEARXNG_URL", "http://searx.test")
    monkeypatch.setenv("http_proxy", f"http://{service.host}")
    service.answer = lambda _: (200, {"results": []})
    search_seeds(provider_from_environment(), QUERY)
    assert service.requests[0].target.startswith("http://searx.test/search?")
    with service.__class__(("127.0.0.1", 0), None) as closed:
        monkeypatch.setenv("http_proxy", f"http://ann:sesame@127.0.0.1:{closed.server_port}")
    with pytest.raises(SearchError, match="proxy") as caught:
        search_seeds(provider_from_environment(), QUERY)
    assert "sesame" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(("query", "language"), [("高速バス 予約", "ja"), ("coach tickets", "en"), ("Fernbus", "all")])
def test_searxng_is_told_the_language_of_the_query(service, searxng, query, language):
    service.answer = lambda _: (200, {"results": []})
    search_seeds(searxng, query)
    assert service.requests[0].query["language"] == language


def test_queries_are_paced_and_a_busy_service_is_asked_again(service, qianfan, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_SEARCH_PAUSE", "0.05")
    found = 200, {"references": hits([1])}
    answers, times = [found, (200, {"code": "RATE_LIMIT_SEARCH_QPS"}), (503, b""), found], []
    service.answer = lambda _: (times.append(time.monotonic()), answers.pop(0))[1]
    provider = provider_from_environment()
    assert [len(search_seeds(provider, query)) for query in "ab"] == [1, 1]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.05


def test_a_service_that_keeps_refusing_is_left_alone(service, qianfan):
    service.answer = lambda _: (429, {"code": "QUOTA"})
    for message in ("QUOTA", "QUOTA", "not asked again"):
        with pytest.raises(SearchError, match=message):
            search_seeds(qianfan, QUERY)
    assert len(service.requests) == 8


def test_qianfan_is_asked_once_as_documented(service, qianfan):
    service.answer = lambda _: (200, {"references": hits(range(60))})
    assert len(search_seeds(qianfan, QUERY)) == 50
    (request,) = service.requests
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.json == {
        "messages": [{"role": "user", "content": QUERY}],
        "search_source": "baidu_search_v2",
        "resource_type_filter": [{"type": "web", "top_k": 50}],
    }


@pytest.mark.parametrize("reply", [{"references": []}, {"references": None}, {"request_id": "1"}])
def test_qianfan_without_hits(service, qianfan, reply):
    service.answer = lambda _: (200, reply)
    assert search_seeds(qianfan, QUERY) == []


@pytest.mark.parametrize("status", [200, 401])
def test_qianfan_errors_are_told_without_the_key(service, qianfan, status):
    service.answer = lambda _: (status, {"code": 216003, "message": f"bad key {KEY}"})
    with pytest.raises(SearchError, match="216003: bad key") as caught:
        search_seeds(qianfan, QUERY)
    assert "0123456789" not in f"{caught.value} {qianfan!r}"


def test_qianfan_counts_a_chinese_character_twice(service, qianfan):
    service.answer = lambda _: (200, {"references": []})
    search_seeds(qianfan, "票" * 36)
    with pytest.raises(InputError, match="73 units"):
        search_seeds(qianfan, "票" * 36 + "a")
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    "variables",
    [
        {"QIANFAN_URL": "http://a.test/"},
        {"QIANFAN_KEY": "sesame\nx"},
        {"SEARXNG_URL": "ann:sesame@a.test"},
        {"SEARXNG_URL": "http://a.test/", "QIANFAN_KEY": "sesame"},
    ],
)
def test_a_half_set_provider_is_a_mistake(monkeypatch, variables):
    assert provider_from_environment() is None
    for name, value in variables.items():
        monkeypatch.setenv(f"FORMSCOUT_{name}", value)
    with pytest.raises(InputError, match="FORMSCOUT_") as caught:
        provider_from_environment()
    assert "sesame" not in str(caught.value)


def test_a_crawl_remembers_the_query_and_not_the_key(service, qianfan, formscout, home, monkeypatch):
    service.answer = lambda _: (200, {"references": [{"url": "http://northline.example/book"}]})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(documents(1)) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        crawl = formscout("crawl", "--search", QUERY, "--delay=0", "--render=never")
    assert json.loads(formscout("results", "--format=jsonl").stdout)["query"] == QUERY
    assert "0123456789abcdef" not in crawl.stdout + crawl.stderr
    assert not any(b"0123456789abcdef" in path.read_bytes() for path in home.rglob("*") if path.is_file())
