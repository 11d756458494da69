"""Whether a few words, such as a link's or a heading's, are about buying tickets."""

from urllib.parse import unquote

from recognition.findings import Promise
from recognition.links.promises import link_words_of
from recognition.meaning.cues import cues_for
from recognition.meaning.meanings import Meaning, cues_of, meanings_of
from recognition.topics.topic import Topic

OTHER_WARES = frozenset({"goods", "event", "season", "job", "aftersale", "spam", "domain", "staff"})


class SaleWording:
    """Reads short texts with a topic's vocabularies."""

    def __init__(self, topic: Topic) -> None:
        self._words, self._cues = link_words_of(topic), cues_for(topic)
        self._modes = frozenset(topic.modes)

    def modes_in(self, words: str) -> frozenset[str]:
        return self._words.cues(words) & self._modes

    def is_on_trips(self, words: str) -> bool:
        return bool(self._cues.of(words) & {"ticket", "trip"} or self.modes_in(words))

    def is_on_buying(self, words: str, other_wares: frozenset[str] = OTHER_WARES) -> bool:
        cues = self._cues.if_telling(words)
        return bool(cues & {"buy", "ticket", "checkout"}) and cues.isdisjoint(other_wares)

    def is_on_tickets(self, words: str) -> bool:
        return self.is_on_buying(words) and ("reserve" in self._cues.of(words) or self.is_on_trips(words))

    def says_to_buy_there(self, words: str, meaning: Meaning) -> bool:
        """A sentence on buying often goes on to say how tickets are collected or refunded."""
        return self.is_on_buying(words, OTHER_WARES - {"aftersale"}) and meaning in meanings_of([words])[0]

    def promise_of(self, call: str) -> Promise:
        if not call:
            return Promise.NOTHING
        if speaks_of_buying(call):
            return Promise.SALE
        cues = self._cues.of(call)
        return Promise.TIMES if "timetable" in cues and "buy" not in cues else Promise.TOPIC

    def address_sells(self, url: str) -> bool:
        address = unquote(url.partition("//")[2])[:80]
        return self._words.offers(address) and self.promise_of(address) > Promise.TIMES


def speaks_of_buying(words: str) -> bool:
    """Return whether the words are more than a bare "Buy", which may as well lead to mugs."""
    cues = cues_of(words)
    is_more = "ticket" in cues or "online" in cues or len(words.split()) > 1 or len(words.encode()) > 9
    return ("buy" in cues or cues >= {"ticket", "online"}) and is_more and cues.isdisjoint(OTHER_WARES)
