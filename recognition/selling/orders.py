"""Forms that are no search, but take an order for a trip or a request for one."""

from itertools import islice
from typing import NamedTuple

from lxml.etree import _Element as Element

from recognition.links.extract import label_of
from recognition.meaning.cues import cues_for
from recognition.meaning.sentences import text_of
from recognition.page import Page
from recognition.topics.topic import Topic

_MOST_FORMS, _MOST_CONTROLS, _MOST_TEXTS = 10, 60, 150
_LONGEST_LABEL = 100
_LEVELS_TO_BUTTON = 5
_BUTTON_TYPES = ("submit", "button", "image")
_CUE_OF_TYPE = {"date": "travel_date", "datetime-local": "travel_date", "email": "email", "tel": "phone"}
OTHER_BUSINESS = frozenset({"aftersale", "event", "goods", "job", "season", "staff"})
LATER = frozenset({"counter", "driver", "place", "negation"})  # with these, a word of paying does not mean here and now


class OrderForm(NamedTuple):
    """A form, by what it asks for and what it is called."""

    form: Element
    title: str  # the heading above it, or else the page's title
    button: str
    asks: frozenset[str]  # the topic's cues of its fields
    says: frozenset[str]  # the cues of its title and its buttons
    mentions: frozenset[str]  # those of its labels
    pays: bool  # its button does
    has_message: bool  # it has a box for a letter

    @property
    def names_a_trip(self) -> bool:
        """One field alone may be another form's: "To" on a card for a friend, "Date" in a complaint."""
        has_date = "date" in self.asks and "birth" not in self.asks
        has_ends = not self.asks.isdisjoint(("origin", "from")) and not self.asks.isdisjoint(("destination", "to"))
        details = [has_date, has_ends, "passengers" in self.asks, "trip" in self.says | self.mentions]
        return ("travel_date" in self.asks and "birth" not in self.asks) or sum(details) > 1

    @property
    def awaits_an_answer(self) -> bool:
        return not self.asks.isdisjoint(("email", "phone")) or "ask" in self.says

    @property
    def asks_when_or_how_many(self) -> bool:
        return "birth" not in self.asks and not self.asks.isdisjoint(("date", "travel_date", "passengers"))

    @property
    def is_for_tickets(self) -> bool:
        return self.names_a_trip or "ticket" in self.says | self.mentions

    @property
    def quote(self) -> str:
        return f"{self.title} [{self.button}]" if self.button else self.title


def orders_on(page: Page, topic: Topic) -> list[OrderForm]:
    """Return the page's forms, but for logins, search boxes and those about refunds, gifts, jobs and the like."""
    if topic not in page.facts:
        orders = (_order_in(box, page, topic) for box in _boxes_with_fields(page)) if topic.sells else ()
        page.facts[topic] = [order for order in orders if order]
    known: list[OrderForm] = page.facts[topic]
    return known


def _boxes_with_fields(page: Page) -> list[Element]:
    """A form that a script sends may have no <form> tag."""
    boxes = list(islice(page.root.iter("form"), _MOST_FORMS))
    field = page.root.find(".//input[@type='date']") if 'type="date"' in page.html else None
    if field is not None and next(field.iterancestors("form"), None) is None:
        around = islice(field.iterancestors(), _LEVELS_TO_BUTTON)
        boxes += islice((box for box in around if box.find(".//button") is not None), 1)
    return boxes


def _order_in(form: Element, page: Page, topic: Topic) -> OrderForm | None:
    fields, buttons = [], []
    for control in islice(form.iter("input", "select", "textarea", "button"), _MOST_CONTROLS):
        kind = control.get("type", "").lower()
        if kind == "password":
            return None
        if control.tag == "button" or kind in _BUTTON_TYPES:
            buttons.append(control)
        elif kind != "hidden":
            fields.append(control)
    if len(fields) < 2 and not any(one.tag == "select" or one.get("type") in ("date", "number") for one in fields):
        return None
    text, cues = text_of(page), cues_for(topic).of
    labels = _labels_in(form, fields)
    asks = frozenset().union(*map(topic.vocabulary.cues, labels))
    asks |= {_CUE_OF_TYPE[kind] for field in fields if (kind := field.get("type", "")) in _CUE_OF_TYPE}
    title = text.heading_above(fields[0]) or text.heading_above(form) or page.title[:200]
    pressed = [label for label in map(label_of, buttons) if label]
    paying = [label for label in pressed if cues(label) & {"checkout", "pay"}]
    button = (paying or [label for label in pressed if "buy" in cues(label)] or pressed or [""])[-1]
    says = cues(title) | cues(button)
    if not says.isdisjoint(OTHER_BUSINESS) or topic.vocabulary.cues(title) & OTHER_BUSINESS:
        return None
    mentions = frozenset().union(*[one for one in map(cues, labels) if one.isdisjoint(LATER)])
    return OrderForm(
        form, title, button, asks, says, mentions, bool(paying), any(one.tag == "textarea" for one in fields)
    )


def _labels_in(form: Element, fields: list[Element]) -> list[str]:
    shown = islice(
        (part for element in form.iter() if element.tag != "option" for part in (element.text, element.tail)),
        _MOST_TEXTS * 2,
    )
    named = (field.get(name) for field in fields for name in ("placeholder", "aria-label", "name"))
    labels = (label.strip() for label in (*shown, *named) if label)
    return [label for label in dict.fromkeys(labels) if 0 < len(label) <= _LONGEST_LABEL]
