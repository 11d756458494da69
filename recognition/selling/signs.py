"""What a page shows of how its operator sells: in its sentences, and in its forms, links, pictures and tables."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, pairwise
from urllib.parse import unquote

from recognition.findings import CLEARLY, NOTICES, UNSURE, Shown, Sign
from recognition.links import extract
from recognition.links.extract import label_of
from recognition.links.promises import link_words_of
from recognition.matching.page_features import quote_if_matching
from recognition.meaning.cues import cues_for
from recognition.page import Page
from recognition.selling.clues import CLOCK, CONTACT, ELSEWHERE, MOST_SENTENCES, NO_OFFER, Clues, joined
from recognition.selling.statements import statements
from recognition.selling.tills import calendars, orders, shop
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic

_BARE_SEARCH = 0.25  # the promise of "Search" or "Go", which any site has
_MOST_LINKS = 20  # of one kind
_FEW_LINKS = 10
_SIGN_OF_SCHEME = {"tel": Shown.PHONE, "mailto": Shown.REQUEST, "whatsapp": Shown.MESSENGER, "viber": Shown.MESSENGER}
_OF_TRAVEL = frozenset({"ticket", "trip", "reserve"})
_TIMES_IN_A_TABLE = 3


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
    """Return the best sign of each thing that the page shows. `is_watched` says that a form or an offer stood here.

    A sign needs two things together: most sites have a login box and a code.
    """
    clues = Clues(page, topic, is_entry)
    found = [*statements(clues, is_watched), *_logins(clues), *_codes(clues), *_timetables(clues)]
    if topic.sells:
        found += [*orders(clues), *shop(clues), *calendars(clues), *_contacts(clues)]
    best: dict[str, Sign] = {}
    for sign in sorted(found, key=lambda sign: (sign.needs_offer, -sign.chance)):
        best.setdefault(sign.quote + sign.shown if sign.shown in NOTICES else sign.shown, sign)
    return list(best.values())


def _logins(clues: Clues) -> Iterator[Sign]:
    prompt = clues.first([*clues.titles[:1], *clues.main], "login")
    if not (prompt or clues.is_short) or clues.first(clues.titles, "staff"):
        return
    said = clues.first((one for one in clues.main if not CONTACT.search(one)), "buy", "login")
    if said and clues.cues(said).isdisjoint({*ELSEWHERE, *NO_OFFER, "app", "messenger"}):
        yield Sign(Shown.LOGIN, said, CLEARLY if clues.cues(said) & _OF_TRAVEL else UNSURE)
    if not clues.is_short or _points_elsewhere(clues):
        return
    fields = clues.text.in_main("input")
    asks_password = any(one.get("type", "").lower() == "password" for one in fields)
    is_a_wall = clues.is_for_buying and prompt in clues.main and "site" not in clues.cues(prompt or "")
    if asks_password or (prompt and fields) or is_a_wall:
        is_under_offer = prompt and any(clues.text.heading_above(one) in clues.headings_on_buying for one in fields)
        is_under_offer = is_under_offer or bool(clues.first(clues.main, "buy", "ticket"))
        is_whole_site = (
            clues.is_entry and asks_password and prompt and len(extract.plain_links(clues.page)) <= _FEW_LINKS
        )
        is_offered = clues.is_for_buying or is_under_offer or is_whole_site
        chance = 1 if any(clues.cues(one) & _OF_TRAVEL for one in (*clues.titles, *clues.main)) else UNSURE
        yield Sign(Shown.LOGIN, prompt or clues.page.title, chance, needs_offer=not is_offered)


def _points_elsewhere(clues: Clues) -> bool:
    return any(not clues.cues(text).isdisjoint(ELSEWHERE - {"negation", "site"}) for text in clues.main)


def _codes(clues: Clues) -> Iterator[Sign]:
    """A code may as well be for news, or be the ticket itclues."""
    codes = [text for text in (*clues.main, *_pictures(clues)) if "code" in clues.cues(text)]
    codes = [text for text in codes if clues.cues(text).isdisjoint({*NO_OFFER, "app"})]
    if said := clues.first(codes, "buy"):
        yield Sign(Shown.QR_CODE, said, CLEARLY)
    for before, text in pairwise(clues.text.main) if codes else ():
        goes_on = text in codes and text not in clues.titles and "follow" not in clues.cues(text)
        if goes_on and clues.offers(before) and clues.cues(before).isdisjoint(ELSEWHERE):
            yield Sign(Shown.QR_CODE, joined(before, text), CLEARLY)
    if codes and clues.is_short and not _points_elsewhere(clues):
        yield Sign(Shown.QR_CODE, codes[0], UNSURE, needs_offer=not clues.is_for_buying)


def _contacts(clues: Clues) -> Iterator[Sign]:
    """Yield what the links that call, write or chat show, if they are offered for booking."""
    buttons = [label_of(button) for button in islice(clues.page.root.iter("button"), _MOST_LINKS)]
    call = next(filter(clues.offers, buttons), None)
    if call and (chat := clues.first([call, *buttons], "messenger")):
        yield Sign(Shown.MESSENGER, chat if chat == call else joined(call, chat), UNSURE)
    for place, (text, is_in_margin, _) in enumerate(clues.text.sentences) if clues.headings_on_buying else ():
        heading = clues.text.heading_before(place, is_in_margin) if CONTACT.search(text) else ""
        if heading in clues.headings_on_buying and clues.cues(text).isdisjoint({*NO_OFFER, "support"}):
            yield from [Sign(Shown.REQUEST, joined(heading, text), UNSURE)] * ("mail" in clues.cues(text))
            yield from [Sign(Shown.PHONE, joined(heading, text), UNSURE)] * ("telephone" in clues.cues(text))
    links = [one for one in extract.plain_links(clues.page) if one[0].partition(":")[0] in _SIGN_OF_SCHEME]
    for address, link in links[:_MOST_LINKS]:
        scheme, _, rest = address.partition(":")
        label, heading = label_of(link), clues.text.heading_above(link)
        words = clues.text.around(link) or label
        if not clues.cues(words).isdisjoint(NO_OFFER) or clues.is_side_line(words):
            continue
        shown = _SIGN_OF_SCHEME[scheme]
        quote = words if CONTACT.search(words) else f"{words} ({rest.partition('?')[0]})"
        cues = clues.cues(f"{words} {unquote(rest.partition('?')[2])[:100]}")
        if "reserve" in cues or cues >= {"buy", "ticket"} or cues >= {"ask", "trip"} or cues >= {"ask", "reply"}:
            yield Sign(shown, quote, CLEARLY)
        elif "support" in clues.cues(words) or clues.text.is_in_margin(link):
            continue
        elif heading in clues.headings_on_buying:
            yield Sign(shown, joined(heading, quote), CLEARLY)
        elif clues.is_short:
            yield Sign(shown, joined(clues.page.title, quote), UNSURE, needs_offer=not clues.is_for_buying)


def _timetables(clues: Clues) -> Iterator[Sign]:
    """The topic of timetables is asked only about a page that names one, has times or links to a document."""
    names = clues.titles if not clues.is_short else [*clues.titles, *clues.main]
    files = (label_of(link) + address for address, link in extract.plain_links(clues.page) if ".pdf" in address)
    is_named = any("timetable" in clues.cues_if_telling(one) for one in chain(names, files))
    # On a long page that has no table and never speaks of departures, times are those of its articles.
    may_have_times = clues.is_short or clues.first(clues.main, "timetable") or "<th" in clues.page.html
    times = CLOCK.findall("\n".join(clues.text.main)) if may_have_times else ()
    quote = (
        quote_if_matching(clues.page, _topic_of_timetables()) if is_named or len(times) >= _TIMES_IN_A_TABLE else None
    )
    if quote is not None:
        yield Sign(Shown.TIMETABLE, quote)


def _pictures(clues: Clues) -> list[str]:
    """The label, or else the file's name, of each picture outside the margins that may tell something."""
    pictures = islice(clues.page.root.iter("img"), MOST_SENTENCES if clues.is_short else _MOST_LINKS)
    named = ((one, one.get("alt") or one.get("src", "").rpartition("/")[2][:60]) for one in pictures)
    return [name for one, name in named if clues.cues_if_telling(name) and not clues.text.is_in_margin(one)]


@cache
def _topic_of_timetables() -> Topic:
    return load_topic("timetables")
