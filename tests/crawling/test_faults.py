import gzip
import itertools
import ssl
import subprocess
import sys
import time

from tests.crawling.test_scrapy import scrapy
from tests.servers import free_port
from tests.webs import BOOK, Reply, form, link, page, redirect, serving


def dripping():
    for _ in range(100):
        yield b" "
        time.sleep(0.2)


def test_every_fault_ends_in_its_outcome(web, crawl, outcomes, found, listed):
    faults = {
        "http_404": Reply(page(form()), 404),
        "http_500": Reply("", 500),
        "empty": Reply(b""),
        "not_html": Reply(b"%PDF-1.4", headers={"Content-Type": "application/pdf"}),
        "not_html.binary": Reply(bytes(range(256)) * 50),
        "too_large": lambda hit: Reply(itertools.repeat(b"<p>on</p>" * 9000, 2000)),
        "too_large.packed": Reply(gzip.compress(b" " * 2**26), headers={"Content-Encoding": "gzip"}),
        "too_deep": page("<div>" * 5000 + form()),
        "connection": Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
        "bad_redirect": redirect("file:///etc/passwd"),
        "bad_redirect.nowhere": Reply("", 302),
        "bad_redirect.loop": redirect("/"),
    }
    web.sites = {f"site{number}.test": {"/": reply} for number, reply in enumerate(faults.values())}
    web.sites["fine.test"] = {"/": page(form())}
    crawl()
    ended = outcomes()
    assert [ended[f"http://site{n}.test/"] for n in range(len(faults))] == [name.split(".")[0] for name in faults]
    assert list(found()) == ["http://fine.test/"]
    assert listed("runs")[0]["failures"]["too_large"] == 2


def test_passing_failures_and_cookie_tests_are_got_past(web, crawl, found):
    replies = iter([Reply("", 503), Reply("", 502)])
    web.sites["flaky.test"] = {"/": lambda hit: next(replies, page(form()))}
    gate = redirect("/", **{"Set-Cookie": "ok=1"})
    web.sites["gate.test"] = {"/": lambda hit: page(form()) if hit.headers["Cookie"] == "ok=1" else gate}
    crawl()
    assert len(found()) == 2
    assert all(hit.headers["Cookie"] is None for hit in web.hits if hit.host == "flaky.test")
    assert web.gaps("flaky.test")[1] >= 2 and web.gaps("flaky.test")[2] >= 4


def test_an_endless_chain_of_redirects_and_an_endless_url_are_cut_short(web, crawl, outcomes):
    web.sites["chain.test"] = {"*": lambda hit: redirect(hit.path + "a")}
    web.sites["long.test"] = {"/": page(link("/" + "a" * 3000))}
    crawl()
    assert len(web.paths("chain.test")) == 11 and "bad_redirect" in outcomes().values()
    assert web.paths("long.test") == ["/"]


def test_a_dripping_reply_times_out(web, outcomes):
    web.sites["drip.test"] = {"/": lambda hit: Reply(dripping())}
    assert scrapy("-a", "seeds=http://drip.test/", "-s", "DOWNLOAD_TIMEOUT=1").returncode == 1
    assert outcomes() == {"http://drip.test/": "timeout"}


def test_the_deadline_does_not_wait_for_a_download(web, crawl, outcomes, sql):
    web.sites["drip.test"] = {"/": lambda hit: Reply(dripping())}
    assert "--max-time" in crawl("--max-time", 3).stderr
    assert outcomes() == {} and sql("SELECT reason FROM runs") == [("max_time",)]


def test_private_addresses_are_refused_unless_a_seed_names_them(formscout, outcomes, found):
    with serving() as seeded, serving() as inner:
        port = inner.address.split(":")[1]
        spellings = [f"http://{host}:{port}/" for host in ("127.0.0.1", "localhost", "[::ffff:127.0.0.1]")]
        links = "".join(link(url, "Bus tickets") for url in [*spellings, f"http://2130706433:{port}/x", "/out"])
        seeded.sites[seeded.address] = {"/": page(form() + links), "/out": redirect(f"http://{inner.address}/y")}
        done = formscout("crawl", "--seeds", f"http://ann:hunter2@{seeded.address}/", "--delay", 0)
        assert not inner.hits and found() == {f"http://{seeded.address}/": "live"}
    assert list(outcomes().values()).count("private_address") == 5
    assert "hunter2" not in done.stderr + str(outcomes())


def test_links_inward_are_refused_behind_a_proxy_too(web, crawl, outcomes):
    web.sites["bus.test"] = {"/": page(link(f"http://{web.address}/secret", "Bus tickets"))}
    crawl()
    assert {hit.host for hit in web.hits} == {"bus.test"}


def test_a_name_is_judged_by_the_address_that_it_resolves_to(outcomes):
    resolver = """
import socket
real = socket.getaddrinfo
def resolve(host, *rest, **named):
    if host == "absent.test":
        raise socket.gaierror(socket.EAI_NONAME, "unknown")
    return real("127.0.0.1", *rest, **named)
socket.getaddrinfo = resolve
from formscout.cli import main
main()
"""
    with serving() as seeded, serving() as inner:
        inward = f"http://intranet.test:{inner.address.split(':')[1]}/"
        seeded.sites[seeded.address] = {
            "/": page(link(inward, "Bus tickets") + link("http://absent.test/", "Bus tickets"))
        }
        words = ["crawl", "--seeds", f"http://{seeded.address}/", "--delay", "0"]
        subprocess.run([sys.executable, "-c", resolver, *words], check=True, timeout=120)
        assert not inner.hits
    assert (outcomes()[inward], outcomes()["http://absent.test/"]) == ("private_address", "dns")


def test_certificates_are_verified(formscout, tmp_path, monkeypatch, outcomes, found):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    made = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run(["openssl", *made, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(tls) as secure:
        secure.sites[secure.address] = {"/": page(BOOK), "/book": page(form())}
        formscout("crawl", "--seeds", f"https://{secure.address}/", "--delay", 0, status=1)
        assert list(outcomes().values()) == ["tls"] and not secure.hits
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        formscout("crawl", "--delay", 0)
    assert len(found()) == 1


def test_a_dead_proxy_is_named_without_its_password(formscout, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://ann:hunter2@127.0.0.1:{free_port()}")
    told = formscout("crawl", "--seeds", "http://bus.test/", status=1).stderr
    assert "1 proxy" in told and "hunter2" not in told
