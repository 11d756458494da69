"""The frames, links, scripts and form actions by which a page offers the topic, told from its links to others."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from recognition.findings import ACTION, FRAME, LINK, SCRIPT, Lead, Promise
from recognition.hosts import host_of, site_of
from recognition.links import extract
from recognition.links.extract import label_of, surroundings_of
from recognition.links.handlers import inline_scripts
from recognition.links.promises import LinkWords, link_words_of
from recognition.links.refresh import onward_address
from recognition.meaning.cues import cues_for, gate_of
from recognition.meaning.meanings import Meaning, cues_of, meanings_of
from recognition.meaning.orders import LATER, orders_on
from recognition.meaning.sentences import text_of
from recognition.page import Page, fact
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
from recognition.text.vocabulary import built_in_vocabulary
from recognition.text.words import plain
from recognition.topics.topic import Topic

_MAX_LEADS = 60
_MOST_OWN = 200  # a site's menus come first, and what follows is mostly headlines
_MOST_OUTWARD = 50  # links to other sites whose surroundings are read
_LEVELS_TO_HEADING = 4
_LINKS_IN_A_LIST = 20
_FEW_LINES = 6
_LONGEST_HEADING = 30
_LONGEST_CALL = 24  # bytes, as in "Book online now"
_PARTS_OF_PAGE = ("body", "html")
_URL_IN_CODE = re.compile(r"://([a-z\d.-]{4,80})[^\s'\"`<>\\]{0,200}")
_HOST_IN_TEXT = re.compile(r"(?<![a-z\d.@-])[a-z][a-z\d.-]{3,80}\.[a-z]{2,}(?![a-z@])")
_HOME_PAGE = re.compile(r"https?://(?:www\.|m\.)?([^/]+)/(?:[a-z]{2}(?:[-_]\w\w)?/?|index\.\w+)?")
_OTHER_WARES = frozenset({"goods", "event", "season", "job", "aftersale", "spam", "domain", "staff"})
_OF_BUYING = frozenset({"buy", "reserve", "pay", "ticket"})
_LIKELY, _SURE = 2, 3  # the weights of a link's hints together
_BUTTON = re.compile("btn|button").search
_ITEM_IN_ADDRESS = re.compile(r"//[^/]+/.*\d").search
_ARTICLE = re.compile(r"//news\.|/20\d\d[/-][01]\d").search
_GOVERNMENT = re.compile(r"(?:^|\.)(?:gov|gob|gouv|go)\.\w+$|\.gov$").search
Hint = tuple[float, object]  # a weight, and whether it counts
_MEANING_OF_PLATFORM = {APP_STORES: Meaning.APP, MESSENGERS: Meaning.MESSENGER, FORMS: Meaning.REQUEST}
# Operators of these modes say so in their titles, while any other may point its travellers to them.
_ONWARD_MODES = frozenset({"rail", "air"})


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
    return bool(_call_of(element, label, words)) and not _stands_among_partners(element, words)


def kinds_in_scripts(page: Page) -> set[str]:
    """Return the kinds of the well-known hosts that the page's scripts come from or name."""
    sources = (_URL_IN_CODE.search(script.get("src", "")) for script in inline_scripts(page).elements)
    return {platform_of_host(url[1]).kind for url in (*sources, *_urls_in_scripts(page)) if url}


@fact
def _urls_in_scripts(page: Page) -> list[re.Match[str]]:
    """Data for search engines is left out, since it lists the firm's profiles on other sites."""
    scripts = [one.text for one in inline_scripts(page).elements if one.text and "json" not in one.get("type", "")]
    return list(islice(_URL_IN_CODE.finditer("\n".join(scripts)), 2 * _MOST_OUTWARD))


def _rank(lead: Lead) -> tuple[bool, int]:
    return lead.relation != FRAME, -lead.promise


