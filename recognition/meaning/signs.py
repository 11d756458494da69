"""What a page shows of how its operator sells: in its sentences, and in its forms, links, pictures and tables."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain, islice, pairwise
from urllib.parse import unquote

from lxml.etree import _Element as Element

from recognition.findings import CLEARLY, NOTICES, UNSURE, Shown, Sign
from recognition.hosts import site_of
from recognition.links import extract
from recognition.links.extract import label_of
from recognition.links.promises import link_words_of
from recognition.matching.page_features import quote_if_matching
from recognition.meaning.cues import cues_for
from recognition.meaning.leads import kinds_in_scripts
from recognition.meaning.meanings import Meaning, cues_of, meanings_of, tells_of_pause
from recognition.meaning.orders import LATER, OTHER_BUSINESS, Order, orders_on
from recognition.meaning.sentences import Sentence, text_of
from recognition.page import Page
from recognition.platforms import MESSENGERS, PAYMENTS, platform_at
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic

_BARE_SEARCH = 0.25  # the promise of "Search" or "Go", which any site has
_SHORT_PAGE = 1500  # characters outside the margins
_MOST_SENTENCES = 120
_MOST_LINKS = 20  # of one kind
_MOST_PRESSES = 300
_PARTS_OF_A_BUTTON = 3  # a form with no more elements is one button, with what it stands for
_FEW_LINKS = 10
_LONGEST_LABEL = 80
_LONGEST_CALL = 40  # bytes, as in "Add to basket"
_TIMES_IN_A_TABLE, _DAYS_IN_A_CALENDAR = 3, 5
_DAY = re.compile(r"[0-3]?\d(?![\d:.])").match
_CLOCK = re.compile(r"\d(?:[:：.h时時]\d\d| ?[ap]m)")
_SIGN_OF_SCHEME = {"tel": Shown.PHONE, "mailto": Shown.REQUEST, "whatsapp": Shown.MESSENGER, "viber": Shown.MESSENGER}
# Cues of buying at the counter or on another site, or of not buying at all.
_ELSEWHERE = frozenset({"elsewhere", "counter", "driver", "site", "suspended", "ended", "negation", "unavailable"})
_NO_OFFER = OTHER_BUSINESS | {"negation", "ended", "bought"}
_HOW = _ELSEWHERE | {"online", "click", "app", "messenger", "chat", "scan", "telephone", "mail", "ask", "reply"}
_HOW |= {"place", "passing", "only", "system"}
_OF_TRAVEL = frozenset({"ticket", "trip", "reserve"})
_NAMES_AN_ITEM = re.compile(r"[?\d]").search
_IS_QUOTATION = re.compile('["“„«][^"“”»]{12}').match  # a shorter one is a name
_CONTACT = re.compile(r"\d[\d ().-]{6}|@|\.[a-z]{2}")
_SURELY = 0.9  # a sentence that has no word for a way to buy must have this chance of meaning it
_CUES_OF_WAY = {
    Meaning.ONLINE: {"online", "site", "click"},
    Meaning.APP: {"app"},
    Meaning.MESSENGER: {"messenger", "chat", "scan"},
    Meaning.REQUEST: {"ask", "mail", "reply"},
    Meaning.PHONE: {"telephone"},
    Meaning.COUNTER: {"counter", "driver", "place"},
}


def may_tell_how_to_buy(topic: Topic, *labels: str) -> bool:
    """Return whether a page's title, or the label of the link to it, makes the page worth a look."""
    words, cues = link_words_of(topic), cues_for(topic).of
    return any(
        words.promise(label) > _BARE_SEARCH
        or "contact" in words.cues(label)
        or not cues(label[:200]).isdisjoint(("buy", "ticket", "trip", "pay", "ask", "support", "timetable"))
        for label in labels
    )


def names_login(topic: Topic, url: str) -> bool:
    return "login" in cues_for(topic).of(unquote(url.partition("?")[0][:200]))


