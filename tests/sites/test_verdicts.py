"""Verdicts from real crawls."""

import pytest

from tests.changes.test_first_release import old  # noqa: F401 - a fixture
from tests.webs import BOOK, Reply, form, link, page, redirect, serving

MENU = link("/", "Home") + link("/about", "About us")
PASSWORD = '<form><input name="u"><input type="password"></form>'
TIMES = "<table><tr><th>Departs" + "".join(f"<tr><td>{hour}:15" for hour in (7, 9, 16)) + "</table>"


@pytest.fixture
def web(monkeypatch):
    with serving() as served:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://{served.address}")
        yield served


@pytest.fixture
def crawl(formscout, rows):
    def crawl(*options, command="crawl"):
        formscout(command, "--delay", 0, "--render", "never", *options)
        return {row["name"]: (row["verdict"], row["reason"], row["evidence"]) for row in rows()}

    return crawl


def station(book, **more):
    pages = {
        "/": page(MENU + BOOK),
        "/about": page(MENU),
        "/book": page(MENU + book) if isinstance(book, str) else book,
    }
    return pages | {f"/{path}": answer for path, answer in more.items()}


def test_each_row_gets_its_verdict_and_the_page_that_shows_it(database_url, web, crawl, run, rows, tmp_path):
    to_vendor = {"/": page(MENU + link("http://members.test/in", "Buy tickets"))}
    web.sites = {
        "own.test": station(form()),
        "framed.test": station('<iframe src="http://vendor.test/box"></iframe>'),
        "vendor.test": {"/box": page(form())},
        "code.test": station('<p>Scan the QR code.</p><img src="/q.png">'),
        "login.test": station(redirect("/in"), **{"in": page(PASSWORD, "Members")}),
        "guarded.test": station(redirect("/login"), **{"robots.txt": "User-agent: *\nDisallow: /login"}),
        "alert.test": station(Reply('<script>alert("No");location="/login"</script>'), login=page(PASSWORD, "Log in")),
        "one.test": to_vendor,
        "two.test": to_vendor,
        "members.test": {"/in": page(PASSWORD, "Sign in")},
        "boxed.test": station('<iframe src="http://accounts.test/box"></iframe>'),
        "accounts.test": {"/box": page(PASSWORD)},
        "old.test": {"/": '<frameset><frame src="/main"></frameset>', "/main": page(TIMES)},
        "club.test": {"/": page(MENU + '<iframe src="/box"></iframe>'), "/box": page(PASSWORD, "Log in")},
        "times.test": {"/": page(MENU + link("/t", "Passengers")), "/t": page(TIMES)},
        "partner.test": {
            "/": page(MENU + link("http://times.test/t", "Hill Buses") + '<iframe src="http://map.test/">')
        },
        "map.test": {"/robots.txt": "User-agent: *\nDisallow: /"},
        "mapped.test": station('<iframe src="http://map.test/embed?place=3"></iframe>'),
        "shut.test": {"/robots.txt": "User-agent: *\nDisallow: /"},
        "hidden.test": station('<iframe src="http://shut.test/w/1"></iframe>'),
        "poster.test": station('<p>Scan the QR code.</p><img src="/q.png"><iframe src="http://shut.test/w/2">'),
        "dead-link.test": station(None),
        "broken.test": station(Reply("", 403)),
        "sold.test": {"/": redirect("http://market.test/sold")},
        "market.test": {"/sold": page("<h1>This domain is for sale</h1>")},
        "shield.test": {"/": page("<p>Checking your browser</p>", "Just a moment")},
        "fresh.test": {"/": page(link("http://nginx.test/") + link("http://nginx.test/help"), "Welcome to nginx!")},
        "crashed.test": {"/": "<b>Fatal error</b>: Uncaught PDOException"},
        "group.test": {"/a/": page(form()), "/b/": page("<p>Scan the QR code to buy tickets</p>"), "/c/": page()},
    }
    expected = {
        "own.test": ("found", None, "http://own.test/book"),
        "framed.test": ("found", None, "http://framed.test/book"),
        "code.test": ("none", "qr_code", "http://code.test/book"),
        "login.test": ("none", "login", "http://login.test/in"),
        "guarded.test": ("none", "login", "http://guarded.test/login"),
        "alert.test": ("none", "login", "http://alert.test/login"),
        "one.test": ("none", "login", "http://members.test/in"),
        "two.test": ("none", "login", "http://members.test/in"),
        "boxed.test": ("none", "login", "http://accounts.test/box"),
        "old.test": ("none", "timetable", "http://old.test/main"),
        "club.test": ("none", "nothing", "http://club.test/"),
        "times.test": ("none", "timetable", "http://times.test/t"),
        "partner.test": ("none", "nothing", "http://partner.test/"),
        "mapped.test": ("none", "nothing", "http://mapped.test/"),
        "hidden.test": ("unreachable", "robots", "http://shut.test/w/1"),
        "poster.test": ("none", "qr_code", "http://poster.test/book"),
        "dead-link.test": ("none", "nothing", "http://dead-link.test/"),
        "sold.test": ("none", "parked", "http://market.test/sold"),
        "group.test/a/": ("found", None, "http://group.test/a/"),
        "group.test/b/": ("none", "qr_code", "http://group.test/b/"),
        "group.test/c/": ("none", "nothing", "http://group.test/c/"),
        "broken.test": ("unreachable", "http_403", "http://broken.test/book"),
        "shield.test": ("unreachable", "captcha", "http://shield.test/"),
        "fresh.test": ("unreachable", "stand_in", "http://fresh.test/"),
        "crashed.test": ("unreachable", "stand_in", "http://crashed.test/"),
        "map.test": ("unreachable", "robots", "http://map.test/"),
        "barred.test": ("unreachable", "blocked", "http://barred.test/"),
        "gone.test": ("unreachable", "http_404", "http://gone.test/"),
        "gone.test http://own.test": ("found", None, "http://own.test/book"),
    }
    (tmp_path / "s.csv").write_text("name,url\n" + "".join(f"at {cell},http://{cell}\n" for cell in expected))
    run("seeds", "block", "barred.test")
    assert crawl("--seeds", "s.csv") == {f"at {cell}": verdict for cell, verdict in expected.items()}
    [stand_in] = rows("fresh.test", command="show")
    assert stand_in["outcome"] == "stand_in"
    assert stand_in["why"] in run("show", "fresh.test").out
    assert [visit["outcome"] for visit in rows("http://sold.test", command="show")] == ["redirect", "parked"]

    web.sites["own.test"] = station("<p>Scan the QR code to buy tickets.</p>")
    web.sites["sold.test"] = station(form())
    web.sites["framed.test"] = {"*": page("<h1>This domain has expired</h1>", "Expired")}
    web.sites["code.test"] = web.sites["broken.test"] = station(form())
    second = crawl(command="nightly")
    changed = {
        "own": "form_missing",  # one night proves no loss
        "sold": "found",
        "framed": "parked",
        "code": "found",
        "broken": "found",
        "one": "login",
    }
    assert {name: second[f"at {name}.test"][1] or second[f"at {name}.test"][0] for name in changed} == changed
    told = {name: row["kind"] for row in rows(command="changes") for name in row["names"]}
    assert (told.get("at own.test"), told["at code.test"]) == (None, "new")


