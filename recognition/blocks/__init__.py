"""Cuts a page into a tree of blocks, without a browser. Start at `page_tree`."""

from recognition.blocks.items import POSTED, Item, Kind, page_items
from recognition.blocks.tree import Block, page_tree

__all__ = ["POSTED", "Block", "Item", "Kind", "page_items", "page_tree"]
