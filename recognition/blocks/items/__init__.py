"""A page's items. Lines are read into entries, each entry is given a kind, and `reader` makes items of them."""

from recognition.blocks.items.kinds import POSTED, Kind
from recognition.blocks.items.reader import Item, page_items, page_notices

__all__ = ["POSTED", "Item", "Kind", "page_items", "page_notices"]
