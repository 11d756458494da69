"""Read a refresh, from a <meta> tag or a header, by the HTML standard's steps."""

import re
from typing import NamedTuple

from lxml import etree

# Every repeat is possessive, so that a long run of spaces is read once.
_REFRESH = re.compile(r"\s*+(?=[\d.])(\d*+)[\d.]*+(?=[\s;,])\s*+[;,]?+\s*+(?:url\s*+=\s*+)?+", re.IGNORECASE | re.ASCII)
_AT_ONCE = 5  # seconds; a longer wait leaves the page time to be used


class Refresh(NamedTuple):
    address: str
    at_once: bool


def parse_refresh(content: str) -> Refresh | None:
    """Return where the refresh leads, or None if a browser would ignore it or only reload the page."""
    found = _REFRESH.match(content)
    if not found:
        return None
    address = content[found.end() :]
    if address.startswith(("'", '"')):
        address = address[1:].partition(address[0])[0]
    seconds = int(found[1].lstrip("0")[:9] or 0)
    return Refresh(address.strip(), seconds <= _AT_ONCE) if address.strip() else None


def is_refresh(meta: etree._Element) -> bool:
    return meta.get("http-equiv", "").strip().lower() == "refresh" and not is_for_no_script(meta)


def refresh_address(meta: etree._Element) -> str | None:
    refresh = parse_refresh(meta.get("content", "")) if is_refresh(meta) else None
    return refresh.address if refresh else None


def is_for_no_script(element: etree._Element) -> bool:
    return next(element.iterancestors("noscript"), None) is not None
