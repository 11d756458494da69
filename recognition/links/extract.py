"""Find the addresses that a page points to, and the words that it shows for them."""

import re
from itertools import islice
from urllib.parse import quote

from lxml import etree

from recognition import urls
from recognition.hosts import ROUTE_MARKS, crawlable, origin_of
from recognition.links.handlers import address_in_call, moves_to
from recognition.links.refresh import is_for_no_script, parse_refresh, refresh_address
from recognition.page import Page, fact
from recognition.scripts import Scripts, scripts_of

MAX_LINKS_READ = 20_000
FRAMES = ("frame", "iframe", "object", "embed")
Written = tuple[str, etree._Element]  # an address as the page spells it, and the element that has it

_PRINTABLE = "".join(map(chr, range(0x20, 0x7F)))
_FILE_ENDINGS = frozenset(
    """7z aac apk avi bmp bz2 css csv dmg doc docx eot epub exe flv gif gz ico ics ipa iso jpeg jpg js json m4a mov mp3
    mp4 mpeg mpg msi odp ods odt ogg pdf png ppt pptx rar rss rtf svg swf tar tgz tif tiff ttf txt wav webm webp wma wmv
    woff woff2 xls xlsx zip""".split()  # noqa: SIM905
)
_PLAIN_PATH = re.compile(r"(?:/[\w-]{1,99}){1,9}(?:/|\.(?:s?html?|php|aspx?|jsp))?", re.ASCII)
# One path for each: libxml2 takes quadratic time over a union.
_CLICKS, *_PRESSES = (etree.XPath(f"descendant::*/@{name}") for name in ("onclick", "onmousedown", "onmouseup"))
# A search of the page's text spares most pages these walks through their tree.
_MAY_HAVE_PRESSES = re.compile(r"ouse(?:[dD]own|[uU]p)")
_ADDRESS_ATTRIBUTE = re.compile(r"data-(?:href|url|link)(?==)")
_SHARES = re.compile(r"fb-|share|social|like|tweet|twitter|addthis")
# Scripts that load frames lazily, or after the visitor's consent, keep the address in such an attribute.
_LAZY_SOURCE = re.compile(
    r"(?:data-|_|lazy|consent-)[\w-]{0,30}(?:src|url)[\w-]{0,20}|_src|data-(?:src|url|original|lazy)"
)
_PAGE_IN_MENU = re.compile(r"https?://|\.{0,2}/\w|[\w/-]{1,200}\.(?:s?html?|php|aspx?|jsp)\b")
_VAGUE_LABEL, _LONGEST_LABEL = 15, 120
_SEPARATORS = " \t\r\n\xa0|·•,-/()[]»>"
_LABEL_NODES = 30  # a clickable box may hold the whole page


@fact
def link_elements(page: Page) -> list[Written]:
    """Return the page's plain links, and any other element that opens a page on a click."""
    return (plain_links(page) + _clickable(page, scripts_of(page)))[:MAX_LINKS_READ]


@fact
def plain_links(page: Page) -> list[Written]:
    """Return each link, image-map area, frame, refresh and jump menu's entry, without a look at other elements."""
    found, others = [], []
    scripts = scripts_of(page)
    for element in islice(page.root.iter("a", "area", *FRAMES, "select", "meta"), MAX_LINKS_READ):
        address = element.get("href")
        if not address:
            others.append(element)
        elif address[0] not in "#jJ ":
            found.append((address, element))
        elif address != "#" and (unusual := _unusual_address(address.strip(), scripts)):
            found.append((unusual, element))
        elif (code := element.get("onclick")) and (opened := moves_to(code)):
            found.append((opened, element))
    for element in others:
        tag = element.tag
        if tag == "select":
            found += _jump_menu(element)
        elif tag == "meta":
            if element.get("http-equiv") and (address := refresh_address(element)):
                found.append((address, element))
        elif address := _address_without_href(element):
            found.append((address, element))
    return found[:MAX_LINKS_READ]


def _address_without_href(element: etree._Element) -> str | None:
    if element.tag in FRAMES:
        return _frame_address(element)
    return element.get("xlink:href") or element.get("data-url")


def _unusual_address(address: str, scripts: Scripts) -> str | None:
    if address[:11].lower() == "javascript:":
        return moves_to(address) or address_in_call(address[11:], scripts)
    if address.startswith("#") and not address.startswith(ROUTE_MARKS):
        return None
    return address


def _clickable(page: Page, scripts: Scripts) -> list[Written]:
    found = []
    handlers = _CLICKS(page.root)
    known = set(plain_links(page)) if handlers else ()
    if _MAY_HAVE_PRESSES.search(page.html) or "ONMOUSE" in page.html:
        handlers += [handler for presses in _PRESSES for handler in presses(page.root)]
    for attribute in handlers[:MAX_LINKS_READ]:
        element, code = attribute.getparent(), str(attribute)
        address = moves_to(code)
        # The handler of a working link mostly counts the click.
        if not address and _is_dummy(element.get("href")):
            address = address_in_call(code, scripts)
        if address and (address, element) not in known:
            found.append((address, element))
    for name in sorted(set(_ADDRESS_ATTRIBUTE.findall(page.html))):
        values = page.root.xpath(f"descendant::*/@{name}")[:MAX_LINKS_READ]
        found += [(str(value), value.getparent()) for value in values if _opens(str(value), value.getparent())]
    return found