class _LeadJudge:
    """Judges the ways out of one page."""

    def __init__(self, page: Page, topic: Topic) -> None:
        self._page, self._topic, self._text = page, topic, text_of(page)
        self._words, self._cues = link_words_of(topic), cues_for(topic)
        self._modes = frozenset(self._words.modes)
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
            may_sell = call or (leaves and outward <= _MOST_OUTWARD and self._has_hint(element, host, label))
            if (may_sell or is_watched) and (url := self._target(address)):
                promise, quote = self._promise_of(call), call or label
                if may_sell and not self.is_own(url):
                    promise, quote = self._promise_at(url, element, label, call)
                if (promise or (is_watched and is_watched(url))) and not self._points_to_others(url, element, label):
                    yield Lead(url, LINK, promise, quote)

    def _has_hint(self, element: Element, host: str, label: str) -> bool:
        if not label or platform_of_host(host).kind or self._names_operator(element.get("href", "")):
            return True
        near = label, (beside := self._text.beside(element)), self._heading_of(element)
        return any(self._cues.if_telling(one) & _OF_BUYING for one in near) or self._cues.has_price(beside)

    def _heading_of(self, element: Element) -> str:
        """A page of a few lines may have no heading but its title."""
        is_all_one = len(self._text.main) <= _FEW_LINES and not self._text.is_in_margin(element)
        return self._text.heading_above(element) or (self._page.title if is_all_one else "")

    def _is_on_buying(self, words: str, other_wares: frozenset[str] = _OTHER_WARES) -> bool:
        cues = self._cues.if_telling(words)
        return bool(cues & {"buy", "ticket", "checkout"}) and cues.isdisjoint(other_wares)

    def _points_to_others(self, url: str, element: Element, label: str) -> bool:
        """Under words such as "Buy tickets from our partners", a list of other sites is the offer itself."""
        if self.is_own(url):
            return _stands_among_partners(element, self._words)
        above = self._text.heading_above(element), self._text.beside(element).replace(label, "")
        is_on_their_page = not self._text.is_in_margin(element) and self._words.names_partners(self._page.title)
        if is_on_their_page or _stands_among_partners(element, self._words) or self._is_in_list_of_sites(element, url):
            is_for_buying = platform_at(url).kind == BOOKING and above[0] == above[1] and self._is_on_buying(above[0])
            return not (is_for_buying or any(self._says_to_buy_there(one, Meaning.ONLINE) for one in above))
        return platform_at(url).kind in SELL_NOTHING

    def _promise_at(self, url: str, element: Element, label: str, call: str) -> tuple[Promise, str]:
        """Return what a link to another firm promises, and the words that do."""
        kind, sentence = platform_at(url).kind, self._text.around(element)
        beside, heading = self._text.beside(element), self._heading_of(element)
        # "Book now" is about whatever stands above it.
        subject = sentence or (label if self._is_on_trips(label) else f"{label} {heading} {beside}")
        above = self._cues.of(heading)
        is_aside = "event" in above or ("goods" in above and "ticket" not in above)
        is_aside = is_aside or "onward" in above | self._cues.of(label) or "season" in self._cues.of(sentence)
        if is_aside or _ARTICLE(url) or self._is_about_something_else(url, label, subject):
            return Promise.NOTHING, label
        if any(self._calls_to_buy(words, kind, f"{heading} {beside}") for words in (call, label)):
            promise = Promise.LIKELY if self._may_be_an_advert(url, label, heading) else Promise.SALE
            return promise, sentence or call or label
        if (name := name_of_site(site_of(url))) and name in plain(self._page.title).replace(" ", ""):
            return min(self._promise_of(call), Promise.TOPIC), call or label  # the firm's own other domain
        # "We do not sell them, see X" is said of a firm's own tickets and of others'.
        at_most = Promise.LIKELY if "negation" in self._cues.of(sentence) and not kind else Promise.SALE
        stands_out = not label or kind or call or _BUTTON(element.get("class", ""))
        is_pointed_to = stands_out or sentence or self._is_on_buying(heading) or _points_on(beside)
        for said in dict.fromkeys([beside, f"{heading} {beside}".strip(), heading]) if is_pointed_to else ():
            if self._says_to_buy_there(said, _MEANING_OF_PLATFORM.get(kind, Meaning.ONLINE)):
                return at_most, _with_label(said, label)
        weight = self._weigh(url, element, call or label, beside if is_pointed_to else "", heading)
        if weight < _LIKELY:
            return min(self._promise_of(call), Promise.TOPIC), call or label
        promise = at_most if weight >= _SURE or kind in _MEANING_OF_PLATFORM else Promise.LIKELY
        return promise, _with_label(sentence or heading or beside, label) or url

    def _weigh(self, url: str, element: Element, *words: str) -> float:
        """Add up the hints of a link whose words prove no sale. They count only if something there is about travel."""
        kind, is_in_main = platform_at(url).kind, not self._text.is_in_margin(element)
        is_button = is_in_main and (element.find("img") is not None or _BUTTON(element.get("class", "")))
        is_priced = self._cues.has_price(self._text.beside(element))
        is_for_item = is_priced and (is_button or element.getparent().tag == "td")  # type: ignore[union-attr]
        is_announced = is_button and self._page_says_online
        is_named = is_in_main and self._names_operator(url) and not _is_home_page(url)
        is_on_travel = self._is_on_trips(" ".join([*words, url[:80]])) or any(
            self._cues.of(one) & {"reserve", "counter", "lines"} for one in (*words, url[:80])
        )
        if not (is_on_travel or is_for_item or is_announced or is_named or kind in (BOOKING, MESSENGERS)):
            return 0
        hints = [*self._hints_in_words(*words), (1, is_priced)]
        if kind in ("", BOOKING):
            hints += [
                (_SURE, kind and not _is_home_page(url)),
                (1, kind),
                (1.25, self._names_operator(url)),
                (1.25, self._address_sells(url)),
                (0.5, _ITEM_IN_ADDRESS(url)),
                (1, is_button or is_for_item),
                (1, is_announced),
                (0.75, self._cues.of(self._text.around(element)) & {"buy", "pay", "counter"}),
                (-2, _GOVERNMENT(host_of(url))),
            ]
        else:
            first_message = unquote(url.partition("?")[2])[:200]  # of a chat
            hints += [(1, kind != APP_STORES and not _is_home_page(url)), (_LIKELY, self._is_on_tickets(first_message))]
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
        return any(self._cues.if_telling(one) >= {"buy", "online"} for one in self._text.main[:_LINKS_IN_A_LIST])

    def _calls_to_buy(self, words: str, kind: str, context: str) -> bool:
        """Return whether a link's words offer tickets. Its context must tell "Buy now" from an offer of mugs."""
        cues = self._cues.of(words)
        if not (_speaks_of_buying(words) or (kind and "reserve" in cues)):
            return False
        is_short = len(words.encode()) <= _LONGEST_CALL
        return self._is_on_trips(words) or (is_short and ("reserve" in cues or self._is_on_trips(context)))

    def _may_be_an_advert(self, url: str, label: str, heading: str) -> bool:
        """Return whether a slogan names the unknown site that it leads to, and no journey: a festival's may."""
        is_slogan = len(label.encode()) > _LONGEST_CALL and not self._is_on_buying(heading)
        names_its_site = site_of(url).partition(".")[0].replace("-", "") in plain(label).replace(" ", "")
        names_a_journey = "trip" in self._cues.of(label) or not self._words.cues(label).isdisjoint(self._modes)
        is_known = platform_at(url).kind or self._names_operator(url)
        return is_slogan and names_its_site and not (names_a_journey or is_known)

    def _is_on_trips(self, words: str) -> bool:
        return not (
            self._cues.of(words).isdisjoint(("ticket", "trip")) and self._words.cues(words).isdisjoint(self._modes)
        )

    def _is_on_tickets(self, words: str) -> bool:
        return self._is_on_buying(words) and ("reserve" in self._cues.of(words) or self._is_on_trips(words))

    def _says_to_buy_there(self, words: str, meaning: Meaning) -> bool:
        """A sentence on buying often goes on to say how tickets are collected or refunded."""
        return self._is_on_buying(words, _OTHER_WARES - {"aftersale"}) and meaning in meanings_of([words])[0]

    def _promise_of(self, call: str) -> Promise:
        if not call:
            return Promise.NOTHING
        if _speaks_of_buying(call):
            return Promise.SALE
        cues = self._cues.of(call)
        return Promise.TIMES if "timetable" in cues and "buy" not in cues else Promise.TOPIC

    def _is_about_something_else(self, url: str, label: str, words: str) -> bool:
        """Return whether the link is to rooms or gifts, say, or to trains from a page about boats."""
        if self._words.promise(label) < 0 or not self._cues.of(label).isdisjoint(_OTHER_WARES):
            return True
        if not self._topic.sells:
            return False
        around = self._words.cues(f"{words[:120]} {host_of(url)}")
        is_for_trips = self._is_on_trips(words) and "event" not in self._cues.of(words)
        if not is_for_trips and ("lodging" in around or not self._cues.of(words).isdisjoint(("goods", "event"))):
            return True
        named = (self._words.cues(label) & self._modes) or (around & self._modes)
        own = self._words.cues(f"{self._page.title} {self._site}") & self._modes
        is_onward_travel = named <= _ONWARD_MODES and not self._names_operator(url)
        if named and is_onward_travel and not (own and own <= _ONWARD_MODES):
            return True
        return bool(named and own) and named.isdisjoint(own)

    def _names_operator(self, url: str) -> bool:
        name = name_of_site(self._site)
        return bool(name) and name in url.lower().replace("-", "")

    def _address_sells(self, url: str) -> bool:
        address = unquote(url.partition("//")[2])[:80]
        return self._words.offers(address) and self._promise_of(address) > Promise.TIMES

    def _offer_above(self, element: Element) -> str:
        """Return the words that say what a widget is for, if they say that it is for buying."""
        titles = [] if self._text.is_in_margin(element) else [self._page.title]
        near = self._text.heading_above(element), self._text.beside(element), element.get("title", ""), *titles
        return next((words for words in near if self._is_on_tickets(words) and len(words) <= 3 * _LONGEST_HEADING), "")

    def _frame(self, url: str, element: Element | None) -> Iterator[Lead]:
        is_media = "media" in built_in_vocabulary("pages").cues(url.partition("?")[0][:200])
        if is_media or platform_at(url).kind in SELL_NOTHING:
            return
        offer = "" if element is None else self._offer_above(element)
        is_offered = bool(offer) and self._cues.of(offer).isdisjoint(("timetable", "lookup", *LATER))
        sells = not self.is_own(url) and (is_offered or platform_at(url).kind == BOOKING or self._address_sells(url))
        yield Lead(url, FRAME, Promise.SALE if sells else Promise.FRAMED, offer or self._page.title)

    def _elsewhere(self, address: str) -> str | None:
        """Return the whole address, if it is that of a booking platform or of a firm that we do not know."""
        is_outward = "//" in address and self._site not in address.partition("?")[0]
        url = extract.resolve(self._base, address) if is_outward else None
        return url if url and platform_at(url).kind in ("", BOOKING) else None

    def scripts(self) -> Iterator[Lead]:
        for script in inline_scripts(self._page).elements:
            if url := self._elsewhere(script.get("src", "")):
                is_widget = _is_widget(script) and not self._text.is_in_margin(script)
                offer = self._offer_above(script) if is_widget else ""
                is_offered = "buy" in self._cues.of(offer) or (offer and offer in self._page.title)
                if is_offered or platform_at(url).kind or self._address_sells(url):
                    yield Lead(url, SCRIPT, Promise.SALE, offer or url)
                elif is_widget:
                    is_priced = self._cues.has_price(self._text.beside(script)) and not offer
                    yield Lead(url, SCRIPT, Promise.LIKELY if is_priced else Promise.FRAMED, url)
        for named in _urls_in_scripts(self._page):
            url = self._elsewhere(f"https{named[0]}") if platform_of_host(named[1]).kind == BOOKING else None
            if url and not _is_home_page(url):
                yield Lead(url, SCRIPT, Promise.SALE, url)

    def actions(self) -> Iterator[Lead]:
        for order in orders_on(self._page, self._topic):
            url = self._elsewhere(order.form.get("action", ""))
            if url and not self._is_about_something_else(url, "", order.title):
                takes_an_order = order.pays or ("buy" in order.says and not order.awaits_an_answer)
                if platform_at(url).kind or (takes_an_order and order.is_for_tickets):
                    yield Lead(url, ACTION, Promise.SALE, order.quote)

    def mentions(self) -> Iterator[Lead]:
        """A notice may spell out the address at which to buy with no link, and a ticket page may move on to it."""
        title = self._page.title
        if self._is_on_tickets(title) and (url := self._elsewhere(onward_address(self._page) or "")):
            yield Lead(url, LINK, Promise.SALE, title)
        for said in islice(
            (one for one in self._text.main if "." in one[:-2] and self._cues.if_telling(one)), _LINKS_IN_A_LIST
        ):
            url = self._elsewhere(f"http://{host[0]}/") if (host := _HOST_IN_TEXT.search(said)) else None
            if url and self._says_to_buy_there(said, Meaning.ONLINE):
                yield from [Lead(url, LINK, Promise.SALE, said)] * (not self._is_about_something_else(url, "", said))

    def _is_in_list_of_sites(self, element: Element, url: str) -> bool:
        """Return whether the link is in a box that mostly leads to other sites' home pages, as a portal's tools do."""
        if self.is_own(url) or self._names_operator(url):
            return False
        box = next(element.iterancestors("aside"), None)
        if box is None and _is_home_page(url):
            box = next(element.iterancestors("ul", "div", "td", "p"), None)
        if box is None:
            return False
        targets = [self._target(link.get("href", "")) for link in islice(box.iter("a"), _LINKS_IN_A_LIST)]
        others = {site_of(url) for url in targets if url and platform_at(url).kind in ("", BOOKING)} - {self._site}
        return len(others) > 1 and 2 * len(others) > len(targets)


