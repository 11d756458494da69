import json
import threading
from functools import partial
from itertools import count
from urllib.parse import unquote_plus

import pytest

from formscout import recognise
from formscout.web.marking import mark
from storage.reviews import get_review
from tests.crawling.conftest import pass_a_day
from tests.webs import BOOK, Reply, form, link, page, redirect

STAYS = {"/": page(BOOK), "/book": page(form())}


@pytest.fixture
def nightly(crawl):
    return partial(crawl, command="nightly")


@pytest.fixture
def changes(listed):
    return lambda: sorted((change["kind"], change["url"], *change["seeds"]) for change in listed("changes"))


def with_etag(html):
    tag = f'"{hash(html)}"'
    return lambda hit: Reply("", 304) if hit.headers["If-None-Match"] == tag else Reply(html, headers={"ETag": tag})


OBSTACLES = {
    "http_403": {"/book": Reply("No", 403)},
    "http_412": {"/book": Reply("No", 412)},
    "empty": {"/book": Reply(b"")},
    "empty.shell": {"/book": page("")},
    "robots": {"/robots.txt": "User-agent: *\nDisallow: /"},
    "robots_unavailable": {"/robots.txt": Reply("", 500)},
    "http_503": {"/book": Reply("", 503)},
    "captcha": {"/book": page("<p>Please verify that you are human.</p>", "One moment")},
    "form_missing": {"/book": page("<h1>系统维护中</h1>")},
    "form_missing.moved": {"/book": redirect("/sorry"), "/sorry": page("<h1>Down for maintenance</h1>")},
    "stand_in": dict.fromkeys(STAYS, page("<p>Zzz.</p>", "Hosting")),
    "stand_in.moved": {"/book": redirect("http://sorry.test/")},
    "form_missing.alert": {"/book": "<script>alert('Zzz'); location.href = '/'</script>"},
}


