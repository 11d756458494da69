"""Cut a page into a tree of blocks and read its items, without a browser.

Start at `page_tree`, or at `page_notices` for what a crawl keeps. A page is read in these steps:

    flat_page, box_outline               its text and elements, as arrays
    headings, section_labels, sections   what its author marked off with headings, tabs and rules
    block_model, block_layout            its blocks, which a fitted model picks among the boxes, and their topics
    text_lines, entries                  its links, headlines and lines of text
    notice_classifier                    which of those are notices
    listed_items, block_tree             what callers get
"""

from recognition.blocks.block_tree import Block, page_tree
from recognition.blocks.listed_items import POSTED, ItemKind, PageItem, page_items, page_notices

__all__ = ["POSTED", "Block", "ItemKind", "PageItem", "page_items", "page_notices", "page_tree"]
