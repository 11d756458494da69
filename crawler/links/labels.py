"""The words that a page shows for a link."""

from itertools import islice

from lxml import etree

from crawler.links.extract import FRAMES

_VAGUE_LABEL, _LONGEST_LABEL = 15, 120
_SEPARATORS = " \t\r\n\xa0|·•,-/()[]»>"
_LABEL_NODES = 30  # a clickable box may hold the whole page


def label_of(element: etree._Element) -> str:
    """Return the words that a visitor sees on the element, or failing those, the words of its picture or tooltip."""
    text = _text_of(element) if len(element) else element.text
    if not text or text.isspace() or element.tag in FRAMES:
        text = next(filter(None, map(element.get, ("title", "aria-label", "alt", "value"))), "")
    return " ".join(text[:_LONGEST_LABEL].split())


def _text_of(element: etree._Element) -> str:
    """Return the text within the element, or failing that, the words of its pictures."""
    texts, pictures = [element.text or ""], []
    for part in islice(element.iterdescendants(), _LABEL_NODES):
        texts += (part.text or "", part.tail or "")
        if part.tag == "img":
            pictures.append(part.get("alt") or part.get("title") or "")
    return "".join(texts).strip() or " ".join(pictures)


def surroundings_of(element: etree._Element, label: str) -> str:
    """Return the plain text just before and after the element, unless its label is long enough to speak for itself."""
    if len(label) > _VAGUE_LABEL:
        return ""
    previous = element.getprevious()
    if previous is not None:
        before = previous.tail
    else:
        parent = element.getparent()
        before = None if parent is None else parent.text
    after = element.tail
    if not (before or after):
        return ""
    return f"{(before or '')[-40:]} {(after or '')[:40]}".strip(_SEPARATORS)
