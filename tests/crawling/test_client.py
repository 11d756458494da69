"""The HTTP client against servers that send raw bytes."""

import asyncio
import errno
import gzip
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
import zlib
from contextlib import ExitStack, suppress

import brotli
import pycurl
import pytest

from crawler.download import tls as tls_options
from crawler.download.client import HttpClient
from crawler.download.cookie_jar import Cookies
from crawler.download.failures import FetchFailed
from crawler.download.guard import AddressGuard
from crawler.download.messages import HttpRequest
from crawler.download.proxies import Proxies
from crawler.download.receiver import zstd
from crawler.download.resolver import Resolver
from recognition.errors import InputError
from tests.servers import free_port

PAGE = b"<html><body>Buses</body></html>"
OK = b"HTTP/1.1 200 OK\r\n"


def reply(body=PAGE, *lines, status=OK):
    return status + b"".join(line + b"\r\n" for line in (b"Content-Length: %d" % len(body), *lines)) + b"\r\n" + body


@pytest.fixture
def serve():
    """Starts a server that sends `answer` to every request and hangs up. Its `seen` has the requests."""

    def start(answer, tls=None, greet=None):
        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with suppress(OSError):
                    if greet:
                        greet(self.request)
                    with tls.wrap_socket(self.request, server_side=True) if tls else self.request as connection:
                        if request := connection.recv(65536):
                            server.seen.append(request)
                            connection.sendall(answer)

        server = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler))
        server.seen, server.place = [], f"127.0.0.1:{server.server_address[1]}"
        server.url = f"http{'s' if tls else ''}://{server.place}/"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


def fetch(url, **options):
    """The reply, or the outcome of the failure."""

    async def run():
        async with HttpClient() as client:
            return await client.fetch(HttpRequest(url, **options))

    try:
        return asyncio.run(run())
    except FetchFailed as failure:
        return failure.outcome


def chunk(body):
    return b"%x\r\n%s\r\n" % (len(body), body)


