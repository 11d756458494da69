"""A quick look for any sign of a notice, which spares many pages the full reading."""

import re
from collections import Counter
from itertools import islice

from lxml import etree

from recognition.blocks.wording import signals
from recognition.blocks.wording.dates import has_date
from recognition.page import Page

_LONGEST_DATED, _LONGEST_PIECE = 200, 50  # characters
_UNSPACED_HEADLINE = re.compile("[\u3041-\u30ff\u4e00-\u9fff]{8}")
_TEXTS = etree.XPath("descendant::text()", smart_strings=False)
_MENU_TEXTS = etree.XPath("descendant::a[parent::li or parent::nav]/text()", smart_strings=False)
_ALERT_NAMES = ("alert", "Alert", "notice", "Notice", "announce", "ticker", "emergency", "urgent", "disruption", "warn")
_HAS_TEXT = "[string-length(normalize-space()) > 6]"
_HAS_MARQUEE = etree.XPath(f"boolean(descendant::marquee{_HAS_TEXT})")
_HAS_BOX_NAMED = etree.XPath(
    f"boolean(descendant::*[contains(concat(@class, ' ', @id, ' ', @role), $name)]{_HAS_TEXT})"
)


def may_have_notices(page: Page) -> bool:
    """Return whether the page has dates, a heading for news, an announcement, an alert or a headline in CJK."""
    body = page.root.find("body")
    if body is None:
        return False
    # Each run of text stands for a line, since the markup that parts the real lines costs too much to look at.
    texts = Counter(filter(None, map(str.strip, _TEXTS(body))))
    for element in body.iter("script", "style", "option"):
        del texts[(element.text or "").strip()]
    text = "\n".join(texts)
    if not text.isascii() and _UNSPACED_HEADLINE.search(text):
        return True
    dated = (count for line, count in texts.items() if len(line) < _LONGEST_DATED and has_date(line))
    if sum(islice(dated, 2)) >= 2:
        return True
    return _has_telling_line(texts, body) or _has_alert(page)


def _has_telling_line(texts: Counter[str], body: etree._Element) -> bool:
    headings = []
    for line in signals.with_news_words(list(texts)):
        found = signals.signals_in(line)
        # A word in bold cuts a sentence in pieces, so a short piece needs only the one word.
        is_piece = found & (signals.CHANGE | signals.RULE) == signals.CHANGE and len(line) < _LONGEST_PIECE
        if is_piece or signals.announces(line, found):
            return True
        if signals.heading_over((line,)) in (signals.Heading.NEWS, signals.Heading.NOTICES):
            headings.append(line)
    if not headings:
        return False
    in_menus = Counter(map(str.strip, _MENU_TEXTS(body)))
    return any(texts[heading] > in_menus[heading] for heading in headings)


def _has_alert(page: Page) -> bool:
    if _HAS_MARQUEE(page.root):
        return True
    return any(name in page.html and _HAS_BOX_NAMED(page.root, name=name) for name in _ALERT_NAMES)
