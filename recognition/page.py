"""The one parse of a page, and the facts that are worked out from it, each once and only when asked for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

from lxml import etree
from w3lib.encoding import html_body_declared_encoding, html_to_unicode

from recognition.crowding import has_crowded_tags
from recognition.errors import UnreadablePage

T = TypeVar("T")
# A visitor does not read what is inside these as the page's text.
UNSEEN_TAGS = frozenset(
    {"head", "title", "script", "style", "noscript", "template", "svg", "iframe", "noembed", "noframes"}
    | {"select", "option", "datalist", "textarea"}
)
MAX_PAGE_BYTES = 10 * 2**20
# lxml ends a form with its parent, a browser only at </form>. This empty, obsolete tag keeps that place in the tree.
FORM_END = "basefont"
# lxml also drops whatever follows </body> or </html>; browsers do not.
_END_TAG = re.compile(rb"</(?=[bhfBHF])(?i:body|html|(form))\s*>")
_MARKED_FORM_END = f"<{FORM_END}></form>".encode()
_TAG = re.compile(r"<[a-zA-Z!]")
_OTHER_FORMAT = re.compile(r'%PDF-|%!PS|\{\\rtf|\s*(?:\[\s*)?\{\s*"')
# XPath stops at the first match. lxml's iter() looks ahead for a second, through the whole page.
_FIRST_TITLE = etree.XPath("descendant::title[1]")
_BINARY = re.compile(r"[\x01-\x08\x0e-\x1a]")


@dataclass(eq=False)
class Page:
    """One reply, parsed. Any module adds to what is known of it with `fact`."""

    root: etree._Element
    html: str
    encoding: str
    url: str | None = None  # where it was fetched, spelled as a browser spells it
    facts: dict[object, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def title(self) -> str:
        titles = _FIRST_TITLE(self.root)
        if not titles or next(titles[0].iterancestors("svg"), None) is not None:
            return ""
        return " ".join((titles[0].text or "").split())

    @cached_property
    def base(self) -> str | None:
        """The address in its first <base> that has one."""
        addresses = (base.get("href") for base in self.root.iter("base"))
        return next((address for address in addresses if address is not None), None)


def fact(work_out: Callable[[Page], T]) -> Callable[[Page], T]:
    """Make a function of a page run at most once for each page. Its callers share the result, and must not alter it."""

    @wraps(work_out)
    def recall(page: Page) -> T:
        if work_out not in page.facts:
            page.facts[work_out] = work_out(page)
        known: T = page.facts[work_out]
        return known

    return recall


def parse_page(data: bytes | str, content_type: str | None = None, url: str | None = None) -> Page:
    """Parse `data`, decoded as its Content-Type header and its own markup say."""
    if len(data) > MAX_PAGE_BYTES:
        raise UnreadablePage("too_large", f"the page is larger than {MAX_PAGE_BYTES // 2**20} MiB")
    encoding, html = ("utf-8", data) if isinstance(data, str) else html_to_unicode(content_type, data)
    _check_is_html(html)
    is_clean_utf8 = isinstance(data, bytes) and encoding == "utf-8" and "\ufffd" not in html
    source = data if isinstance(data, bytes) and is_clean_utf8 else html.encode(errors="replace")
    source = _END_TAG.sub(lambda end: _MARKED_FORM_END if end[1] else b"", source)
    if has_crowded_tags(source):
        raise UnreadablePage("too_large", "the page has tags with thousands of attributes")
    parser = etree.HTMLParser(
        huge_tree=True, encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(source, parser)
    if root is None:
        raise UnreadablePage("empty", "the page is empty")
    if (error := parser.error_log.last_error) is not None and error.type == etree.ErrorTypes.ERR_RESOURCE_LIMIT:
        raise UnreadablePage("too_deep", "the page's tags are nested more than 2,048 deep")
    if isinstance(data, str):  # decoded by someone else, but its links and forms still go by what it declares
        encoding = html_body_declared_encoding(html) or encoding
    return Page(root, html, encoding, url)


def _check_is_html(html: str) -> None:
    if not html or html.isspace():
        raise UnreadablePage("empty", "the page is empty")
    if _OTHER_FORMAT.match(html) or len(_BINARY.findall(html, 0, 512)) > 8 or not _TAG.search(html):
        raise UnreadablePage("not_html", "this is not an HTML page")
