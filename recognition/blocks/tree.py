"""The page tree: blocks within blocks, each with its topic, its content and its items."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recognition.blocks.boxes.xpaths import XPaths
from recognition.blocks.items.reader import Item, placed_items
from recognition.blocks.parts.layout import Layout, Part
from recognition.blocks.parts.model import Model
from recognition.blocks.sections.structure import Structure
from recognition.page import Page


@dataclass(slots=True)
class Block:
    level: int  # 0 for the page
    topic: str
    path: tuple[str, ...]  # the topics from level 1 down to its own
    xpath: str  # of its element; for a run of siblings, of the first
    text: str
    items: list[Item] = field(default_factory=list)  # those in none of its children
    children: list["Block"] = field(default_factory=list)

    def walk(self) -> Iterator["Block"]:
        """Every block below this one, each before its children."""
        for child in self.children:
            yield child
            yield from child.walk()


def page_tree(
    page: Page, url: str | None = None, level: int | None = None, items: bool = True, model: Model | None = None
) -> Block:
    """The page as a root block, cut down to `level`, or as far as it goes; `items=False` leaves the items unread."""
    layout = Layout(Structure(page), model)
    outline = layout.outline
    xpaths = XPaths(outline)
    root = Block(0, page.title, (), "/html", "" if layout.structure.is_blank else outline.text_of(0))
    blocks: dict[Part | None, Block] = {None: root}
    for part in layout.parts:
        blocks[part] = outer = blocks[part.outer]
        if level is None or part.level <= level:
            text = outline.text[part.start : part.stop].strip()
            blocks[part] = Block(part.level, part.topic, (*outer.path, part.topic), xpaths.of_box(part.box), text)
            outer.children.append(blocks[part])
    if items:
        for holder, item in placed_items(page, url, layout):
            blocks[holder].items.append(item)
    return root
