"""Cut a page into a tree of blocks and read its items, without a browser.

Start at `page_tree`, or at `page_notices` for what a crawl keeps. Each folder uses only those above it:

    wording/    stock phrases and dates
    boxes/      the page's text and elements, as arrays
    sections/   what the author marked off with headings, tabs and rules
    parts/      the blocks: what a learned model picks among the boxes, and their topics
    items/      the links and entries, and which of them are notices
"""

from recognition.blocks.items import POSTED, Item, Kind, page_items, page_notices
from recognition.blocks.tree import Block, page_tree

__all__ = ["POSTED", "Block", "Item", "Kind", "page_items", "page_notices", "page_tree"]
