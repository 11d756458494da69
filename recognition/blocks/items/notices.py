"""Which entries are notices: what a site posts for a time, as against what it always says.

A title is judged with the list that it is in (`lists`), and a line of text by its words and its place (`banners`).
"""

import re
from collections.abc import Sequence

from lxml import etree

from recognition.blocks.boxes.outline import Outline
from recognition.blocks.items.banners import text_notices
from recognition.blocks.items.entries import Entry
from recognition.blocks.items.lists import listed_notices
from recognition.blocks.wording import signals
from recognition.page import Page

_BODY_TEXT = etree.XPath("normalize-space(body)", smart_strings=False)
_MARKUP = ("news", "alert", "notice", "announce", "marquee")
_HEADLINE_OR_DATE = re.compile(r"[\u4e00-\u9fff]{8}|\d(?:[-/.]\d\d?[-/.]\d\d|,? (?:[A-Za-z]{3,9} )?20\d\d)", re.ASCII)


def may_have_notices(page: Page) -> bool:
    """Return False, at a small part of the cost of reading it, if a page has no sign of a notice anywhere."""
    if any(markup in page.html for markup in _MARKUP):
        return True
    text = _BODY_TEXT(page.root)
    return signals.mentions_news(text) or bool(_HEADLINE_OR_DATE.search(text))


def notices_among(entries: Sequence[Entry], outline: Outline) -> set[Entry]:
    """`entries` are in the page's order, without adverts and the lesser links of other entries."""
    titled = listed_notices([entry for entry in entries if not entry.is_text], outline)
    return titled | text_notices(entries, titled, outline)
