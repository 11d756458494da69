"""The page, and its frames, inside the file that browsers save as "Webpage, Single File"."""

import re
from dataclasses import replace
from email import message_from_bytes
from email.message import Message
from email.parser import BytesHeaderParser

from formscout.inputs.source import READ_LIMIT, Source
from recognition.errors import UnreadablePage

_HEADER_LINE = re.compile(rb"[\w-]{1,40}: ")
_MOST_FRAMES = 50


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
