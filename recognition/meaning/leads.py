"""The frames, links, scripts and form actions by which a page offers the topic, told from its links to others."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from recognition.findings import ACTION, FRAME, LINK, SCRIPT, Lead, Promise
from recognition.hosts import site_of
from recognition.links import extract
from recognition.links.extract import label_of, surroundings_of
from recognition.links.handlers import inline_scripts
from recognition.links.promises import LinkWords, link_words_of
from recognition.meaning.meanings import Meaning, cues_of, meanings_of
from recognition.meaning.sentences import text_of
from recognition.meaning.signs import sign_words
from recognition.page import Page
from recognition.platforms import BOOKING, SELL_NOTHING, platform_at
from recognition.text.vocabulary import built_in_vocabulary
from recognition.topics.topic import Topic

_MAX_LEADS = 60
_LEVELS_TO_HEADING = 4
_LINKS_IN_A_LIST = 20
_LONGEST_HEADING = 30
_PARTS_OF_PAGE = ("body", "html")


def leads_on(page: Page, topic: Topic, is_watched: Callable[[str], bool] | None = None) -> list[Lead]:
    """Return the page's leads, those to other sites first. A link that `is_watched` is noted under any words."""
    judge = _LeadJudge(page, topic)
    best: dict[str, Lead] = {}
    for lead in sorted([*judge.links(is_watched), *judge.scripts(), *judge.actions()], key=_rank):
        if lead.url != page.url:
            best.setdefault(lead.url, lead)
    return sorted(best.values(), key=lambda lead: (lead.promise > 0, judge.is_own(lead.url)))[:_MAX_LEADS]


def offers_topic(element: Element, label: str, words: LinkWords) -> bool:
    """Return whether the link's own words offer the topic, which is all that can be asked of every link."""
    return bool(_call_of(element, label, words)) and not _stands_among_partners(element, words)


def _rank(lead: Lead) -> tuple[bool, int]:
    return lead.relation != FRAME, -lead.promise


class _LeadJudge:
    """Judges the ways out of one page."""

    def __init__(self, page: Page, topic: Topic) -> None:
        self._page, self._words, self._sign_words = page, link_words_of(topic), sign_words(topic)
        self._base = extract.base_url(page)
        self._site = site_of(page.url or self._base)

    def is_own(self, url: str) -> bool:
        return site_of(url) == self._site

    def _target(self, address: str) -> str | None:
        return extract.target_of(self._base, address, self._page.encoding)

    def links(self, is_watched: Callable[[str], bool] | None) -> Iterator[Lead]:
        for address in inline_scripts(self._page).written_frames():
            if url := self._target(address):
                yield from self._frame(url, None)
        for address, element in extract.link_elements(self._page):
            is_framed = extract.is_embedded(element)
            label = "" if is_framed else label_of(element)
            call = "" if is_framed else _call_of(element, label, self._words)
            if not (is_framed or call or is_watched or "//" in address) or not (url := self._target(address)):
                continue
            if is_framed:
                yield from self._frame(url, element)
            elif lead := self._link(url, element, label, call, bool(is_watched and is_watched(url))):
                yield lead

    def _link(self, url: str, element: Element, label: str, call: str, is_watched: bool) -> Lead | None:
        if self.is_own(url):
            promise, quote = self._promise_of(call), call or label
        elif platform_at(url).kind in SELL_NOTHING:
            return None
        else:
            promise, quote = self._outward_promise(url, element, label, call)
        if (
            not (promise or is_watched)
            or _stands_among_partners(element, self._words)
            or self._is_in_list_of_sites(element)
        ):
            return None
        return Lead(url, LINK, promise, quote)

    def _outward_promise(self, url: str, element: Element, label: str, call: str) -> tuple[Promise, str]:
        if self._words.promise(label) < 0 or self._is_for_another_mode(label):
            return Promise.NOTHING, label
        if _speaks_of_buying(call):
            return Promise.SALE, call
        beside = text_of(self._page).beside(element)
        if "buy" in cues_of(beside) and Meaning.ONLINE in meanings_of([beside])[0]:
            return Promise.SALE, beside
        if not label and self._address_sells(url):
            return Promise.SALE, url
        if call and platform_at(url).kind == BOOKING and not text_of(self._page).is_in_margin(element):
            return Promise.SALE, call
        return self._promise_of(call), call or label

    def _promise_of(self, call: str) -> Promise:
        if not call:
            return Promise.NOTHING
        if _speaks_of_buying(call):
            return Promise.SALE
        cues = self._sign_words.cues(call)
        return Promise.TIMES if "timetable" in cues and "buy" not in cues else Promise.TOPIC

    def _is_for_another_mode(self, label: str) -> bool:
        """Return whether the label is about trains, say, on a page whose title is about boats."""
        named, own = (self._words.cues(text).intersection(self._words.modes) for text in (label, self._page.title))
        return bool(named and own and named.isdisjoint(own))

    def _address_sells(self, url: str) -> bool:
        return platform_at(url).kind == BOOKING or self._words.offers(unquote(url.partition("//")[2])[:80])

    def _frame(self, url: str, element: Element | None) -> Iterator[Lead]:
        if platform_at(url).kind in SELL_NOTHING or "media" in built_in_vocabulary("pages").cues(
            url.partition("?")[0][:200]
        ):
            return
        beside = "" if element is None else text_of(self._page).beside(element)
        sells = not self.is_own(url) and (self._address_sells(url) or _speaks_of_buying(beside))
        yield Lead(url, FRAME, Promise.SALE if sells else Promise.FRAMED, beside or self._page.title)

    def scripts(self) -> Iterator[Lead]:
        for script in inline_scripts(self._page).elements:
            source = script.get("src", "")
            url = extract.resolve(self._base, source) if "//" in source else None
            if url and not self.is_own(url) and platform_at(url).kind in ("", BOOKING) and self._address_sells(url):
                yield Lead(url, SCRIPT, Promise.SALE, text_of(self._page).beside(script) or url)

    def actions(self) -> Iterator[Lead]:
        for form in text_of(self._page).spots:
            url = extract.resolve(self._base, form.get("action", "")) if form.tag == "form" else None
            if url and not self.is_own(url) and platform_at(url).kind == BOOKING:
                yield Lead(url, ACTION, Promise.SALE, text_of(self._page).beside(form) or url)

    def _is_in_list_of_sites(self, element: Element) -> bool:
        """Return whether the link is in a side bar that mostly leads to other sites, as a portal's tools do."""
        box = next(element.iterancestors("aside"), None)
        if box is None:
            return False
        targets = [self._target(link.get("href", "")) for link in islice(box.iter("a"), _LINKS_IN_A_LIST)]
        others = {site_of(url) for url in targets if url and not platform_at(url).kind} - {self._site}
        return len(others) > 1 and 2 * len(others) > len(targets)


