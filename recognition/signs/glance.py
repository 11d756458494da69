"""A quick look at a large page, to spare most of them a careful reading."""

from itertools import islice

from lxml import etree

from recognition.page import Page
from recognition.text.automaton import automaton_of
from recognition.text.vocabulary import Vocabulary

_SMALL_PAGE = 150  # elements
_CUES = frozenset({"code", "timetable"})  # words for a login are on most pages, and say nothing by themselves
_MOST_HITS = 200
_AROUND = 12  # characters, enough to tell a word from a part of another


def is_small(page: Page) -> bool:
    return next(islice(page.root.iter(), _SMALL_PAGE, None), None) is None


class Glance:
    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        phrases = [phrase for cue in _CUES for phrase in words.phrases.get(cue, ())]
        self._spellings = automaton_of({phrase.strip("*=^$").lower(): len(phrase) for phrase in phrases})

    def may_have_sign(self, page: Page) -> bool:
        """Return whether the page is small, or has a word for a QR code or a timetable."""
        return is_small(page) or self.has_sign_word(page)

    def has_sign_word(self, page: Page) -> bool:
        labels = [picture.get("alt", "") for picture in page.root.iter("img")]
        text = " ".join([*labels, etree.tostring(page.root, method="text", encoding=str)])
        lowered = text.lower()
        if len(lowered) != len(text):  # as with a Turkish İ
            text = lowered
        for end, length in islice(self._spellings.iter(lowered), _MOST_HITS):
            # Texts of neighbouring tags run together, so the capitals are kept to part them.
            if not _CUES.isdisjoint(self._words.cues(text[max(end - length - _AROUND, 0) : end + _AROUND])):
                return True
        return False
