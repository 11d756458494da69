"""The browser goes where a visitor does, and what it did not see is never called absent."""

import asyncio

import pytest

from crawler.download.client import HttpClient
from crawler.download.guard import AddressGuard
from crawler.render.browser import find_browser
from crawler.render.network import Network
from crawler.render.traffic import Traffic
from tests.crawling import modern_sites
from tests.crawling.conftest import pass_a_day
from tests.crawling.odd_sites import DRAW, PROSE, SHELL, script
from tests.crawling.test_reach import serve
from tests.needs import need
from tests.webs import BOOK, Reply, form, link, page

APPS = {"deep.test", "vague.test", "views.test"}


@pytest.fixture
def verdicts(listed):
    return lambda: {row["seed"].split("/")[2]: (row["verdict"], row["reason"]) for row in listed("sites")}


def test_a_visitors_routine_reaches_the_form_and_sends_nothing(web, crawl, verdicts, found, outcomes):
    need(find_browser(), "Chromium and the render extra")
    reached = serve(web, modern_sites.REACHED)
    hosts = serve(web, modern_sites.HELD_BACK | modern_sites.SENDING)
    web.sites["cdn.vendor.test"] = modern_sites.VENDOR
    crawl("--render", "auto", seeds=[f"http://{host}/" for host in hosts])
    told = verdicts()
    assert {host: told[host] for host in reached} == dict.fromkeys(reached, ("found", None))
    assert {told[f"{name}.test"] for name in modern_sites.HELD_BACK} == {("unreachable", "render_failed")}
    assert told["beacon.test"] == told["views.test"] == told["closed-notice.test"] == ("none", "nothing")
    assert told["challenge.test"] == ("unreachable", "captcha")
    assert not [hit for hit in web.hits if hit.path.startswith(("/order", "/trips", "/accepted"))]
    assert {"http://wall.test/", "http://served-route.test/book"} <= set(found())
    assert not {url.split("/")[2] for url, outcome in outcomes().items() if outcome == "http_404"} & APPS


@pytest.mark.parametrize(("render", "status"), [("auto", "live"), ("never", "unreachable")])
def test_a_form_is_not_lost_when_its_site_gains_a_cookie_manager(web, crawl, found, sql, render, status):
    need(find_browser(), "Chromium and the render extra")
    web.sites["bus.test"] = modern_sites.behind_link(page(modern_sites.MENU + form()))
    crawl(command="nightly")
    web.sites["bus.test"] = modern_sites.REACHED["no-question"]
    for _ in range(2):
        pass_a_day(sql)
        crawl("--render", render, command="nightly")
    assert found() == {"http://bus.test/book": status}


async def drawn(program, url):
    from crawler.render.chromium import Chromium  # it imports Playwright

    async def read(tab):
        await tab.load()
        return await tab.html()

    browser = Chromium(program)
    async with HttpClient() as client:
        try:
            return await browser.visit(Traffic(url, Network(client, AddressGuard([url]))), read, 60)
        finally:
            await browser.close()


def test_a_service_worker_works_within_the_crawls_rules(web):
    worker = """onactivate = event => event.waitUntil(clients.claim());
        onfetch = event => event.respondWith(fetch('/private').catch(() => fetch('/real')))"""
    code = f"""navigator.serviceWorker.register('/worker');
        navigator.serviceWorker.oncontrollerchange = () => fetch('/data').then(() => {{ {DRAW} }})"""
    rules = {"/robots.txt": "User-agent: *\nDisallow: /private"}
    web.sites[web.address] = modern_sites.app(code, worker=script(worker), real="{}") | rules
    url = f"http://{web.address}/"  # only a secure origin, such as this machine, may have one
    html = asyncio.run(drawn(need(find_browser(), "Chromium"), url))
    assert "fromCity" in html and web.paths(web.address) == ["/", "/app.js", "/worker", "/real"]
    assert all("Formscout/" in hit.headers["User-Agent"] for hit in web.hits)


def test_without_a_browser_a_page_that_needs_one_is_not_said_to_have_nothing(web, crawl, verdicts):
    menu = link("/about", "History") * 8 + PROSE
    web.sites = {
        "shell.test": {"/": SHELL},
        "inner.test": {"/": page(PROSE + BOOK), "/book": SHELL},
        "root.test": {"/": page(menu + '<div id="app"></div><script src="/app.js"></script>')},
        "wall.test": modern_sites.REACHED["wall-with-link"] | {"/agree": page()},
        "held.test": modern_sites.REACHED["no-question"],
        "spinner.test": modern_sites.behind_link(modern_sites.REACHED["spinner"]["/"]),
        "part.test": {"/": page(menu + '<div hx-get="/finder" hx-trigger="load"></div><script src="/x.js"></script>')},
        "inline.test": {"/": page(f'<p id="root">One moment</p><script>{DRAW}</script>')},
        "menu.test": {"/": page(link("/about", "History") * 8 + '<our-app></our-app><script src="/app.js"></script>')},
        "plain.test": {"/": page(PROSE + '<script src="/slides.js"></script>')},
    }
    assert "use --render auto" in crawl().stderr
    told = verdicts()
    assert told.pop("plain.test") == ("none", "nothing")
    assert set(told.values()) == {("unreachable", "needs_browser")}


def test_a_page_that_broke_off_is_asked_for_again_and_is_never_said_to_have_nothing(web, crawl, verdicts):
    def cut(body):
        return Reply([body.encode()], headers={"Content-Length": 9000})

    def in_turn(*replies):
        turns = iter(replies)
        return {"/": lambda hit: next(turns)}

    web.sites = {
        "once.test": in_turn(cut("<p>Our"), page(form())),
        "then-down.test": in_turn(cut(form()), Reply("", 503)),
        "always.test": {"/": cut(PROSE)},
        "inner.test": {"/": page(PROSE + BOOK), "/book": cut("  <")},
    }
    crawl()
    assert list(verdicts().values()).count(("unreachable", "cut_short")) == 2
    assert verdicts()["once.test"] == verdicts()["then-down.test"] == ("found", None)
    assert web.paths("always.test") == ["/", "/"]
