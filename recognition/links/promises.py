"""What the words of a link, its address or a title say about the topic."""

import math
import re
from collections.abc import Iterator, Set
from functools import cache, lru_cache, partial
from urllib.parse import unquote

from recognition.text.vocabulary import Vocabulary, built_in_vocabulary, read_phrases
from recognition.text.words import words_in
from recognition.topics.folder import BUILT_IN
from recognition.topics.topic import Topic

STEM = 7  # letters of a word that links are learned by
_PARTNERS = "partners"
# "Forgot your login?" leads to no login form, nor "Sign up for our newsletter" to a registration.
_OVERRULES = {
    "recover": {"login", "register", "account", "support"},
    "logout": {"login", "register", "account", "newsletter"},
    "newsletter": {"register", "login"},
}
_OFFER = 0.48  # "Tickets" and "Book now" promise more; "Valley Bus Lines" and "Rail travel" less
_TELLING = 0.3  # the weight of a cue that is about the topic's own subject
_TAB, _TAB_WORDS = 0.62, 2  # a bare "Buses" beside a flight form leads to the bus form
_MAX_WORDS = 8
_LONGEST_NAME, _LONGEST_OFFER = 42, 90  # bytes, which is about as many words in any script
_LONGEST_MENU_ITEM = 30  # bytes. A headline is longer, and drops off its page in time
_IN_HEADLINE = 0.7  # "How to buy a house" promises less than "Buy"
_LONGEST_TEXT = 200
_SHORTEST_PART = 6  # letters of a keyword that may be part of a longer word
_NUMBER = re.compile(r"\d+")
_LATIN_WORDS = re.compile(r"[^\W\d]+(?: [^\W\d]+)+\*?")


class LinkWords:
    """Reads texts with the topic's own phrases and the link vocabulary in templates/links."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self.modes = topic.modes
        self._vocabulary = Vocabulary(_link_phrases(topic), {})
        self._word_weights = {stem_of(word): weight for word, weight in topic.link_words.items()}
        # A shop says "buy" and "search" too.
        self._subject = {*topic.modes, *(cue for cue, weight in topic.link_cues.items() if weight >= _TELLING)} - {
            "buy"
        }
        self._weigh = lru_cache(maxsize=2000)(self._weight_of)
        self.read = lru_cache(maxsize=8000)(self._read_label)
        self._read_path = lru_cache(maxsize=4000)(partial(self._read, mark=" /"))

    def promise(self, text: str) -> float:
        """Return how strongly the text suggests that it leads to the form, from -1 to 1."""
        text = text[:_LONGEST_TEXT]
        cues = self._vocabulary.cues(text)
        total = self._weigh(cues) if cues else 0.0
        if self._word_weights and (stems := set(map(stem_of, words_in(text)))):
            total += math.fsum([self._word_weights.get(stem, 0) for stem in stems]) / math.sqrt(len(stems))
        return math.tanh(total)

    def offers(self, label: str) -> bool:
        """Return whether the label offers the topic, as "Buy tickets" does and a company's name does not."""
        return _size(label) <= _LONGEST_OFFER and self.promise(label) >= _OFFER

    def cues(self, text: str) -> frozenset[str]:
        return self._vocabulary.cues(text[:_LONGEST_TEXT])

    def offering_phrases(self) -> list[str] | None:
        """Return phrases of which any label that offers the topic has one, or None if learned words may do."""
        weights = {cue: self._weigh(frozenset([cue])) for cue in self._vocabulary.phrases}
        phrases = self._vocabulary.phrases
        return None if self._word_weights else [one for cue in weights if weights[cue] > 0 for one in phrases[cue]]

    def names_subject(self, text: str) -> bool:
        """Return whether the text speaks of what the topic is about, such as tickets, trips or buses."""
        return not self._subject.isdisjoint(self.cues(text))

    def names_partners(self, heading: str) -> bool:
        return _PARTNERS in self.cues(heading)

    def read_address(self, address: str) -> tuple[float, str]:
        """The same as `read`, for a URL's path. Its words are marked with a slash."""
        if "%" in address:
            address = unquote(address)
        # Without their numbers, most of a site's addresses have been read before.
        return self._read_path(_NUMBER.sub("0", address[:_LONGEST_TEXT]))

    def _read_label(self, text: str) -> tuple[float, str]:
        if _size(text) > _LONGEST_NAME:
            return _IN_HEADLINE * self.promise(text[:_LONGEST_NAME]), ""  # its words will not recur
        return self._read(text, " ")

    def _read(self, text: str, mark: str) -> tuple[float, str]:
        """Return the text's promise, and the words to learn from. Each word has `mark` before it."""
        promise = self.promise(text)
        words = [word[:STEM] for word in words_in(text) if tells_of_target(word)]
        if 0 < promise < _TAB and 0 < len(words) <= _TAB_WORDS and self._names_a_mode(text):
            promise = _TAB
        return promise, mark.join(["", *dict.fromkeys(words[:_MAX_WORDS])])

    def _names_a_mode(self, text: str) -> bool:
        return not self.cues(text).isdisjoint(self._topic.modes)

    def _weight_of(self, cues: frozenset[str]) -> float:
        overruled = {other for cue in cues for other in _OVERRULES.get(cue, ()) if other in cues}
        counted = self._with_implied(cues - self._with_implied(overruled))
        return math.fsum(self._topic.link_cues.get(cue, 0) for cue in counted)

    def _with_implied(self, cues: Set[str]) -> set[str]:
        return set(cues).union(*[self._topic.vocabulary.implied.get(cue, ()) for cue in cues])


@lru_cache(maxsize=2)
def link_words_of(topic: Topic) -> LinkWords:
    """Several parts of a run need them, and their vocabulary takes a while to build."""
    return LinkWords(topic)


def fits_a_menu(label: str) -> bool:
    return _size(label) <= _LONGEST_MENU_ITEM


def stem_of(word: str) -> str:
    return word[:STEM]


def tells_of_target(word: str) -> bool:
    """Return whether a word may say where a link leads, unlike a number, an article or a file's ending."""
    is_trivial = word.isdigit() or (len(word) == 1 and word.isascii())
    return not is_trivial and word not in _words_of_any_link()


@cache
def _words_of_any_link() -> frozenset[str]:
    return frozenset(built_in_vocabulary("pages").phrases["in_any_link"])


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _link_phrases(topic: Topic) -> dict[str, list[str]]:
    """Return the phrases of the cues that bear on this topic's links."""
    own, implied = topic.vocabulary.phrases, topic.vocabulary.implied
    shared = read_phrases(sorted(BUILT_IN.glob("links/*.toml")))
    wanted = {*topic.link_cues, *topic.modes, *_OVERRULES, _PARTNERS, "nothing"}
    wanted |= {cue for cue, wider in implied.items() if not topic.link_cues.keys().isdisjoint(wider)}
    phrases = {cue: [*own.get(cue, ()), *shared.get(cue, ())] for cue in wanted}
    return {cue: [*listed, *_as_in_addresses(listed, cue == "keyword")] for cue, listed in phrases.items()}


def _as_in_addresses(phrases: list[str], are_keywords: bool) -> Iterator[str]:
    """Yield the phrases run together, as in /createaccount.php. A user's keywords count inside other words too."""
    for phrase in phrases:
        joined = phrase.replace(" ", "")
        if are_keywords and len(joined) >= _SHORTEST_PART and joined.isalpha():
            yield f"*{joined}*"
        elif len(joined) > _SHORTEST_PART and _LATIN_WORDS.fullmatch(phrase):
            yield joined
