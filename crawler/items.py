"""The items of a matched site's entry and result pages, which the digest is made of."""

import logging
from dataclasses import asdict

from recognition.page import Page
from storage.crawl.sightings import Occasion, Place
from storage.database import Connection
from storage.reader.items import record_items

logger = logging.getLogger(__name__)


def record_page_items(connection: Connection, place: Place, page: Page, occasion: Occasion) -> None:
    from recognition.blocks.items import page_items

    try:
        items = [asdict(item) for item in page_items(page, place.url)]
    except Exception:  # the page's form is worth keeping all the same
        logger.exception("Could not cut %s into blocks", place.url)
        return
    record_items(connection, place.topic, place.site, place.url, items, occasion.at, occasion.run_id)