def test_nights_report_the_true_changes_and_no_others(web, crawl, nightly, changes, listed, sql, database_url):
    tokens = count()

    def restless(hit):
        token = next(tokens)
        hidden = f'<input type="hidden" name="token" value="{token}">'
        return page(f"<p>Offer {token}</p>" + form(action=f"/trips;jsessionid={token:032}", extra=hidden))

    def framing(vendor):
        return {"/": with_etag(page(BOOK)), "/book": with_etag(page(f'<iframe src="http://{vendor}/"></iframe>'))}

    shop = link("http://shop.test/", "Buy bus tickets")
    web.sites = {f"{name}.test": dict(STAYS) for name in ("emptied", "removed", "renamed", "moved", "sent-on", "stub")}
    web.sites |= {"restless.test": {"/": restless}, "late.test": {"/": page()}}
    web.sites |= {f"{name}.test": framing("vendor.test") for name in ("faithful", "leaving", "switching")}
    web.sites["unlinking.test"] = {path: page(shop + link("/story")) for path in ("/", "/story")}
    obstructed = {f"down{number}.test": obstacle for number, obstacle in enumerate(OBSTACLES.values())}
    web.sites |= {host: dict(STAYS) for host in obstructed}
    seeds = [f"http://{host}/" for host in web.sites]
    web.sites |= {f"{name}.test": {"/": with_etag(page(form(), name))} for name in ("vendor", "rival", "shop")}
    web.sites["sorry.test"] = {"/": "<p>Zzz.</p>"}
    crawl(seeds=seeds)
    ids = dict(sql("SELECT site, id FROM results"))

    web.sites["emptied.test"]["/book"] = page("<h1>Our story</h1>")
    del web.sites["removed.test"]["/book"]
    web.sites["renamed.test"]["/book"] = page(form(origin="leaving"))
    web.sites["moved.test"] = {"/": page(link("/buy", "Buy bus tickets")), "/buy": page(form())}
    web.sites["sent-on.test"] |= {"/book": redirect("/new", 301), "/new": page(form())}
    web.sites["stub.test"] |= {"/book": '<meta http-equiv="refresh" content="0;url=/new">', "/new": page(form())}
    web.sites["late.test"] = STAYS
    web.sites["leaving.test"]["/book"] = page()
    web.sites["switching.test"] = framing("rival.test")
    web.sites["unlinking.test"] = {path: page(link("/story")) for path in ("/", "/story")}
    web.sites |= {host: STAYS | obstacle for host, obstacle in obstructed.items()}
    nightly(seeds=seeds)
    assert changes() == [
        ("changed", "http://renamed.test/book", "http://renamed.test/"),
        ("gone", "http://removed.test/book", "http://removed.test/"),
        ("new", "http://late.test/book", "http://late.test/"),
    ]
    assert "leaving" in sql("SELECT detail FROM events WHERE code = 'form_changed'")[0][0]
    now = {site: (id, url) for site, id, url in sql("SELECT site, id, url FROM results WHERE status = 'live'")}
    for site, path in (("moved.test", "buy"), ("sent-on.test", "new"), ("stub.test", "new")):
        assert now[site] == (ids[site], f"http://{site}/{path}")
    causes = dict(sql("SELECT site, cause FROM results WHERE status = 'unreachable' AND unreachable_since IS NOT NULL"))
    assert [causes.get(host) for host in obstructed] == [name.split(".")[0] for name in OBSTACLES]
    failed = listed("runs", "--failures")
    assert {"url": "http://down0.test/book", "site": "down0.test", "cause": "http_403"} in failed
    assert "robots" not in {row["cause"] for row in failed}

    tables = ("pages", "results", "offers", "observations", "items")
    sizes = [sql(f"SELECT count(*) FROM {table}") for table in tables]
    web.sites |= dict.fromkeys([*obstructed, "removed.test"], STAYS)
    pass_a_day(sql)
    nightly(seeds=seeds)
    assert changes() == [
        ("back", "http://removed.test/book", "http://removed.test/"),
        ("changed", "http://switching.test/book", "http://switching.test/"),
        ("gone", "http://emptied.test/book", "http://emptied.test/"),
        ("gone", "http://leaving.test/book", "http://leaving.test/"),
        ("gone", "http://unlinking.test/", "http://unlinking.test/"),
    ]
    assert sql("SELECT site FROM results WHERE status != 'live'") == [("emptied.test",)]
    assert [sql(f"SELECT count(*) FROM {table}") for table in tables] == sizes


def test_what_a_night_asks_for(web, crawl, nightly, sql, found):
    edition = count()
    news = lambda hit: page(title=f"Edition {next(edition)}")  # noqa: E731
    web.sites = {f"bus{number}.test": {"/": page(BOOK), "/book": with_etag(page(form()))} for number in range(5)}
    web.sites["town.test"] = {"/": page(link("/news") + link("/history")), "/news": news, "/history": page()}
    crawl()
    first_seen = sql("SELECT max(last_seen) FROM results")

    # Results and seeds are re-checked beyond the budget, and other pages wait until they are due.
    web.hits.clear()
    nightly("--max-pages", 2, "--site-pages", 1)
    assert len(web.pages()) == 11 and all(hit.headers["If-None-Match"] for hit in web.pages() if hit.path == "/book")
    assert sql("SELECT min(last_seen) FROM results") > first_seen

    # Pages come due as often as they change. A new threshold sends no validators, and loses no result.
    web.hits.clear()
    nightly("--threshold", 0.99999)
    days = dict(sql("SELECT url, interval_days FROM pages"))
    assert days["http://town.test/history"] == 4 * days["http://town.test/news"]
    assert not any(hit.headers["If-None-Match"] for hit in web.pages())
    assert list(found().values()) == ["live"] * 5 and sql("SELECT DISTINCT kind FROM events") == [("new",)]


