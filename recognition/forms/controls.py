"""A page's fields and buttons in source order, each with the form that a browser would give it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from lxml.etree import XPath
from lxml.etree import _Element as Element

from recognition.page import FORM_END, Page, fact

WIDGET = "widget"  # a field drawn with other tags
BUTTON = "button"
CHOICES = frozenset({"checkbox", "radio"})
_KIND_BY_TAG: dict[Any, str] = {
    **{tag: tag for tag in ("input", "select", "textarea", BUTTON)},
    # The components of common frameworks, which a page holds until, or even after, its scripts have run.
    **dict.fromkeys(("mat-select", "md-select", "ion-select", "el-select", "v-select"), "select"),
    **dict.fromkeys(("el-input", "el-autocomplete", "van-field", "v-text-field"), "input"),
    **dict.fromkeys(("el-date-picker", "ion-datetime"), "date"),
    **dict.fromkeys(("el-button", "ion-button", "uni-button"), BUTTON),
}
_KIND_BY_TYPE = {
    **{kind: kind for kind in ("hidden", "password", "email", "tel", "number", "url", "file", "range", "time")},
    **{kind: kind for kind in CHOICES},
    **dict.fromkeys(("date", "datetime", "datetime-local"), "date"),
    **dict.fromkeys(("submit", "button", "image", "reset"), BUTTON),
}
_TABLE_PARTS = frozenset({"table", "tbody", "thead", "tfoot", "tr"})
_DEEPEST_END = 50  # levels from a form down to its misplaced end tag
_MANY_FIELDS = 100
_LONGEST_ATTRIBUTE = 2000
_LONG_ATTRIBUTES = XPath(f"//*[*]/@*[string-length() > {_LONGEST_ATTRIBUTE}][contains('class style id name', name())]")
_is_filter = re.compile(r"select2-input|select2-search__field|chosen-search-input|tt-hint", re.IGNORECASE).search
_is_dress = re.compile(r"select|chosen|chzn|choices|dropdown|combo|ts-wrapper", re.IGNORECASE).search
_is_undisplayed = re.compile(r"display: *none", re.IGNORECASE).search


@dataclass(eq=False, slots=True)
class Control:
    """A field or a button that a visitor sees."""

    element: Element
    kind: str  # text, select, textarea, button, widget, or an input's special type
    form: Element | None
    place: int = 0  # among the page's fields; for a button, that of the next field
    wording: str = ""  # the label that a widget was known by


class Owners:
    """Says which form a browser gives each control. In sloppy markup that is often not the <form> around it."""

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


class Controls:
    """A page's fields and buttons, and the boxes that hold them. `widgets` are drawn fields, with their labels."""

    def __init__(self, root: Element, widgets: Mapping[Element, str] | None = None) -> None:
        self.root = root
        self.fields: list[Control] = []
        self.buttons: list[Control] = []
        self.labels: dict[str, Element] = {}  # by the id that they are for
        self.first_heading: Element | None = None  # noted in passing, which saves a walk through the whole tree
        self._owners = Owners(root)
        self._read(widgets or {})

    def _read(self, widgets: Mapping[Element, str]) -> None:
        widget_tags = {str(element.tag) for element in widgets}
        for element, form in self._owners.walk(*_KIND_BY_TAG, "label", "h1", *widget_tags):
            tag = element.tag
            if widgets and element in widgets:
                self.fields.append(Control(element, WIDGET, form, len(self.fields), widgets[element]))
            elif kind := _KIND_BY_TAG.get(tag):
                if kind == "input":
                    kind = _KIND_BY_TYPE.get(element.get("type", "").strip().lower(), "text")
                elif kind == "textarea" and element.get("rows") == "1":
                    kind = "text"
                serves_another = kind == "text" and (_dresses_a_list(element) or _is_shadow(element))
                if kind != "hidden" and not serves_another:
                    control = Control(element, kind, form, len(self.fields))
                    (self.buttons if kind == BUTTON else self.fields).append(control)
                    if len(self.fields) == _MANY_FIELDS and kind != BUTTON:
                        _cut_long_attributes(self.root)
            elif tag == "label":
                self.labels.setdefault(element.get("for", ""), element)
            elif tag == "h1" and self.first_heading is None:
                self.first_heading = element

    @property
    def by_id(self) -> dict[str, Element]:
        return self._owners.by_id

    @cached_property
    def spans(self) -> dict[Element, range]:
        """The places of the fields under each element that has any."""
        last = _first_under(reversed(self.fields))
        return {element: range(first, last[element] + 1) for element, first in _first_under(self.fields).items()}

    def under(self, element: Element) -> list[Control]:
        """Return the fields in the element."""
        span = self.spans.get(element, range(0))
        return self.fields[span.start : span.stop]

    def cell(self, field: Control) -> Element:
        """Return the largest element that holds this field and no other."""
        cell, spans = field.element, self.spans
        while (parent := cell.getparent()) is not None and len(spans[parent]) == 1 and cell.tag != "form":
            cell = parent
        return cell

    def common_parent(self, fields: list[Control]) -> Element:
        """Return the smallest element that holds all these fields."""
        first, last = min(field.place for field in fields), max(field.place for field in fields)
        return next(box for box in self.fields[first].element.iterancestors() if last in self.spans[box])


@fact
def controls_of(page: Page) -> Controls:
    """Return the page's real fields and buttons."""
    return Controls(page.root)


def _cut_long_attributes(root: Element) -> None:
    """Each field reads these attributes of the elements around it, so huge ones would make the time quadratic."""
    for value in _LONG_ATTRIBUTES(root):
        value.getparent().set(value.attrname, value[:_LONGEST_ATTRIBUTE])


def _dresses_a_list(element: Element) -> bool:
    """Scripts put a box with a nameless input beside a <select>. That input is no field of its own."""
    if element.get("name"):
        return False
    dresses = (
        box for box in islice(element.iterancestors(), 3) if _is_dress(box.get("class", "")[:_LONGEST_ATTRIBUTE])
    )
    return bool(_is_filter(element.get("class", ""))) or any(
        sibling.tag == "select" for box in dresses for sibling in _neighbours(box)
    )


def _is_shadow(element: Element) -> bool:
    """Return whether it is an unseen input that holds the code of what is typed in the one beside it."""
    return _is_unseen(element) and any(one.tag == "input" and not _is_unseen(one) for one in _neighbours(element))


def _is_unseen(element: Element) -> bool:
    return bool(_is_undisplayed(element.get("style", ""))) or element.get("class") in ("hide", "hidden")


def _neighbours(element: Element) -> Iterator[Element]:
    """Yield the nearest sibling on either side that is no hidden input."""
    for before in (True, False):
        siblings = islice(element.itersiblings(preceding=before), 6)
        yield from islice((one for one in siblings if one.get("type", "").lower() != "hidden"), 1)


def _first_under(fields: Iterable[Control]) -> dict[Element, int]:
    first: dict[Element, int] = {}
    for field in fields:
        element: Element | None = field.element
        while element is not None and element not in first:
            first[element] = field.place
            element = element.getparent()
    return first