def _call_of(element: Element, label: str, words: LinkWords) -> str:
    """Return the link's words if they offer the topic. Those of a picture or a bare "here" stand beside it."""
    promise = words.promise(label)
    call = label if promise else surroundings_of(element, label)
    if not (label or words.promise(call)):
        call = _picture_name(element)
    return call if promise >= 0 and call and words.offers(call) else ""


def _stands_among_partners(element: Element, words: LinkWords) -> bool:
    """Return whether one of the small boxes around the link is named or headed as a list of other sites."""
    if words.names_partners(_heading_above(element)):
        return True
    for box in islice(element.iterancestors(), _LEVELS_TO_HEADING):
        if box.tag in _PARTS_OF_PAGE:
            break
        if words.names_partners(f"{box.get('id', '')} {box.get('class', '')}") or words.names_partners(_heading(box)):
            return True
    return False


def _speaks_of_buying(words: str) -> bool:
    """Return whether the words are more than a bare "Buy", which may as well lead to mugs."""
    cues = cues_of(words)
    return "buy" in cues and ("ticket" in cues or "online" in cues or len(words.split()) > 1 or len(words.encode()) > 9)


def _picture_name(link: Element) -> str:
    """Old sites draw their buttons, with no words but for a file's name such as goupiao.gif."""
    picture = link.find("img")
    return "" if picture is None else picture.get("src", "").rpartition("/")[2]


def _heading_above(link: Element) -> str:
    """Return the nearest heading that stands before the link, or before a list or row that holds only links."""
    for element in islice(chain([link], link.iterancestors()), _LEVELS_TO_HEADING):
        if element.tag in _PARTS_OF_PAGE or (element is not link and _heading(element)):
            break
        for before in islice(element.itersiblings(etree.Element, preceding=True), _LINKS_IN_A_LIST):
            if heading := _heading(before):
                return heading if next(before.iter("a"), None) is None else ""
    return ""


def _heading(box: Element) -> str:
    """Return the box's first words, unless they are a link: a menu may well start with "Partners"."""
    for part in islice(box.iter(), 6):
        if part.tag == "a":
            break
        if text := (part.text or "").strip():
            return text if len(text) <= _LONGEST_HEADING else ""
    return ""
