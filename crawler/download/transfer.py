"""One request on one of libcurl's handles."""

import re
import socket
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import pycurl

from crawler.download import lenient
from crawler.download.failures import E_WEIRD_SERVER_REPLY, SHORTAGES, FetchFailed, outcome_of, own_fault
from crawler.download.messages import HttpReply, HttpRequest
from crawler.download.receiver import Receiver
from storage import outcomes

_NOT_IN_A_HEADER = re.compile(rb"[\r\n\0]")
_PROXY_LOGIN = b"proxy-authorization"
_TO_CONNECT = 0.5  # of the time-out. A host that drops every packet is dead, not slow
_E_TOO_LARGE = 100  # a header
_REFUSALS = frozenset(
    {E_WEIRD_SERVER_REPLY, _E_TOO_LARGE, pycurl.E_UNSUPPORTED_PROTOCOL, pycurl.E_BAD_CONTENT_ENCODING}
    | {pycurl.E_FILESIZE_EXCEEDED, pycurl.E_BAD_FUNCTION_ARGUMENT}
)


@dataclass(slots=True)
class Route:
    """How a request gets to its server."""

    host: str
    port: int
    proxy: str = ""
    addresses: list[str] = field(default_factory=list)  # unknown behind a proxy

    def resolved(self) -> list[str]:
        """The addresses as libcurl takes them, which spares it a look-up of its own."""
        if not self.addresses or ":" in self.host:
            return []
        addresses = ",".join(f"[{address}]" if ":" in address else address for address in self.addresses)
        return [f"+{self.host}:{self.port}:{addresses}"]


class Transfer:
    """Sets every option that differs between requests, since handles are used again."""

    def __init__(self, curl: pycurl.Curl, request: HttpRequest, route: Route) -> None:
        self.curl = curl
        self._request = request
        self._route = route
        self._receiver = Receiver(request)
        self._unopened: str | None = None  # the outcome for which a socket was not opened
        curl.setopt(pycurl.URL, request.url)
        curl.setopt(pycurl.TIMEOUT_MS, int(request.timeout * 1000))
        curl.setopt(pycurl.CONNECTTIMEOUT_MS, int(request.timeout * _TO_CONNECT * 1000))
        curl.setopt(pycurl.HEADERFUNCTION, self._receiver.take_header)
        curl.setopt(pycurl.WRITEFUNCTION, self._receiver.take_body)
        curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        curl.setopt(pycurl.PROXY, route.proxy)
        if resolved := route.resolved():
            curl.setopt(pycurl.RESOLVE, resolved)
        self._set_method()
        # pycurl takes an empty list for no change, so each ends in headers that libcurl is not to add of itself.
        curl.setopt(pycurl.HTTPHEADER, [*self._header_lines(for_proxy=False), b"Expect:", b"Content-Type:"])
        if route.proxy:
            curl.setopt(pycurl.PROXYHEADER, [*self._header_lines(for_proxy=True), b"Proxy-Connection:"])

    def _set_method(self) -> None:
        curl, request = self.curl, self._request
        curl.setopt(pycurl.HTTPGET, True)
        if request.body or request.method in ("POST", "PUT", "PATCH"):
            curl.setopt(pycurl.POSTFIELDS, request.body)
        curl.setopt(pycurl.NOBODY, request.method == "HEAD")
        curl.setopt(pycurl.CUSTOMREQUEST, request.method)

    def _header_lines(self, for_proxy: bool) -> list[bytes]:
        return [
            _NOT_IN_A_HEADER.sub(b" ", name + b": " + value if value else name + b";")
            for name, value in self._request.headers
            if (name.lower() == _PROXY_LOGIN) == for_proxy
        ]

    def _open_socket(self, _purpose: int, place: Any) -> socket.socket | int:
        """libcurl asks before each connection, so no address is reached that the guard has not seen."""
        guard, route = self._request.guard, self._route
        # The user's proxy may well be on a private address.
        if guard and not route.proxy and not guard.allows(route.host, route.port, place.addr[0]):
            self._unopened = outcomes.PRIVATE_ADDRESS
            return pycurl.SOCKET_BAD
        try:
            return socket.socket(place.family, place.socktype, place.protocol)
        except OSError as error:  # or this machine has no IPv6, and libcurl tries the next address
            if error.errno in SHORTAGES:
                self._unopened = own_fault(error.strerror)
            return pycurl.SOCKET_BAD

    def was_too_sloppy(self, error_code: int) -> bool:
        """Return whether a reply came, and libcurl would not read it."""
        if error_code == pycurl.E_RECV_ERROR:  # which is also its code for chunks that it cannot make out
            return bool(self._receiver.head.status) and not self.curl.getinfo(pycurl.OS_ERRNO)
        return error_code in _REFUSALS

    def perform_leniently(self) -> None:
        """Blocks until the reply is read."""
        url, proxy = urlsplit(self._request.url), urlsplit(self._route.proxy)
        target = url.path + (f"?{url.query}" if url.query else "")
        lines = [f"Host: {url.netloc}".encode(), *self._header_lines(for_proxy=False), b"Connection: close"]
        if url.scheme == "http" and proxy.scheme.startswith("http"):
            target = f"http://{url.netloc}{target}"
            lines += self._header_lines(for_proxy=True)
            if proxy.username:
                login = unquote_to_bytes(f"{proxy.username}:{proxy.password or ''}")
                lines.append(b"Proxy-Authorization: Basic " + b64encode(login))
        message = b"\r\n".join([f"GET {target or '/'} HTTP/1.1".encode(), *lines, b"", b""])
        lenient.exchange(self.curl, message, self._receiver, self._request.timeout)

    def reply(self, error_code: int) -> HttpReply:
        """What arrived, given libcurl's code for how the transfer ended. Raises FetchFailed if that is of no use."""
        if self._route.proxy and self._receiver.head.status == 407:
            raise FetchFailed(outcomes.PROXY)
        if not error_code:
            return self._receiver.reply()
        if self._unopened and error_code == pycurl.E_COULDNT_CONNECT:
            raise FetchFailed(self._unopened)
        failure = outcome_of(error_code, self.curl, bool(self._route.proxy))
        if self.curl.getinfo(pycurl.HTTP_CONNECTCODE) >= 300:  # what arrived is the proxy's reply, not the site's
            raise FetchFailed(failure)
        return self._receiver.reply(failure)
