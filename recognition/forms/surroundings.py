"""The words on and around a form, by the zone of the page that they are in."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from lxml.etree import _Element as Element

from recognition.forms.controls import Control, Controls
from recognition.forms.groups import APP_ROOTS, Group
from recognition.forms.texts import Piece, layout_cues, leads_away, text_of, texts_after, texts_before, texts_in
from recognition.page import Page

_BUTTON_LIKE = re.compile(r"btn|button|submit", re.IGNORECASE)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "legend", "caption"})
_LONGEST_TEXT = 160
_LONGEST_CAPTION = 60  # a longer text before a form is as likely the end of an article
_LONGEST_ENTRY = 20
_NODES_READ = 400
_SUMMARIES = ("description", "keywords")
_has_swap_sign = re.compile("[⇄⇌↔⇆]").search


def page_title(page: Page, controls: Controls) -> list[str]:
    """Return the page's title and first heading."""
    heading = "" if controls.first_heading is None else text_of(controls.first_heading)
    return [text[:300] for text in (page.title, heading) if text]


def page_summary(page: Page) -> list[str]:
    """Return the description and keywords that the page gives search engines."""
    metas = (meta for head in page.root.iterchildren("head") for meta in head.iterchildren("meta"))
    summaries = (meta for meta in metas if meta.get("name", "").lower() in _SUMMARIES)
    return [meta.get("content", "")[:_LONGEST_TEXT] for meta in islice(summaries, 2)]


def app_menu(page: Page) -> list[str]:
    """Return the first short texts in a framework's root element, if the page has one."""
    boxes = (box for part in page.root if part.tag == "body" for box in islice(part, 12))
    app = next((box for box in boxes if box.get("id", str(box.tag)).lower() in APP_ROOTS), None)
    texts = () if app is None else islice(texts_in(app, 300), 40)
    return [text for text in texts if len(text.strip()) <= _LONGEST_ENTRY]


def page_text(page: Page) -> list[str]:
    """Return the page's summary and opening texts."""
    return page_summary(page) + [text[:_LONGEST_TEXT] for text in islice(texts_in(page.root, 1000), 150)]


def form_zones(group: Group, controls: Controls) -> dict[str, list[str]]:
    """Return the texts on the group's buttons, in it, above it and in its markup."""
    shared = len(controls.spans.get(group.root, ())) > len(group.fields)  # its text would be other forms' too
    before = _texts_before(group, controls)
    return {
        "button": [text for text in _button_texts(group, shared) if text] + _drawn_button(group, controls),
        "form": [] if shared else [text[:_LONGEST_TEXT] for text in islice(texts_in(group.root, _NODES_READ), 60)],
        "heading": _headings(before),
        "above": [text.strip()[:_LONGEST_TEXT] for text, _ in before],
        "markup": [text[-120:] for text in _markup(group) if text],
    }


def _button_texts(group: Group, shared: bool) -> Iterator[str]:
    elements = [button.element for button in group.buttons if button.element.get("type", "").lower() != "reset"]
    if submits := [element for element in elements if _submits(element)]:
        elements = submits
    elif not shared:
        inside = islice(group.root.iter("a", "div", "span", "img"), _NODES_READ)
        elements += islice(filter(_looks_like_a_button, inside), 6)
    for element in elements[-12:]:
        shown = (text_of(element, 2), *map(element.get, ("value", "alt", "aria-label", "title")))
        picture = element.get("src", "").rpartition("/")[2]
        name = element.get("name") or element.get("id") or element.get("class", "")
        yield (next(filter(None, shown), None) or f"{name} {picture}").strip()[:60]


def _drawn_button(group: Group, controls: Controls) -> list[str]:
    """Return the short texts after the fields, if no real button follows them."""
    last = group.fields[-1]
    if any(button.place > last.place or _submits(button.element) for button in group.buttons):
        return []
    top = next(reversed([group.root, *islice(group.root.iterancestors(), 2)]))
    if last.form is group.root or controls.spans[top].stop > last.place + 1:
        top = group.root
    if controls.spans[top].stop > last.place + 1:
        return []
    return [text for text, _ in islice(texts_after(last.element, top), 5) if len(text.strip()) <= 24]


def has_swap(one: Control, other: Control, controls: Controls) -> bool:
    """Return whether the two fields have a control that exchanges their values."""
    box = controls.common_parent([one, other])
    parts = islice((part for part in box.iter() if part.tag != "option"), 80) if len(controls.spans[box]) < 7 else ()
    return any(map(is_swap, parts))


def is_swap(element: Element) -> bool:
    """Return whether the element's text or attributes say that it exchanges two values."""
    said = " ".join([(element.text or "")[:12], *element.attrib.values()])[:200]
    return bool(_has_swap_sign(said)) or "swap" in layout_cues(said)


def _submits(element: Element) -> bool:
    return element.get("type", "").lower() in ("submit", "image")


def _looks_like_a_button(element: Element) -> bool:
    if element.tag in ("a", "img") and (element.get("onclick") or element.get("href", "").startswith("javascript")):
        return True
    return bool(_BUTTON_LIKE.search(element.get("class", ""))) and len(element) < 3


def _texts_before(group: Group, controls: Controls) -> list[Piece]:
    first = group.fields[0]
    stops = [controls.fields[first.place - 1].element] if first.place else []
    pieces = list(islice(texts_before(first.element, None, stops, 60), 12))
    return [(text, holder) for text, holder in pieces if not leads_away(holder)]  # a menu names other pages


def _headings(pieces: list[Piece]) -> list[str]:
    """Return the short texts just before the first field, and the nearest heading."""
    headings = (text for text, holder in pieces[3:] if _is_heading(holder))
    nearest = (text for text, holder in pieces[:3] if len(text.strip()) <= _LONGEST_CAPTION or _is_heading(holder))
    return [text.strip()[:_LONGEST_TEXT] for text in chain(nearest, islice(headings, 1))]


def _is_heading(element: Element) -> bool:
    return any(box.tag in _HEADINGS for box in (element, *islice(element.iterancestors(), 1)))


def _markup(group: Group) -> Iterator[str]:
    boxes = [box for box in (group.root, *islice(group.root.iterancestors(), 2)) if box.tag not in ("body", "html")]
    if group.form is not None:
        yield group.form.get("action", "").partition("?")[0] or group.form.get("action", "")
        boxes.append(group.form)
    for box in dict.fromkeys(boxes):
        yield from (box.get("id", ""), box.get("name", ""), box.get("class", ""))
