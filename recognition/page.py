"""The one parse of a page, which everything else reads."""

import re
from dataclasses import dataclass

from lxml import etree
from w3lib.encoding import html_to_unicode

from recognition.errors import UnreadablePage

MAX_PAGE_BYTES = 10 * 2**20
# lxml drops whatever follows these tags; browsers do not.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


@dataclass
class Page:
    root: etree._Element
    html: str
    encoding: str

    @property
    def title(self) -> str:
        return " ".join((self.root.findtext(".//title") or "").split())


def parse_page(data: bytes | str, content_type: str | None = None) -> Page:
    """Parse `data`, decoded as its Content-Type header and its own markup say."""
    if len(data) > MAX_PAGE_BYTES:
        raise UnreadablePage("too_large", f"the page is larger than {MAX_PAGE_BYTES // 2**20} MiB")
    encoding, html = ("utf-8", data) if isinstance(data, str) else html_to_unicode(content_type, data)
    parser = etree.HTMLParser(huge_tree=True, encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(_EARLY_END.sub("", html).encode(errors="replace"), parser)
    if root is None:
        raise UnreadablePage("empty", "the page is empty")
    return Page(root, html, encoding)
