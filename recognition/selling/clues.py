"""A page's text with its cues of selling, which the readers of its signs share."""

import re
from collections.abc import Iterable
from functools import cached_property

from recognition.links import extract
from recognition.links.extract import label_of
from recognition.meaning.cues import cues_for
from recognition.meaning.sentences import text_of
from recognition.page import Page
from recognition.selling.orders import OTHER_BUSINESS
from recognition.topics.topic import Topic

_SHORT_PAGE = 1500  # characters outside the margins
MOST_SENTENCES = 120
_LONGEST_LABEL = 80
LONGEST_CALL = 40  # bytes, as in "Add to basket"
CLOCK = re.compile(r"\d(?:[:：.h时時]\d\d| ?[ap]m)")
# Cues of buying at the counter or on another site, or of not buying at all.
ELSEWHERE = frozenset({"elsewhere", "counter", "driver", "site", "suspended", "ended", "negation", "unavailable"})
NO_OFFER = OTHER_BUSINESS | {"negation", "ended", "bought"}
HOW = ELSEWHERE | {"online", "click", "app", "messenger", "chat", "scan", "telephone", "mail", "ask", "reply"}
HOW |= {"place", "passing", "only", "system"}
CONTACT = re.compile(r"\d[\d ().-]{6}|@|\.[a-z]{2}")


class Clues:
    """What is asked of one page again and again."""

    def __init__(self, page: Page, topic: Topic, is_entry: bool) -> None:
        self.page, self.topic, self.is_entry = page, topic, is_entry
        self.text, cues = text_of(page), cues_for(topic)
        self.cues, self.cues_if_telling, self.has_price = cues.of, cues.if_telling, cues.has_price
        self.told = {one.text: cues.if_telling(one.text) for one in self.text.sentences}
        self.main = [text for text in self.text.main if self.told[text]]  # only those that may tell something
        self.titles = [page.title[:200], *self.text.headings[:20]]
        self.is_short = sum(map(len, self.text.main)) < _SHORT_PAGE
        self.is_for_buying = not is_entry and any(map(self.offers, self.titles[:2]))
        named = [cues.if_telling(one) & {"ticket", *OTHER_BUSINESS} for one in self.titles[:2]]
        self.is_on_tickets = self.is_for_buying or (not is_entry and frozenset({"ticket"}) in named)

    def first(self, texts: Iterable[str], *cues: str) -> str | None:
        """Return the first of the texts that has all of these cues."""
        return next((text for text in texts if self.cues(text).issuperset(cues)), None)

    def offers(self, words: str) -> bool:
        cues = self.cues_if_telling(words)
        return not cues.isdisjoint(("buy", "reserve")) and cues.isdisjoint(NO_OFFER)

    @cached_property
    def headings_on_buying(self) -> set[str]:
        headings = (one.text for one in self.text.sentences if one.is_heading and len(one.text) <= _LONGEST_LABEL)
        return {one for one in headings if self.offers(one) and self.told[one].isdisjoint({*ELSEWHERE, "online"})}

    def is_side_line(self, *words: str) -> bool:
        """Return whether this is about hiring a vehicle, from a firm whose menu shows that it runs lines."""
        if not any("hire" in self.topic.vocabulary.cues(text) for text in (*words, *self.titles[:2])):
            return False
        labels = (label_of(link) for _, link in extract.plain_links(self.page)[:MOST_SENTENCES])
        return any(self.cues(label) & {"timetable", "lines"} for label in labels)


def joined(heading: str, text: str) -> str:
    return f"{heading}: {text}" if heading[-1:].isalnum() else f"{heading} {text}".strip()
