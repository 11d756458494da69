"""Short walks over the text near an element. Each is bounded, so that time stays linear in the page's size."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from lxml.etree import _Element as Element

from recognition.page import UNSEEN_TAGS
from recognition.text.vocabulary import built_in_vocabulary

Piece = tuple[str, Element]  # a text, and the element that it is directly in
has_letters = re.compile(r"[^\W\d_]|[→⇒⇄⇌↔]").search


def layout_cues(text: str) -> frozenset[str]:
    """Return what the text tells of any form's layout, such as "swap"."""
    return built_in_vocabulary("forms").cues(text)


def _own_text(element: Element) -> str | None:
    return element.get("alt") or element.get("title") if element.tag == "img" else element.text


def texts_before(node: Element, top: Element | None, stops: Container[Element], steps: int = 30) -> Iterator[Piece]:
    """Yield the texts backwards from `node`, inside `top`, until an element in `stops`."""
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
                if node.tag in UNSEEN_TAGS or (last := next(reversed(node), None)) is None:
                    break
                parent, node = node, last
            text = None if node.tag in UNSEEN_TAGS else _own_text(node)
        if text and has_letters(text):
            yield text, node


def texts_after(node: Element, top: Element, steps: int = 20, entering: bool = False) -> Iterator[Piece]:
    """Yield the texts from the end of `node`, or from its start if `entering`, to the end of `top`."""
    while steps > 0:
        if entering and node.tag not in UNSEEN_TAGS:
            steps -= 1
            if (text := _own_text(node)) and has_letters(text):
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
    """Yield the texts that a visitor reads in the first `steps` elements of this one."""
    return (text for text, _ in texts_after(element, element, steps, entering=True))


def text_of(element: Element, pieces: int = 4) -> str:
    """Return the first few texts in the element, joined."""
    return " ".join(islice(texts_in(element), pieces))


def leads_away(element: Element) -> bool:
    """Return whether it is a link to another page, unlike one that a script handles."""
    return (
        element.tag == "a"
        and "onclick" not in element.attrib
        and not element.get("href", "#").lower().startswith(("#", "javascript"))
    )


def tidy(text: str, width: int = 60) -> str:
    """Return a label as a person would quote it."""
    return " ".join(text.split()).strip(" :：*＊-–—[]")[:width].rstrip()
