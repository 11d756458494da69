"""What a page shows of how its operator sells: in its sentences, and in its forms, pictures and tables."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from urllib.parse import unquote

from recognition.findings import CLEARLY, Shown, Sign
from recognition.links.extract import label_of
from recognition.links.promises import link_words_of
from recognition.meaning.meanings import Meaning, cues_of, meanings_of
from recognition.meaning.sentences import Sentence, text_of
from recognition.page import Page
from recognition.text.dates import clock_times
from recognition.text.vocabulary import TEMPLATES, Vocabulary, read_phrases
from recognition.topics.topic import Topic

_SHORT_PAGE = 1500  # characters outside the margins
_MOST_SENTENCES = 120
_LONGEST_LABEL = 80
_TIMES_IN_A_TABLE = 3
_DOCUMENT = re.compile(r"\.(?:pdf|xlsx?|docx?|jpe?g|png)$", re.IGNORECASE)


@lru_cache(maxsize=2)
def sign_words(topic: Topic) -> Vocabulary:
    folder = TEMPLATES / "signs"
    files = [folder / "common.toml", folder / f"{(topic.base or topic).name}.toml", topic.folder / "signs.toml"]
    return Vocabulary(read_phrases([file for file in files if file.is_file()]))


def may_tell_how_to_buy(topic: Topic, *labels: str) -> bool:
    """Return whether a page's title, or the label of the link to it, makes the page worth a look."""
    words = link_words_of(topic)
    return any(words.promise(label) > 0 or not words.cues(label).isdisjoint(("contact", "support")) for label in labels)


def names_login(topic: Topic, url: str) -> bool:
    return "login" in sign_words(topic).cues(unquote(url.partition("?")[0][:200]))


def signs_on(page: Page, topic: Topic, is_entry: bool, is_watched: bool = False) -> list[Sign]:
    """Return the best sign of each thing that the page shows. `is_watched` says that a form or an offer stood here."""
    reader = _SignReader(page, sign_words(topic), is_entry)
    found = [
        *reader.statements(is_watched),
        *reader.logins(),
        *reader.codes(),
        *reader.checkouts(),
        *reader.timetables(),
    ]
    best: dict[str, Sign] = {}
    for sign in sorted(found, key=lambda sign: (sign.needs_offer, -sign.chance)):
        best.setdefault(sign.shown, sign)
    return list(best.values())


