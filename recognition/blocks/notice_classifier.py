"""Which entries are notices: what an operator tells its customers for a time, not its rules, press or adverts.

One fitted classifier decides, from an entry's words and the marks that `described` gives it. After a change to those,
`python -m benchmarks.notices --shared PATH --refit` writes templates/notices/weights.npz.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, islice

from lxml import etree

from recognition.blocks import markup_cues as cues
from recognition.blocks import stock_phrases
from recognition.blocks import text_lines as lines
from recognition.blocks.box_outline import Outline
from recognition.blocks.entries import PageEntry
from recognition.blocks.sections import Structure
from recognition.page import UNSEEN_TAGS, Page
from recognition.text.classifier import Text, TextClassifier
from recognition.text.dates import has_date
from recognition.text.vocabulary import TEMPLATES

WEIGHTS_FILE = TEMPLATES / "notices" / "weights.npz"
_LEAST_CHANCE = 0.5
_LEAST_HINT = 0.3  # the chance, by a text's words alone, at which its page is worth laying out
_SHORTEST = 12  # bytes of a notice
_SHORTEST_HEADING = 4
_SHORTEST_HEADLINE = 17  # bytes; a shorter link in a list is a menu's
_MOST_JUDGED = 2000  # entries of a page, which bounds time and memory
_ARTICLE = 150  # words of prose around a paragraph
_OF_WORDS = frozenset({"stop", "change", "label", "travel", "occasion", "rule", "routine", "press"})
_REGIONS = {
    "menu": lines.IN_MENU | lines.IN_LANDMARK,
    "list": lines.IN_LIST,
    "form": lines.IN_FORM,
    "hidden": lines.IN_HIDDEN,
    "news box": lines.IN_NEWS,
}
_SET_OFF = cues.COLOURED | cues.BACKGROUND | cues.BORDER | cues.BOLD
_TEXTS = etree.XPath("descendant::text()[normalize-space()]", smart_strings=False)
_LISTED_LINKS = etree.XPath("descendant::li/a/text()", smart_strings=False)
_HAS_TEXT = f"[string-length(normalize-space()) > {_SHORTEST}]"
_HAS_ALERT = [
    etree.XPath(f"boolean(descendant::*/@{name}[contains(., 'alert')]/parent::*{_HAS_TEXT})")
    for name in ("role", "class")
]
_HAS_TICKER = etree.XPath(f"boolean(descendant::marquee{_HAS_TEXT})")


@cache
def shipped_classifier() -> TextClassifier:
    return TextClassifier.load(WEIGHTS_FILE)


def notices_among(entries: Sequence[PageEntry], structure: Structure) -> set[PageEntry]:
    """Return the entries that are notices. Text that only says more of a notice is no second one."""
    judged = list(islice(filter(is_candidate, entries), _MOST_JUDGED))
    chances = _chances([described(entry, structure) for entry in judged])
    likely = {entry for entry, chance in zip(judged, chances, strict=True) if chance >= _LEAST_CHANCE}
    return {entry for entry in likely if entry.under not in likely}


def has_hint_of_notices(page: Page, is_off_topic: bool = False) -> bool:
    """Return whether any text of the page may be a notice. This costs a fraction of finding its entries.

    A shop or a portal has boards and alerts of its own, so on such a page only a text about travel is a hint.
    """
    cued = {text: found for text in _texts_outside_menus(page) if (found := stock_phrases.notice_cues_in(text))}
    if is_off_topic:
        cued = {text: found for text, found in cued.items() if "travel" in found}
    headings = {stock_phrases.heading_kind(text) for text in cued}
    if "board" in headings:
        return True
    hints = [
        text
        for text, found in cued.items()
        if stock_phrases.tells_of_change(text) or ("news" in headings and "travel" in found)
    ]
    chances = _chances([described_by_words(text) for text in hints[:_MOST_JUDGED]])
    return any(chance >= _LEAST_HINT for chance in chances) or (not is_off_topic and _has_alert(page))


def is_candidate(entry: PageEntry) -> bool:
    """Return whether the entry's place or words give any reason to judge it."""
    if entry.size < _SHORTEST or entry.is_aside or entry.line.regions & lines.IN_ADVERT or entry.title in entry.path:
        return False
    if entry.line.regions & lines.IN_LANDMARK and not entry.line.regions & lines.IN_ALERT:
        return False
    is_well_placed = entry.date is not None or _setting(entry) not in ("plain", "standing")
    return is_well_placed or stock_phrases.tells_of_change(entry.title)


