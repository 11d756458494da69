"""A small web on loopback. It is a proxy that answers every request itself, and a plain server as well."""

import threading
import time
from collections import namedtuple
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import urlsplit

Hit = namedtuple("Hit", "at method host path headers body", defaults=[b""])


@dataclass
class Reply:
    body: object = b""  # text, bytes, or an iterable of bytes to stream
    status: int = 200
    headers: dict = field(default_factory=dict)


def form(origin="fromCity", action="/trips", extra=""):
    return f"""<h2>Bus tickets</h2><form action="{action}">{extra}
        <div><label>From <input name="{origin}"></label></div><div><label>To <input name="toCity"></label></div>
        <div><label>Departure date <input name="day"></label></div><button>Find buses</button></form>"""


def page(body="<p>A family firm, with offices in three towns.</p>", title="Valley Lines", head=""):
    return f'<html><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>{body}</body></html>'


def link(address, text="More"):
    return f'<a href="{address}">{text}</a> '


def redirect(address, status=302, **headers):
    return Reply("", status, {"Location": address, **headers})


BOOK = link("/book", "Book bus tickets")


class Web:
    def __init__(self):
        self.sites = {}  # host -> path (or "*") -> text, a Reply, or a function of the Hit that gives one
        self.hits = []
        self.latency = 0
        self.address = ""

    def answer(self, hit):
        site = self.sites.get(hit.host, {})
        found = site.get(hit.path, None if hit.path.endswith((".txt", ".xml")) else site.get("*"))
        found = found(hit) if callable(found) else found
        return Reply("No such page", 404) if found is None else found if isinstance(found, Reply) else Reply(found)

    def paths(self, host):
        """The pages asked of a host, in order."""
        return [hit.path for hit in self.pages() if hit.host == host]

    def pages(self):
        return [hit for hit in self.hits if hit.path not in ("/robots.txt", "/sitemap.xml")]

    def gaps(self, host):
        return [later - earlier for earlier, later in pairwise(hit.at for hit in self.hits if hit.host == host)]

    def wait_for(self, count):
        self.wait_until(lambda: len(self.pages()) >= count)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"{len(self.pages())} pages were asked for"
            time.sleep(0.01)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        web, url = self.server.web, urlsplit(self.path)
        path = self.path.removeprefix(f"http://{url.netloc}")
        hit = Hit(time.monotonic(), self.command, url.netloc or self.headers["Host"], path, self.headers)
        hit = hit._replace(body=self.rfile.read(int(self.headers["Content-Length"] or 0)))
        web.hits.append(hit)
        time.sleep(web.latency)
        reply = web.answer(hit)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in {"Content-Type": "text/html", **length, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    do_POST = do_OPTIONS = do_GET

    def do_CONNECT(self):
        self.server.web.hits.append(Hit(time.monotonic(), "CONNECT", self.path, "/robots.txt", self.headers))
        self.send_error(502)

    def handle(self):
        with suppress(OSError):  # a crawler hangs up on what is too large or too slow
            super().handle()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


@contextmanager
def serving(tls=None):
    with _Server(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.web = Web()
        server.web.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.web
        finally:
            server.shutdown()
