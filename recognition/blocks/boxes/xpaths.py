"""XPaths for many elements of one page. lxml's `getpath` counts all siblings for each, which is quadratic."""

from recognition.blocks.boxes.outline import Outline


class XPaths:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._ends: list[int] = outline.element_end.tolist()
        self._steps = {0: "/html"}

    def of_box(self, box: int) -> str:
        """The XPath of the element at which a block starts."""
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
