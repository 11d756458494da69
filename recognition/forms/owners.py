"""Which form a browser gives each control. In sloppy markup that is often not the <form> around it in lxml's tree."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from lxml.etree import _Element as Element

from recognition.page import FORM_END

_TABLE_PARTS = frozenset({"table", "tbody", "thead", "tfoot", "tr"})
_DEEPEST_END = 50  # levels from a form down to its misplaced end tag


class Owners:
    """Follows the HTML parser's "form element pointer" through a page."""

    def __init__(self, root: Element) -> None:
        self._root = root

    def walk(self, *tags: str) -> Iterator[tuple[Element, Element | None]]:
        """Yield each element that has one of `tags`, in source order, with its form."""
        open_form = None
        left_open: dict[Element, Element | None] = {}  # an element that outlasts a </form>, and that form
        for element in self._root.iter("form", FORM_END, *tags):
            tag = element.tag
            if tag == "form":
                if open_form is None:  # a browser ignores the start of a form inside another
                    open_form = element
            elif tag == FORM_END:
                if open_form is not None and (box := _left_open(open_form, element)) is not None:
                    left_open[box] = open_form
                open_form = None
            elif (named := element.get("form")) is not None:
                yield element, self._form_with_id(named)
            elif open_form is None and left_open:
                yield element, _inherited_form(element, left_open)
            else:
                yield element, open_form

    @cached_property
    def by_id(self) -> dict[str, Element]:
        return {element.get("id", ""): element for element in reversed(self._root.findall(".//*[@id]"))}

    def _form_with_id(self, name: str) -> Element | None:
        element = self.by_id.get(name)
        return element if element is not None and element.tag == "form" else None


def _left_open(form: Element, end: Element) -> Element | None:
    """Return the part of `form` that goes on after its end tag, because that came inside another element."""
    parent = form.getparent()
    if end.getparent() is form or parent is None or parent.tag in _TABLE_PARTS:
        return None
    between: list[Element] = []
    for box in islice(end.iterancestors(), _DEEPEST_END):
        if box is form:
            is_out_of_reach = any(inner.tag == "table" for inner in between)
            return form if is_out_of_reach else between[-1]
        between.append(box)
    return None


def _inherited_form(element: Element, known: dict[Element, Element | None]) -> Element | None:
    """Return the form of the nearest known ancestor. The ancestors passed become known, so none is passed twice."""
    passed, form = [], None
    for box in element.iterancestors():
        if box in known:
            form = known[box]
            break
        passed.append(box)
    known.update(dict.fromkeys(passed, form))
    return form
