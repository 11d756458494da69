import os
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from formscout.web.access import Access
from recognition.errors import InputError
from storage.database import Database
from tests.querying.rows import add_event, add_result, add_run, day, fields
from tests.web.documents import document, main_text

TOKEN = "a-token-for-these-tests"
MARKUP = "\"'><img id=planted src=x></title></script>{{7*7}}"


def test_the_command_serves_on_loopback(sqlite):
    command = [sys.executable, "-m", "formscout", "serve", "--port", "0"]
    environment = os.environ | {"FORMSCOUT_TOKEN": TOKEN}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = process.stderr.readline().split()[2]
            assert url.startswith("http://127.0.0.1:")
            assert httpx.get(url, timeout=60).status_code == 401
            assert httpx.get(url, auth=("", TOKEN), timeout=60).status_code == 200
        finally:
            process.terminate()


def test_a_port_in_use_gets_one_line(site, formscout):
    (line,) = formscout("serve", "--port", site.base_url.port, status=2).stderr.splitlines()
    assert "already in use" in line


@pytest.mark.parametrize(
    ("address", "token", "names"),
    [("0.0.0.0", None, []), ("::", None, []), ("127.0.0.1", None, ["forms.test"]), ("0.0.0.0", "short", [])],
)
def test_beyond_loopback_it_needs_a_good_token(address, token, names):
    with pytest.raises(InputError, match="token"):
        Access.for_server(address, address, token, names)


def test_the_token_guards_everything(sqlite, serve):
    site = serve(sqlite, token=TOKEN)
    for path in ("/", "/api/results", "/export.csv", "/changes.atom", "/openapi.json", "/open/1", "/review"):
        assert site.get(path).status_code == 401
    for path in ("/try", "/sheets", "/", "/check"):
        assert site.post(path).status_code == 401
    assert site.get("/api/runs", headers={"Authorization": f"Bearer {TOKEN}x"}).status_code == 401
    assert site.get("/api/runs", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert site.post("/sign-in", data={"token": "another"}).status_code == 403
    signed_in = site.post("/sign-in", data={"token": TOKEN, "then": "//elsewhere.test/"})
    assert signed_in.headers["location"] == "/"
    assert TOKEN not in signed_in.headers["set-cookie"]
    assert site.get("/").status_code == 200


def test_a_cookie_outlasts_the_server_but_neither_signing_out_nor_its_token(sqlite, serve):
    site, other = serve(sqlite, token=TOKEN), serve(sqlite, token=TOKEN)
    copied, kept = (dict(one.post("/sign-in", data={"token": TOKEN}).cookies) for one in (site, other))

    def status(server, cookies):
        return httpx.get(f"{server.base_url}/runs", cookies=cookies).status_code

    assert (status(other, copied), status(serve(sqlite, token=f"{TOKEN}2"), copied)) == (200, 401)
    site.post("/sign-out")
    assert (status(site, copied), status(site, kept)) == (401, 200)


def test_a_shown_command_never_holds_the_databases_password(postgres_url, serve):
    with closing(Database(postgres_url.replace("@", ":hunter2@"))) as database:
        text = main_text(serve(database).post("/try", data={"html": "https://a.test/"}), 400)
    assert "formscout classify" in text
    assert "hunter2" not in text


def test_only_its_own_names_are_answered(site):
    answers = {"localhost:1": 200, "[::1]": 200, "other.test": 400, "localhost.other.test": 400, "a@localhost": 400}
    assert {host: site.get("/", headers={"Host": host}).status_code for host in answers} == answers


def test_other_origins_change_nothing(site):
    for headers in (
        {"Origin": "https://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Referer": "https://other.test/"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert site.post("/results/1/reject", headers=headers).status_code == 403
        assert site.post("/sheets", data={"pasted": "a.test"}, headers=headers).status_code == 403
        assert site.get("/open/1", headers=headers).status_code == 403
        assert site.get("/results/1", headers=headers).status_code == 200
    assert site.post("/results/1/reject", headers={"Origin": str(site.base_url)}).status_code == 303


def test_large_bodies_are_refused(site):
    assert "10 MiB" in main_text(site.post("/try", files={"file": b"x" * 11 * 2**20}), 413)
    assert site.post("/sign-in", data={"token": "x" * 100_000}).status_code == 413
    assert "50 MiB" in main_text(site.post("/sheets", files={"file": b"x" * 51 * 2**20}), 400)
    assert site.post("/try", content=iter([b"x"])).status_code == 411


def test_crawled_text_stays_text_and_only_web_addresses_are_links(empty_site, database):
    script = "javascript:alert(1)"
    texts = dict.fromkeys(["mode", "language", "action", "method", "query", "template", "cause", "topic"], MARKUP)
    lists = {"evidence": [MARKUP], "tree": [[MARKUP, -1]], "path": [{"url": script, "anchor": MARKUP}]}
    number = add_result(database, f"https://a.test/{MARKUP}", MARKUP, fields=fields(origin=MARKUP), **texts, **lists)
    run = add_run(database, day(1), error=MARKUP, outcomes={MARKUP: 1})
    add_event(database, number, "changed", day(1), script, detail=MARKUP, run_id=run)
    for path in ("/results", "/results/1", "/changes", "/runs"):
        reply = empty_site.get(path, params={"q": "planted", "mode": MARKUP} if path == "/results" else {})
        page = document(reply)
        assert MARKUP in page.text_content()
        assert not page.xpath("//*[@id='planted']")
        assert all(link.startswith(("/", "#", "https://")) for link in page.xpath("//@href | //@src"))
        assert "default-src 'none'" in reply.headers["content-security-policy"]
