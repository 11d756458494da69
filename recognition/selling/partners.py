"""Links that point to other firms and offer nothing of the page's own: partners, friends and a portal's tools."""

import re
from itertools import chain, islice

from lxml import etree
from lxml.etree import _Element as Element

from recognition.hosts import site_of
from recognition.links import extract
from recognition.links.promises import LinkWords
from recognition.page import Page
from recognition.platforms import (
    BOOKING,
    platform_at,
)

_LEVELS_TO_HEADING = 4
_LINKS_IN_A_LIST = 20
_LONGEST_HEADING = 30
_PARTS_OF_PAGE = ("body", "html")
_HOME_PAGE = re.compile(r"https?://(?:www\.|m\.)?([^/]+)/(?:[a-z]{2}(?:[-_]\w\w)?/?|index\.\w+)?")


def stands_among_partners(element: Element, words: LinkWords) -> bool:
    """Return whether one of the small boxes around the link is named or headed as a list of other sites."""
    if words.names_partners(_heading_above(element)):
        return True
    for box in islice(element.iterancestors(), _LEVELS_TO_HEADING):
        if box.tag in _PARTS_OF_PAGE:
            break
        if words.names_partners(f"{box.get('id', '')} {box.get('class', '')}") or words.names_partners(_heading(box)):
            return True
    return False


def stands_among_sites(link: Element, url: str, page: Page) -> bool:
    """Return whether the link is in a box that mostly leads to other sites' home pages, as a portal's tools do."""
    box = next(link.iterancestors("aside"), None)
    if box is None and is_home_page(url):
        box = next(link.iterancestors("ul", "div", "td", "p"), None)
    if box is None:
        return False
    base, links = extract.base_url(page), islice(box.iter("a"), _LINKS_IN_A_LIST)
    targets = [extract.target_of(base, one.get("href", ""), page.encoding) for one in links]
    others = {site_of(url) for url in targets if url and platform_at(url).kind in ("", BOOKING)}
    others.discard(site_of(page.url or base))
    return len(others) > 1 and 2 * len(others) > len(targets)


def is_home_page(url: str) -> bool:
    """Return whether the address is a site's own front door, and so names no operator."""
    home = _HOME_PAGE.fullmatch(url)
    return home is not None and home[1] == site_of(url)


def _heading_above(link: Element) -> str:
    """Return the nearest heading that stands before the link, or before a list or row that holds only links."""
    for element in islice(chain([link], link.iterancestors()), _LEVELS_TO_HEADING):
        if element.tag in _PARTS_OF_PAGE or (element is not link and _heading(element)):
            break
        for before in islice(element.itersiblings(etree.Element, preceding=True), _LINKS_IN_A_LIST):
            if heading := _heading(before):
                return heading if next(before.iter("a"), None) is None else ""
    return ""


def _heading(box: Element) -> str:
    """Return the box's first words, unless they are a link: a menu may well start with "Partners"."""
    for part in islice(box.iter(), 6):
        if part.tag == "a":
            break
        if text := (part.text or "").strip():
            return text if len(text) <= _LONGEST_HEADING else ""
    return ""
