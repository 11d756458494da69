import json
import os
from contextlib import suppress
from pathlib import Path

import pytest

from crawler.render.browser import find_browser
from tests.needs import need
from tests.webs import Reply, form, page, redirect, serving

SHELL = page('<div id="root"></div><script src="/app.js"></script>')
DRAW = f"root.innerHTML = {json.dumps(form())};"


def app(script, home=SHELL):
    return {"/": home, "/app.js": Reply(script, headers={"Content-Type": "text/javascript"})}


@pytest.fixture
def browser():
    need(find_browser(), "Chromium and the render extra")


@pytest.fixture
def hide_browser(monkeypatch, tmp_path):
    return lambda: monkeypatch.setenv("PATH", str(tmp_path))


def processes_with(home):
    ids = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            ids += [int(file.parent.name)] * (f"FORMSCOUT_HOME={home}\0".encode() in file.read_bytes())
    return set(ids) - {os.getpid()}


def test_only_likely_pages_are_rendered_and_a_hanging_one_is_survived(browser, web, crawl, found, outcomes, home):
    article = (
        "<p>We have driven these roads for forty years.</p>" * 20
        + '<div id="root"></div><script src="/app.js"></script>'
    )
    web.sites["shell.test"] = app(DRAW + "new Image().src = '/picture.png'; document.forms[0].submit();")
    web.sites["late.test"] = app(f"setTimeout(() => {{ {DRAW} }}, 1200); fetch('/trips', {{method: 'POST'}})")
    web.sites["article.test"] = app(DRAW, page("<h1>汽车票网上订票</h1>" + article))
    web.sites["hangs.test"] = app("for (;;);")
    web.sites["poems.test"] = app(DRAW, page("<h1>Poems</h1>" + article, "Poems"))
    crawl("--render", "auto")
    assert set(found()) == {"http://shell.test/", "http://late.test/", "http://article.test/"}
    assert outcomes()["http://hangs.test/"] == "render_failed" and web.paths("poems.test") == ["/"]
    assert {hit.path for hit in web.pages()} == {"/", "/app.js"}
    assert {hit.host for hit in web.hits} == set(web.sites) and not processes_with(home)


def test_the_browser_is_kept_from_private_addresses_and_refused_pages(browser, formscout, found):
    with serving() as seeded, serving() as inner:
        inward = f"http://{inner.address}"
        tries = f"""for (const url of ['{inward}/a', '/bounce', '/private']) fetch(url).catch(() => 0);
            new WebSocket('ws://{inner.address}/');"""
        site = app(DRAW + tries) | {
            "/bounce": redirect(f"{inward}/b"),
            "/robots.txt": "User-agent: *\nDisallow: /private",
        }
        seeded.sites[seeded.address] = site
        formscout("crawl", "--seeds", f"http://{seeded.address}/", "--delay", 0)
        assert found() and not inner.hits
        assert set(seeded.paths(seeded.address)) == {"/", "/app.js", "/bounce"}


def test_a_script_that_leaves_for_another_site_is_a_redirect(browser, web, crawl, found, outcomes):
    web.sites["old.test"] = app("location = 'http://' + 'new.test/'")
    web.sites["new.test"] = {"/": page(form())}
    crawl("--render", "auto", seeds=["http://old.test/"])
    assert [hit.path for hit in web.hits if hit.host == "new.test"] == ["/robots.txt", "/"]
    assert found() == {"http://new.test/": "live"}


def test_without_a_browser_pages_wait_for_one(browser, web, crawl, found, outcomes, hide_browser, monkeypatch):
    web.sites["shell.test"] = app(DRAW)
    path = os.environ["PATH"]
    hide_browser()
    told = crawl("--render", "auto").stderr
    assert "1 page may have a form" in told and "install Chromium" in told
    assert outcomes()["http://shell.test/"] == "needs_browser"
    monkeypatch.setenv("PATH", path)
    crawl("--render", "auto")
    assert found() == {"http://shell.test/": "live"}


def test_a_rendered_result_is_rechecked_by_rendering_only(browser, web, crawl, found, sql):
    web.sites["shell.test"] = app(DRAW)
    crawl("--render", "auto")
    crawl("--render", "never", command="nightly")
    assert sql("SELECT status, cause, unreachable_nights FROM results") == [("unreachable", "needs_browser", 0)]
    crawl("--render", "auto", "--max-renders", 0, command="nightly")
    assert found() == {"http://shell.test/": "live"}
    web.sites["shell.test"] = app("root.innerHTML = '<h1>Sales have ended</h1>'")
    crawl("--render", "auto", command="nightly")
    assert found() == {"http://shell.test/": "gone"}


def test_renders_keep_to_their_budget(browser, web, crawl, found, outcomes):
    web.sites = {f"shell{number}.test": app(DRAW) for number in range(4)}
    assert "--max-renders" in crawl("--render", "auto", "--max-renders", 1).stderr
    assert len(found()) == 1 and list(outcomes().values()).count("needs_browser") == 3
