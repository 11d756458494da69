"""What a page says, sentence by sentence, with its main part told from its margins."""

import re
from dataclasses import dataclass, field
from itertools import islice

from lxml import etree

from recognition.page import Page

_MOST_TAGS = 6000  # opening and closing ones
_LONGEST_BLOCK = 2000
_INLINE = frozenset({"a", "b", "i", "u", "em", "strong", "span", "font", "small", "big", "mark", "img", "label", "br"})
_UNSHOWN = frozenset({"script", "style", "head", "template", "svg", "select"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "caption", "legend"})
_MARGIN_TAGS = frozenset({"header", "footer", "nav", "aside"})
_MARGIN_NAME = re.compile(
    r"(?<!has-)(?<!with-)(?<!no-)(?:foot|bottom|copyright|(?<![a-z])(?:top|head(?:er)?|nav|side)(?:bar)?(?![a-z]))"
)
_SENTENCE_END = re.compile(r"[。！？!?|]|\.\s")
_DOCUMENT = re.compile(r"\.(?:pdf|xlsx?|docx?|jpe?g|png)$", re.IGNORECASE)


@dataclass(slots=True)
class Content:
    """What a page shows, in the pieces that signs are told from. Its margins are its header, menus and footer."""

    sentences: list[str] = field(default_factory=list)  # all, with the labels of links and pictures
    main: list[str] = field(default_factory=list)  # those that are neither in a margin nor a link
    headings: list[str] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)  # the label and file name of each, outside the margins
    documents: list[str] = field(default_factory=list)  # the labels of links to files
    links: int = 0
    asks_password: bool = False  # outside the margins


def read_content(page: Page) -> Content:
    content = Content()
    block = _Block()
    margin = link = None
    walk = etree.iterwalk(page.root, events=("start", "end"))
    for event, element in islice(walk, _MOST_TAGS):
        tag = element.tag
        if tag not in _INLINE:
            block.end(content, in_margin=margin is not None, is_heading=event == "end" and tag in _HEADINGS)
        if event == "end":
            if element is margin:
                margin = None
            if element is link:
                link = None
            block.add(element.tail, link is not None)
        elif tag in _UNSHOWN:
            walk.skip_subtree()
        else:
            if margin is None and tag not in _INLINE and _is_margin(element):
                margin = element
            if tag == "a":
                link = element
                block.start_link()
            _note_element(content, element, in_margin=margin is not None)
            block.add(" " if tag == "br" else element.text, link is not None)
    return content


def _is_margin(element: etree._Element) -> bool:
    parent = element.getparent()
    if parent is None or element.tag in ("body", "main"):
        return False
    if parent.tag == "body" and element.getprevious() is None and element.getnext() is None:  # it wraps the page
        return False
    names = f"{element.get('id', '')} {element.get('class', '')}"
    return element.tag in _MARGIN_TAGS or (names != " " and bool(_MARGIN_NAME.search(names[:200].lower())))


def _note_element(content: Content, element: etree._Element, in_margin: bool) -> None:
    if element.tag == "a":
        content.links += 1
        if _DOCUMENT.search(element.get("href", "")[-10:]):
            content.documents.append("".join(map(str, islice(element.itertext(), 5)))[:200])
    elif element.tag == "img":
        label = (element.get("alt") or element.get("title") or "")[:200]
        content.sentences.append(label)
        if not in_margin:
            content.pictures.append(f"{label} {element.get('src', '').rpartition('/')[2][:60]}")
    elif element.tag == "input" and element.get("type", "").lower() == "password" and not in_margin:
        content.asks_password = True


class _Block:
    """The text between two block-level tags. A link inside a sentence is part of it; those of a menu stand alone."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._labels: list[str] = []
        self._unlinked_letters = 0

    def start_link(self) -> None:
        self._labels.append("")

    def add(self, text: str | None, is_linked: bool) -> None:
        if not text:
            return
        if text.isspace():
            self._parts.append(" ")
            return
        text = text[:_LONGEST_BLOCK]
        self._parts.append(text)
        if not is_linked:
            self._unlinked_letters += sum(map(str.isalnum, text.strip()[:40]))
        elif self._labels:
            self._labels[-1] += text
        else:
            self._labels.append(text)

    def end(self, content: Content, in_margin: bool, is_heading: bool) -> None:
        if not self._parts and not self._labels:
            return
        if self._unlinked_letters > len(self._labels):
            text = " ".join("".join(self._parts).split())[:_LONGEST_BLOCK]
            sentences = _SENTENCE_END.split(text)
            content.sentences += sentences
            if not in_margin:
                content.main += filter(None, sentences)
            if is_heading and not in_margin:
                content.headings.append(text)
        else:
            content.sentences += [label[:200] for label in self._labels]
        self._parts, self._labels, self._unlinked_letters = [], [], 0
