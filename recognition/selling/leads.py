"""The frames, links, scripts and form actions by which a page offers the topic, told from its links to others."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from lxml.etree import _Element as Element

from recognition.findings import ACTION, FRAME, LINK, SCRIPT, Lead, Promise
from recognition.hosts import site_of
from recognition.links import extract
from recognition.links.extract import label_of, surroundings_of
from recognition.links.handlers import written_frames
from recognition.links.promises import LinkWords, link_words_of
from recognition.links.refresh import onward_address
from recognition.meaning.cues import cues_for, gate_of
from recognition.meaning.loaded_scripts import urls_in_scripts
from recognition.meaning.meanings import Meaning
from recognition.meaning.sentences import text_of
from recognition.page import Page
from recognition.platforms import (
    BOOKING,
    SELL_NOTHING,
    platform_at,
    platform_of_host,
)
from recognition.scripts import scripts_of
from recognition.selling.orders import LATER, orders_on
from recognition.selling.other_firms import OtherFirms
from recognition.selling.partners import is_home_page, stands_among_partners
from recognition.selling.wording import SaleWording
from recognition.text.vocabulary import built_in_vocabulary
from recognition.topics.topic import Topic

_MAX_LEADS = 60
_MOST_OWN = 200  # a site's menus come first, and what follows is mostly headlines
_MOST_OUTWARD = 50  # links to other sites whose surroundings are read
_HOST_IN_TEXT = re.compile(r"(?<![a-z\d.@-])[a-z][a-z\d.-]{3,80}\.[a-z]{2,}(?![a-z@])")
_MOST_MENTIONS = 20
_LONGEST_OFFER = 90


def leads_on(page: Page, topic: Topic, is_watched: Callable[[str], bool] | None = None) -> list[Lead]:
    """Return the page's leads, those to other sites first. A link that `is_watched` is noted under any words."""
    judge = _LeadJudge(page, topic)
    best: dict[str, Lead] = {}
    for lead in sorted([*judge.links(is_watched), *judge.actions(), *judge.scripts(), *judge.mentions()], key=_rank):
        if lead.url != page.url:
            best.setdefault(lead.url, lead)
    return sorted(best.values(), key=lambda lead: (lead.promise > 0, judge.is_own(lead.url)))[:_MAX_LEADS]


def offers_topic(element: Element, label: str, words: LinkWords) -> bool:
    """Return whether the link's own words offer the topic, which is all that can be asked of every link."""
    return bool(_call_of(element, label, words)) and not stands_among_partners(element, words)


def _rank(lead: Lead) -> tuple[bool, int]:
    return lead.relation != FRAME, -lead.promise


