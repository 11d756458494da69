"""What Formscout says that a form sends, against what Chromium sends to a server on loopback."""

import json
import re
import shutil
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Thread

import pytest

from crawler.render.browser import find_browser
from formscout import recognise
from formscout.calling.form_request import write_request
from tests.classifying.archives import archive, reply
from tests.needs import need
from tests.servers import launch

FIELDS = '<p>始发站<input name="a" id="a"><p>终点站<input name="b"><p>乘车日期<input name="c" value="2027-01-02">'
GO = '<input type="submit" name="go" id="go" value="班次查询">'
ODD = """<input type="checkbox" name="k" checked><input type="checkbox" name="l"><input name="m" disabled>
<fieldset disabled><input name="n"></fieldset><noscript><input type="hidden" name="js" value="0"></noscript>
<select name="o" multiple><option selected> a  b <option selected disabled>c<option selected value="">d</select>
<select name="p"><option disabled>x<optgroup label="g"><option>y<option>z</select><select name="q"></select>
<input type="radio" name="r" value="1" checked><input type="radio" name="r" value="2" checked>
<input type="file" name="f">
<textarea name="s">\none\r\ntwo</textarea><input type="number" name="t" value="x"><input type="range" name="u" max="7">
<input type="hidden" name='v"' value="'$(id)' ~*%\\\n"><input name="w" form="none">"""
PAGES = [
    f'<form action="/sent?dropped=1">{FIELDS}{ODD}{GO}</form>',
    f'<form action="/sent?站=1" method="post">{FIELDS}{ODD}{GO}</form>',
    f'<form action="/sent" method="post" enctype="multipart/form-data">{FIELDS}{ODD}{GO}</form>',
    f'<form action="/sent" method="post" enctype="text/plain" accept-charset="utf-8">{FIELDS}{GO}</form>',
    f'<input name="x" form="f"><table><form id="f" action="/sent"><tr><td>{FIELDS}<td>{GO}</form></table>'
    '<input name="y">',
    f'<form action="/sent"><input name="x"><div><form action="/in" method="post">{FIELDS}{GO}</form>'
    '<input name="y"></div><input name="z"></form>',
    f'<form action="/sent"><form action="/in">{FIELDS}{GO}</form><input name="y"></form>',
    f'<form action="/sent"><div></form>{FIELDS}{GO}</div><input name="y">',
]
TYPED = "清江 &=+'éß"


def in_gbk(body):
    return f'<meta charset="gbk"><title>汽车票查询</title>{body}'.encode("gbk")


@pytest.fixture
def server():
    """Serves PAGES by number, and queues what is sent to any other path."""
    received = Queue()

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path.startswith(("/sent", "/in")):
                same_boundary = re.sub(rb"----\w+", b"-", body)
                kind = self.headers.get("Content-Type", "").partition(";")[0]
                received.put((self.command, self.path, kind, self.headers["Referer"], same_boundary))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(in_gbk(PAGES[int(self.path[1:])]) if self.path[1:].isdigit() else b"ok")

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        Thread(target=listening.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}", received
        listening.shutdown()


def test_the_curl_command_sends_what_chromium_sends(server):
    origin, received = server
    browser = need(find_browser(), "Chromium")
    need(shutil.which("curl"), "curl")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = launch(playwright, browser).new_page()
        for number, body in enumerate(PAGES):
            url = f"{origin}/{number}"
            tab.goto(url)
            tab.fill("#a", TYPED)
            with tab.expect_navigation():
                tab.evaluate("document.getElementById('go').click()")
            description = recognise(in_gbk(body), url=url, threshold=0.01).forms[0].description
            command = write_request(description, {"origin": TYPED}, url).to_curl()
            assert command.isascii() and command.isprintable()
            subprocess.run(command, shell=True, check=True, capture_output=True)
            by_chromium, by_curl = received.get(timeout=60), received.get(timeout=60)
            assert by_curl == by_chromium, body


def test_a_saved_result_is_shown_and_written_as_a_request(formscout, tmp_path):
    token = '<input type="hidden" name="token" value="9f">'
    pages = [
        reply("http://bus.test/a/", in_gbk(f'<form action="q" method="post">{FIELDS}{token}{GO}</form>')),
        reply("http://app.test/", in_gbk(f"<div>{FIELDS}{GO}</div>")),
    ]
    (tmp_path / "pages.warc.gz").write_bytes(archive(pages))
    row = json.loads(formscout("classify", "pages.warc.gz", "--save", "--format", "jsonl").stdout.splitlines()[0])
    shown = json.loads(formscout("show", "1", "--format", "jsonl").stdout)
    assert row["parameters"] == shown["parameters"] == [["a", ""], ["b", ""], ["c", "2027-01-02"], ["token", "9f"]]
    assert row["controls"] == shown["controls"]
    assert re.search(r"fetch fresh +token", formscout("show", "1").stdout)
    done = formscout("request", "1", "destination=杭州", "date=2027/2/3")
    assert done.stdout.startswith("curl --globoff http://bus.test/a/q ")
    assert "'a=&b=%BA%BC%D6%DD&c=2027-02-03&token=9f&go=%B0%E0%B4%CE%B2%E9%D1%AF'" in done.stdout
    assert done.stderr.endswith("send its cookies along: token\n")
    assert "a script submits this form" in formscout("request", "app.test", status=2).stderr