def signs_on(page: Page, topic: Topic, is_entry: bool, is_watched: bool = False) -> list[Sign]:
    """Return the best sign of each thing that the page shows. `is_watched` says that a form or an offer stood here."""
    reader = _SignReader(page, topic, is_entry)
    found = [*reader.statements(is_watched), *reader.logins(), *reader.codes(), *reader.timetables()]
    if topic.sells:
        found += [*reader.orders(), *reader.shop(), *reader.calendars(), *reader.contacts()]
    best: dict[str, Sign] = {}
    for sign in sorted(found, key=lambda sign: (sign.needs_offer, -sign.chance)):
        best.setdefault(sign.quote + sign.shown if sign.shown in NOTICES else sign.shown, sign)
    return list(best.values())


class _SignReader:
    """Finds the signs of one page. A sign needs two things together: most sites have a login box and a code."""

    def __init__(self, page: Page, topic: Topic, is_entry: bool) -> None:
        self._page, self._topic, self._is_entry = page, topic, is_entry
        self._text, cues = text_of(page), cues_for(topic)
        self._cues, self._cues_if_telling, self._has_price = cues.of, cues.if_telling, cues.has_price
        self._told = {one.text: cues.if_telling(one.text) for one in self._text.sentences}
        self._main = [text for text in self._text.main if self._told[text]]  # only those that may tell something
        self._titles = [page.title[:200], *self._text.headings[:20]]
        self._is_short = sum(map(len, self._text.main)) < _SHORT_PAGE
        self._is_for_buying = not is_entry and any(map(self._offers, self._titles[:2]))
        named = [cues.if_telling(one) & {"ticket", *OTHER_BUSINESS} for one in self._titles[:2]]
        self._is_on_tickets = self._is_for_buying or (not is_entry and frozenset({"ticket"}) in named)

    def _first(self, texts: Iterable[str], *cues: str) -> str | None:
        """Return the first of the texts that has all of these cues."""
        return next((text for text in texts if self._cues(text).issuperset(cues)), None)

    def _offers(self, words: str) -> bool:
        cues = self._cues_if_telling(words)
        return not cues.isdisjoint(("buy", "reserve")) and cues.isdisjoint(_NO_OFFER)

    def statements(self, is_watched: bool) -> Iterator[Sign]:
        """The classifier takes one ordinary sentence in a hundred for something, so it is asked about few."""
        on_topic = list(dict.fromkeys(islice(self._on_topic(), _MOST_SENTENCES)))
        where_form_stood = islice(self._may_be_notices(), _MOST_SENTENCES if is_watched else 0)
        asked = list(dict.fromkeys([*on_topic, *where_form_stood]))
        for place, meanings in enumerate(meanings_of([sentence.text for sentence in asked])):
            signs = list(_signs_in(asked[place], meanings)) if meanings else []
            # The ways to buy must not depend on whether the page is watched, or they would seem to be new.
            yield from (sign for sign in signs if place < len(on_topic) or sign.shown in NOTICES)

    def _may_be_notices(self) -> Iterator[Sentence]:
        """Words such as "We are back on Monday" are read with the sentence before them."""
        before = ""
        for sentence in self._text.sentences:
            if not sentence.is_in_margin or "passing" in self._cues(sentence.text):
                yield sentence
            if not sentence.is_in_margin:
                if "resumes" in self._cues(sentence.text) and self._cues(before).isdisjoint(("ended", "negation")):
                    yield sentence._replace(text=f"{before} {sentence.text}")
                before = sentence.text

    def _on_topic(self) -> Iterator[Sentence]:
        """An answer such as "From the driver" is read with its heading or question, and a number with its label."""
        for place, sentence in enumerate(self._text.sentences):
            text, cues = sentence.text, self._told[sentence.text]
            if not cues.isdisjoint(("buy", "pay")):
                yield from self._with_neighbours(place)
            is_statement = not (sentence.is_question or _IS_QUOTATION(text))  # as a guest's praise is not
            gives_a_number = self._is_short and _CONTACT.search(text) and len(text.encode()) > _LONGEST_CALL
            if not (is_statement and (cues or gives_a_number or self._is_on_tickets or self._headings_on_buying)):
                continue
            heading = self._text.heading_before(place, sentence.is_in_margin)
            is_answer = heading in self._headings_on_buying and not sentence.is_heading
            if is_answer and self._cues(text).isdisjoint(("buy", "support", "aftersale")):
                yield sentence._replace(text=_joined(heading, text))
            tells_of_paying = "pay" in cues and not cues.isdisjoint(("driver", "counter", "place"))
            tells_how = not cues.isdisjoint(("buy", "reserve", "ticket")) and (cues & _HOW or _CONTACT.search(text))
            is_worth_asking = not sentence.is_in_margin and (self._is_on_tickets or gives_a_number)
            if tells_how or tells_of_paying or is_worth_asking:
                yield sentence

    def _with_neighbours(self, place: int) -> Iterator[Sentence]:
        """Words of buying that name no way belong to the number after them, or to the app or chat before them."""
        sentence, sentences = self._text.sentences[place], self._text.sentences
        text, cues = sentence.text, self._told[sentence.text]
        is_label = len(text.encode()) <= _LONGEST_CALL and self._offers(text) and text[-1] not in ".。"
        for after in sentences[place + 1 : place + 2] if is_label else ():
            if after.is_in_margin == sentence.is_in_margin and _CONTACT.search(after.text):
                yield after._replace(text=_joined(text, after.text))
        names_no_way = self._is_short and cues.isdisjoint({"counter", "telephone", "site", "app", *_NO_OFFER})
        for before in sentences[max(place - 2, 0) : place] if names_no_way and not sentence.is_heading else ():
            named = self._cues(before.text)
            if named & {"app", "messenger"} and named.isdisjoint(("buy", "support")) and not before.is_in_margin:
                yield sentence._replace(text=_joined(before.text, text))

    @cached_property
    def _headings_on_buying(self) -> set[str]:
        headings = (one.text for one in self._text.sentences if one.is_heading and len(one.text) <= _LONGEST_LABEL)
        return {one for one in headings if self._offers(one) and self._told[one].isdisjoint({*_ELSEWHERE, "online"})}

    def logins(self) -> Iterator[Sign]:
        prompt = self._first([*self._titles[:1], *self._main], "login")
        if not (prompt or self._is_short) or self._first(self._titles, "staff"):
            return
        said = self._first((one for one in self._main if not _CONTACT.search(one)), "buy", "login")
        if said and self._cues(said).isdisjoint({*_ELSEWHERE, *_NO_OFFER, "app", "messenger"}):
            yield Sign(Shown.LOGIN, said, CLEARLY if self._cues(said) & _OF_TRAVEL else UNSURE)
        if not self._is_short or self._points_elsewhere:
            return
        fields = self._text.in_main("input")
        asks_password = any(one.get("type", "").lower() == "password" for one in fields)
        is_a_wall = self._is_for_buying and prompt in self._main and "site" not in self._cues(prompt or "")
        if asks_password or (prompt and fields) or is_a_wall:
            is_under_offer = prompt and any(self._text.heading_above(one) in self._headings_on_buying for one in fields)
            is_under_offer = is_under_offer or bool(self._first(self._main, "buy", "ticket"))
            is_whole_site = (
                self._is_entry and asks_password and prompt and len(extract.plain_links(self._page)) <= _FEW_LINKS
            )
            is_offered = self._is_for_buying or is_under_offer or is_whole_site
            chance = 1 if any(self._cues(one) & _OF_TRAVEL for one in (*self._titles, *self._main)) else UNSURE
            yield Sign(Shown.LOGIN, prompt or self._page.title, chance, needs_offer=not is_offered)

    @cached_property
    def _points_elsewhere(self) -> bool:
        return any(not self._cues(text).isdisjoint(_ELSEWHERE - {"negation", "site"}) for text in self._main)

    def codes(self) -> Iterator[Sign]:
        """A code may as well be for news, or be the ticket itself."""
        codes = [text for text in (*self._main, *self._pictures) if "code" in self._cues(text)]
        codes = [text for text in codes if self._cues(text).isdisjoint({*_NO_OFFER, "app"})]
        if said := self._first(codes, "buy"):
            yield Sign(Shown.QR_CODE, said, CLEARLY)
        for before, text in pairwise(self._text.main) if codes else ():
            goes_on = text in codes and text not in self._titles and "follow" not in self._cues(text)
            if goes_on and self._offers(before) and self._cues(before).isdisjoint(_ELSEWHERE):
                yield Sign(Shown.QR_CODE, _joined(before, text), CLEARLY)
        if codes and self._is_short and not self._points_elsewhere:
            yield Sign(Shown.QR_CODE, codes[0], UNSURE, needs_offer=not self._is_for_buying)

    def orders(self) -> Iterator[Sign]:
        for order in orders_on(self._page, self._topic):
            is_offered = "reserve" in order.says or order.says >= {"buy", "ticket"} or self._is_for_buying
            is_own = not self._leaves(order.form.get("action", "")) and "goods" not in order.mentions
            if is_own and not self._is_answered_by_a_person(order) and (order.pays or self._ends_in_a_sale(order)):
                is_for_trips = order.is_for_tickets or order.asks_when_or_how_many or order.says & {"reserve", "trip"}
                chance = 1 if order.pays and is_for_trips else UNSURE
                yield Sign(Shown.CHECKOUT, order.quote, chance, needs_offer=not (is_for_trips or self._shows_trips))
            elif order.awaits_an_answer and not self._is_side_line(order.title):
                is_for_a_trip = order.names_a_trip or is_offered or {"ask", "trip"} <= order.says
                is_a_chat = "messenger" in self._cues(order.button) or MESSENGERS in kinds_in_scripts(self._page)
                yield from [Sign(Shown.MESSENGER, order.quote, CLEARLY)] * (is_for_a_trip and is_a_chat)
                yield Sign(Shown.REQUEST, order.quote, CLEARLY, needs_offer=not is_for_a_trip)

    def _is_answered_by_a_person(self, order: Order) -> bool:
        pays_later = any(self._told[one] >= {"pay", "reply"} and self._told[one] & LATER for one in self._main)
        return order.awaits_an_answer and (pays_later or ("ask" in self._cues(order.title) and not order.pays))

    def _ends_in_a_sale(self, order: Order) -> bool:
        """Return whether a booking form whose button does not say "Pay" is still answered by no person."""
        if "checkout" in order.mentions or (order.is_for_tickets and PAYMENTS in kinds_in_scripts(self._page)):
            return True
        if order.has_message or "lookup" in order.says or (self._is_short and self._first(self._text.main, "reply")):
            return False
        pays_next = any(self._told[one] & {"checkout", *LATER} == {"checkout"} for one in self._main)
        if self._is_short and pays_next and order.asks_when_or_how_many:
            return True
        if order.awaits_an_answer:
            return self._cues(order.button) >= {"buy", "ticket"} and "online" in order.says
        if self._offers(order.button) or self._offers(order.title):
            return order.asks_when_or_how_many or "ticket" in order.says or self._has_prices
        picks_a_trip = "passengers" in order.asks or (_is_posted(order.form) and self._shows_trips)
        return picks_a_trip and "timetable" not in order.says and self._is_short and self._has_prices

    @cached_property
    def _shows_trips(self) -> bool:
        """Return whether a short page speaks of tickets or lists departures, which tells what its till is for."""
        if not self._is_short or self._first(self._text.main, "goods"):
            return False
        return bool(self._first(self._main, "ticket") or _CLOCK.search(" ".join(self._text.main)))

    def _leaves(self, address: str) -> bool:
        """Return whether the address is another firm's, and not merely that of a payment service."""
        url = extract.resolve(base := extract.base_url(self._page), address)
        return bool(url and site_of(url) != site_of(base) and platform_at(url).kind != PAYMENTS)

    def shop(self) -> Iterator[Sign]:
        """Yield what a page with prices shows by its buttons: a cart or a till, or a way to buy each trip."""
        if not self._has_prices:
            return
        of_each_trip, has_times = {}, self._is_short and _CLOCK.search(" ".join(self._text.main))
        for element in islice(self._page.root.iter("button", "input", "a"), _MOST_PRESSES):
            is_link, address = element.tag == "a", element.get("href", "")
            if element.tag == "input" and element.get("type") not in ("submit", "button", "image"):
                continue
            label = label_of(element)
            if len(label.encode()) > _LONGEST_CALL or not (says := self._cues_if_telling(label)):
                continue
            form = next(element.iterancestors("form"), None)
            if self._text.is_in_margin(element) or self._leaves(address if form is None else form.get("action", "")):
                continue
            about = self._text.heading_above(element) or self._text.beside(element)
            around = says.union(*map(self._cues, (about, self._text.beside(element), self._titles[0])))
            if not around.isdisjoint(OTHER_BUSINESS) or not says.isdisjoint({*_HOW - {"online", "click"}, "code"}):
                continue
            quote = f"{about} [{label}]".strip()
            is_for_tickets = not around.isdisjoint(("ticket", "trip")) or "trip" in self._topic.vocabulary.cues(about)
            is_for_one_item = not is_link or _NAMES_AN_ITEM(address) or address[:1] in "#j"
            # "Book" may also lead to a request.
            is_a_sale = has_times or (form is not None and _is_posted(form) and len(form) <= _PARTS_OF_A_BUTTON)
            is_a_cart = "checkout" in says or ("buy" in says and "checkout" in self._cues(address[:100]))
            if is_a_cart and (is_for_one_item or "buy" not in says):
                is_sure = is_for_one_item and is_for_tickets and "buy" not in says
                is_offered = is_for_tickets or self._shows_trips
                yield Sign(Shown.CHECKOUT, quote, CLEARLY if is_sure else UNSURE, needs_offer=not is_offered)
            elif is_for_one_item and "buy" in says and (is_a_sale or (is_for_tickets and "reserve" not in says)):
                of_each_trip[address if _NAMES_AN_ITEM(address) else element] = quote
        if len(of_each_trip) > 1 or (of_each_trip and self._text.in_main("input")):
            yield Sign(Shown.CHECKOUT, next(iter(of_each_trip.values())), UNSURE)

    def calendars(self) -> Iterator[Sign]:
        """Yield the sign of a ticket page that has a table of days to pick from."""
        links = self._text.in_main("a") if self._is_on_tickets else ()
        days = [one for one in links if _DAY(label_of(one)) and next(one.iterancestors("td"), None) is not None]
        if len({day.get("href") for day in days}) >= _DAYS_IN_A_CALENDAR:
            yield Sign(Shown.CHECKOUT, self._text.heading_above(days[0]) or self._page.title, UNSURE)

    @cached_property
    def _has_prices(self) -> bool:
        if not (self._is_short or any(self._told[text] & {"reserve", "ticket"} for text in self._main)):
            return False
        return any(map(self._has_price, self._text.main[:_MOST_SENTENCES]))

    def _is_side_line(self, *words: str) -> bool:
        """Return whether this is about hiring a vehicle, from a firm whose menu shows that it runs lines."""
        if not any("hire" in self._topic.vocabulary.cues(text) for text in (*words, *self._titles[:2])):
            return False
        labels = (label_of(link) for _, link in extract.plain_links(self._page)[:_MOST_SENTENCES])
        return any(self._cues(label) & {"timetable", "lines"} for label in labels)

    def contacts(self) -> Iterator[Sign]:
        """Yield what the links that call, write or chat show, if they are offered for booking."""
        buttons = [label_of(button) for button in islice(self._page.root.iter("button"), _MOST_LINKS)]
        call = next(filter(self._offers, buttons), None)
        if call and (chat := self._first([call, *buttons], "messenger")):
            yield Sign(Shown.MESSENGER, chat if chat == call else _joined(call, chat), UNSURE)
        for place, (text, is_in_margin, _) in enumerate(self._text.sentences) if self._headings_on_buying else ():
            heading = self._text.heading_before(place, is_in_margin) if _CONTACT.search(text) else ""
            if heading in self._headings_on_buying and self._cues(text).isdisjoint({*_NO_OFFER, "support"}):
                yield from [Sign(Shown.REQUEST, _joined(heading, text), UNSURE)] * ("mail" in self._cues(text))
                yield from [Sign(Shown.PHONE, _joined(heading, text), UNSURE)] * ("telephone" in self._cues(text))
        links = [one for one in extract.plain_links(self._page) if one[0].partition(":")[0] in _SIGN_OF_SCHEME]
        for address, link in links[:_MOST_LINKS]:
            scheme, _, rest = address.partition(":")
            label, heading = label_of(link), self._text.heading_above(link)
            words = self._text.around(link) or label
            if not self._cues(words).isdisjoint(_NO_OFFER) or self._is_side_line(words):
                continue
            shown = _SIGN_OF_SCHEME[scheme]
            quote = words if _CONTACT.search(words) else f"{words} ({rest.partition('?')[0]})"
            cues = self._cues(f"{words} {unquote(rest.partition('?')[2])[:100]}")
            if "reserve" in cues or cues >= {"buy", "ticket"} or cues >= {"ask", "trip"} or cues >= {"ask", "reply"}:
                yield Sign(shown, quote, CLEARLY)
            elif "support" in self._cues(words) or self._text.is_in_margin(link):
                continue
            elif heading in self._headings_on_buying:
                yield Sign(shown, _joined(heading, quote), CLEARLY)
            elif self._is_short:
                yield Sign(shown, _joined(self._page.title, quote), UNSURE, needs_offer=not self._is_for_buying)

    def timetables(self) -> Iterator[Sign]:
        """The topic of timetables is asked only about a page that names one, has times or links to a document."""
        names = self._titles if not self._is_short else [*self._titles, *self._main]
        files = (label_of(link) + address for address, link in extract.plain_links(self._page) if ".pdf" in address)
        is_named = any("timetable" in self._cues_if_telling(one) for one in chain(names, files))
        # On a long page that has no table and never speaks of departures, times are those of its articles.
        may_have_times = self._is_short or self._first(self._main, "timetable") or "<th" in self._page.html
        times = _CLOCK.findall("\n".join(self._text.main)) if may_have_times else ()
        quote = quote_if_matching(self._page, _timetables()) if is_named or len(times) >= _TIMES_IN_A_TABLE else None
        if quote is not None:
            yield Sign(Shown.TIMETABLE, quote)

    @property
    def _pictures(self) -> list[str]:
        """The label, or else the file's name, of each picture outside the margins that may tell something."""
        pictures = islice(self._page.root.iter("img"), _MOST_SENTENCES if self._is_short else _MOST_LINKS)
        named = ((one, one.get("alt") or one.get("src", "").rpartition("/")[2][:60]) for one in pictures)
        return [name for one, name in named if self._cues_if_telling(name) and not self._text.is_in_margin(one)]


