"""What a tag, a class name or a style says about an element, as bits."""

import re
from functools import lru_cache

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
    (SILENT, "head script noscript style template svg iframe noembed noframes select textarea datalist title"),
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
_OF_NAME = _table(
    (HEADER, "header masthead top topbar hdr banner"),
    (FOOTER, "footer foot bottom copyright copy ftr legal contentinfo pie"),
    (MENU, "nav navi navigation navbar menu menubar menus submenu subnav topnav mainnav mainmenu topmenu daohang"),
    (MENU, "breadcrumb breadcrumbs crumb crumbs pagination pager toolbar friendlink friendlinks flink yqlj"),
    (MAIN, "main content contents maincontent body primary center middle contenido contenu inhalt"),
    (SIDE, "side sidebar aside rail secondary left right complementary"),
    (BOX, "box module mod widget block panel section portlet card promo feature featured region"),
    (STORY, "article story post entry item teaser news text"),
    (TITLE, "title tit titles heading hd head caption headline bt biaoti lanmu ttl titre titel titulo"),
    (ADVERT, "ad ads adv advert adverts advertisement advertising adbox adsbygoogle sponsor sponsored guanggao"),
    (TAB, "tab tabs tablist"),
    (LOGO, "logo brand"),
    (WRAPPER, "wrapper wrap container page inner outer clearfix"),
    (LINKS, "links list link related social"),
    (META, "date time meta byline author more"),
    (SLIDES, "slide slider slides slideshow carousel dropdown sub popup overlay modal"),
    (HIDDEN, "hidden hide skip"),
    (BOLD, "bold"),
    (ALERT, "alert emergency urgent disruption announcement gonggao tongzhi"),
    (NOTICE, "marquee ticker notice notices alerts announce announcements disruptions advisory bulletin"),
    (NOTICE, "tzgg warning warn"),
    (NEWS, "news xinwen"),
)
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
_STEM = re.compile(
    "header|footer|menu|^nav|nav$|content|^main|side|box|title|logo|wrap|list|news|links|^top|^tab(?![le])|notice|alert"
)
_LONGEST_VALUE = 300


def of_attributes(attributes: list[tuple[str, str]]) -> int:
    cues = 0
    for name, value in attributes:
        if name == "class":
            cues |= HAS_CLASS | of_names(value[:_LONGEST_VALUE])
        elif name == "id":
            cues |= HAS_ID | of_names(value[:_LONGEST_VALUE])
        elif name in _OF_ATTRIBUTE:
            cues |= _OF_ATTRIBUTE[name]
        elif name == "style":
            cues |= _of_style(value[:_LONGEST_VALUE])
        elif name == "role":
            cues |= of_names(value[:_LONGEST_VALUE]) | _OF_ROLE.get(value, 0)
        elif name == "size" and value in _LARGE_FONTS:
            cues |= LARGE
    return cues


@lru_cache(maxsize=4096)
def of_names(names: str) -> int:
    cues = 0
    for part in _NAME_PART.findall(names):
        cues |= _of_name(part)
    return cues


@lru_cache(maxsize=4096)
def _of_name(name: str) -> int:
    """Names are often run together, as in "pagefooter"."""
    cues, name = 0, name.lower()
    for stem in [name] if name in _OF_NAME else _STEM.findall(name):
        cues |= _OF_NAME[stem]
    return cues


@lru_cache(maxsize=1024)
def _of_style(style: str) -> int:
    style = style.lower().replace(" ", "")
    return sum(cue for cue, pattern in _OF_STYLE if pattern.search(style))
