"""How much of a page is about the topic's subject."""

from enum import Enum, auto
from itertools import islice

from recognition.links.extract import label_of, plain_links
from recognition.links.promises import LinkWords
from recognition.meaning.sentences import text_of
from recognition.page import Page

_TEXTS_TO_JUDGE, _TEXTS_SAMPLED = 30, 150
# Of its sentences and labels. An operator's home page has 5% or more, as a rule.
_SLIGHT_SHARE, _PLAIN_SHARE = 0.01, 0.04


class Bearing(Enum):
    """A page's bearing on the subject."""

    UNKNOWN = auto()  # it says too little
    NONE = auto()  # as a shop's or a portal's
    SLIGHT = auto()
    PLAIN = auto()


def bearing_of(page: Page, words: LinkWords) -> Bearing:
    if words.names_subject(page.title):
        return Bearing.PLAIN
    labels = [label_of(element) for _, element in plain_links(page)[:_TEXTS_SAMPLED]]
    texts = [page.title, *labels, *(sentence.text for sentence in text_of(page).sentences[:_TEXTS_SAMPLED])]
    enough = 1 + int(_PLAIN_SHARE * len(texts))
    mentions = len(list(islice(filter(words.names_subject, texts), enough)))
    if mentions == enough:
        return Bearing.PLAIN
    if len(texts) < _TEXTS_TO_JUDGE:
        return Bearing.UNKNOWN
    return Bearing.SLIGHT if mentions > _SLIGHT_SHARE * len(texts) else Bearing.NONE
