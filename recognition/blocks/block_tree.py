"""The page tree: blocks within blocks, each with its topic, its content and its items."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recognition.blocks.block_layout import BlockLayout, Part
from recognition.blocks.block_model import BlockModel
from recognition.blocks.box_outline import Outline
from recognition.blocks.listed_items import PageItem, placed_items
from recognition.blocks.sections import Structure
from recognition.page import Page


@dataclass(slots=True)
class Block:
    """A part of a page that a visitor sees as one, with its topic and the blocks within it."""

    level: int  # 0 for the page
    topic: str
    path: tuple[str, ...]  # the topics from level 1 down to its own
    xpath: str  # of its element; for a run of siblings, of the first
    text: str
    items: list[PageItem] = field(default_factory=list)  # those in none of its children
    children: list["Block"] = field(default_factory=list)

    def walk(self) -> Iterator["Block"]:
        """Yield every block below this one, each before its children."""
        for child in self.children:
            yield child
            yield from child.walk()


def page_tree(
    page: Page, url: str | None = None, level: int | None = None, items: bool = True, model: BlockModel | None = None
) -> Block:
    """Return the page as a root block, cut down to `level` if given; `items=False` leaves the items unread."""
    layout = BlockLayout(Structure(page), model)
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


class XPaths:
    """Writes XPaths for many boxes of one page. lxml's `getpath` counts all siblings for each, which is quadratic."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._ends: list[int] = outline.element_end.tolist()
        self._steps = {0: "/html"}

    def of_box(self, box: int) -> str:
        """Return the XPath of the element at which a block starts."""
        outline = self._outline
        element = outline.outer.item(box) if box else outline.inner.item(0)
        steps = []
        while element:
            parent = outline.element_parent.item(element)
            if element not in self._steps:
                self._name_children(parent)
            steps.append(self._steps[element])
            element = parent
        return "/html" + "".join(reversed(steps))

    def _name_children(self, parent: int) -> None:
        elements, child = self._outline.elements, parent + 1
        tags = [str(element.tag) for element in elements[parent]]
        seen: dict[str, int] = {}
        for place, tag in enumerate(tags, 1):
            seen[tag] = seen.get(tag, 0) + 1
            # A name such as o:p cannot be written in XPath.
            self._steps[child] = f"/{tag}[{seen[tag]}]" if tag.isalnum() and tag.isascii() else f"/*[{place}]"
            child = self._ends[child]
