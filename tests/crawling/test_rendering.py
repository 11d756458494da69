import json
import os
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from crawler.render.browser import find_browser
from tests.crawling.conftest import pass_a_day
from tests.needs import need
from tests.webs import Reply, form, page, redirect, serving

SHELL = page('<div id="root"></div><script src="/app.js"></script>')
DRAW = f"root.innerHTML = {json.dumps(form())};"
PROSE = "<p>We have driven these roads for forty years.</p>" * 20
PRIVATE = "User-agent: *\nDisallow: /private"


def app(script, home=SHELL):
    return {"/": home, "/app.js": Reply(script, headers={"Content-Type": "text/javascript"})}


@pytest.fixture
def browser():
    need(find_browser(), "Chromium and the render extra")


@pytest.fixture
def hide_browser(monkeypatch, tmp_path):
    @contextmanager
    def hidden():
        with monkeypatch.context() as patch:
            for name in ("PATH", "PLAYWRIGHT_BROWSERS_PATH"):
                patch.setenv(name, str(tmp_path))
            yield

    return hidden


def processes_with(home):
    ids = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            ids += [int(file.parent.name)] * (f"FORMSCOUT_HOME={home}\0".encode() in file.read_bytes())
    return set(ids) - {os.getpid()}


def test_only_likely_pages_are_rendered_and_nothing_is_submitted(browser, web, crawl, found):
    article = PROSE + '<div id="root"></div><script src="/app.js"></script>'
    search = "<input><input><button onclick=\"fetch('/search' + '')\">Find bus tickets</button>"
    fonts = '<link rel="stylesheet" href="http://fonts.bunny.net/css?family=lora">'
    web.sites["shell.test"] = app(DRAW + "new Image().src = '/picture.png'; document.forms[0].submit();", SHELL + fonts)
    web.sites["late.test"] = app(f"setTimeout(() => {{ {DRAW} }}, 1200); navigator.sendBeacon('/trips', 'a')")
    web.sites["article.test"] = app(DRAW, page("<h1>汽车票网上订票</h1>" + article))
    web.sites["poems.test"] = app(DRAW, page("<h1>Poems</h1>" + article.replace("root", "likes"), "Poems"))
    web.sites["fields.test"] = app(f"root.innerHTML = {json.dumps(search)}")
    crawl("--render", "auto")
    assert set(found()) == {"http://shell.test/", "http://late.test/", "http://article.test/"}
    assert web.paths("poems.test") == ["/"] and {hit.path for hit in web.pages()} == {"/", "/app.js"}
    assert {hit.host for hit in web.hits} == set(web.sites)


def test_a_hanging_page_is_survived(browser, web, found, outcomes, home, tmp_path):
    web.sites = {"hangs.test": app("for (;;);"), "shell.test": app(DRAW)}
    (tmp_path / "seeds.txt").write_text("http://hangs.test/\nhttp://shell.test/")
    settings = ["-sDOWNLOAD_DELAY=0", "-sDOWNLOAD_TIMEOUT=6"]
    command = [sys.executable, "-m", "scrapy", "crawl", "ticketing", f"-aseeds={tmp_path / 'seeds.txt'}", *settings]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    assert outcomes()["http://hangs.test/"] == "render_failed" and set(found()) == {"http://shell.test/"}
    assert not processes_with(home)


def test_the_browser_has_the_crawls_authorities_and_address_guard(browser, formscout, found, tmp_path, monkeypatch):
    certificate, key = tmp_path / "site.pem", tmp_path / "site.key"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with serving(tls) as seeded, serving() as inner:
        inward = f"http://{inner.address}"
        tries = f"""for (const url of ['{inward}/a', '/bounce', '/private']) fetch(url).catch(() => 0);
            new Worker(URL.createObjectURL(new Blob(["fetch('{inward}/c')"])));
            new WebSocket('ws://{inner.address}/');"""
        seeded.sites[seeded.address] = app(DRAW + tries) | {"/bounce": redirect(f"{inward}/b"), "/robots.txt": PRIVATE}
        formscout("crawl", "--seeds", f"https://{seeded.address}/", "--delay", 0)
        assert found() and not inner.hits
        assert set(seeded.paths(seeded.address)) == {"/", "/app.js", "/bounce"}


def test_the_browsers_navigations_follow_the_crawls_rules(browser, web, crawl, found, outcomes):
    web.sites["old.test"] = app("location = 'http://' + 'new.test/'")
    web.sites["shy.test"] = app("location = '/go'") | {"/go": redirect("/private"), "/robots.txt": PRIVATE}
    web.sites["new.test"] = {"/": page(form())}
    web.sites["app.test"] = {"/": redirect("http://www.app.test/")}
    web.sites["www.app.test"] = app(f"if (location.hash == '#/book') {DRAW}")
    crawl("--render", "auto", seeds=["http://old.test/", "http://shy.test/", "http://app.test/#/book"])
    assert [hit.path for hit in web.hits if hit.host == "new.test"] == ["/robots.txt", "/"]
    assert "/private" not in web.paths("shy.test") and outcomes()["http://shy.test/private"] == "robots"
    assert set(found()) == {"http://new.test/", "http://www.app.test/#/book"}


def test_pages_wait_for_a_browser_and_for_its_budget(browser, web, crawl, found, outcomes, hide_browser):
    web.sites = {f"shell{number}.test": app(DRAW) for number in range(3)}
    with hide_browser():
        told = crawl("--render", "auto").stderr
    assert "3 pages may have a form" in told and "install Chromium" in told
    assert "--max-renders" in crawl("--render", "auto", "--max-renders", 1).stderr
    assert len(found()) == 1 and list(outcomes().values()).count("needs_browser") == 2


def test_a_rendered_result_is_gone_only_from_a_whole_render(browser, web, crawl, found, sql):
    from_data = f"fetch('/data').then(reply => reply.json()).then(() => {{ {DRAW} }})"
    web.sites = {"script.test": app(DRAW), "data.test": app(from_data) | {"/data": "{}"}, "ended.test": app(DRAW)}
    crawl("--render", "auto")
    crawl("--render", "never", command="nightly")
    assert set(sql("SELECT status, cause, unreachable_nights FROM results")) == {("unreachable", "needs_browser", 0)}
    web.sites["script.test"]["/app.js"] = page("Back soon")
    web.sites["data.test"]["/data"] = Reply("", 503)
    web.sites["ended.test"] = app("root.innerHTML = '<h1>Sales have ended</h1>'; fetch('/stats.php')")
    for _ in range(2):
        pass_a_day(sql)
        crawl("--render", "auto", "--max-renders", 0, command="nightly")
    statuses = [found()[f"http://{name}.test/"] for name in ("script", "data", "ended")]
    assert statuses == ["unreachable", "unreachable", "gone"]
