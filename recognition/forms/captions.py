"""Everything on the page that says what a field is for, and how far each saying can be trusted."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from lxml.etree import _Element as Element

from recognition.forms.controls import CHOICES, WIDGET, Control, Controls
from recognition.forms.groups import distance
from recognition.forms.texts import (
    Piece,
    has_letters,
    layout_cues,
    leads_away,
    text_of,
    texts_after,
    texts_before,
    texts_in,
)
from recognition.text.dates import shows_date
from recognition.text.vocabulary import built_in_vocabulary

# NEARBY is text from outside the field's own box, which may well belong to a neighbour. A HINT is a class or handler.
LABEL, NEARBY, VALUE, NAME, HINT, OPTIONS = "label", "nearby", "value", "name", "hint", "options"
SHOWN = (LABEL, NEARBY, VALUE)
_LABEL_ATTRIBUTES = {"placeholder": 1.0, "aria-label": 1.0, "data-placeholder": 1.0, "label": 1.0, "title": 0.9}
TEST_IDS = {"data-testid", "data-test-id", "data-test", "data-qa", "data-cy", "data-e2e", "data-automation-id"}
_NAME_ATTRIBUTES = {"name", "id", "list", "formcontrolname", "ng-model", "v-model", "x-model", "data-name"} | TEST_IDS
_HINT_ATTRIBUTES = frozenset(
    {"class", "onfocus", "onclick", "alt", "data-provide", "data-field", "data-type", "data-role", "data-bind"}
)
_LONGEST_LABEL = 90
_WIDEST_ROW = 14
_NUMBER = re.compile(r"\W{0,3}\d[\d\s.,]*(\D{0,4})")
_STYLE = re.compile(
    r"\b(?:from|to|via)-[a-z]+-\d+|\b(?:text|flex|items|justify|content|self|float|col|rounded)-\S*|\bplace-(?:items|content|self)",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?:^|\|)[^|]{0,12}\b\d\d?:\d\d")  # after more words, it is a stop's or a route's
_CODE = re.compile(r"[(（][A-Z]{3}[)）]")
_FIRST_WORD = re.compile(r"\s*([^\s\d:：/|~～-]{1,4})(?!\w)")
_is_warning = re.compile(r"\berr|error|invalid|validation", re.IGNORECASE).search


class Caption(NamedTuple):
    """A text that may say what a field is for."""

    text: str
    trust: float
    source: str


class Captions:
    """Finds the captions of a page's fields, each field's once."""

    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._known: dict[Control, list[Caption]] = {}
        self._label_texts: dict[Element, list[str]] = {}

    def of(self, field: Control) -> list[Caption]:
        """Return the field's labels, the texts near it, its attributes and its first options."""
        if field not in self._known:
            found = [*self._labels(field), *_attributes(field), *_options(field)]
            self._known[field] = [caption for caption in found if caption.text]
        return self._known[field]

    def wordings(self, field: Control) -> list[str]:
        """Return the captions that a visitor reads as words, the likeliest label first."""
        shown = [caption for caption in self.of(field) if caption.source in SHOWN]
        shown.sort(key=lambda caption: (-caption.trust, caption.source))
        return [text for text, _, _ in shown if has_letters(text) and not shows_date(text)]

    def content_cues(self, field: Control) -> Iterator[str]:
        """Yield the cues that need no phrase: for the field's kind, the value that it shows, and what it lists."""
        yield f"type_{field.kind}"
        captions = self.of(field)
        shown = " | ".join([text for text, trust, source in captions if source not in (NAME, HINT) and trust >= 0.65])
        if shows_date(shown):
            yield "type_date"
        elif ":" in shown and _TIME.search(shown):
            yield "type_time"
        elif _CODE.search(shown):
            yield "type_code"
        if field.kind == "select":
            yield from _list_cues(next((text.split(" | ") for text, _, source in captions if source == OPTIONS), []))
            beside = self._controls.fields[max(field.place - 1, 0) : field.place + 2]
            lists = (other for other in beside if other is not field and other.kind == "select")
            if any(len(_listed_names(field) & _listed_names(other)) > 1 for other in lists):
                yield "type_twin"

    def _labels(self, field: Control) -> Iterator[Caption]:
        if field.kind == WIDGET:
            yield Caption(field.wording, 1.0, LABEL)
            shown = islice(texts_in(field.element), 3)
            yield from (Caption(text[:_LONGEST_LABEL], 0.9 - 0.2 * place, VALUE) for place, text in enumerate(shown))
            return
        element, cell = field.element, self._controls.cell(field)
        if declared := self._declared_label(element):
            # The first part alone reads better: the rest is often the value, or a note for screen readers.
            yield from (
                Caption(text[:_LONGEST_LABEL], 1.0, LABEL) for text in dict.fromkeys((declared[0], " ".join(declared)))
            )
        for text, trust, source in self._texts_near(field, cell):
            if len(text := text.strip()) <= _LONGEST_LABEL:
                yield Caption(text, trust * 0.6 if declared else trust, source)
        if cell is not element:
            yield Caption(_wrapper_names(element, cell), 0.5, HINT)
            if "name" not in element.attrib:
                yield Caption(_names_sent(cell), 0.75, HINT)

    def _declared_label(self, element: Element) -> list[str]:
        labels = self._controls.labels
        label = labels.get(element.get("id") or " ")
        if label is None and (named := element.get("aria-labelledby", "").split()):
            label = self._controls.by_id.get(named[0])
        # Copied markup leaves labels that point at another field than the one beside them.
        if label is None or self._is_beside_another(label, element):
            return []
        if label not in self._label_texts:  # any number of fields may name one label
            self._label_texts[label] = [text.strip()[:_LONGEST_LABEL] for text in islice(texts_in(label), 2)]
        return self._label_texts[label]

    def _is_beside_another(self, label: Element, element: Element) -> bool:
        spans = self._controls.spans
        around = next((above for above in label.iterancestors() if above in spans), None)
        return around is not None and spans[element].start not in spans[around]

    def _texts_near(self, field: Control, cell: Element) -> Iterator[Caption]:
        before, after = [], None
        if (element := field.element) is not cell:
            pieces = list(islice(texts_before(element, cell, ()), 3))
            unwarned = [piece for piece in pieces if not _is_warning(piece[1].get("class", ""))]
            before = [text for text, _ in unwarned or pieces]
            after = next((piece for piece in texts_after(element, cell) if piece[1].tag != "button"), None)
        if before:
            yield Caption(_joined(before), 1.0, LABEL)
            # Between a label and its field there may be a prompt, the present value, or a whole list of choices.
            if len(before) > 1:
                yield Caption(next(texts_in(cell), ""), 0.95, NEARBY)
            yield from (Caption(text, 0.7, NEARBY) for text in before[1:2])
        if after:
            yield Caption(after[0], 0.4 if before else 0.9, LABEL if after[1].tag == "label" else NEARBY)
        if (word := _FIRST_WORD.match(cell.tail or "")) and "postposition" in layout_cues(word[1]):
            yield Caption(word[1], 1.0, LABEL)
        if not before and not (after and after[1].tag == "label"):
            yield Caption(self._text_outside(field, cell, after is not None), 0.92 if after else 0.95, NEARBY)

    def _text_outside(self, field: Control, cell: Element, has_text_after: bool) -> str:
        if text := self._column_heading(field, cell) or self._label_that_follows(field, cell):
            return text
        earlier = self._controls.fields[field.place - 1] if field.place else None
        stops = [] if earlier is None else [earlier.element, *([self._controls.cell(earlier)] * has_text_after)]
        pieces = list(takewhile(_may_be_label, islice(texts_before(cell, field.form, stops), 3)))
        if earlier is None:
            return _joined([text for text, _ in pieces])
        if not pieces:
            return self._label_of_pair(earlier, field)
        if "postposition" in layout_cues(pieces[0][0][:_LONGEST_LABEL]):
            return ""
        holder = pieces[0][1]
        is_theirs = earlier.element.getnext() is holder and holder.get("for", "") == earlier.element.get("id")
        return "" if is_theirs else _joined([text for text, _ in pieces])

    def _label_of_pair(self, earlier: Control, field: Control) -> str:
        """A province's list and then a city's have one label between them."""
        if earlier.kind != "select" or distance(earlier.element, field.element) > (2 if field.kind == "select" else 4):
            return ""
        stops = [other.element for other in self._controls.fields[max(earlier.place - 1, 0) : earlier.place]]
        return _joined([text for text, _ in islice(texts_before(earlier.element, field.form, stops), 3)])

    def _column_heading(self, field: Control, cell: Element) -> str:
        spans, row = self._controls.spans, cell.getparent()
        if row is not None and row.tag == "td" and spans[row].start == field.place:
            cell, row = row, row.getparent()  # the first of a date's three lists
        if row is None or row.tag == "body" or (above := _row_above(row)) is None or above in spans:
            return ""
        cells, headings = list(islice(row, _WIDEST_ROW)), list(islice(above, _WIDEST_ROW))
        filled = [box for box in cells if box in spans]
        is_a_table = 1 < len(filled) <= len(headings) <= len(cells)
        if not is_a_table or cell not in cells[: len(headings)]:
            return ""
        if next(texts_before(filled[0], row, ()), None) and text_of(headings[0]):
            return ""  # the row has labels of its own
        heading = headings[cells.index(cell)]
        return "" if leads_away(heading) else text_of(heading)

    def _label_that_follows(self, field: Control, cell: Element) -> str:
        """Some labels come after their fields; the row's first field shows whether these do."""
        label, row = cell.getnext(), cell.getparent()
        if label is None or row is None:
            return ""
        span, fields = self._controls.spans[row], self._controls.fields
        if label.tag == "label" and label not in self._controls.spans:
            text = text_of(label)
        elif 2 < len(span) < _WIDEST_ROW and (text := _plain_text_after(cell)):
            # Other text may as well stand between the fields, so every one but a date must have its own.
            unexplained = [fields[place] for place in span if fields[place].kind != "date"]
            if not all(_plain_text_after(self._controls.cell(one)) for one in unexplained):
                return ""
        else:
            return ""
        # A radio button's label follows it in any layout.
        like = (
            fields[place] for place in span[:_WIDEST_ROW] if field.kind in CHOICES or fields[place].kind not in CHOICES
        )
        return "" if next(texts_before(next(like, field).element, row, ()), None) else text


