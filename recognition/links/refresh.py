"""Where a page sends its reader by itself: by a refresh, read as the HTML standard says, or by a script."""

import re
from typing import NamedTuple

from lxml import etree

from recognition.links.handlers import all_moves
from recognition.page import Page, fact
from recognition.scripts import scripts_of
from recognition.urls import resolve

# Every repeat is possessive, so that a long run of spaces is read once.
_REFRESH = re.compile(r"\s*+(?=[\d.])(\d*+)[\d.]*+(?=[\s;,])\s*+[;,]?+\s*+(?:url\s*+=\s*+)?+", re.IGNORECASE | re.ASCII)
_STUB_CHARACTERS = 3000
_AT_ONCE = 5  # seconds; a longer wait leaves the page time to be used


class Refresh(NamedTuple):
    """Where a refresh leads, and whether it does so too soon for the page to be used."""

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


@fact
def onward_address(page: Page) -> str | None:
    """Return where a mere stub of a page sends its reader, by a refresh or by a script."""
    if len(page.html) >= _STUB_CHARACTERS:
        return None
    if refresh := next(filter(None, map(refresh_address, page.root.iter("meta"))), None):
        return refresh
    if page.root.find(".//button") is not None:  # its script may wait for a click
        return None
    on_load = [body.get("onload", "") for body in page.root.iter("body")]
    targets = set(all_moves("\n".join([*on_load, scripts_of(page).text]).replace("\\'", "'")))
    # Of several, as for phones and for desktops, none is sure. They are followed as links.
    return targets.pop() if len(targets) == 1 else None


def reloads_itself(page: Page) -> bool:
    """Return whether a mere stub of a page has a refresh that leads nowhere else."""
    if len(page.html) >= _STUB_CHARACTERS or page.root.find(".//a") is not None:
        return False
    refreshes = filter(is_refresh, page.root.iter("meta"))
    return any(resolve(page.url, refresh_address(meta) or "", page.encoding) == page.url for meta in refreshes)
