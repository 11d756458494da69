"""The items of a matched site's entry and result pages, which the digest is made of."""

import logging
import zlib

from crawler.links.finder import LinkFinder
from crawler.visit import PageItems, Visit
from recognition.blocks.items import POSTED, page_items
from recognition.page import Page, parse_page

logger = logging.getLogger(__name__)


def read_items(visit: Visit, page: Page, links: LinkFinder) -> None:
    """A site's entry page comes before it is known to matter, so it is kept until then."""
    site = visit.host.site
    site.found |= bool(visit.sightings)
    if site.found and (visit.sightings or visit.is_entry):
        visit.items.append(_items_of(visit, page))
    elif visit.is_entry and visit.answer:
        site.entry = visit.host, visit.waiting, zlib.compress(visit.answer.body, 1), visit.answer.content_type
    if site.found and site.entry:
        host, waiting, packed, content_type = site.entry
        site.entry = None
        entry, entry_page = Visit(host, waiting), parse_page(zlib.decompress(packed), content_type)
        visit.items.append(_items_of(entry, entry_page))
        # Ticket sites list each other, so its outward links are now worth more.
        links.read_page(entry, entry_page, outward_afresh=True)
        visit.links += entry.links


def _items_of(visit: Visit, page: Page) -> PageItems:
    try:
        items = [item._asdict() for item in page_items(page, visit.url, POSTED)]
    except Exception:  # the page's form is worth keeping all the same
        logger.exception("Could not cut %s into blocks", visit.url)
        items = []
    return visit.url, items