PACKED, CHUNKED = gzip.compress(PAGE, mtime=0), b"Transfer-Encoding: chunked\r\n"
SLOPPY = {
    "no colon": reply(PAGE, b"no-cache"),
    "no colon, chunked and packed": OK + b"junk\r\nContent-Encoding: gzip\r\n" + CHUNKED + b"\r\n" + chunk(PACKED),
    "a NUL in a header": reply(PAGE, b"X-A: a\0b"),
    "space before the colon": reply(PAGE, b"Cache-Control : no-cache"),
    "bare line feeds": b"HTTP/1.0 200 OK\nServer: old\n\n" + PAGE,
    "no reason": reply(status=b"HTTP/1.1 200\r\n"),
    "an interim reply": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + reply(),
    "length twice": reply(PAGE, b"Content-Length: %d" % len(PAGE)),
    "length in words": OK + b"Content-Length: some\r\n\r\n" + PAGE,
    "length too large": OK + b"Content-Length: 999\r\n\r\n" + PAGE,
    "bytes after the length": reply() + b"<!-- 0.02 s -->",
    "no last chunk": OK + CHUNKED + b"\r\n" + chunk(PAGE),
    "an unknown transfer coding": reply(PAGE, b"Transfer-Encoding: 8bit"),
    "junk after gzip": reply(PACKED + b"\r\njunk", b"Content-Encoding: gzip"),
    "gzip without its end": reply(PACKED[:-8], b"Content-Encoding: GZIP"),
    "gzip twice": reply(gzip.compress(PACKED, mtime=0), b"Content-Encoding: x-gzip, gzip"),
    "deflate": reply(zlib.compress(PAGE), b"Content-Encoding: deflate"),
    "bare deflate": reply(zlib.compress(PAGE, wbits=-15), b"Content-Encoding: deflate"),
    "a charset as the coding": reply(PAGE, b"Content-Encoding: utf-8"),
    "a wrong checksum": reply(PACKED[:-8] + bytes(8), b"Content-Encoding: gzip"),
    "gzip with a file's name": reply(
        PACKED[:3] + b"\x08" + PACKED[4:10] + b"a\0" + PACKED[10:], b"Content-Encoding: gzip"
    ),
    "brotli": reply(brotli.compress(PAGE), b"Content-Encoding: br"),
    "zstd": reply(zstd.compress(PAGE), b"Content-Encoding: zstd"),
    "junk before the status": b"\r\n\r\n" + reply(),
    "a status in small letters": reply(status=b"http/1.1 200 ok\r\n"),
    "no version": reply(status=b"HTTP 200 OK\r\n"),
    "an unknown version": reply(status=b"HTTP/2.0 200 OK\r\n"),
    "a tab in the status": reply(status=b"HTTP/1.1\t200\r\n"),
    "a line before the status": b"0\r\n" + reply(),
    "a second status among the headers": reply(PAGE, b"HTTP/1.1 404 Not Found"),
    "a coding that only sounds like chunks": reply(PAGE, b"Transfer-Encoding: not-chunked"),
    "a coding that was not applied": reply(PAGE, b"Content-Encoding: gzip, none"),
    "a list of types": reply(PAGE, b"Content-Type: text/plain, text/html"),
    "no code": reply(status=b"HTTP/1.1\r\n"),
    "chunks that HTTP/1.0 does not have": b"HTTP/1.0 200 OK\r\n" + CHUNKED + b"\r\n" + PAGE,
    "a space after a chunk's size": OK + CHUNKED + b"\r\n" + chunk(PAGE).replace(b"\r", b" \r", 1) + chunk(b""),
    "a negative length": OK + b"Content-Length: -1\r\n\r\n" + PAGE,
    "a huge header": reply(PAGE, b"X-A: " + b"a" * 150_000),
    "thousands of headers": reply(PAGE, *[b"X-A: 1"] * 6000),
    "two interim replies and no colon": b"HTTP/1.1 100 Go on\r\n\r\n" * 2 + reply(PAGE, b"junk"),
    "a wildcard type": reply(PAGE, b"Content-Type: */*"),
    "a misspelt type": reply(PAGE, b"Content-Type: text/htm charset=gbk"),
}


@pytest.mark.parametrize("name", SLOPPY)
def test_a_sloppy_reply_gives_its_page(serve, name):
    got = fetch(serve(SLOPPY[name]).url, html_only=True)
    assert (got.status, got.body, got.cut_short) == (200, PAGE, False)


@pytest.mark.parametrize("junk", [b"", b"junk\r\n"])
@pytest.mark.parametrize("framed", [b"Content-Length: 999\r\n\r\n<p>Bus", CHUNKED + b"\r\n" + chunk(b"<p>Bus")])
def test_a_page_without_its_end_is_marked(serve, junk, framed):
    got = fetch(serve(OK + junk + framed).url)
    assert (got.body, got.cut_short) == (b"<p>Bus", True)


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (b"", "connection"),
        (b"SSH-2.0-OpenSSH\r\n", "connection"),
        (OK + b"Content-Length: 9\r\n\r\n", "connection"),
        (reply(b"%PDF", b"Content-Type: application/pdf"), "not_html"),
        (reply(b"x" * 2000), "too_large"),
        (reply(b"x" * 2000, b"junk"), "too_large"),
        (reply(gzip.compress(b"x" * 2000, mtime=0), b"Content-Encoding: gzip"), "too_large"),
        (reply(brotli.compress(b"x" * 10**6, quality=1), b"Content-Encoding: br"), "too_large"),
        (reply(zstd.compress(b"x" * 10**6), b"Content-Encoding: zstd"), "too_large"),
    ],
)
def test_a_useless_reply_has_its_outcome(serve, answer, outcome):
    assert fetch(serve(answer).url, html_only=True, max_size=1000) == outcome


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (OK + CHUNKED + b"\r\n", 200),
        (reply(b"", b"Content-Encoding: gzip"), 200),
        (reply(gzip.compress(b"", mtime=0)[:10], b"Content-Encoding: gzip"), 200),
        (b"HTTP/1.1 200 OK\r\nServer: old", 200),
        (reply(b"No", b"Content-Encoding: gzip", status=b"HTTP/1.1 404 No\r\n"), 404),
        (b"\r\nHTTP/1.1  404\r\nContent-Length: 99\r\n\r\n", 404),
    ],
)
def test_a_file_that_is_missing_or_empty_is_known_to_be_so(serve, answer, status):
    got = fetch(serve(answer).url, max_size=1000, truncate=True)
    assert (got.status, got.body) == (status, b"")