def _plain_text_after(cell: Element) -> str:
    following = cell.getnext()
    text = (cell.tail or "").strip() or (
        following.text or "" if following is not None and following.tag == "span" else ""
    )
    return text if has_letters(text) and not text.rstrip().endswith((":", "：")) else ""


def _may_be_label(piece: Piece) -> bool:
    """A link before a field is the end of a menu, and a button that of another form."""
    return piece[1].tag != "button" and not leads_away(piece[1])


def _row_above(row: Element) -> Element | None:
    above, body = row.getprevious(), row.getparent()
    if above is None and body is not None and body.tag == "tbody" and (head := body.getprevious()) is not None:
        return next(reversed(head), None)
    return above


def _joined(nearest_first: list[str]) -> str:
    """Return the nearest text, whole again if its characters were spread over tags."""
    text = ""
    for piece in nearest_first:
        if text and len(piece.strip()) > 2:
            break
        text = piece.strip() + text
        if (len(text.rstrip(":：")) > 1 and len(piece.strip()) > 1) or text.isascii():
            break
    return text


def _wrapper_names(element: Element, cell: Element) -> str:
    names = []
    for wrapper in islice(element.iterancestors(), 3):
        names += [wrapper.get("id", ""), _without_styles(wrapper.get("class", "")[:120])]
        if "-" in (tag := str(wrapper.tag)):  # a component, which has the names that a plain field would have
            names += [tag, wrapper.get("formcontrolname", ""), wrapper.get("name", "")]
        if wrapper is cell:
            break
    return " ".join(names).strip()


