"""What a page shows, in the form in which it is stored: its forms, its leads and its signs."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from recognition.verdict import Signature

FRAME, LINK, SCRIPT, ACTION = "frame", "link", "script", "action"
CLEARLY = 0.85  # the chance of a meaning that leaves no doubt
UNSURE = 0.65  # that of a sign which other things than a sale may show too


class SeenForm(NamedTuple):
    """A form of the topic on one page."""

    signature: Signature
    purpose: str | None = None
    score: float = 1.0
    is_match: bool = True  # else it is noted only because it is a result already
    is_aside: bool = False  # its page is about something else


class Promise(IntEnum):
    """What a lead says about where it goes."""

    NOTHING = 0  # it is noted only because an offer is known to lie behind it
    FRAMED = 1  # it shows as a part of the page, whatever it holds
    TIMES = 2  # as "Schedule" does. From here on, a form behind a link is on offer
    TOPIC = 3  # as "Tickets" or a bare "Buy" do
    LIKELY = 4  # several things hint that another firm sells tickets there, though no words say so
    SALE = 5  # it says that tickets are bought there, which counts even if that page cannot be read


class Lead(NamedTuple):
    """A way from a page to what may be the topic's form, or a place to buy."""

    url: str
    relation: str  # FRAME, LINK, SCRIPT or ACTION
    promise: int
    quote: str = ""  # the words that offer it


class Shown(StrEnum):
    """What a sign is of. The first eight are also meanings of a sentence."""

    PAUSE = "outage"
    NO_ONLINE = "no_online"
    ONLINE = "online"
    APP = "app"
    MESSENGER = "messenger"
    REQUEST = "request"
    PHONE = "phone"
    COUNTER = "counter"
    CHECKOUT = "checkout"  # a trip can be picked and bought here, without a search
    LOGIN = "login"
    QR_CODE = "qr_code"
    TIMETABLE = "timetable"


NOTICES = (Shown.PAUSE, Shown.NO_ONLINE)  # a page may have several of each, and a new one counts most


class Sign(NamedTuple):
    """One thing that a page shows of how its operator sells, with the words that show it."""

    shown: str
    quote: str
    chance: float = 1.0
    needs_offer: bool = False  # it counts only if a link that offers the topic leads to the page
