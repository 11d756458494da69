"""Read the addresses in a sitemap, in any format of sitemaps.org: XML, an index, RSS, Atom or text, gzipped or not.

The file is scanned a piece at a time and never parsed as a whole. So memory stays bounded, and the usual slips (a bare
`&`, a warning before the XML, a missing end) lose nothing.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from gzip import GzipFile
from html import unescape
from io import BytesIO
from itertools import chain, islice

MAX_SITEMAP_BYTES = 50 * 2**20  # unpacked
MAX_SITEMAP_URLS = 50_000
_PIECE = 2**18
_LONGEST_ENTRY = 2**13
_ROOT = re.compile(rb"<(?:\w{1,20}:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]")
_CONTENT = rb">\s{0,500}+(?:<!\[CDATA\[)?+([^<]{1,5000}+)<"
_LOCATION = re.compile(rb"<(?:(?!image:|video:)\w{1,20}:)?loc" + _CONTENT)
_RSS_LINK = re.compile(rb"<link" + _CONTENT)
_ATOM_LINK = re.compile(rb"""<link\s[^<>]{0,500}?href=["']([^"'<>]{1,5000}+)["']""")
_LINE = re.compile(rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])[ \t]{0,50}+(https?://[^\r\n<]{1,5000}+)(?=[\r\n])")
_ENTRIES = {b"urlset": _LOCATION, b"sitemapindex": _LOCATION, b"rss": _RSS_LINK, b"RDF": _RSS_LINK, b"feed": _ATOM_LINK}
_REFERENCE = re.compile(r"&#?\w{1,8};")


def sitemap_entries(body: bytes) -> Iterator[tuple[str, bool]]:
    """Yield each address, and whether it is that of another sitemap. A damaged file gives what it can."""
    pieces = _unpacked(body)
    first = next(pieces, b"")
    root = _ROOT.search(first)
    if root is None and first.lstrip().startswith(b"<"):  # the site's page for "not found"
        return
    entry = _ENTRIES[root[1]] if root else _LINE
    is_index = root is not None and root[1] == b"sitemapindex"
    for found in islice(_matches(entry, chain([first], pieces, [b"\n"])), MAX_SITEMAP_URLS):
        address = found.decode(errors="replace").strip().removesuffix("]]>").strip()
        if "&" in address:
            address = _REFERENCE.sub(lambda reference: unescape(reference[0]), address)
        yield address, is_index


def _unpacked(body: bytes) -> Iterator[bytes]:
    file = GzipFile(fileobj=BytesIO(body)) if body.startswith(b"\x1f\x8b") else BytesIO(body)
    left = MAX_SITEMAP_BYTES
    with suppress(OSError, EOFError, zlib.error):
        while left > 0 and (piece := file.read1(_PIECE)):
            left -= len(piece)
            yield piece


def _matches(entry: re.Pattern[bytes], pieces: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""  # may hold the start of an entry that the next piece ends
    for piece in pieces:
        text, end = rest + piece, 0
        for found in entry.finditer(text):
            end = found.end()
            yield found[1]
        rest = text[max(end, len(text) - _LONGEST_ENTRY) :]