def _names_sent(cell: Element) -> str:
    """A field without a name fills in a hidden one, which has."""
    inputs = islice(cell.iter("input"), 12)
    return " ".join(one.get("name", "")[-40:] for one in inputs if one.get("type", "").lower() == "hidden")


def _without_styles(classes: str) -> str:
    """Utility classes such as from-blue-500 and justify-end say nothing of a field."""
    return _STYLE.sub("", classes) if "-" in classes else classes


def _attributes(field: Control) -> Iterator[Caption]:
    for name, text in sorted(field.element.items()):
        if name == "id" and "$" in field.element.get("name", ""):
            continue  # ASP.NET's id repeats the name, with those of all the containers
        if name in _NAME_ATTRIBUTES:
            if len((own := text[-80:].rpartition("$")[2]).strip("0123456789_")) > 1:  # one letter is no word
                yield Caption(own, 0.85, NAME)
        elif name in _LABEL_ATTRIBUTES:
            yield Caption(text[:_LONGEST_LABEL], _LABEL_ATTRIBUTES[name], LABEL)
        elif name == "value":
            yield Caption(text[:_LONGEST_LABEL], 0.9, VALUE)
        elif name in _HINT_ATTRIBUTES:
            yield Caption(_without_styles(text[:160]), 0.6, HINT)


def _options(field: Control) -> Iterator[Caption]:
    if field.kind == "select" and (texts := [option.text or "" for option in islice(field.element.iter("option"), 7)]):
        yield Caption(texts[0].strip()[:_LONGEST_LABEL], 0.9, VALUE)
        yield Caption(" | ".join(text.strip()[:30] for text in texts[1:]), 1.0, OPTIONS)


def _list_cues(options: list[str]) -> Iterator[str]:
    units = [number[1] for option in options if (number := _NUMBER.fullmatch(option))]
    # Numbered stops, such as "01 北京", have no unit in common.
    if len(units) > max(len(options) / 2, 1) and len(set(units)) <= 3:
        yield "lists_number"
    routes = [route.groups() for option in options if (route := _route_shape().fullmatch(option))]
    # A place that ends one route and starts another tells routes from names such as "Leeds - Coach Station".
    if {start for start, _ in routes} & {end for _, end in routes}:
        yield "lists_route"


@cache
def _route_shape() -> re.Pattern[str]:
    words = [f" {word} " if word.isascii() else word for word in built_in_vocabulary("forms").phrases["route"]]
    return re.compile(rf"(\D+?) ?(?:[-–—→⇒>/]+|{'|'.join(words)}) ?(\D+)")


def _listed_names(field: Control) -> set[str]:
    """Return the first few options, past any prompt, unless they are numbers."""
    names = {(option.text or "").strip() for option in islice(field.element.iterdescendants("option"), 1, 6)}
    return set() if any(map(str.isdigit, "".join(names))) else names