def test_a_file_that_was_promised_and_never_came_is_not_empty(serve):
    assert fetch(serve(OK + b"Content-Length: 90\r\n\r\n").url, max_size=1000, truncate=True) == "connection"


def test_a_fault_of_this_machine_is_not_the_sites(serve, monkeypatch):
    def no_files(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    server = serve(reply())
    monkeypatch.setattr("crawler.download.transfer.socket", type("Sockets", (), {"socket": no_files}))
    assert fetch(server.url) == "internal_error"
    monkeypatch.setattr(socket, "getaddrinfo", no_files)
    assert fetch("http://bus.test/") == "internal_error"


def test_connections_fit_the_limit_on_open_files(web):
    program = f"""
import asyncio, resource
from crawler.download.client import HttpClient, HttpRequest
resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))
async def run():
    async with HttpClient() as client:
        await asyncio.gather(*[client.fetch(HttpRequest("http://{web.address}/", proxy="")) for _ in range(200)])
asyncio.run(run())
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
    assert len(web.hits) == 200


@pytest.mark.parametrize(
    ("libraries", "has_ciphers"), [("(OpenSSL/3) Schannel", False), ("OpenSSL/3 (Schannel)", True)]
)
def test_schannel_is_given_no_option_that_it_refuses(monkeypatch, libraries, has_ciphers):
    options = {}
    monkeypatch.setattr(pycurl, "version_info", lambda: (*range(5), libraries))
    tls_options.set_up(type("Handle", (), {"setopt": options.__setitem__}), "bundle.pem")
    assert (pycurl.SSL_CIPHER_LIST in options, pycurl.CAPATH in options) == (has_ciphers, has_ciphers)


def test_a_long_body_is_cut_if_that_is_asked(serve):
    for answer in (reply(b"x" * 2000), reply(gzip.compress(b"x" * 2000, mtime=0), b"Content-Encoding: gzip")):
        assert fetch(serve(answer).url, max_size=1000, truncate=True).body == b"x" * 1000


def test_method_headers_and_body_go_as_given_and_leave_no_trace_in_the_next_request(serve):
    server = serve(reply(PAGE, b"Set-Cookie: a=1", b"Set-Cookie: b=2", b"Connection: close"))
    headers = [(b"X-A", b"1\r\nX-Evil: 1"), (b"Proxy-Authorization", b"secret")]

    async def run():
        async with HttpClient() as client:
            requests = [("PUT", headers, b"a\0b"), ("HEAD", [], b""), ("GET", [], b"")]
            return [await client.fetch(HttpRequest(server.url, *request)) for request in requests]

    _, head, get = asyncio.run(run())
    put, _, plain = server.seen
    assert put.startswith(b"PUT / ") and put.endswith(b"\r\n\r\na\0b") and b"X-A: 1  X-Evil" in put
    assert b"secret" not in put and b"Content-Type" not in put
    assert plain.startswith(b"GET / ") and b"X-A" not in plain and b"Content-Length" not in plain
    assert (head.body, get.body) == (b"", PAGE)
    assert [value for name, value in get.headers if name == b"Set-Cookie"] == [b"a=1", b"b=2"]


@pytest.mark.parametrize("answer", [reply(), reply(PAGE, b"junk")])
def test_a_requests_own_proxy_overrules_the_environment(serve, monkeypatch, answer):
    proxy = serve(answer)
    monkeypatch.setenv("no_proxy", "*")
    assert fetch("http://bus.test/a", proxy=f"http://ann:pw@{proxy.place}").body == PAGE
    assert proxy.seen[-1].startswith(b"GET http://bus.test/a ") and b"Basic YW5uOnB3" in proxy.seen[-1]


def test_a_socks_proxy_is_given_the_name(serve, monkeypatch):
    asked = []

    def greet(connection):
        connection.recv(100)
        connection.sendall(b"\5\0")
        asked.append(connection.recv(300))
        connection.sendall(b"\5\0\0\1" + bytes(6))

    monkeypatch.setenv("ALL_PROXY", f"socks5://{serve(reply(), greet=greet).place}")
    assert fetch("http://bus.test/").body == PAGE and b"bus.test" in asked[0]


@pytest.mark.parametrize(
    ("url", "status", "outcome"),
    [
        ("https", b"407", "proxy"),
        ("https", b"403", "proxy"),
        ("http", b"407", "proxy"),
        ("https", b"502", "connection"),
    ],
)
def test_a_proxys_refusal_is_its_own(serve, url, status, outcome):
    proxy = serve(reply(b"No", status=b"HTTP/1.1 %s No\r\n" % status))
    assert fetch(f"{url}://bus.test/", proxy=proxy.url) == outcome
    assert fetch(f"{url}://bus.test/", proxy=f"socks5h://127.0.0.1:{free_port()}") == "proxy"


def test_no_proxy_takes_names_and_ranges(monkeypatch):
    monkeypatch.setenv("all_proxy", "proxy.test:3128")
    monkeypatch.setenv("no_proxy", "*.own.test, port.test:81,10.0.0.0/8,fd00::/8")
    direct = [("a.own.test", 80), ("port.test", 81), ("10.2.3.4", 80), ("fd00::1", 80)]
    assert [Proxies().choose("https", *place) for place in direct] == [None] * 4
    for place in [("down.test", 80), ("port.test", 80), ("11.0.0.1", 80)]:
        assert Proxies().choose("http", *place) == "http://proxy.test:3128"
    monkeypatch.setenv("all_proxy", "ftp://ann:hunter2@proxy.test")
    with pytest.raises(InputError, match=r"^all_proxy(?!.*hunter2)"):
        Proxies()


def test_the_guard_sees_the_address_before_the_connection(serve, monkeypatch):
    server, real = serve(reply()), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: real("127.0.0.1", *rest))
    url = server.url.replace("127.0.0.1", "inward.test")
    assert fetch(url, guard=AddressGuard([])) == "private_address" and not server.seen
    assert fetch(url, guard=AddressGuard([url])).body == PAGE


def test_addresses_that_stand_in_for_public_names_are_not_private():
    addresses = ["198.18.0.7", "198.19.255.1", "192.168.0.1", "::ffff:10.0.0.1"]
    assert [AddressGuard([]).allows("bus.test", 80, address) for address in addresses] == [True, True, False, False]


def test_a_look_up_that_fails_for_the_moment_is_tried_again(monkeypatch):
    errors = iter([socket.EAI_AGAIN])

    def look_up(host, *_):
        if code := next(errors, None):
            raise socket.gaierror(code, "busy")
        return [(0, 0, 0, "", ("192.0.2.1", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    assert asyncio.run(Resolver().addresses("bus.test")) == ["192.0.2.1"]


def test_names_that_never_get_an_answer_do_not_hold_up_the_others(monkeypatch):
    ended = threading.Event()

    def look_up(host, *_):
        assert host == "bus.test" or ended.wait(60)
        return [(0, 0, 0, "", ("192.0.2.1", 0))]

    async def run():
        resolver = Resolver()
        lapsed = asyncio.gather(*[resolver.addresses(f"lapsed{number}.test") for number in range(20)])
        await asyncio.sleep(0)
        found = await resolver.addresses("bus.test")
        ended.set()
        await lapsed
        return found

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    assert asyncio.run(run()) == ["192.0.2.1"]


@pytest.mark.parametrize(
    "pair", [b"s=a/b+c==", b's={"a":1}', b's="q r"', b"a[b]=1", "c=北京".encode("gbk"), b"c=\x85\xa0"]
)
def test_a_cookie_goes_back_byte_for_byte_and_to_its_own_site_only(pair):
    cookies = Cookies()
    cookies.keep("http://www.bus.test/a", [pair + b"; Domain=bus.test; Path=/; Version=1; Priority=High"])
    cookies.keep("http://evil.test/", [b"x=1; Domain=.test"])
    assert (cookies.header_for("http://m.bus.test/"), cookies.header_for("http://other.test/")) == (pair, b"")


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """A root, an intermediate and a leaf; and a leaf under a root that nobody trusts."""
    folder = tmp_path_factory.mktemp("certificates")

    def make(name, issuer=None, issuer_url=None):
        words = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem"
        words += f" -CA {issuer}.pem -CAkey {issuer}.key" if issuer else ""
        if issuer_url:
            words += " -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
            words += f" -addext authorityInfoAccess=caIssuers;URI:{issuer_url}"
        subprocess.run(["openssl", *words.split()], cwd=folder, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / f"{name}.pem", folder / f"{name}.key")
        return context

    for name, issuer in [("root", None), ("middle", "root"), ("stranger", None)]:
        make(name, issuer)
    return folder, make


@pytest.mark.parametrize(("issuer", "is_trusted"), [("middle", True), ("stranger", False)])
def test_a_missing_issuer_is_fetched_but_never_trusted_for_itself(serve, certificates, monkeypatch, issuer, is_trusted):
    folder, make = certificates
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "root.pem"))
    published = serve(reply(ssl.PEM_cert_to_DER_cert((folder / f"{issuer}.pem").read_text())))
    server = serve(reply(PAGE, b"junk"), make("leaf", issuer, published.url))
    got = fetch(server.url, guard=AddressGuard([server.url]))
    assert len(published.seen) == 1
    assert got.body == PAGE if is_trusted else (got == "tls" and not server.seen)


def test_an_issuer_is_found_at_a_second_address_and_behind_a_redirect(serve, certificates, monkeypatch):
    folder, make = certificates
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "root.pem"))
    published = serve(reply((folder / "middle.pem").read_bytes()))
    moved = serve(reply(b"", b"Location: " + published.url.encode(), status=b"HTTP/1.1 302 Found\r\n"))
    server = serve(reply(), make("leaf", "middle", f"{serve(reply()).url},caIssuers;URI:{moved.url}"))
    assert fetch(server.url, guard=AddressGuard([server.url])).body == PAGE


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "AES256-SHA", "ECDHE-RSA-AES128-SHA"])
def test_old_ciphers_are_spoken(serve, certificates, monkeypatch, cipher):
    folder, make = certificates
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "root.pem"))
    context = make("old", "root", "http://unused.test/")
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(cipher)
    assert fetch(serve(reply(), context).url).body == PAGE


def test_a_server_from_before_secure_renegotiation_is_not_refused(serve):
    """Its hello has no extensions. A client that refuses it answers with an alert, and any other waits for more."""
    hello = b"\3\3" + bytes(32) + b"\0" + b"\x00\x2f" + b"\0"
    handshake = b"\2" + len(hello).to_bytes(3) + hello

    def greet(connection):
        connection.recv(65536)
        connection.sendall(b"\x16\3\3" + len(handshake).to_bytes(2) + handshake)

    assert fetch(serve(b"", greet=greet).url.replace("http", "https"), timeout=1) == "timeout"
