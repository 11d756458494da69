"""The addresses that a page points to."""

import re
from itertools import islice
from urllib.parse import quote

from ada_url import join_url
from lxml import etree

from crawler.urls import crawlable, origin_of
from recognition.page import Page

MAX_LINKS_READ = 20_000
_PLAIN_PATH = re.compile(r"(?:/[\w-]{1,99}(?:\.[a-z]{1,5})?){1,9}/?(?:\?[\w=&-]{1,200})?", re.ASCII)
_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_NO_PAGE = re.compile(
    r"\.(?:7z|aac|apk|avi|bmp|bz2|css|csv|dmg|docx?|eot|epub|exe|flv|gif|gz|ico|ics|ipa|iso|jpe?g|js|json|m4a|mov|mp[34]"
    r"|mpe?g|msi|od[pst]|ogg|pdf|png|pptx?|rar|rss|rtf|svg|swf|tar|tgz|tiff?|ttf|txt|wav|web[mp]|wm[av]|woff2?|xlsx?|zip)$",
    re.IGNORECASE,
)
# Sessions and campaign tags would make one page look like many.
_NOISE = re.compile(
    r";jsessionid=[^?]*|(?<=[?&])(?:utm_\w+|phpsessid|jsessionid|fbclid|gclid|spm)=[^&]*&?", re.IGNORECASE
)
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
_SCRIPTED_MOVE = re.compile(
    r"""(?:location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()|window\.open\()\s*['"]([^'"]+)['"](?!\s*\+)"""
)
_AT_ONCE = re.compile(rb"\s*[0-5]\b")  # seconds; a longer wait leaves the page time to be used
_STUB_CHARACTERS = 3000


def link_elements(page: Page) -> list[tuple[str, etree._Element]]:
    """Each link, image-map area, frame, refresh and entry of a jump menu, with its address as written."""
    found = []
    for element in islice(page.root.iter("a", "area", "frame", "iframe", "select", "meta"), MAX_LINKS_READ):
        address = element.get("href") or element.get("src") or "#"
        if not address.startswith(("#", "javascript:")):
            found.append((address, element))
        elif element.tag == "select":
            found += _jump_menu(element)
        elif element.tag == "meta":
            found += [(onward, element)] if (onward := _refresh_address(element)) else []
        elif move := _SCRIPTED_MOVE.search(element.get("onclick") or address):
            found.append((move[1], element))
    return found[:MAX_LINKS_READ]


def _jump_menu(select: etree._Element) -> list[tuple[str, etree._Element]]:
    """Older portals list their partners so. The last entry tells such a menu from a long list of stations."""
    if not len(select) or not select[-1].get("value", "").startswith("http"):
        return []
    return [(value, option) for option in select if (value := option.get("value", "")).startswith("http")]


def base_url(page: Page, url: str) -> str:
    base = next((base.get("href") for base in page.root.iter("base") if base.get("href")), None)
    return (base and resolve(url, base, page.encoding)) or url


def onward_address(page: Page) -> str | None:
    """Where a mere stub of a page sends its reader, by a refresh or by a script."""
    if len(page.html) >= _STUB_CHARACTERS:
        return None
    refresh = next(filter(None, map(_refresh_address, page.root.iter("meta"))), None)
    move = _SCRIPTED_MOVE.search(page.html)
    return refresh or (move[1] if move else None)


def _refresh_address(meta: etree._Element) -> str | None:
    if meta.get("http-equiv", "").lower() != "refresh" or next(meta.iterancestors("noscript"), None) is not None:
        return None
    found = _REFRESH.match(meta.get("content", ""))
    return found[1] if found else None


def resolve(base: str, address: str, encoding: str = "utf-8") -> str | None:
    """The absolute URL, as a browser would ask for it; None if it cannot be crawled."""
    # Most links are plain paths, for which the call to ada-url would be a quarter of their cost.
    if _PLAIN_PATH.fullmatch(address) and base.startswith("http"):
        return origin_of(base) + address
    if not address.isascii() and "?" in address and not encoding.startswith("utf"):
        path, _, query = address.strip().partition("?")
        address = f"{path}?{quote(query, _ASCII, encoding, 'xmlcharrefreplace')}"
    try:
        return crawlable(join_url(base, address))
    except ValueError:
        return None


def resolve_refresh(base: str, header: bytes) -> str | None:
    """Where a Refresh header sends the reader at once."""
    found = _REFRESH.match(quote(header, f" {_ASCII}"))
    return resolve(base, found[1]) if found and _AT_ONCE.match(header) else None


def resolve_location(base: str, header: bytes) -> str | None:
    return resolve(base, quote(header.strip(), _ASCII))


def page_url(url: str) -> str | None:
    """`url` without its noise; None if it names a file that is no web page."""
    if "=" in url:
        url = _NOISE.sub("", url).rstrip("?&")
    return None if _NO_PAGE.search(url.partition("?")[0][-6:]) else url


def label_of(element: etree._Element) -> str:
    if len(element) and element.tag == "a":
        text = "".join(element.itertext()).strip() or " ".join(image.get("alt", "") for image in element.iter("img"))
    else:
        text = (element.text or "") if element.tag in ("a", "option") else ""
    text = text.strip() or element.get("title") or element.get("aria-label") or element.get("alt") or ""
    return " ".join(text[:120].split())


def surroundings_of(element: etree._Element) -> str:
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else None
    return f"{(before or '')[-40:]} {(element.tail or '')[:40]}".strip()


def is_embedded(element: etree._Element) -> bool:
    """Whether the reader gets there without a click. Trackers come in frames too: tiny ones, or inside <noscript>."""
    if element.tag not in ("frame", "iframe"):
        return element.tag == "meta"
    tiny = {element.get("width"), element.get("height")} & {"0", "1"}
    return not tiny and next(element.iterancestors("noscript"), None) is None