class _LeadJudge:
    """Judges the ways out of one page."""

    def __init__(self, page: Page, topic: Topic) -> None:
        self._page, self._topic, self._text = page, topic, text_of(page)
        self._words, self._cues, self._wording = link_words_of(topic), cues_for(topic), SaleWording(topic)
        self._base = extract.base_url(page)
        self._site = site_of(page.url or self._base)
        self._firms = OtherFirms(page, topic, self._site)

    def is_own(self, url: str) -> bool:
        return site_of(url) == self._site

    def _target(self, address: str) -> str | None:
        return extract.target_of(self._base, address, self._page.encoding)

    def links(self, is_watched: Callable[[str], bool] | None) -> Iterator[Lead]:
        for address in written_frames(scripts_of(self._page).text):
            if url := self._target(address):
                yield from self._frame(url, None)
        may_offer, outward = _gate_for(self._words), 0
        for count, (address, element) in enumerate(extract.link_elements(self._page)):
            if element.tag != "a" and extract.is_embedded(element):
                yield from self._frame(url, element) if (url := self._target(address)) else ()
                continue
            host = address.split("/", 3)[2] if "//" in address[:8] else self._site
            leaves = not host.endswith(self._site)
            is_passed_over = platform_of_host(host).kind in SELL_NOTHING if leaves else count > _MOST_OWN
            if is_passed_over and not is_watched:
                continue
            outward += leaves and not is_passed_over
            label = label_of(element)
            words = label or _picture_name(element), self._text.around(element)
            may_call = not is_passed_over and (may_offer(words[0]) or (words[1] and may_offer(words[1])))
            call = _call_of(element, label, self._words) if may_call else ""
            may_sell = call or (leaves and outward <= _MOST_OUTWARD and self._firms.has_hint(element, host, label))
            if (may_sell or is_watched) and (url := self._target(address)):
                promise, quote = self._wording.promise_of(call), call or label
                if may_sell and not self.is_own(url):
                    promise, quote = self._firms.promise_at(url, element, label, call)
                if (promise or (is_watched and is_watched(url))) and not self._points_to_others(url, element, label):
                    yield Lead(url, LINK, promise, quote)

    def _offer_above(self, element: Element) -> str:
        """Return the words that say what a widget is for, if they say that it is for buying."""
        titles = [] if self._text.is_in_margin(element) else [self._page.title]
        near = self._text.heading_above(element), self._text.beside(element), element.get("title", ""), *titles
        return next(
            (words for words in near if self._wording.is_on_tickets(words) and len(words) <= _LONGEST_OFFER), ""
        )

    def _frame(self, url: str, element: Element | None) -> Iterator[Lead]:
        is_media = "media" in built_in_vocabulary("pages").cues(url.partition("?")[0][:200])
        if is_media or platform_at(url).kind in SELL_NOTHING:
            return
        offer = "" if element is None else self._offer_above(element)
        is_offered = bool(offer) and self._cues.of(offer).isdisjoint(("timetable", "lookup", *LATER))
        promise = Promise.LIKELY if is_offered else Promise.FRAMED  # a frame of the site's own is proved by its page
        sells = is_offered or platform_at(url).kind == BOOKING or self._wording.address_sells(url)
        if sells and not self.is_own(url):
            promise = Promise.SALE
        yield Lead(url, FRAME, promise, offer or self._page.title)

    def _elsewhere(self, address: str) -> str | None:
        """Return the whole address, if it is that of a booking platform or of a firm that we do not know."""
        is_outward = "//" in address and self._site not in address.partition("?")[0]
        url = extract.resolve(self._base, address) if is_outward else None
        return url if url and platform_at(url).kind in ("", BOOKING) else None

    def scripts(self) -> Iterator[Lead]:
        for script in scripts_of(self._page).elements:
            if url := self._elsewhere(script.get("src", "")):
                is_widget = _is_widget(script) and not self._text.is_in_margin(script)
                offer = self._offer_above(script) if is_widget else ""
                is_offered = "buy" in self._cues.of(offer) or (offer and offer in self._page.title)
                if is_offered or platform_at(url).kind or self._wording.address_sells(url):
                    yield Lead(url, SCRIPT, Promise.SALE, offer or url)
                elif is_widget:
                    is_priced = self._cues.has_price(self._text.beside(script)) and not offer
                    yield Lead(url, SCRIPT, Promise.LIKELY if is_priced else Promise.FRAMED, url)
        for named in urls_in_scripts(self._page):
            url = self._elsewhere(f"https{named[0]}") if platform_of_host(named[1]).kind == BOOKING else None
            if url and not is_home_page(url):
                yield Lead(url, SCRIPT, Promise.SALE, url)

    def actions(self) -> Iterator[Lead]:
        for order in orders_on(self._page, self._topic):
            url = self._elsewhere(order.form.get("action", ""))
            if url and not self._firms.is_about_something_else(url, "", order.title):
                takes_an_order = order.pays or ("buy" in order.says and not order.awaits_an_answer)
                if platform_at(url).kind or (takes_an_order and order.is_for_tickets):
                    yield Lead(url, ACTION, Promise.SALE, order.quote)

    def mentions(self) -> Iterator[Lead]:
        """A notice may spell out the address at which to buy with no link, and a ticket page may move on to it."""
        title = self._page.title
        if self._wording.is_on_tickets(title) and (url := self._elsewhere(onward_address(self._page) or "")):
            yield Lead(url, LINK, Promise.SALE, title)
        for said in islice(
            (one for one in self._text.main if "." in one[:-2] and self._cues.if_telling(one)), _MOST_MENTIONS
        ):
            url = self._elsewhere(f"http://{host[0]}/") if (host := _HOST_IN_TEXT.search(said)) else None
            if url and self._wording.says_to_buy_there(said, Meaning.ONLINE):
                yield from [Lead(url, LINK, Promise.SALE, said)] * (
                    not self._firms.is_about_something_else(url, "", said)
                )

    def _points_to_others(self, url: str, element: Element, label: str) -> bool:
        if self.is_own(url):
            return stands_among_partners(element, self._words)
        return self._firms.points_to_others(url, element, label)


@lru_cache(maxsize=2)
def _gate_for(words: LinkWords) -> Callable[[str], bool]:
    phrases = words.offering_phrases()
    return bool if phrases is None else lru_cache(maxsize=5000)(gate_of(phrases))


def _is_widget(script: Element) -> bool:
    """Return whether the script stands next to an empty box to draw into: one with a name, or a tag of its own."""
    boxes = (box for box in (script.getprevious(), script.getnext()) if box is not None and not len(box))
    empty = (box for box in boxes if not (box.text or "").strip())
    return any("-" in str(box.tag) or (box.tag == "div" and len(box.attrib)) for box in empty)


def _call_of(element: Element, label: str, words: LinkWords) -> str:
    """Return the link's words if they offer the topic. Those of a picture or a bare "here" stand beside it."""
    promise = words.promise(label)
    call = label if promise else surroundings_of(element, label)
    if not (label or words.promise(call)):
        call = _picture_name(element)
    return call if promise >= 0 and call and words.offers(call) else ""


def _picture_name(link: Element) -> str:
    """Old sites draw their buttons, with no words but for a file's name such as goupiao.gif."""
    picture = link.find("img")
    return "" if picture is None else picture.get("src", "").rpartition("/")[2]
