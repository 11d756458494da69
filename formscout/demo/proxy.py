"""A proxy on loopback that answers every request itself, so that nothing reaches the network."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from formscout.demo.sample_web import Document

_NOT_FOUND = Document(b"<!DOCTYPE html><title>404 Not Found</title><h1>Not Found</h1>")


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # the crawl connects to every site at once
    documents: Mapping[str, Document]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        document = self.server.documents.get(self.path, _NOT_FOUND)  # a proxy is asked for whole URLs
        self.send_response(404 if document is _NOT_FOUND else 200)
        self.send_header("Content-Type", document.content_type)
        self.send_header("Content-Length", str(len(document.body)))
        self.end_headers()
        self.wfile.write(document.body)

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """The crawl keeps the record."""


@contextmanager
def serving(documents: Mapping[str, Document]) -> Iterator[str]:
    """Yields the proxy's address."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.documents = documents
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
