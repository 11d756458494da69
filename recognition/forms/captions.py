"""Everything on the page that says what a field is for, and how far each saying can be trusted."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml.etree import _Element as Element

from recognition.forms.controls import WIDGET, Control, Controls
from recognition.forms.texts import has_letters, text_of, texts_after, texts_before

LABEL, VALUE, NAME, OPTIONS = "label", "value", "name", "options"
_LABEL_ATTRIBUTES = {"placeholder": 1.0, "aria-label": 1.0, "data-placeholder": 1.0, "label": 1.0, "title": 0.9}
_NAME_ATTRIBUTES = frozenset(
    {"name", "id", "formcontrolname", "ng-model", "v-model", "x-model", "data-testid", "data-cy", "data-name", "list"}
)
_HINT_ATTRIBUTES = frozenset({"class", "onfocus", "onclick", "data-provide", "data-field", "data-type", "alt"})
_LONGEST_LABEL = 90
_WIDEST_ROW = 14
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = re.compile(
    rf"\b\d\d?[-/.]\d\d?[-/.]\d\d|\b20\d\d ?[-/.年년] ?\d|\d月\d|\b{_MONTH}\.? \d|\d[ -]{_MONTH}\b"
    r"|(?:dd|mm|yy|tt|jj|gg)[-/. ](?:dd|mm|yy)|дд\.мм",
    re.IGNORECASE,
)


class Caption(NamedTuple):
    text: str
    trust: float
    source: str  # LABEL, VALUE, NAME or OPTIONS


class Captions:
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._stops = {field.element for field in controls.fields}
        self._ids = {field.element.get("id") for field in controls.fields} - {None}
        self._known: dict[Control, list[Caption]] = {}

    def of(self, field: Control) -> list[Caption]:
        if field not in self._known:
            found = [*self._labels(field), *_attributes(field), *_options(field)]
            self._known[field] = [caption for caption in found if caption.text]
        return self._known[field]

    def _labels(self, field: Control) -> Iterator[Caption]:
        if field.kind == WIDGET:
            yield Caption(field.wording, 1.0, LABEL)
            yield Caption(text_of(field.element), 0.6, VALUE)
            return
        element, cell = field.element, self._controls.cell(field)
        if declared := self._declared_label(element):
            yield Caption(declared[:_LONGEST_LABEL], 1.0, LABEL)
        for text, trust in self._texts_near(field, cell):
            if len(text := text.strip()) <= _LONGEST_LABEL:
                yield Caption(text, trust * 0.6 if declared else trust, LABEL)
        if cell is not element:
            yield Caption(_wrapper_names(element, cell), 0.5, NAME)

    def _declared_label(self, element: Element) -> str:
        labels = self._controls.labels
        label = labels.get(element.get("id") or " ")
        if label is None and (named := element.get("aria-labelledby", "").split()):
            label = self._controls.by_id.get(named[0])
        # Copied markup leaves labels that point at another field than the one beside them.
        if label is None or self._is_beside_another(label, element):
            return ""
        return text_of(label, 2).strip()

    def _is_beside_another(self, label: Element, element: Element) -> bool:
        spans = self._controls.spans
        around = next((above for above in label.iterancestors() if above in spans), None)
        return around is not None and spans[element].start not in spans[around]

    def _texts_near(self, field: Control, cell: Element) -> Iterator[tuple[str, float]]:
        element = field.element
        before = [text for text, _ in islice(texts_before(element, cell, ()), 3)]
        after = next((piece for piece in texts_after(element, cell) if piece[1].tag != "button"), None)
        if before:
            yield _joined(before), 1.0
            yield from ((text, 0.7) for text in before[1:2])
        if after:
            yield after[0], 0.4 if before else 0.9
        if not before and not (after and after[1].tag == "label"):
            yield self._text_outside(field, cell), 0.8 if after else 0.95

    def _text_outside(self, field: Control, cell: Element) -> str:
        if text := self._column_heading(cell) or self._label_that_follows(cell):
            return text
        pieces = list(islice(texts_before(cell, field.form, self._stops), 3))
        if pieces and (target := pieces[0][1].get("for")) in self._ids and target != field.element.get("id"):
            earlier = self._controls.fields[field.place - 1].element
            if target == earlier.get("id") and earlier.getnext() is pieces[0][1]:
                return ""
        return _joined([text for text, _ in pieces])

    def _column_heading(self, cell: Element) -> str:
        row = cell.getparent()
        if row is None:
            return ""
        above = row.getprevious()
        if above is None and row.tag == "tr" and (head := next(row.iterancestors()).getprevious()) is not None:
            above = next(reversed(head), None)
        if above is None or above in self._controls.spans:
            return ""
        cells, headings = list(islice(row, _WIDEST_ROW)), list(islice(above, _WIDEST_ROW))
        fields = len(self._controls.spans[row])
        if cell not in cells or not 1 < fields <= len(headings) <= len(cells) or cells.index(cell) >= len(headings):
            return ""
        if cells[0] not in self._controls.spans and text_of(cells[0]) and text_of(headings[0]):
            return ""  # the row has labels of its own
        return text_of(headings[cells.index(cell)])

    def _label_that_follows(self, cell: Element) -> str:
        """Floating labels come after their fields; the row's first field shows whether these do."""
        label, row = cell.getnext(), cell.getparent()
        if label is None or row is None or label.tag != "label" or label in self._controls.spans:
            return ""
        first = self._controls.fields[self._controls.spans[row].start].element
        return "" if next(texts_before(first, row, ()), None) else text_of(label)


def _joined(nearest_first: list[str]) -> str:
    """The nearest text, whole again if its characters were spread over tags."""
    text = ""
    for piece in nearest_first:
        text = piece.strip() + text
        if (len(text.rstrip(":：")) > 1 and len(piece.strip()) > 1) or text.isascii():
            break
    return text


def _wrapper_names(element: Element, cell: Element) -> str:
    names = []
    for wrapper in islice(element.iterancestors(), 3):
        names += [wrapper.get("id", ""), wrapper.get("class", "")[:80]]
        if wrapper is cell:
            break
    return " ".join(names).strip()


def _attributes(field: Control) -> Iterator[Caption]:
    for name, text in field.element.items():
        if name in _NAME_ATTRIBUTES:
            yield Caption(text[-80:].rpartition("$")[2], 0.85, NAME)
        elif name in _LABEL_ATTRIBUTES:
            yield Caption(text[:_LONGEST_LABEL], _LABEL_ATTRIBUTES[name], LABEL)
        elif name == "value":
            yield Caption(text[:_LONGEST_LABEL], 0.9, VALUE)
        elif name in _HINT_ATTRIBUTES:
            yield Caption(text[:120], 0.6, NAME)


def _options(field: Control) -> Iterator[Caption]:
    if field.kind == "select" and (texts := [option.text or "" for option in islice(field.element.iter("option"), 7)]):
        yield Caption(texts[0].strip()[:_LONGEST_LABEL], 0.9, VALUE)
        yield Caption(" | ".join(text.strip()[:30] for text in texts[1:]), 1.0, OPTIONS)


def shows_a_date(captions: list[Caption]) -> bool:
    return any(_DATE.search(text) for text, trust, source in captions if source != NAME and trust >= 0.6)


def wordings(captions: list[Caption]) -> list[Caption]:
    """Those that a visitor reads, the likeliest label first."""
    shown = [c for c in captions if c.source in (LABEL, VALUE) and has_letters(c.text) and not _DATE.search(c.text)]
    return sorted(shown, key=lambda caption: (-caption.trust, caption.source))