def _opens(address: str, element: etree._Element) -> bool:
    """Return whether a script is likely to open the address. Share buttons name their own page in the same way."""
    if element.tag in FRAMES or not _is_dummy(element.get("href")) or _SHARES.search(element.get("class", "")[:200]):
        return False
    return "/" in address or "." in address or address.startswith("?")


def _is_dummy(href: str | None) -> bool:
    return not href or href.startswith(("#", "javascript:"))


def _frame_address(frame: etree._Element) -> str | None:
    if frame.tag in ("object", "embed"):
        shows_a_page = frame.get("type", "text/html") == "text/html"
        return frame.get("data") or frame.get("src") if shows_a_page else None
    for name, value in islice(frame.items(), 50):
        if _LAZY_SOURCE.fullmatch(name) and ("/" in value or "." in value):
            return value
    return frame.get("src")


def _jump_menu(select: etree._Element) -> list[Written]:
    """Older portals list their pages so. The last entry tells such a menu from a long list of stations."""
    last = next(select.iterchildren(reversed=True), None)
    if last is not None and last.tag == "optgroup" and len(last):
        last = last[-1]
    if last is None or not _PAGE_IN_MENU.match(last.get("value", "")):
        return []
    entries = [(option.get("value", ""), option) for option in select.iter("option")]
    return [(address, option) for address, option in entries if _PAGE_IN_MENU.match(address)]


def base_url(page: Page) -> str:
    """Return what the addresses of a page that was fetched are relative to."""
    assert page.url
    return urls.base_url(page, page.url) or page.url


def resolve(base: str, address: str, encoding: str = "utf-8") -> str | None:
    """Return the absolute URL, as a browser would ask for it, or None if it cannot be crawled."""
    url = urls.resolve(base, address, encoding)
    return crawlable(url) if url else None


def resolve_refresh(base: str, header: bytes) -> str | None:
    """Return where a Refresh header sends the reader at once."""
    refresh = parse_refresh(quote(header, _PRINTABLE + "\t"))
    return resolve(base, refresh.address) if refresh and refresh.at_once else None


def address_in_refresh(header: bytes) -> str | None:
    """Return where a Refresh header sends the reader, however long it waits."""
    refresh = parse_refresh(quote(header, _PRINTABLE))
    return refresh.address if refresh else None


def resolve_location(base: str, header: bytes) -> str | None:
    return resolve(base, quote(header.strip(), _PRINTABLE))


def page_url(url: str) -> str | None:
    """Return `url` without session ids and campaign tags, or None if it names a file that is no web page."""
    url = urls.without_noise(url)
    ending = url.partition("?")[0].rpartition(".")[2]
    return None if ending.lower() in _FILE_ENDINGS else url


def target_of(base: str, address: str, encoding: str = "utf-8") -> str | None:
    """Return the URL under which the frontier keeps the page at `address`, or None if there is no such page."""
    if _PLAIN_PATH.fullmatch(address):  # most are, and need no parsing or cleaning
        return origin_of(base) + address
    url = resolve(base, address, encoding)
    return page_url(url) if url else None


def is_embedded(element: etree._Element) -> bool:
    """Return whether the reader gets there without a click. Trackers come in frames too: tiny, or inside <noscript>."""
    tag = element.tag
    if tag not in FRAMES:
        return tag == "meta"
    # A frame that sizes itself to its content may start with no height.
    is_tiny = element.get("width") in ("0", "1") or (element.get("height") in ("0", "1") and not element.get("width"))
    return not is_tiny and not is_for_no_script(element)


def label_of(element: etree._Element) -> str:
    """Return the words that a visitor sees on the element, or failing those, the words of its picture or tooltip."""
    text = _text_of(element) if len(element) else element.text
    if not text or text.isspace() or element.tag in FRAMES:
        text = next(filter(None, map(element.get, ("title", "aria-label", "alt", "value"))), "")
    return " ".join(text[:_LONGEST_LABEL].split())


def _text_of(element: etree._Element) -> str:
    """Return the text within the element, or failing that, the words of its pictures."""
    texts, pictures = [element.text or ""], []
    for part in islice(element.iterdescendants(), _LABEL_NODES):
        texts += (part.text or "", part.tail or "")
        if part.tag == "img":
            pictures.append(part.get("alt") or part.get("title") or "")
    return "".join(texts).strip() or " ".join(pictures)


def surroundings_of(element: etree._Element, label: str) -> str:
    """Return the plain text just before and after the element, unless its label is long enough to speak for itself."""
    if len(label) > _VAGUE_LABEL:
        return ""
    previous = element.getprevious()
    if previous is not None:
        before = previous.tail
    else:
        parent = element.getparent()
        before = None if parent is None else parent.text
    after = element.tail
    if not (before or after):
        return ""
    return f"{(before or '')[-40:]} {(after or '')[:40]}".strip(_SEPARATORS)
