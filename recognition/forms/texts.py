"""Short walks over the text near an element. Each is bounded, so that time stays linear in the page's size."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from lxml.etree import _Element as Element

UNREAD = frozenset({"script", "style", "select", "textarea", "svg", "noscript", "datalist", "head", "option"})
Piece = tuple[str, Element]  # a text, and the element that it is directly in
has_letters = re.compile(r"[^\W\d_]|[→⇒⇄⇌↔]").search


def own_text(element: Element) -> str | None:
    return element.get("alt") or element.get("title") if element.tag == "img" else element.text


def texts_before(node: Element, top: Element | None, stops: Container[Element], steps: int = 30) -> Iterator[Piece]:
    """Backwards from `node`, inside `top`, until an element in `stops`."""
    while steps > 0 and node is not top and (parent := node.getparent()) is not None:
        steps -= 1
        if (previous := node.getprevious()) is None:
            node = parent
            text = node.text
        else:
            node = previous
            while True:
                if (text := node.tail) and has_letters(text):
                    yield text, parent
                if node in stops:
                    return
                if node.tag in UNREAD or (last := next(reversed(node), None)) is None:
                    break
                parent, node = node, last
            text = None if node.tag in UNREAD else own_text(node)
        if text and has_letters(text):
            yield text, node


def texts_after(node: Element, top: Element, steps: int = 20, entering: bool = False) -> Iterator[Piece]:
    """Onwards from the end of `node`, or from its start if `entering`, to the end of `top`."""
    while steps > 0:
        if entering and node.tag not in UNREAD:
            steps -= 1
            if (text := own_text(node)) and has_letters(text):
                yield text, node
            if (first := next(iter(node), None)) is not None:
                node = first
                continue
        if node is top or (parent := node.getparent()) is None:
            return
        if (text := node.tail) and has_letters(text):
            yield text, parent
        following = node.getnext()
        node, entering = (parent, False) if following is None else (following, True)


def texts_in(element: Element, steps: int = 20) -> Iterator[str]:
    return (text for text, _ in texts_after(element, element, steps, entering=True))


def text_of(element: Element, pieces: int = 4) -> str:
    return " ".join(islice(texts_in(element), pieces))


def leads_away(element: Element) -> bool:
    return (
        element.tag == "a"
        and "onclick" not in element.attrib
        and not element.get("href", "#").lower().startswith(("#", "javascript"))
    )


def tidy(text: str, width: int = 60) -> str:
    """As a person would quote it."""
    return " ".join(text.split()).strip(" :：*＊-–—[]")[:width].rstrip()
