import gzip
import threading
import zlib
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import brotli
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from urllib3.response import zstd

from formscout.classifying.judging import Classifier
from formscout.inputs import fetch
from formscout.inputs.pages import read_pages
from recognition.errors import InputError, UnreadablePage
from recognition.judge import judge
from recognition.page import MAX_PAGE_BYTES
from recognition.topics.folder import load_topic
from tests.classifying.archives import CHINESE, LOGIN, TICKET, archive, reply
from tests.servers import free_port

REPLIES = [reply(f"http://coach.test/{number}", TICKET) for number in range(3)]


def outcomes(*inputs):
    """Each page's title, or why it cannot be read."""

    def outcome(source):
        try:
            return source.page().title
        except UnreadablePage as error:
            return f"! {error}"

    return [outcome(source) for source in read_pages(map(str, inputs))]


def written(folder, data, name="input"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder / name


def test_a_folder_gives_its_pages_and_not_their_images(tmp_path):
    written(tmp_path, TICKET, "A.HTM")
    written(tmp_path, b"\x89PNG", "A_files/logo.png")
    written(tmp_path, LOGIN, "mirror/index.do?id=1")
    written(tmp_path, gzip.compress(TICKET.encode()), "mirror/z.html.gz")
    written(tmp_path, LOGIN, ".git/old.html")
    assert outcomes(tmp_path) == ["Coach tickets", "Sign in", "Coach tickets"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [("missing.html", "no file or folder"), ("www.coach.test", "starts with https"), ("ftp://a.test/", "not an http")],
)
def test_a_mistake_is_raised_before_any_page_is_read(typed, message):
    with pytest.raises(InputError, match=message):
        read_pages([__file__, typed])


@pytest.mark.parametrize("data", [archive(REPLIES), archive(REPLIES, False), gzip.compress(archive(REPLIES, False))])
def test_an_archive_is_known_by_its_content(tmp_path, data):
    shares = []
    names = [source.name for source in read_pages([str(written(tmp_path, data))], shares.append)]
    assert names == [url for url, _, _ in REPLIES]
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_an_archive_gives_its_good_html_replies_as_a_browser_would_read_them(tmp_path):
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(LOGIN), LOGIN.encode())
    replies = [
        reply("http://a.test/gone", TICKET, "404 Not Found"),
        reply("http://a.test/logo", b"\x89PNG", Content_Type="image/png"),
        reply("http://a.test/gbk", CHINESE.encode("gbk"), Content_Type="text/html; charset=GBK"),
        reply("http://a.test/zipped", gzip.compress(TICKET.encode()), Content_Encoding="gzip"),
        reply("http://a.test/chunked", chunked, Transfer_Encoding="chunked"),
    ]
    assert outcomes(written(tmp_path, archive(replies))) == ["汽车票查询", "Coach tickets", "Sign in"]


@pytest.mark.parametrize("zipped", [True, False])
def test_an_archive_cut_short_gives_its_whole_pages_and_says_so(tmp_path, zipped):
    data = archive([*REPLIES, reply("http://a.test/", "".join(map(str, range(9000))))], zipped)
    *pages, last = outcomes(written(tmp_path, data[:-3000]))
    assert pages == ["Coach tickets"] * 3
    assert "cut short" in last


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.booleans(), st.integers(0, 3000), st.binary(max_size=8), st.integers(0, 200))
def test_damage_anywhere_in_an_archive_spares_the_next_file(tmp_path, zipped, place, noise, lost):
    data = archive(REPLIES, zipped)
    damaged = written(tmp_path, data[:place] + noise + data[place + lost :])
    assert outcomes(damaged, written(tmp_path, LOGIN, "next.html"))[-1] == "Sign in"