@lru_cache(maxsize=2)
def _gate_for(words: LinkWords) -> Callable[[str], bool]:
    phrases = words.offering_phrases()
    return bool if phrases is None else lru_cache(maxsize=5000)(gate_of(phrases))


def _is_home_page(url: str) -> bool:
    """Return whether the address is a site's own front door, and so names no operator."""
    home = _HOME_PAGE.fullmatch(url)
    return home is not None and home[1] == site_of(url)


def _is_widget(script: Element) -> bool:
    """Return whether the script stands next to an empty box to draw into: one with a name, or a tag of its own."""
    boxes = (box for box in (script.getprevious(), script.getnext()) if box is not None and not len(box))
    empty = (box for box in boxes if not (box.text or "").strip())
    return any("-" in str(box.tag) or (box.tag == "div" and len(box.attrib)) for box in empty)


def _points_on(sentence: str) -> bool:
    """Return whether the sentence announces what follows it, by a colon or a word such as "below"."""
    return sentence.endswith((":", "：")) or "click" in cues_of(sentence)


def _with_label(words: str, label: str) -> str:
    return words if label in words else f"{words} [{label}]" if words else label


def _call_of(element: Element, label: str, words: LinkWords) -> str:
    """Return the link's words if they offer the topic. Those of a picture or a bare "here" stand beside it."""
    promise = words.promise(label)
    call = label if promise else surroundings_of(element, label)
    if not (label or words.promise(call)):
        call = _picture_name(element)
    return call if promise >= 0 and call and words.offers(call) else ""


def _speaks_of_buying(words: str) -> bool:
    """Return whether the words are more than a bare "Buy", which may as well lead to mugs."""
    cues = cues_of(words)
    is_more = "ticket" in cues or "online" in cues or len(words.split()) > 1 or len(words.encode()) > 9
    return ("buy" in cues or cues >= {"ticket", "online"}) and is_more and cues.isdisjoint(_OTHER_WARES)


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
