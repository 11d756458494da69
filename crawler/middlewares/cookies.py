"""Keeps each site's cookies for the length of a run."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.python import to_bytes

from crawler.download.cookie_jar import Cookies


class CookiesMiddleware:
    """Settings: COOKIES_ENABLED. It honours a request's `cookies`, its Cookie header and `dont_merge_cookies`.

    Scrapy's own middleware garbles values that are not UTF-8, keeps every site's cookies for ever, and downloads the
    public suffix list.
    """

    def __init__(self) -> None:
        self._cookies = Cookies()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        if request.cookies:
            self._cookies.keep(request.url, _as_set_cookie_headers(request))
        # A request that is issued again still has the header of its first time.
        own = request.meta.setdefault("own_cookie_header", request.headers.get(b"Cookie"))
        if kept := self._cookies.header_for(request.url):
            request.headers[b"Cookie"] = own + b"; " + kept if own else kept

    def process_response(self, request: Request, response: Response) -> Response:
        headers = response.headers.getlist(b"Set-Cookie")
        if headers and not request.meta.get("dont_merge_cookies"):
            self._cookies.keep(request.url, headers)
        return response


def _as_set_cookie_headers(request: Request) -> list[bytes]:
    given = request.cookies
    pairs = given.items() if isinstance(given, dict) else [(cookie["name"], cookie["value"]) for cookie in given]
    return [
        b"%s=%s; Path=/" % (to_bytes(name), value if isinstance(value, bytes) else str(value).encode())
        for name, value in pairs
    ]
