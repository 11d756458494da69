"""What a tag, a class name or a style says about an element, as bits."""

import re
from functools import lru_cache

from recognition.page import UNSEEN_TAGS
from recognition.text.vocabulary import built_in_vocabulary

# From the tag, and for some from the attributes too.
LINK, IMAGE, FIELD, RULE, BREAK, HEADING, LIST, ENTRY, PARAGRAPH, TABLE, ROW, CELL, DIVISION, FORM, BOLD, INLINE = (
    1 << bit for bit in range(16)
)
# From the attributes, and for some from the tag too.
HEADER, FOOTER, MENU, MAIN, SIDE, BOX, STORY, TITLE, ADVERT, TAB, LOGO, WRAPPER, LINKS, META = (
    1 << bit for bit in range(16, 30)
)
LARGE, COLOURED, BACKGROUND, BORDER, SPACED, HIDDEN, HAS_ID, HAS_CLASS, LABELLED, SLIDES, CAPTION = (
    1 << bit for bit in range(30, 41)
)
GLUED, SILENT, LANDMARK = (1 << bit for bit in range(41, 44))
# These tell notices, and the model of blocks does not see them.
# What is marked as an alert is one. A box for notices may also hold a slogan or a hint.
ALERT, NOTICE, NEWS = (1 << bit for bit in range(44, 47))
OF_NOTICES = ALERT | NOTICE | NEWS


def _table(*rows: tuple[int, str]) -> dict[str, int]:
    cues: dict[str, int] = {}
    for cue, names in rows:
        for name in names.split():
            cues[name] = cues.get(name, 0) | cue
    return cues


_GLUED_TAGS = "b strong i em u s font big small sub sup mark abbr wbr bdi"  # may stand within a word
OF_TAG = _table(
    (LINK, "a"),
    (IMAGE, "img svg video iframe object embed"),
    (FIELD, "input select textarea button"),
    (RULE, "hr"),
    (BREAK, "br"),
    (HEADING, "h1 h2 h3 h4 h5 h6"),
    (CAPTION, "caption legend summary dt"),
    (LIST, "ul ol dl menu"),
    (ENTRY, "li dd"),
    (PARAGRAPH, "p blockquote pre"),
    (TABLE, "table"),
    (ROW, "tr"),
    (CELL, "td th"),
    (DIVISION, "div center"),
    (FORM, "form"),
    (BOLD, "b strong th"),
    (LARGE, "big"),
    (INLINE, f"a span label time img input code cite q nobr {_GLUED_TAGS}"),
    (GLUED, _GLUED_TAGS),
    (SILENT, " ".join(UNSEEN_TAGS)),
    (HEADER, "header"),
    (FOOTER, "footer"),
    (MENU, "nav"),
    (LANDMARK, "nav footer"),
    (MAIN, "main"),
    (SIDE, "aside"),
    (BOX, "section fieldset details"),
    (STORY, "article"),
    (META, "time"),
    (NOTICE, "marquee"),
)
_OF_CUE = {
    **{"header": HEADER, "footer": FOOTER, "menu": MENU, "main": MAIN, "side": SIDE, "box": BOX, "story": STORY},
    **{"title": TITLE, "advert": ADVERT, "tab": TAB, "logo": LOGO, "wrapper": WRAPPER, "links": LINKS, "meta": META},
    **{"slides": SLIDES, "hidden": HIDDEN, "bold": BOLD, "alert": ALERT, "notice": NOTICE, "news": NEWS},
}
_OF_ATTRIBUTE = _table(
    (LABELLED, "aria-label aria-labelledby"),
    (BACKGROUND, "bgcolor background"),
    (COLOURED, "color"),
    (HIDDEN, "hidden"),
    (SPACED, "cellpadding vspace"),
)
_OF_ROLE = {"heading": HEADING, "navigation": LANDMARK, "contentinfo": LANDMARK, "menubar": LANDMARK}
_OF_STYLE = [
    (cue, re.compile(pattern))
    for cue, pattern in (
        (BOLD, r"font(?:-weight)?:[^;]{0,20}(?:bold|[6-9]00\b)"),
        (LARGE, r"font-size:(?:(?:1[5-9]|[2-9]\d)p|1[2-4]pt|(?:1\.[1-9]|[2-9])[\d.]*r?em|1[1-9]\d%|[x-]*large)"),
        (COLOURED, r"(?<!-)color:"),
        (BACKGROUND, r"background"),
        (BORDER, r"border[a-z-]{0,20}:[^0n]"),
        (SPACED, r"(?:margin|padding)[a-z-]{0,20}:(?:\d\d|[1-9]r?em)"),
        (HIDDEN, r"display:none|visibility:hidden"),
    )
]
_LARGE_FONTS = frozenset({"4", "5", "6", "7", "+1", "+2", "+3", "+4"})
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONGEST_VALUE = 300


def of_attributes(attributes: list[tuple[str, str]]) -> int:
    cues = 0
    for name, value in attributes:
        if name == "class":
            cues |= HAS_CLASS | of_names(value)
        elif name == "id":
            cues |= HAS_ID | of_names(value)
        elif name in _OF_ATTRIBUTE:
            cues |= _OF_ATTRIBUTE[name]
        elif name == "style":
            cues |= _of_style(value[:_LONGEST_VALUE])
        elif name == "role":
            cues |= of_names(value) | _OF_ROLE.get(value, 0)
        elif name == "size" and value in _LARGE_FONTS:
            cues |= LARGE
    return cues


@lru_cache(maxsize=4096)
def of_names(names: str) -> int:
    cues = 0
    for part in _NAME_PART.findall(names[:_LONGEST_VALUE]):
        cues |= _of_name(part)
    return cues


@lru_cache(maxsize=4096)
def _of_name(name: str) -> int:
    """Return the bits of one word of a name, or else of the stems in it: names run together, as in "pagefooter"."""
    name = name.lower()
    found = built_in_vocabulary("blocks_names").cues(name) or built_in_vocabulary("blocks_stems").cues(name)
    return sum(_OF_CUE.get(cue, 0) for cue in found)


@lru_cache(maxsize=1024)
def _of_style(style: str) -> int:
    style = style.lower().replace(" ", "")
    return sum(cue for cue, pattern in _OF_STYLE if pattern.search(style))
