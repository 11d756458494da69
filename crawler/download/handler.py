"""Scrapy's download handler for http and https."""

from time import monotonic

from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawler.download.client import HttpClient
from crawler.download.failures import FetchFailed
from crawler.download.messages import HttpRequest
from storage import outcomes

# What Scrapy's own handlers raise, so that RETRY_EXCEPTIONS and a user's middlewares see the usual errors.
_SCRAPY_ERRORS: dict[str, type[Exception]] = {
    outcomes.DNS: exceptions.CannotResolveHostError,
    outcomes.TIMEOUT: exceptions.DownloadTimeoutError,
    outcomes.CONNECTION: exceptions.DownloadFailedError,
    outcomes.PROXY: exceptions.DownloadConnectionRefusedError,
    outcomes.TOO_LARGE: exceptions.DownloadCancelledError,
}


class HttpHandler(BaseDownloadHandler):
    """Downloads with libcurl.

    Settings: DOWNLOAD_MAXSIZE, DOWNLOAD_TIMEOUT, DOWNLOAD_VERIFY_CERTIFICATES, DOWNLOAD_FAIL_ON_DATALOSS and
    HTTPPROXY_ENABLED. Beside Scrapy's usual keys, a request's meta may have `html_only`, `truncate`, `address_guard`
    and `before_sending`, which HttpRequest explains.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._fail_on_dataloss = settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")
        self._client = HttpClient(
            verify=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            use_proxies=settings.getbool("HTTPPROXY_ENABLED"),
            pause=settings.getfloat("DOWNLOAD_DELAY"),
        )

    async def download_request(self, request: Request) -> Response:
        started_at = monotonic()
        try:
            reply = await self._client.fetch(self._translate(request))
        except FetchFailed as failure:
            if failure.outcome in _SCRAPY_ERRORS:
                raise _SCRAPY_ERRORS[failure.outcome](failure.outcome) from None
            raise
        request.meta["download_latency"] = monotonic() - started_at
        if reply.cut_short and self._must_be_whole(request):
            raise exceptions.ResponseDataLossError(request.url)
        headers = Headers(reply.headers)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=reply.body)
        return kind(request.url, reply.status, headers, reply.body, flags=["dataloss"] if reply.cut_short else None)

    def _translate(self, request: Request) -> HttpRequest:
        meta = request.meta
        return HttpRequest(
            request.url,
            request.method,
            [(name, value) for name, values in request.headers.items() for value in values],
            request.body,
            proxy=(meta["proxy"] or "") if "proxy" in meta else None,
            timeout=meta.get("download_timeout", self._timeout),
            max_size=meta.get("download_maxsize", self._max_size),
            truncate=meta.get("truncate", False),
            html_only=meta.get("html_only", False),
            guard=meta.get("address_guard"),
            before_sending=meta.get("before_sending"),
        )

    def _must_be_whole(self, request: Request) -> bool:
        return request.meta.get("download_fail_on_dataloss", self._fail_on_dataloss) and "truncate" not in request.meta

    async def close(self) -> None:
        await self._client.close()


def outcome_of_error(error: BaseException | None) -> str | None:
    """The outcome that an error from the downloader stands for; None if it is a fault in some code."""
    if isinstance(error, FetchFailed):
        return error.outcome
    for outcome, kind in _SCRAPY_ERRORS.items():
        if isinstance(error, kind):
            return outcome
    if isinstance(error, exceptions.ResponseDataLossError | exceptions.DecompressionError):
        return outcomes.CONNECTION
    if isinstance(error, exceptions.IgnoreRequest):
        return outcomes.DROPPED
    return None
