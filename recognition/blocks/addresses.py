"""Where a page's links lead."""

import re
from urllib.parse import quote

from ada_url import join_url, normalize_url

from recognition.page import Page

_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_LONGEST = 2000
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:")
# Most addresses need no more than joining, which costs a tenth of parsing them.
_PLAIN = re.compile(
    r"(?:(https?://(?:(?!xn--)[a-z0-9-]+\.)+[a-z]+)|(?!//))/(?:[\w~,+-][\w.~,+-]*(?:/|(?![^?])))*(?:\?[\w=&.%+,/:-]+)?",
    re.ASCII,
)


class Addresses:
    def __init__(self, page: Page, url: str | None) -> None:
        self._encoding = page.encoding
        self._base, self._origin = url, ""
        base = page.root.find("head/base[@href]")
        self._base = (self.resolve(base.get("href", "")) if base is not None else None) or url
        if self._base and not self._base.startswith(("http://", "https://")):
            self._base = url
        self._origin = (self._join("/") or "").rstrip("/") if self._base else ""

    def resolve(self, address: str) -> str | None:
        """An http(s) URL as a browser would ask for it, or None. In a page with no URL, a relative one stays so."""
        address = address.strip()
        if not address or len(address) > _LONGEST or (address[0] == "#" and not address.startswith(("#/", "#!"))):
            return None
        if (plain := _PLAIN.fullmatch(address)) and (plain[1] or self._origin):
            return address if plain[1] else self._origin + address
        if not self._base and not _SCHEME.match(address):
            return address
        if not address.isascii() and "?" in address and not self._encoding.startswith("utf"):
            path, _, query = address.partition("?")
            address = f"{path}?{quote(query, _ASCII, self._encoding, 'xmlcharrefreplace')}"
        return self._join(address)

    def _join(self, address: str) -> str | None:
        try:
            url = join_url(self._base, address) if self._base else normalize_url(address)
        except ValueError:
            return None
        return url if url.startswith(("http://", "https://")) else None
