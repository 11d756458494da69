"""What a link to another firm promises: the operator's own tickets, or something else."""

import re
from functools import cached_property
from urllib.parse import unquote

from lxml.etree import _Element as Element

from recognition.findings import Promise
from recognition.hosts import host_of, site_of
from recognition.links.promises import link_words_of
from recognition.meaning.cues import cues_for
from recognition.meaning.meanings import Meaning, cues_of
from recognition.meaning.sentences import text_of
from recognition.page import Page
from recognition.platforms import (
    APP_STORES,
    BOOKING,
    FORMS,
    MESSENGERS,
    SELL_NOTHING,
    name_of_site,
    platform_at,
    platform_of_host,
)
from recognition.selling.partners import is_home_page, stands_among_partners, stands_among_sites
from recognition.selling.wording import OTHER_WARES, SaleWording, speaks_of_buying
from recognition.text.words import plain
from recognition.topics.topic import Topic

_OPENING = 20  # sentences
_FEW_LINES = 6
_LONGEST_CALL = 24  # bytes, as in "Book online now"
_OF_BUYING = frozenset({"buy", "reserve", "pay", "ticket"})
_BUTTON = re.compile("btn|button").search
_ITEM_IN_ADDRESS = re.compile(r"//[^/]+/.*\d").search
_ARTICLE = re.compile(r"//news\.|/20\d\d[/-][01]\d").search
_GOVERNMENT = re.compile(r"(?:^|\.)(?:gov|gob|gouv|go)\.\w+$|\.gov$").search
Hint = tuple[float, object]  # a weight, and whether it counts
_MEANING_OF_PLATFORM = {APP_STORES: Meaning.APP, MESSENGERS: Meaning.MESSENGER, FORMS: Meaning.REQUEST}
# Operators of these modes say so in their titles, while any other may point its travellers to them.
_ONWARD_MODES = frozenset({"rail", "air"})
_LIKELY, _SURE = 2, 3  # the weights of a link's hints together


