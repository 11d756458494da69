"""What a page is known by, so that on a later night it can be told from a page that stands in for it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from lxml import etree

from crawler.changes.scopes import Scope
from crawler.urls import site_of
from recognition.page import Page
from recognition.urls import base_url, resolve

_MAX_TITLE = 300
_LINKS_KEPT, _LINKS_READ = 8, 60
_TEXTS_KEPT = 300
_UNSEEN = frozenset({"script", "style", "title", "noscript", "template", "select"})


class Landmarks(NamedTuple):
    title: str
    links: list[int]  # checksums of its first links within the site, but for those to the home page and to itself
    texts: list[int]  # checksums of its first and last texts outside links


def landmarks_of(page: Page, url: str, with_texts: bool = True) -> Landmarks:
    texts = list(dict.fromkeys(map(checksum, texts_of(page)))) if with_texts else []
    if len(texts) > _TEXTS_KEPT:
        texts = texts[: _TEXTS_KEPT // 2] + texts[-_TEXTS_KEPT // 2 :]
    return Landmarks(page.title[:_MAX_TITLE], _own_links(page, url), texts)


def checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def texts_of(page: Page) -> Iterator[str]:
    """Yield each text that a visitor sees outside the links."""
    walk = etree.iterwalk(page.root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if event != "start":
            text = element.tail
        elif element.tag in _UNSEEN or (element.tag == "a" and element.get("href")):
            walk.skip_subtree()
            continue
        else:
            text = element.text
        if text and not text.isspace():
            yield " ".join(text.split())


def _own_links(page: Page, url: str) -> list[int]:
    base, site, itself = base_url(page, url), site_of(url), Scope.of(url)
    found: dict[int, None] = {}
    for element in islice(page.root.iter("a", "area", "frame"), _LINKS_READ):
        target = resolve(base, element.get("href") or element.get("src") or "", page.encoding)
        if target and site_of(target) == site:
            scope = Scope.of(target)
            if scope != itself and (scope.path or scope.host != itself.host):
                found[checksum(scope.path or scope.host)] = None
            if len(found) == _LINKS_KEPT:
                break
    return list(found)
