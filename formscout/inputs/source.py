"""One page that a user pointed at: bytes, a Scrapy response, or a browser's "Webpage, Single File"."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from email import message_from_bytes
from email.message import Message
from email.parser import BytesHeaderParser
from typing import TYPE_CHECKING

from recognition.errors import InputError, UnreadablePage
from recognition.page import MAX_PAGE_BYTES, Page, parse_page
from recognition.urls import resolve

if TYPE_CHECKING:
    from scrapy.http import Response

# One byte more than a page may have is enough for the parser to refuse it.
READ_LIMIT = MAX_PAGE_BYTES + 1
_HEADER_LINE = re.compile(rb"[\w-]{1,40}: ")
_MOST_FRAMES = 50


@dataclass(frozen=True)
class Source:
    """A page's bytes with their name and address, or the reason why there are none."""

    name: str  # the path as typed, or the URL
    content: bytes | UnreadablePage = field(repr=False)
    url: str | None = None  # after any redirects
    content_type: str | None = None
    # Named by the user, or a whole file that cannot be read: not just one page among those of a folder or archive.
    essential: bool = False
    frames: tuple["Source", ...] = ()  # those that a browser saved in one file with the page

    def page(self) -> Page:
        if isinstance(self.content, UnreadablePage):
            raise self.content
        return parse_page(self.content, self.content_type, resolve(None, self.url) if self.url else None)

    def best_part(self, merit: Callable[[Page], float]) -> "Source":
        """Return the page itself or, if one has more merit, the best of its frames."""

        def merit_of(part: Source) -> float:
            try:
                return merit(part.page())
            except UnreadablePage:
                return -1

        return max((self, *self.frames), key=merit_of) if self.frames else self


def given_page(html: "bytes | str | Response", url: str | None) -> Page:
    """Parse what a program passed in: a page's HTML, or a Scrapy response."""
    address = resolve(None, url) if isinstance(url, str) else None
    if url is not None and address is None:
        raise InputError(f"a page's url begins with http:// or https://, unlike {url!r}")
    if isinstance(html, bytes | str):
        return parse_page(html, None, address)
    from scrapy.http import Response, TextResponse

    if not isinstance(html, Response):
        raise InputError(f"a page is bytes, str or a Scrapy response, not {type(html).__name__}")
    content_type = f"text/html; charset={html.encoding}" if isinstance(html, TextResponse) else None
    return parse_page(html.body, content_type, address or resolve(None, html.url))


def saved_page(name: str, content: bytes) -> Source:
    """Return the archive's page. A file that is no such archive is the page itself."""
    content_after_mark = content.removeprefix(b"\xef\xbb\xbf")
    if not _is_archive(content_after_mark):
        return Source(name, content)
    try:
        parts = list(message_from_bytes(content_after_mark).walk())
    except RecursionError:
        return Source(name, UnreadablePage("too_deep", "the saved archive is nested too deep"))
    pages = [part for part in parts if part.get_content_type() in ("text/html", "application/xhtml+xml")]
    if not pages:
        return Source(name, UnreadablePage("not_html", "the saved archive holds no HTML page"))
    if len(content) >= READ_LIMIT and pages[0] is parts[-1]:  # the page was cut off, not just its pictures
        return Source(name, content)
    page, *frames = (_source(name, part) for part in pages[: _MOST_FRAMES + 1])
    return replace(page, frames=tuple(frames))


def _is_archive(content: bytes) -> bool:
    if not _HEADER_LINE.match(content):
        return False
    return BytesHeaderParser().parsebytes(content).get_content_type() == "multipart/related"


def _source(name: str, part: Message) -> Source:
    html = part.get_payload(decode=True)
    address = "".join(str(part["Content-Location"] or "").split())  # a long one is folded
    url = address if address.startswith("http") else None
    return Source(name, html if isinstance(html, bytes) else b"", url, str(part["Content-Type"]))
