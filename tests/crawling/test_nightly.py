import json
import threading
from functools import partial
from itertools import count

import pytest

from formscout import recognise
from tests.webs import BOOK, Reply, form, link, page, redirect

STAYS = {"/": page(BOOK), "/book": page(form())}


@pytest.fixture
def nightly(crawl):
    return partial(crawl, command="nightly")


@pytest.fixture
def changes(listed):
    return lambda: sorted((change["kind"], change["url"]) for change in listed("changes"))


def with_etag(html):
    tag = f'"{hash(html)}"'
    return lambda hit: Reply("", 304) if hit.headers["If-None-Match"] == tag else Reply(html, headers={"ETag": tag})


def test_a_night_reports_the_true_changes_and_no_others(web, crawl, nightly, changes, listed, sql, database_url):
    tokens = count()

    def restless(hit):
        token = next(tokens)
        hidden = f'<input type="hidden" name="token" value="{token}">'
        return page(f"<p>Offer {token}</p>" + form(action=f"/trips;jsessionid={token:032}", extra=hidden))

    web.sites = {f"{name}.test": dict(STAYS) for name in ("emptied", "removed", "renamed", "moved", "sent-on", "stub")}
    web.sites |= {"restless.test": {"/": restless}, "late.test": {"/": page()}}
    crawl()
    ids = dict(sql("SELECT site, id FROM results"))
    web.sites["emptied.test"]["/book"] = page("<h1>Sales have ended</h1>")
    del web.sites["removed.test"]["/book"]
    web.sites["renamed.test"]["/book"] = page(form(origin="leaving"))
    web.sites["moved.test"] = {"/": page(link("/buy", "Buy bus tickets")), "/buy": page(form())}
    web.sites["sent-on.test"] |= {"/book": redirect("/new", 301), "/new": page(form())}
    web.sites["stub.test"] |= {"/book": '<meta http-equiv="refresh" content="0;url=/new">', "/new": page(form())}
    web.sites["late.test"] = STAYS
    nightly()
    assert changes() == [
        ("changed", "http://renamed.test/book"),
        ("gone", "http://emptied.test/book"),
        ("gone", "http://removed.test/book"),
        ("new", "http://late.test/book"),
    ]
    assert "leaving" in next(change["detail"] for change in listed("changes") if change["kind"] == "changed")
    now = {site: (id, url) for site, id, url in sql("SELECT site, id, url FROM results WHERE status = 'live'")}
    for site, path in (("moved.test", "buy"), ("sent-on.test", "new"), ("stub.test", "new")):
        assert now[site] == (ids[site], f"http://{site}/{path}")
    web.sites["removed.test"] = STAYS
    nightly()
    assert changes() == [("back", "http://removed.test/book")]


def test_a_form_that_cannot_be_seen_is_unreachable_not_gone(web, crawl, nightly, changes, sql, found):
    obstacles = {
        "http_403": {"/book": Reply("No", 403)},
        "http_412": {"/book": Reply("No", 412)},
        "http_503": {"*": Reply("", 503), "/": None, "/book": Reply("", 503)},
        "empty": {"/book": Reply(b"")},
        "empty.shell": {"/book": page("")},
        "robots": {"/robots.txt": "User-agent: *\nDisallow: /"},
        "robots_unavailable": {"/robots.txt": Reply("", 500)},
        "captcha": {"/book": page("<p>Please verify that you are human.</p>", "One moment")},
        "captcha.zh": {"/book": page("<p>访问过于频繁，请输入验证码</p><input name=code>")},
        "maintenance": {"/book": page("<h1>系统维护中</h1>")},
        "maintenance.moved": {"/book": redirect("/sorry"), "/sorry": page("<h1>Down for maintenance</h1>")},
    }
    web.sites = {f"site{number}.test": dict(STAYS) for number in range(len(obstacles))}
    crawl()
    for site, obstacle in zip(web.sites.values(), obstacles.values(), strict=True):
        site |= obstacle
    nightly()
    rows = dict(sql("SELECT site, cause FROM results WHERE status = 'unreachable' AND unreachable_since IS NOT NULL"))
    assert [rows.get(site) for site in web.sites] == [name.split(".")[0] for name in obstacles]
    assert changes() == []
    web.sites = dict.fromkeys(web.sites, STAYS)
    nightly()
    assert changes() == [] and set(found().values()) == {"live"}


def test_thirty_nights_grow_the_database_by_their_changes_only(web, crawl, nightly, sql, found):
    nights = count()
    web.sites["steady.test"] = {"/": with_etag(page(BOOK)), "/book": with_etag(page(form()))}
    web.sites["restless.test"] = {"/": lambda hit: page(form(extra=f"<input type=hidden name=t value={next(nights)}>"))}
    web.sites["closed.test"], web.sites["blinks.test"] = dict(STAYS), dict(STAYS)
    crawl()
    web.sites["closed.test"]["/book"] = Reply("No", 403)
    sizes, statuses = [], []
    for night in range(1, 31):
        web.sites["blinks.test"]["/book"] = page(form()) if night == 13 or night > 25 else Reply("No", 403)
        nightly()
        statuses.append(found()["http://closed.test/book"])
        sizes.append([sql(f"SELECT count(*) FROM {table}") for table in ("pages", "results", "items", "link_weights")])
    assert statuses == ["unreachable"] * 13 + ["gone"] * 17
    assert sizes[0] == sizes[-1]
    history = dict(sql("SELECT kind, count(*) FROM events GROUP BY kind"))
    assert history == {"new": 4, "unreachable": 3, "reachable": 2, "gone": 1}