def test_a_page_that_unpacks_past_the_limit_is_refused(tmp_path):
    packed = gzip.compress(b" " * (2 * MAX_PAGE_BYTES), 1)
    inside = archive([reply("http://a.test/", packed, Content_Encoding="gzip"), REPLIES[0]])
    alone, archived, following = outcomes(written(tmp_path, packed), written(tmp_path, inside, "a.warc.gz"))
    assert "larger than" in alone
    assert "larger than" in archived
    assert following == "Coach tickets"


@pytest.mark.parametrize(
    ("packing", "pack"),
    [
        ("br", brotli.compress),
        ("zstd", zstd.compress),
        ("GZIP", gzip.compress),
        ("deflate", zlib.compress),
        ("gzip, br", lambda body: brotli.compress(gzip.compress(body))),
        ("gzip", bytes),  # unpacked by whoever wrote the archive
    ],
)
def test_an_archived_body_is_unpacked(tmp_path, packing, pack):
    body = pack(TICKET.encode())
    chunked = b"9\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:9], len(body) - 9, body[9:])
    replies = [
        reply("http://a.test/", body, Content_Encoding=packing),
        reply("http://b.test/", chunked, Content_Encoding=packing, Transfer_Encoding="Chunked"),
        reply("http://c.test/", b"\xff" * 99, Content_Encoding=packing),
    ]
    damaged = "! the page's compressed body is damaged"
    assert outcomes(written(tmp_path, archive(replies))) == ["Coach tickets", "Coach tickets", damaged]


def test_a_single_file_page_with_a_long_title_gives_the_form_in_its_frame(tmp_path):
    saved = EmailMessage()
    saved["From"], saved["Subject"] = "<Saved by Blink>", "长途汽车票查询" * 80
    saved.make_related()
    for url, html in [("a.test/", "<iframe src=cid:1>"), ("ads.test/", ""), ("b.test/in/", TICKET), ("c.test/", LOGIN)]:
        saved.add_related(html, "html", headers=[f"Content-Location: http://{url}"])
    [source] = read_pages([str(written(tmp_path, saved.as_bytes()))])
    topic = load_topic("ticketing", tmp_path)
    row = Classifier(lambda page: judge(page, topic)).row(source)
    assert (source.url, row["match"], row["action"]) == ("http://a.test/", True, "http://b.test/find")


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = {
            "/gbk": (200, {"Content-Type": "text/html; charset=gbk"}, CHINESE.encode("gbk")),
            "/moved": (302, {"Location": "gbk"}, b""),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/inward": (302, {"Location": f"http://localhost:{self.server.server_port}/gbk"}, b""),
            "/cookie": (200, {}, TICKET.encode())
            if self.headers["Cookie"]
            else (302, {"Location": "/cookie", "Set-Cookie": "a=1"}, b""),
            "http://coach.test/": (200, {}, TICKET.encode()),
        }.get(self.path, (404, {}, TICKET.encode()))
        if self.path == "/silent":
            self.rfile.read(1)  # until the client hangs up
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "outcome"),
    [
        ("/moved", "汽车票查询"),
        ("/cookie", "Coach tickets"),
        ("/missing", "! the server answered with status 404"),
        ("/loop", "! it redirects more than 10 times"),
    ],
)
def test_a_url_gives_its_page_or_the_cause(site, path, outcome):
    assert outcomes(site.url + path) == [outcome]


def test_a_redirect_to_a_private_host_that_was_not_typed_is_not_followed(site):
    assert outcomes(f"{site.url}/inward") == ["! it leads to a private address"]
    assert site.asked == ["/inward"]


def test_a_silent_or_absent_server_is_reported(site, monkeypatch):
    monkeypatch.setattr(fetch, "MAX_SECONDS", 0.3)
    silent, absent = outcomes(f"{site.url}/silent", f"http://127.0.0.1:{free_port()}/")
    assert "no full answer" in silent
    assert absent == "! the connection failed"


def test_the_proxy_is_used_and_a_password_is_not_shown(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    (source,) = read_pages(["http://me:secret@coach.test/"])
    assert (source.name, source.url, source.page().title) == ("http://coach.test/",) * 2 + ("Coach tickets",)
