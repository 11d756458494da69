"""What a page's sentences say of how to buy, and of sales that have paused or ended."""

import re
from collections.abc import Iterator
from itertools import islice

from recognition.findings import NOTICES, UNSURE, Shown, Sign
from recognition.meaning.meanings import Meaning, cues_of, meanings_of, tells_of_pause
from recognition.meaning.sentences import Sentence
from recognition.selling.clues import (
    CONTACT,
    HOW,
    LONGEST_CALL,
    MOST_SENTENCES,
    NO_OFFER,
    Clues,
    joined,
)
from recognition.selling.orders import OTHER_BUSINESS

_IS_QUOTATION = re.compile('["“„«][^"“”»]{12}').match  # a shorter one is a name
_SURELY = 0.9  # a sentence that has no word for a way to buy must have this chance of meaning it
_CUES_OF_WAY = {
    Meaning.ONLINE: {"online", "site", "click"},
    Meaning.APP: {"app"},
    Meaning.MESSENGER: {"messenger", "chat", "scan"},
    Meaning.REQUEST: {"ask", "mail", "reply"},
    Meaning.PHONE: {"telephone"},
    Meaning.COUNTER: {"counter", "driver", "place"},
}


def statements(clues: Clues, is_watched: bool) -> Iterator[Sign]:
    """The classifier takes one ordinary sentence in a hundred for something, so it is asked about few."""
    on_topic = list(dict.fromkeys(islice(_on_topic(clues), MOST_SENTENCES)))
    where_form_stood = islice(_may_be_notices(clues), MOST_SENTENCES if is_watched else 0)
    asked = list(dict.fromkeys([*on_topic, *where_form_stood]))
    for place, meanings in enumerate(meanings_of([sentence.text for sentence in asked])):
        signs = list(_signs_in(asked[place], meanings)) if meanings else []
        # The ways to buy must not depend on whether the page is watched, or they would seem to be new.
        yield from (sign for sign in signs if place < len(on_topic) or sign.shown in NOTICES)


def _may_be_notices(clues: Clues) -> Iterator[Sentence]:
    """Words such as "We are back on Monday" are read with the sentence before them."""
    before = ""
    for sentence in clues.text.sentences:
        if not sentence.is_in_margin or "passing" in clues.cues(sentence.text):
            yield sentence
        if not sentence.is_in_margin:
            if "resumes" in clues.cues(sentence.text) and clues.cues(before).isdisjoint(("ended", "negation")):
                yield sentence._replace(text=f"{before} {sentence.text}")
            before = sentence.text


def _on_topic(clues: Clues) -> Iterator[Sentence]:
    """An answer such as "From the driver" is read with its heading or question, and a number with its label."""
    for place, sentence in enumerate(clues.text.sentences):
        text, cues = sentence.text, clues.told[sentence.text]
        if not cues.isdisjoint(("buy", "pay")):
            yield from _with_neighbours(clues, place)
        is_statement = not (sentence.is_question or _IS_QUOTATION(text))  # as a guest's praise is not
        gives_a_number = clues.is_short and CONTACT.search(text) and len(text.encode()) > LONGEST_CALL
        invites_a_request = clues.is_short and clues.cues(text) & {"ask", "trip", "support"} == {"ask", "trip"}
        may_tell_how = gives_a_number or invites_a_request or clues.is_on_tickets
        if not (is_statement and (cues or may_tell_how or clues.headings_on_buying)):
            continue
        heading = clues.text.heading_before(place, sentence.is_in_margin)
        is_answer = heading in clues.headings_on_buying and not sentence.is_heading
        if is_answer and clues.cues(text).isdisjoint(("buy", "support", "aftersale")):
            yield sentence._replace(text=joined(heading, text))
        tells_of_paying = "pay" in cues and not cues.isdisjoint(("driver", "counter", "place"))
        tells_how = not cues.isdisjoint(("buy", "reserve", "ticket")) and (cues & HOW or CONTACT.search(text))
        if tells_how or tells_of_paying or (may_tell_how and not sentence.is_in_margin):
            yield sentence


def _with_neighbours(clues: Clues, place: int) -> Iterator[Sentence]:
    """Words of buying that name no way belong to the number after them, or to the app or chat before them."""
    sentence, sentences = clues.text.sentences[place], clues.text.sentences
    text, cues = sentence.text, clues.told[sentence.text]
    is_label = len(text.encode()) <= LONGEST_CALL and clues.offers(text) and text[-1] not in ".。"
    for after in sentences[place + 1 : place + 2] if is_label else ():
        if after.is_in_margin == sentence.is_in_margin and CONTACT.search(after.text):
            yield after._replace(text=joined(text, after.text))
    names_no_way = clues.is_short and cues.isdisjoint({"counter", "telephone", "site", "app", *NO_OFFER})
    for before in sentences[max(place - 2, 0) : place] if names_no_way and not sentence.is_heading else ():
        named = clues.cues(before.text)
        if named & {"app", "messenger"} and named.isdisjoint(("buy", "support")) and not before.is_in_margin:
            yield sentence._replace(text=joined(before.text, text))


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
            is_named = cues & _CUES_OF_WAY[meaning] or CONTACT.search(sentence.text)
            yield from [Sign(meaning.value, sentence.text, round(chance, 2))] * bool(is_named or chance >= _SURELY)