def test_none_is_said_only_once_the_promising_links_are_read(web, crawl, give):
    news = "".join(link(f"/n/{number}", f"Item {number}") for number in range(60))
    offers = "".join(link(f"/buy/{number}", "Buy tickets") for number in range(12))
    web.sites = {
        "deep.test": station(form()),
        "vague.test": {"/": page(link("/x", "Passengers")), "/x": page(form())},
        "wordy.test": {"/": page(news), "*": page()},
        "eager.test": {"/": page(offers), "*": page()},
    }
    give("s.csv", *(f"{host[:-5].upper()},http://{host}" for host in web.sites))
    assert {verdict for verdict, _, _ in crawl("--max-pages", 4).values()} == {"unfinished"}
    assert [verdict for verdict, _, _ in crawl("--site-pages", 8).values()] == ["found", "found", "none", "unfinished"]
    assert crawl()["EAGER"][:2] == ("none", "nothing")


def test_a_page_that_waits_for_a_browser_is_no_grounds_for_none(web, crawl, give, sqlite, rows):
    web.sites = {"app.test": station(""), "code.test": station("<p>Scan the QR code to buy tickets.</p>")}
    give("s.csv", "App,http://app.test", "Code,http://code.test")
    crawl()
    for renders, verdicts in ((0, ["unreachable", "none"]), (10**6, ["unfinished", "unfinished"])):
        with sqlite.write() as connection:
            connection.exec_driver_sql("UPDATE observations SET outcome = 'needs_browser' WHERE url LIKE '%/book'")
            connection.exec_driver_sql(f"UPDATE runs SET renders = {renders}")
            connection.exec_driver_sql("UPDATE site_rows SET stale = true")
        assert [row["verdict"] for row in rows()] == verdicts


@pytest.mark.usefixtures("old")
def test_the_first_releases_seeds_are_listed_and_none_is_denied_its_form(rows):
    verdicts = {row["seed"].split("/", 2)[2]: row["verdict"] for row in rows()}
    assert len(verdicts) == 13
    assert [verdicts[f"{name}.test/"] for name in ("steady", "station", "wrong")] == [
        "found",
        "unfinished",
        "unfinished",
    ]


def test_the_notices_in_a_seeds_frames_or_behind_its_redirect_are_read_nightly(database_url, web, crawl, give, rows):
    def post(title):
        news = page(f"<h3>通知公告</h3><ul><li>{link(f'/n/{len(title)}', title)} 2027-01-02</ul>")
        frameset = '<frameset><frame src="/{}"></frameset>'.format
        web.sites = {
            "flat.test": {"/": frameset("main"), "/main": news},
            "nested.test": {"/": frameset("lower"), "/lower": frameset("main"), "/main": news},
            "moved.test": {"/": redirect("/cn") if web.hits else news + link("/cn"), "/cn": news},
        }

    give("s.csv", "Flat,http://flat.test", "Nested,http://nested.test", "Moved,http://moved.test")
    titles = ["春运加班车安排通知", "因大雾今日班车全部停运"]
    for title in titles:
        post(title)
        crawl(command="nightly")
    for site in web.sites:
        assert {row["title"] for row in rows("--site", site, command="digest")} == set(titles)
