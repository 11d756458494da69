"""Signs that a page takes orders: its forms, its carts and buttons beside prices, and its calendars."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml.etree import _Element as Element

from recognition.findings import CLEARLY, UNSURE, Shown, Sign
from recognition.hosts import site_of
from recognition.links import extract
from recognition.links.extract import label_of
from recognition.meaning.loaded_scripts import kinds_in_scripts
from recognition.platforms import MESSENGERS, PAYMENTS, platform_at
from recognition.selling.clues import (
    CLOCK,
    HOW,
    LONGEST_CALL,
    MOST_SENTENCES,
    Clues,
)
from recognition.selling.orders import LATER, OTHER_BUSINESS, OrderForm, orders_on

_MOST_PRESSES = 300
_PARTS_OF_A_BUTTON = 3  # a form with no more elements is one button, with what it stands for
_DAY = re.compile(r"[0-3]?\d(?![\d:.])").match
_NAMES_AN_ITEM = re.compile(r"[?\d]").search
_DAYS_IN_A_CALENDAR = 5


def orders(clues: Clues) -> Iterator[Sign]:
    for order in orders_on(clues.page, clues.topic):
        is_offered = "reserve" in order.says or order.says >= {"buy", "ticket"} or clues.is_for_buying
        is_own = not _leaves(clues, order.form.get("action", "")) and "goods" not in order.mentions
        if is_own and not _is_answered_by_a_person(clues, order) and (order.pays or _ends_in_a_sale(clues, order)):
            is_for_trips = order.is_for_tickets or order.asks_when_or_how_many or order.says & {"reserve", "trip"}
            chance = 1 if order.pays and is_for_trips else UNSURE
            yield Sign(Shown.CHECKOUT, order.quote, chance, needs_offer=not (is_for_trips or _shows_trips(clues)))
        elif order.awaits_an_answer and not clues.is_side_line(order.title):
            is_for_a_trip = order.names_a_trip or is_offered or {"ask", "trip"} <= order.says
            is_a_chat = "messenger" in clues.cues(order.button) or MESSENGERS in kinds_in_scripts(clues.page)
            yield from [Sign(Shown.MESSENGER, order.quote, CLEARLY)] * (is_for_a_trip and is_a_chat)
            yield Sign(Shown.REQUEST, order.quote, CLEARLY, needs_offer=not is_for_a_trip)


def _is_answered_by_a_person(clues: Clues, order: OrderForm) -> bool:
    pays_later = any(clues.told[one] >= {"pay", "reply"} and clues.told[one] & LATER for one in clues.main)
    return order.awaits_an_answer and (pays_later or ("ask" in clues.cues(order.title) and not order.pays))


def _ends_in_a_sale(clues: Clues, order: OrderForm) -> bool:
    """Return whether a booking form whose button does not say "Pay" is still answered by no person."""
    if "checkout" in order.mentions or (order.is_for_tickets and PAYMENTS in kinds_in_scripts(clues.page)):
        return True
    if order.has_message or "lookup" in order.says or (clues.is_short and clues.first(clues.text.main, "reply")):
        return False
    pays_next = any(clues.told[one] & {"checkout", *LATER} == {"checkout"} for one in clues.main)
    if clues.is_short and pays_next and order.asks_when_or_how_many:
        return True
    if order.awaits_an_answer:
        return clues.cues(order.button) >= {"buy", "ticket"} and "online" in order.says
    if clues.offers(order.button) or clues.offers(order.title):
        return order.asks_when_or_how_many or "ticket" in order.says or _has_prices(clues)
    picks_a_trip = "passengers" in order.asks or (_is_posted(order.form) and _shows_trips(clues))
    return picks_a_trip and "timetable" not in order.says and clues.is_short and _has_prices(clues)


def _shows_trips(clues: Clues) -> bool:
    """Return whether a short page speaks of tickets or lists departures, which tells what its till is for."""
    if not clues.is_short or clues.first(clues.text.main, "goods"):
        return False
    return bool(clues.first(clues.main, "ticket") or CLOCK.search(" ".join(clues.text.main)))


def _leaves(clues: Clues, address: str) -> bool:
    """Return whether the address is another firm's, and not merely that of a payment service."""
    url = extract.resolve(base := extract.base_url(clues.page), address)
    return bool(url and site_of(url) != site_of(base) and platform_at(url).kind != PAYMENTS)


def shop(clues: Clues) -> Iterator[Sign]:
    """Yield what a page with prices shows by its buttons: a cart or a till, or a way to buy each trip."""
    if not _has_prices(clues):
        return
    shows_trips = _shows_trips(clues)
    of_each_trip, has_times = {}, clues.is_short and CLOCK.search(" ".join(clues.text.main))
    for element in islice(clues.page.root.iter("button", "input", "a"), _MOST_PRESSES):
        is_link, address = element.tag == "a", element.get("href", "")
        if element.tag == "input" and element.get("type") not in ("submit", "button", "image"):
            continue
        label = label_of(element)
        if len(label.encode()) > LONGEST_CALL or not (says := clues.cues_if_telling(label)):
            continue
        form = next(element.iterancestors("form"), None)
        if clues.text.is_in_margin(element) or _leaves(clues, address if form is None else form.get("action", "")):
            continue
        about = clues.text.heading_above(element) or clues.text.beside(element)
        around = says.union(*map(clues.cues, (about, clues.text.beside(element), clues.titles[0])))
        if not around.isdisjoint(OTHER_BUSINESS) or not says.isdisjoint({*HOW - {"online", "click"}, "code"}):
            continue
        quote = f"{about} [{label}]".strip()
        is_for_tickets = not around.isdisjoint(("ticket", "trip")) or "trip" in clues.topic.vocabulary.cues(about)
        is_for_one_item = not is_link or _NAMES_AN_ITEM(address) or address[:1] in "#j"
        # "Book" may also lead to a request.
        is_a_sale = has_times or (form is not None and _is_posted(form) and len(form) <= _PARTS_OF_A_BUTTON)
        is_a_cart = "checkout" in says or ("buy" in says and "checkout" in clues.cues(address[:100]))
        if is_a_cart and (is_for_one_item or "buy" not in says):
            is_sure = is_for_one_item and is_for_tickets and "buy" not in says
            is_offered = is_for_tickets or shows_trips
            yield Sign(Shown.CHECKOUT, quote, CLEARLY if is_sure else UNSURE, needs_offer=not is_offered)
        elif is_for_one_item and "buy" in says and (is_a_sale or (is_for_tickets and "reserve" not in says)):
            of_each_trip[address if _NAMES_AN_ITEM(address) else element] = quote
    if len(of_each_trip) > 1 or (of_each_trip and clues.text.in_main("input")):
        yield Sign(Shown.CHECKOUT, next(iter(of_each_trip.values())), UNSURE)


def calendars(clues: Clues) -> Iterator[Sign]:
    """Yield the sign of a ticket page that has a table of days to pick from."""
    links = clues.text.in_main("a") if clues.is_on_tickets else ()
    days = [one for one in links if _DAY(label_of(one)) and next(one.iterancestors("td"), None) is not None]
    if len({day.get("href") for day in days}) >= _DAYS_IN_A_CALENDAR:
        yield Sign(Shown.CHECKOUT, clues.text.heading_above(days[0]) or clues.page.title, UNSURE)


def _has_prices(clues: Clues) -> bool:
    if not (clues.is_short or any(clues.told[text] & {"reserve", "ticket"} for text in clues.main)):
        return False
    return any(map(clues.has_price, clues.text.main[:MOST_SENTENCES]))


def _is_posted(form: Element) -> bool:
    return form.get("method", "").lower() == "post"
