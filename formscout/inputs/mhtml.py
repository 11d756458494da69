"""The page inside the file that Chrome and Edge save as "Webpage, Single File"."""

import re
from email import message_from_bytes

from formscout.inputs.source import READ_LIMIT, Source
from recognition.errors import UnreadablePage

_START = re.compile(rb"From: [^\n]*\n(?:[^\n]*\n){0,30}?Content-Type: multipart/related", re.IGNORECASE)


def saved_page(name: str, content: bytes) -> Source:
    """A file that is no such archive is the page itself."""
    if not _START.match(content):
        return Source(name, content)
    parts = list(message_from_bytes(content).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    html = page.get_payload(decode=True) if page else None
    if page is None or not isinstance(html, bytes):
        return Source(name, UnreadablePage("not_html", "the saved archive holds no HTML page"))
    if len(content) >= READ_LIMIT and page is parts[-1]:  # the page was cut off, not just its pictures
        return Source(name, content)
    address = str(page["Content-Location"] or "").strip()
    return Source(name, html, address if address.startswith("http") else None, str(page["Content-Type"]))