def test_validators_are_sent_unless_the_judge_has_changed(web, crawl, nightly, sql, found):
    web.sites["bus.test"] = {"/": with_etag(page(form()))}
    crawl()
    first = sql("SELECT last_seen FROM results")
    nightly()
    assert sql("SELECT last_seen FROM results") > first and found() == {"http://bus.test/": "live"}
    nightly("--threshold", 0.31)
    assert [bool(hit.headers["If-None-Match"]) for hit in web.pages()] == [False, True, False]


def test_results_and_seeds_are_rechecked_beyond_the_budget(web, crawl, nightly):
    web.sites = {f"bus{number}.test": STAYS for number in range(5)}
    crawl()
    web.hits.clear()
    nightly("--max-pages", 2, "--site-pages", 1)
    assert len(web.pages()) == 10


def test_other_pages_come_due_as_often_as_they_change(web, crawl, nightly, sql):
    edition = count()
    news = lambda hit: page(title=f"Edition {next(edition)}")  # noqa: E731
    web.sites["town.test"] = {"/": page(link("/news") + link("/history")), "/news": news, "/history": page()}
    crawl()
    nightly()
    assert sorted(web.paths("town.test")) == ["/", "/", "/history", "/news"]
    sql("UPDATE pages SET due_at = fetched_at")
    nightly()
    days = dict(sql("SELECT url, interval_days FROM pages"))
    assert days["http://town.test/history"] == 4 * days["http://town.test/news"]


def test_the_export_and_the_notice_follow_the_run(web, nightly, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    web.sites["bus.test"] = STAYS
    options = "--export", tmp_path / "forms.jsonl", "--notify", f"json://{web.address}/hook"
    seeds = ["http://bus.test/"]
    web.sites[web.address] = {"/hook": Reply("", headers={"Connection": "close"})}
    nightly(*options, seeds=seeds)
    assert json.loads((tmp_path / "forms.jsonl").read_text())["url"] == "http://bus.test/book"
    nightly(*options, seeds=seeds)
    assert web.paths(web.address) == ["/hook"]
    web.sites["bus.test"] = {"/robots.txt": Reply("", 500)}
    nightly(*options, seeds=seeds, status=1)
    assert web.paths(web.address) == ["/hook", "/hook"]


def test_nights_do_not_overlap_and_a_killed_one_leaves_no_lock(web, crawl_words, start, nightly, found):
    web.sites["bus.test"] = STAYS
    process = start(*crawl_words("--delay", 30, command="nightly"))
    web.wait_until(lambda: web.hits)
    assert "under way" in nightly(status=1).stderr
    process.kill()
    process.wait()
    nightly()
    assert found() == {"http://bus.test/book": "live"}


def test_a_search_gives_seeds_and_results_remember_it(web, formscout, sql, monkeypatch):
    hits = json.dumps({"results": [{"url": "http://bus.test/"}, {"url": f"http://{web.address}/inward"}]})
    web.sites = {"bus.test": STAYS, "search.test": {"*": Reply(hits, headers={"Content-Type": "application/json"})}}
    assert "FORMSCOUT_SEARXNG_URL" in formscout("crawl", "--search", "公路客运", status=2).stderr
    monkeypatch.setenv("FORMSCOUT_SEARXNG_URL", "http://search.test")
    monkeypatch.setenv("FORMSCOUT_SEARCH_PAUSE", "0")
    formscout("crawl", "--search", "公路客运", "--delay", 0)
    assert sql("SELECT url, query FROM results") == [("http://bus.test/book", "公路客运")]
    assert {hit.host for hit in web.hits} == set(web.sites)
    asked = len(web.paths("search.test"))
    formscout("nightly", "--delay", 0)
    assert len(web.paths("search.test")) >= asked + 5


def test_a_mark_outlasts_later_crawls(web, crawl, nightly, sql, found, listed):
    web.sites["bus.test"] = {"/": page(form())}
    just_above = "--threshold", recognise(page(form())).score + 0.0001
    crawl(*just_above)
    assert found() == {}
    sql("UPDATE reviews SET has_form = true")
    nightly(*just_above)
    nightly(*just_above)
    assert found() == {"http://bus.test/": "live"}


def test_a_killed_nights_changes_are_told_by_the_next(web, crawl, nightly, crawl_words, start, listed, sql):
    def tagged(html):
        tag = f'"{len(html)}"'
        return lambda hit: Reply("", 304) if hit.headers["If-None-Match"] == tag else Reply(html, headers={"ETag": tag})

    web.sites = {"gone.test": {"/": tagged(page(form()))}, "new.test": {"/": page()}, "slow.test": {"/": page()}}
    crawl()
    release = threading.Event()
    web.sites = {
        "gone.test": {"/": tagged(page())},
        "new.test": {"/": page(form())},
        "slow.test": {"/": lambda _: release.wait(60) and page()},
    }
    killed = start(*crawl_words(command="nightly"))
    web.wait_until(lambda: sql("SELECT url FROM pages WHERE matched") == [("http://new.test/",)])
    killed.kill()
    killed.wait()
    release.set()
    assert "1 new form, 1 gone" in nightly().stderr
    assert {(row["kind"], row["site"]) for row in listed("changes")} == {("gone", "gone.test"), ("new", "new.test")}
    nightly()
    assert not listed("changes")
