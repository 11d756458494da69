"""A form as a visitor would read it: its words, boxes and buttons in order, as plain text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from lxml import etree

from recognition.matching.page_features import MeasuredPage
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict

_MAX_PIECES, _AROUND, _MAX_LETTERS, _MAX_CLIMB = 40, 2, 80, 4
_BUTTON_TYPES = {"submit", "button", "image", "reset"}
_UNSEEN = {"script", "style", "template", "noscript", "datalist", "svg", "head"}


@dataclass(frozen=True)
class Piece:
    kind: str  # words, box, list, tick or button
    text: str
    role: str | None = None


def outline(page: Page, form: FormVerdict, topic: Topic) -> list[list[Piece]]:
    """In runs that belong on one line: a box stays with the words before it. Of a whole page, its opening."""
    if topic.matches_pages:
        return [[Piece("words", text)] for text in MeasuredPage(page, topic).zones["opening"] if text]
    roles = {element: role for role, field in form.fields.items() for element in page.root.xpath(field["xpath"])[:1]}
    found = _pieces(_frame([*roles, *(page.root.xpath(end)[0] for end in form.ends)]), roles)
    runs: list[list[Piece]] = []
    for piece in _chief(
        [piece for piece in found if piece.text or piece.role or piece.kind not in ("words", "button")]
    ):
        if piece.kind in ("box", "list") and runs and runs[-1][-1].kind == "words":
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _frame(fields: list[etree._Element]) -> etree._Element:
    """The least that holds the fields and, if one is near, a button."""
    lines = [[field, *field.iterancestors()][::-1] for field in fields]
    shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, zip(*lines, strict=False))]
    near: list[etree._Element] = shared[::-1][:_MAX_CLIMB]
    return next((box for box in near if box.tag == "form" or any(map(_is_button, box.iter()))), near[0])


def _chief(pieces: list[Piece]) -> list[Piece]:
    """Of too many, those around the fields that have a role, or else around the first boxes."""
    if len(pieces) <= _MAX_PIECES:
        return pieces
    places = [place for place, piece in enumerate(pieces) if piece.role]
    places = places or [place for place, piece in enumerate(pieces) if piece.kind in ("box", "list")][:10]
    return [piece for place, piece in enumerate(pieces) if any(abs(place - chief) <= _AROUND for chief in places)]


def _pieces(frame: etree._Element, roles: Mapping[etree._Element, str]) -> Iterator[Piece]:
    walk = etree.iterwalk(frame, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            yield Piece("words", "" if element is frame else _short(element.tail))
        elif element.tag in _UNSEEN:
            walk.skip_subtree()
        elif control := _control(element, roles.get(element)):
            walk.skip_subtree()
            yield control
        else:
            yield Piece("words", _short(element.text))


def _control(element: etree._Element, role: str | None) -> Piece | None:
    kind = element.get("type", "").lower()
    if _is_button(element):
        return Piece("button", _short(element.get("value") if element.tag == "input" else _text(element)), role)
    if element.tag == "select":
        return Piece("list", _short(element.findtext(".//option")), role)
    if kind in ("checkbox", "radio"):
        return Piece("tick", "", role)
    if role or (element.tag in ("input", "textarea") and kind != "hidden"):
        return Piece("box", _short(element.get("placeholder") or element.get("value") or _text(element)), role)
    return None


def _is_button(element: etree._Element) -> bool:
    return element.tag == "button" or (element.tag == "input" and element.get("type", "").lower() in _BUTTON_TYPES)


def _text(element: etree._Element) -> str:
    return " ".join(element.itertext())


def _short(text: str | None) -> str:
    words = " ".join((text or "").split())
    return words if len(words) <= _MAX_LETTERS else words[: _MAX_LETTERS - 1] + "…"