class _SignReader:
    """Finds the signs of one page. A sign needs two things together: most sites have a login box and a code."""

    def __init__(self, page: Page, words: Vocabulary, is_entry: bool) -> None:
        self._page, self._text, self._cues = page, text_of(page), words.cues
        self._is_entry = is_entry
        self._main = self._text.main
        self._titles = [page.title[:200], *self._text.headings[:20]]
        self._is_short = sum(map(len, self._main)) < _SHORT_PAGE
        self._is_for_buying = not is_entry and bool(self._first(self._titles[:2], "buy"))

    def _first(self, texts: list[str], *cues: str) -> str | None:
        """Return the first of the texts that has all of these cues."""
        return next((text for text in texts if self._cues(text).issuperset(cues)), None)

    def statements(self, is_watched: bool) -> Iterator[Sign]:
        """The classifier takes one ordinary sentence in a hundred for something, so it is asked about few."""
        sentences = list(dict.fromkeys(self._text.sentences))
        on_topic = [one for one in sentences if self._is_on_topic(one)][:_MOST_SENTENCES]
        where_form_stood = [one for one in sentences if is_watched and not one.is_in_margin][:_MOST_SENTENCES]
        asked = list(dict.fromkeys(on_topic + where_form_stood))
        for place, meanings in enumerate(meanings_of([sentence.text for sentence in asked])):
            signs = list(_signs_in(asked[place], meanings)) if meanings else []
            if Meaning.MESSENGER in meanings and "code" in self._cues(asked[place].text):
                signs.append(Sign(Shown.QR_CODE, asked[place].text, round(meanings[Meaning.MESSENGER], 2)))
            # The ways to buy must not depend on whether the page is watched, or they would seem to be new.
            yield from (sign for sign in signs if place < len(on_topic) or sign.shown in (Shown.PAUSE, Shown.NO_ONLINE))

    def _is_on_topic(self, sentence: Sentence) -> bool:
        is_on_ticket_page = self._is_for_buying and not sentence.is_in_margin
        return is_on_ticket_page or not cues_of(sentence.text).isdisjoint(("buy", "ticket"))

    def logins(self) -> Iterator[Sign]:
        if self._first(self._titles, "staff"):
            return
        said = self._first(self._main, "buy", "login")
        if said and self._cues(said).isdisjoint(("elsewhere", "staff")):
            yield Sign(Shown.LOGIN, said)
        if not self._is_short or self._first(self._main, "elsewhere"):
            return
        prompt = self._first([*self._titles, *self._main], "login")
        asks_password = any(one.get("type", "").lower() == "password" for one in self._text.in_main("input"))
        if asks_password or (prompt and self._text.in_main("input")):
            is_whole_site = self._is_entry and asks_password and bool(prompt) and len(self._text.spots) <= 12
            needs_offer = not (self._is_for_buying or is_whole_site)
            yield Sign(Shown.LOGIN, prompt or self._page.title, needs_offer=needs_offer)

    def codes(self) -> Iterator[Sign]:
        texts = [*self._main, *self._pictures]
        if said := self._first(texts, "buy", "code"):
            yield Sign(Shown.QR_CODE, said, CLEARLY)
        for before, text in zip(self._main, self._main[1:], strict=False):
            goes_on = "buy" in self._cues(before) and "elsewhere" not in self._cues(before) and text not in self._titles
            if goes_on and "code" in self._cues(text) and "follow" not in self._cues(text):
                yield Sign(Shown.QR_CODE, f"{before} {text}", CLEARLY)
        if self._is_short and (code := self._first(texts, "code")) and not self._first(self._main, "elsewhere"):
            yield Sign(Shown.QR_CODE, code, CLEARLY, needs_offer=not self._is_for_buying)

    def checkouts(self) -> Iterator[Sign]:
        for form in self._text.in_main("form")[:10]:
            buttons = [label_of(one) for one in form.iter("button", "input") if one.get("type", "submit") == "submit"]
            picks_a_trip = form.find(".//select") is not None or form.find(".//input[@type='date']") is not None
            if picks_a_trip and (button := self._first(buttons, "pay")):
                yield Sign(Shown.CHECKOUT, f"{self._text.beside(form)} [{button}]", needs_offer=not self._is_for_buying)

    def timetables(self) -> Iterator[Sign]:
        labels = [text for text in self._main if len(text) <= _LONGEST_LABEL]
        named = self._first([*self._titles, *labels], "timetable")
        if named and len(set(clock_times("\n".join(self._main)))) >= _TIMES_IN_A_TABLE:
            yield Sign(Shown.TIMETABLE, named)
        elif named == self._page.title and not self._is_entry and self._is_short and self._pictures:
            yield Sign(Shown.TIMETABLE, self._page.title)
        files = [label_of(one) for one in self._text.spots if _DOCUMENT.search(one.get("href", "")[-10:])]
        if file := self._first(files, "timetable"):
            yield Sign(Shown.TIMETABLE, file)

    @cached_property
    def _pictures(self) -> list[str]:
        """The label and the file's name of each picture outside the margins."""
        pictures = self._text.in_main("img")[:_MOST_SENTENCES]
        return [f"{label_of(one)} {one.get('src', '').rpartition('/')[2][:60]}".strip() for one in pictures]


def _signs_in(sentence: Sentence, meanings: dict[Meaning, float]) -> Iterator[Sign]:
    cues = cues_of(sentence.text)
    other_ways = meanings.keys() - {Meaning.OUTAGE, Meaning.NO_ONLINE, Meaning.ONLINE}
    # Sales that are suspended in favour of another way, with no word of a return or of a cause, may never come back.
    is_pause = meanings.get(Meaning.OUTAGE, 0) > meanings.get(Meaning.NO_ONLINE, 0)
    is_pause = is_pause and ("passing" in cues or not other_ways)
    if is_pause and not sentence.is_in_margin:
        yield Sign(Shown.PAUSE, sentence.text, meanings[Meaning.OUTAGE])
    for meaning, chance in meanings.items():
        if meaning is Meaning.NO_ONLINE and not is_pause:
            may_pass = Meaning.OUTAGE in meanings or not cues.isdisjoint(("passing", "suspended"))
            yield Sign(Shown.NO_ONLINE, sentence.text, round(chance * 0.6 if may_pass else chance, 2))
        elif meaning in _WAYS_TO_BUY and Meaning.OUTAGE not in meanings:
            yield Sign(meaning.value, sentence.text, round(chance, 2))


_WAYS_TO_BUY = {Meaning.ONLINE, Meaning.APP, Meaning.MESSENGER, Meaning.REQUEST, Meaning.PHONE, Meaning.COUNTER}