def described_by_words(text: str) -> Text:
    """Return what the classifier knows of a text whose place on the page is unknown."""
    said = _marks_of_words(text)
    return Text(text, [*said, *_paired("unplaced", ["", *said])])


def described(entry: PageEntry, structure: Structure) -> Text:
    """Return what the classifier knows of an entry. It is linear, so marks that matter together come in pairs too."""
    said, setting = _marks_of_words(entry.title), _setting(entry)
    shape = "text" if entry.is_text else "headline" if entry.link is None else "link"
    placed = [shape, *_marks_of_place(entry, structure.outline)]
    if stock_phrases.heading_kind(structure.page_topic.partition("|")[0]) == "standing":
        placed.append("standing page")
    return Text(entry.title, [*said, *placed, *_paired(setting, ["", *said, *placed]), *_paired(shape, said)])


def _texts_outside_menus(page: Page) -> list[str]:
    """Return the page's distinct runs of text. They stand in for its lines, which only its layout can tell."""
    texts: Counter[str | None] = Counter(_TEXTS(page.root))
    texts.subtract(element.text for element in page.root.iter(*UNSEEN_TAGS))
    texts.subtract(text for text in _LISTED_LINKS(page.root) if len(text.strip().encode()) < _SHORTEST_HEADLINE)
    stripped = [text.strip() for text, count in texts.items() if text and count > 0]
    return [text for text in stripped if len(text.encode()) >= _SHORTEST_HEADING]


def _has_alert(page: Page) -> bool:
    """Return whether the page has an alert or a ticker, which may be in words that the vocabulary lacks."""
    searches = [_HAS_TICKER, *_HAS_ALERT] if "alert" in page.html else [_HAS_TICKER]
    return any(search(page.root) for search in searches)


def _chances(texts: Sequence[Text]) -> list[float]:
    return shipped_classifier().chances(texts)[:, 0].tolist() if texts else []


def _paired(mark: str, others: Iterable[str]) -> list[str]:
    return [f"{mark}+{other}" for other in others]


def _setting(entry: PageEntry) -> str:
    """Return the most telling thing around the entry: an alert, one of its last two headings, or a box for notices."""
    heading = next(filter(None, map(stock_phrases.heading_kind, entry.path[:-3:-1])), None)
    if entry.line.regions & lines.IN_ALERT and (entry.is_text or heading != "board"):
        return "alert"
    return heading or ("notice box" if entry.line.regions & lines.IN_NOTICE else "plain")


def _marks_of_words(text: str) -> list[str]:
    found = set(stock_phrases.notice_cues_in(text) & _OF_WORDS)
    if "stop" in found:
        found.add("change")
    if has_date(text):
        found.add("occasion")
    shapes = {
        "no cue": not found,
        "question": text.endswith(("?", "？")),
        "price": stock_phrases.PRICE.search(text),
        "figures": stock_phrases.is_figures(text),
        "stock": stock_phrases.is_stock(text),
        f"size {min(len(text.encode()).bit_length(), 8)}": True,
    }
    return [*found, *map("+".join, combinations(sorted(found), 2)), *(mark for mark, has in shapes.items() if has)]


def _marks_of_place(entry: PageEntry, outline: Outline) -> Iterator[str]:
    line, under = entry.line, entry.under
    above = under.title if under else entry.path[-1] if entry.path else ""
    address = "" if entry.link is None else outline.anchor(entry.link).get("href", "")
    marks = {
        "dated": entry.date is not None,
        "set off": outline.marks[line.box] & _SET_OFF,
        "summary": under,
        "answer": above.endswith(("?", "？")),
        "under a rule": not stock_phrases.notice_cues_in(above).isdisjoint(("rule", "standing")),
        "in an article": entry.is_text and _is_in_an_article(entry, outline),
        "beside a price": line.words < _ARTICLE and stock_phrases.PRICE.search(outline.text, line.start, line.stop),
        "to a home page": "//" in address and "/" not in address.partition("//")[2].rstrip("/"),
    }
    yield from (mark for mark, has in marks.items() if has)
    yield from (mark for mark, region in _REGIONS.items() if line.regions & region)


def _is_in_an_article(entry: PageEntry, outline: Outline) -> bool:
    """Return whether much prose surrounds it, as in a report on a strike or a page of terms. A banner stands apart."""
    box = entry.line.box
    around = box if outline.sizes[box] > 2 * entry.line.words else outline.parents[box]
    has_few_links = outline.count_links(outline.start[around], outline.stop[around]) * 20 < outline.sizes[around]
    return bool(around) and has_few_links and outline.sizes[around] - entry.line.words > _ARTICLE
