"""Which entries are notices: what a site posts for a time, as against what it always says.

A title is judged with the list that it is in (`lists`), and a line of text by its words and its place (`banners`).
"""

from collections.abc import Sequence

from recognition.blocks.boxes.outline import Outline
from recognition.blocks.items.banners import text_notices
from recognition.blocks.items.entries import Entry
from recognition.blocks.items.lists import listed_notices


def notices_among(entries: Sequence[Entry], outline: Outline) -> set[Entry]:
    """`entries` are in the page's order, without adverts and the lesser links of other entries."""
    titled = listed_notices([entry for entry in entries if not entry.is_text], outline)
    return titled | text_notices(entries, titled, outline)