def test_the_export_and_the_notice_follow_the_run(web, nightly, tmp_path, monkeypatch, sql):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    web.sites = {"bus.test": dict(STAYS), "shy.test": dict(STAYS)}
    options = "--export", tmp_path / "forms.jsonl", "--notify", f"form://{web.address}/hook?method=get"
    night = partial(nightly, *options, seeds=["http://bus.test/", "http://shy.test/"])
    web.sites[web.address] = {"*": Reply("", headers={"Connection": "close"})}

    def messages():
        return [unquote_plus(path) for path in web.paths(web.address)]

    night()
    assert '"http://bus.test/book"' in (tmp_path / "forms.jsonl").read_text()
    web.sites["bus.test"]["/book"] = page(form(origin="leaving"))
    web.sites["shy.test"]["/book"] = Reply("No", 403)
    sql("UPDATE results SET unreachable_nights = 2 WHERE site = 'shy.test'")
    night()
    assert "origin: fromCity (text) → leaving (text)\n  concerns http://bus.test/" in messages()[1]
    assert "unreachable: http://shy.test/book\n  unreachable for 3 nights: http_403" in messages()[1]
    night()
    assert len(messages()) == 2
    web.sites["bus.test"] = web.sites["shy.test"] = {"/robots.txt": Reply("", 500)}
    night(status=1)
    assert "the run failed" in messages()[2]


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


def test_a_mark_outlasts_later_crawls(web, crawl, nightly, sql, found, sqlite):
    web.sites["bus.test"] = {"/": page(form())}
    just_above = "--threshold", recognise(page(form())).score + 0.0001
    crawl(*just_above)
    assert found() == {}
    mark(sqlite, get_review(sqlite, 1), True)
    nightly(*just_above)
    nightly(*just_above)
    assert found() == {"http://bus.test/": "live"} and sql("SELECT kind FROM events") == [("recognised",)]


def test_nights_do_not_overlap_and_the_next_tells_what_a_killed_one_saw(
    web, crawl, nightly, crawl_words, start, listed, changes, sql
):
    web.sites = {"gone.test": {"/": with_etag(page(form()))}, "new.test": {"/": page()}, "slow.test": {"/": page()}}
    crawl()
    release = threading.Event()
    web.sites = {
        "gone.test": {"/": with_etag(page("<p>We no longer sell tickets online.</p>"))},
        "new.test": {"/": with_etag(page(form()))},
        "slow.test": {"/": lambda _: release.wait(120) and page()},
    }
    killed = start(*crawl_words(command="nightly"))
    web.wait_until(lambda: sql("SELECT url FROM pages WHERE matched") == [("http://new.test/",)])
    assert "under way" in nightly(status=1).stderr
    killed.kill()
    killed.wait()
    release.set()
    assert [(run["reason"], run["new"], run["gone"]) for run in listed("runs", "--limit", 1)] == [("killed", 0, 0)]
    assert "1 new form, 1 gone" in nightly().stderr
    assert [change[:2] for change in changes()] == [("gone", "http://gone.test/"), ("new", "http://new.test/")]


def test_a_page_in_the_wrong_encoding_has_not_lost_its_form(web, crawl, found):
    fields = "<p>出发城市<input name=a><p>到达城市<input name=b><p>乘车日期<input name=c><button>查询班次</button>"
    html = f"<title>Lanxi</title><form action=/q>{fields}</form>"
    mix_ups = [("utf-8", "iso-8859-1"), ("utf-8", "gbk"), ("gbk", "utf-8")]
    web.sites = {f"s{number}.test": {"/": html} for number, _ in enumerate(mix_ups)}
    crawl(command="nightly")
    for pages, (written, named) in zip(web.sites.values(), mix_ups, strict=True):
        pages["/"] = Reply(html.encode(written), headers={"Content-Type": f"text/html; charset={named}"})
    crawl(command="nightly")
    assert list(found().values()) == ["live"] * 3


def test_one_rows_site_can_be_read_again_alone(web, crawl, formscout, found):
    web.sites = {f"s{number}.test": {"/": page(link("/a", "Passengers")), "/a": page()} for number in range(3)}
    crawl()
    web.sites = {host: pages | {"/a": page(form())} for host, pages in web.sites.items()}
    web.hits.clear()
    formscout("crawl", "--only", "s1.test", "--delay", 0, "--render", "never")
    assert {hit.host for hit in web.hits} == {"s1.test"} and list(found()) == ["http://s1.test/a"]
    assert "no seed" in formscout("crawl", "--only", "other.test", status=2).stderr
