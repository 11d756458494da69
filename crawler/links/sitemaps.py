"""The addresses in a sitemap."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice

from lxml import etree

from crawler.links.extract import MAX_LINKS_READ

_MAX_UNPACKED_BYTES = 10 * 2**20


def sitemap_entries(body: bytes) -> Iterator[tuple[str, bool]]:
    """Each address, and whether it is that of another sitemap. A damaged file gives what it can."""
    with suppress(etree.XMLSyntaxError, zlib.error):
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(wbits=31).decompress(body, _MAX_UNPACKED_BYTES)
        places = etree.iterparse(BytesIO(body.lstrip()), tag="{*}loc", recover=True, resolve_entities=False)
        for _, place in islice(places, MAX_LINKS_READ):
            if place.text and (entry := place.getparent()) is not None:
                yield place.text.strip(), str(entry.tag).endswith("sitemap")