@cache
def _timetables() -> Topic:
    return load_topic("timetables")


def _is_posted(form: Element) -> bool:
    return form.get("method", "").lower() == "post"


def _joined(heading: str, text: str) -> str:
    return f"{heading}: {text}" if heading[-1:].isalnum() else f"{heading} {text}".strip()


def _signs_in(sentence: Sentence, meanings: dict[Meaning, float]) -> Iterator[Sign]:
    cues = cues_of(sentence.text)
    is_pause = tells_of_pause(sentence.text, meanings)
    if is_pause:
        yield Sign(Shown.PAUSE, sentence.text, UNSURE if sentence.is_in_margin else meanings[Meaning.OUTAGE])
    if Meaning.MESSENGER in meanings and "code" in cues:
        yield Sign(Shown.QR_CODE, sentence.text, round(meanings[Meaning.MESSENGER], 2))
    is_no_offer = cues & {"goods", "ticket"} == {"goods"} or ("ended" in cues and Meaning.NO_ONLINE not in meanings)
    ways = _CUES_OF_WAY.keys() - {Meaning.ONLINE} if Meaning.OUTAGE in meanings else _CUES_OF_WAY.keys()
    for meaning, chance in meanings.items():
        if meaning is Meaning.NO_ONLINE and not is_pause:
            may_pass = Meaning.OUTAGE in meanings or not cues.isdisjoint(("passing", "suspended", *OTHER_BUSINESS))
            yield Sign(Shown.NO_ONLINE, sentence.text, round(chance * 0.6 if may_pass else chance, 2))
        elif meaning in ways and not (is_pause or is_no_offer):
            is_named = cues & _CUES_OF_WAY[meaning] or _CONTACT.search(sentence.text)
            yield from [Sign(meaning.value, sentence.text, round(chance, 2))] * bool(is_named or chance >= _SURELY)
