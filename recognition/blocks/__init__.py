"""Cuts a page into a tree of blocks, without a browser. Start at `page_tree`."""

from recognition.blocks.items import Item, Kind, page_items
from recognition.blocks.tree import Block, page_tree

__all__ = ["Block", "Item", "Kind", "page_items", "page_tree"]
