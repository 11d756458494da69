"""Cookies that go back byte for byte, in bounded memory."""

from collections.abc import Iterable
from http.cookiejar import CookieJar
from types import SimpleNamespace
from urllib.request import Request

from recognition.hosts import site_of

_MAX_SITES = 2000
_MAX_COOKIES = 100  # for each site
_BYTES_AS_TEXT = "ascii", "surrogateescape"  # old sites set cookies in GBK and the like


class Cookies:
    """One jar for each site, so that no site can set a cookie for another."""

    def __init__(self) -> None:
        self._jars: dict[str, CookieJar] = {}

    def keep(self, url: str, set_cookie_headers: Iterable[bytes]) -> None:
        site = site_of(url)
        jar = self._jars.pop(site, None)
        if jar is None or len(jar) > _MAX_COOKIES:
            jar = CookieJar()
        self._jars[site] = jar
        if len(self._jars) > _MAX_SITES:
            del self._jars[next(iter(self._jars))]
        values = [header.decode(*_BYTES_AS_TEXT) for header in set_cookie_headers]
        reply = SimpleNamespace(info=lambda: SimpleNamespace(get_all=lambda name, _: values * (name == "Set-Cookie")))
        jar.extract_cookies(reply, Request(url))  # type: ignore[arg-type]

    def header_for(self, url: str) -> bytes:
        """The value of the Cookie header; empty if there is nothing to send."""
        jar = self._jars.get(site_of(url))
        if jar is None:
            return b""
        request = Request(url)
        jar.add_cookie_header(request)
        return request.get_header("Cookie", "").encode(*_BYTES_AS_TEXT)