class OtherFirms:
    """Judges one page's links to other sites. `site` is its own."""

    def __init__(self, page: Page, topic: Topic, site: str) -> None:
        self._page, self._topic, self._site, self._text = page, topic, site, text_of(page)
        self._words, self._cues, self._wording = link_words_of(topic), cues_for(topic), SaleWording(topic)

    def has_hint(self, element: Element, host: str, label: str) -> bool:
        if not label or platform_of_host(host).kind or self._names_operator(element.get("href", "")):
            return True
        near = label, (beside := self._text.beside(element)), self._heading_of(element)
        return any(self._cues.if_telling(one) & _OF_BUYING for one in near) or self._cues.has_price(beside)

    def points_to_others(self, url: str, element: Element, label: str) -> bool:
        """Under words such as "Buy tickets from our partners", a list of other sites is the offer itself."""
        above = self._text.heading_above(element), self._text.beside(element).replace(label, "")
        is_on_their_page = not self._text.is_in_margin(element) and self._words.names_partners(self._page.title)
        is_in_a_list = not self._names_operator(url) and stands_among_sites(element, url, self._page)
        if is_on_their_page or is_in_a_list or stands_among_partners(element, self._words):
            is_for_buying = (
                platform_at(url).kind == BOOKING and above[0] == above[1] and self._wording.is_on_buying(above[0])
            )
            return not (is_for_buying or any(self._wording.says_to_buy_there(one, Meaning.ONLINE) for one in above))
        return platform_at(url).kind in SELL_NOTHING

    def promise_at(self, url: str, element: Element, label: str, call: str) -> tuple[Promise, str]:
        """Return what a link to another firm promises, and the words that do."""
        kind, sentence = platform_at(url).kind, self._text.around(element)
        beside, heading = self._text.beside(element), self._heading_of(element)
        # "Book now" is about whatever stands above it.
        subject = sentence or (label if self._wording.is_on_trips(label) else f"{label} {heading} {beside}")
        above = self._cues.of(heading)
        is_aside = "event" in above or ("goods" in above and "ticket" not in above)
        is_for_passes = "season" in self._cues.of(sentence) and kind != BOOKING  # which sells single tickets too
        is_aside = is_aside or is_for_passes or "onward" in above | self._cues.of(label)
        if is_aside or _ARTICLE(url) or self.is_about_something_else(url, label, subject):
            return Promise.NOTHING, label
        if any(self._calls_to_buy(words, kind, f"{heading} {beside}") for words in (call, label)):
            promise = Promise.LIKELY if self._may_be_an_advert(url, label, heading) else Promise.SALE
            return promise, sentence or call or label
        if _names_site(self._page.title, url):
            return min(self._wording.promise_of(call), Promise.TOPIC), call or label  # the firm's own other domain
        # "We do not sell them, see X" and "X sells tickets" are said of a firm's own tickets and of others'.
        is_about_them = sentence.startswith(label) and _names_site(label, url) and is_home_page(url)
        may_be_others = not kind and (is_about_them or "negation" in self._cues.of(sentence))
        at_most = Promise.LIKELY if may_be_others else Promise.SALE
        stands_out = not label or kind or call or _BUTTON(element.get("class", ""))
        is_pointed_to = stands_out or sentence or self._wording.is_on_buying(heading) or _points_on(beside)
        for said in dict.fromkeys([beside, f"{heading} {beside}".strip(), heading]) if is_pointed_to else ():
            if self._wording.says_to_buy_there(said, _MEANING_OF_PLATFORM.get(kind, Meaning.ONLINE)):
                return at_most, _with_label(said, label)
        weight = self._weigh(url, element, call or label, beside if is_pointed_to else "", heading)
        if weight < _LIKELY:
            return min(self._wording.promise_of(call), Promise.TOPIC), call or label
        promise = at_most if weight >= _SURE or kind in _MEANING_OF_PLATFORM else Promise.LIKELY
        return promise, _with_label(sentence or heading or beside, label) or url

    def _weigh(self, url: str, element: Element, *words: str) -> float:
        """Add up the hints of a link whose words prove no sale. They count only if something there is about travel."""
        kind, is_in_main = platform_at(url).kind, not self._text.is_in_margin(element)
        is_button = is_in_main and (element.find("img") is not None or _BUTTON(element.get("class", "")))
        is_priced = self._cues.has_price(self._text.beside(element))
        is_for_item = is_priced and (is_button or element.getparent().tag == "td")  # type: ignore[union-attr]
        is_announced = is_button and self._page_says_online
        is_named = is_in_main and self._names_operator(url) and not is_home_page(url)
        is_on_travel = self._wording.is_on_trips(" ".join([*words, url[:80]])) or any(
            self._cues.of(one) & {"reserve", "counter", "lines"} for one in (*words, url[:80])
        )
        if not (is_on_travel or is_for_item or is_announced or is_named or kind in (BOOKING, MESSENGERS)):
            return 0
        hints = [*self._hints_in_words(*words), (1, is_priced)]
        if kind in ("", BOOKING):
            hints += [
                (_SURE, kind and not is_home_page(url)),
                (1, kind),
                (1.25, self._names_operator(url)),
                (1.25, self._wording.address_sells(url)),
                (0.5, _ITEM_IN_ADDRESS(url)),
                (1, is_button or is_for_item),
                (1, is_announced),
                (0.75, self._cues.of(self._text.around(element)) & {"buy", "pay", "counter"}),
                (-2, _GOVERNMENT(host_of(url))),
            ]
        else:
            first_message = unquote(url.partition("?")[2])[:200]  # of a chat
            hints += [
                (1, kind != APP_STORES and not is_home_page(url)),
                (_LIKELY, self._wording.is_on_tickets(first_message)),
            ]
        return sum(weight for weight, holds in hints if holds)

    def _hints_in_words(self, *words: str) -> list[Hint]:
        label, near, heading = map(self._cues.of, words)
        return [
            (1.75, label & _OF_BUYING),
            (1.25, near & {"buy", "reserve", "pay"}),
            (0.75, "ticket" in near),
            (0.5, "counter" in near and heading & _OF_BUYING),
            (1, heading & {"buy", "reserve"}),
            (0.5, "ticket" in heading),
            (0.75, "click" in label),
            (-2, (label | near) & {"bought", "follow", "support"} or label & {"counter", "timetable", "lookup"}),
        ]

    @cached_property
    def _page_says_online(self) -> bool:
        return any(self._cues.if_telling(one) >= {"buy", "online"} for one in self._text.main[:_OPENING])

    def _calls_to_buy(self, words: str, kind: str, context: str) -> bool:
        """Return whether a link's words offer tickets. Its context must tell "Buy now" from an offer of mugs."""
        cues = self._cues.of(words)
        if not (speaks_of_buying(words) or (kind and "reserve" in cues)):
            return False
        is_short = len(words.encode()) <= _LONGEST_CALL
        return self._wording.is_on_trips(words) or (
            is_short and ("reserve" in cues or self._wording.is_on_trips(context))
        )

    def _may_be_an_advert(self, url: str, label: str, heading: str) -> bool:
        """Return whether a slogan names the unknown site that it leads to, and no journey: a festival's may."""
        is_slogan = len(label.encode()) > _LONGEST_CALL and not self._wording.is_on_buying(heading)
        names_a_journey = "trip" in self._cues.of(label) or self._wording.modes_in(label)
        is_known = platform_at(url).kind or self._names_operator(url)
        return is_slogan and _names_site(label, url) and not (names_a_journey or is_known)

    def is_about_something_else(self, url: str, label: str, words: str) -> bool:
        """Return whether the link is to rooms or gifts, say, or to trains from a page about boats."""
        if self._words.promise(label) < 0 or not self._cues.of(label).isdisjoint(OTHER_WARES):
            return True
        if not self._topic.sells:
            return False
        around = self._words.cues(f"{words[:120]} {host_of(url)}")
        is_for_trips = self._wording.is_on_trips(words) and "event" not in self._cues.of(words)
        if not is_for_trips and ("lodging" in around or not self._cues.of(words).isdisjoint(("goods", "event"))):
            return True
        named = self._wording.modes_in(label) or around.intersection(self._topic.modes)
        own = self._wording.modes_in(f"{self._page.title} {self._site}")
        is_onward_travel = named <= _ONWARD_MODES and not self._names_operator(url)
        if named and is_onward_travel and not (own and own <= _ONWARD_MODES):
            return True
        return bool(named and own) and named.isdisjoint(own)

    def _names_operator(self, url: str) -> bool:
        name = name_of_site(self._site)
        return bool(name) and name in url.lower().replace("-", "")

    def _heading_of(self, element: Element) -> str:
        """A page of a few lines may have no heading but its title."""
        is_all_one = len(self._text.main) <= _FEW_LINES and not self._text.is_in_margin(element)
        return self._text.heading_above(element) or (self._page.title if is_all_one else "")


def _names_site(words: str, url: str) -> bool:
    name = name_of_site(site_of(url))
    return bool(name) and name in plain(words).replace(" ", "")


def _points_on(sentence: str) -> bool:
    """Return whether the sentence announces what follows it, by a colon or a word such as "below"."""
    return sentence.endswith((":", "：")) or "click" in cues_of(sentence)


def _with_label(words: str, label: str) -> str:
    return words if label in words else f"{words} [{label}]" if words else label
