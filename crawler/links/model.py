"""The chance that a link leads to the topic's form: a logistic model that starts from the topic's words and learns."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from string import ascii_lowercase
from urllib.parse import unquote

from recognition.topics.topic import Topic
from recognition.words import words_in
from storage.crawl.frontier import Waiting

HIGH = 0.3  # a link that is worth trying even on a host whose form is found
TRAIT = "+"  # marks a word that tells the kind of link, such as an outward one
_CLEARLY_LESS = 0.75
_LEARNING_RATE = 1.5
_WORTH_LEARNING = 0.08  # smaller errors would fill the model with every word of the web
# A trap's thousand misses must not teach the crawl to ignore the topic's own words.
_LEAST_LEARNED, _MOST_LEARNED = -2.0, 5.0
_TAB, _TAB_WORDS = 0.62, 2  # a bare "Buses" beside a flight form leads to the bus form
_MAX_WORDS = 8
_LONGEST_NAME = 42  # bytes, which is about as many words in any script
_IN_ANY_ADDRESS = frozenset(
    {*ascii_lowercase, "htm", "html", "shtml", "php", "asp", "aspx", "jsp", "index", "www", "com"}
)
_NEWS = 0.4  # a gain in one word's weight that makes the links that are waiting worth a second look


class LinkModel:
    def __init__(self, topic: Topic, weights: Mapping[str, float]) -> None:
        self.weights = dict(weights)
        self.changes: defaultdict[str, float] = defaultdict(float)  # since they were last saved
        self.discoveries: set[str] = set()  # words that turned out to pay
        self._topic = topic
        self.promise = topic.promise
        self.read = lru_cache(maxsize=20_000)(self._read)

    def _read(self, text: str) -> tuple[float, str]:
        """What `text` promises, from -1 to 1, and its words. Each word has a space before it."""
        text = unquote(text) if "%" in text else text
        is_headline = len(text.encode(errors="replace")) > _LONGEST_NAME and "/" not in text  # it will not recur
        words = [] if is_headline else words_in(text)
        words = [word for word in words if len(word) < 25 and not (word.isdigit() or word in _IN_ANY_ADDRESS)]
        promise, topic = self.promise(text), self._topic
        if (
            0 < promise < _TAB
            and 0 < len(words) <= _TAB_WORDS
            and not topic.vocabulary.cues(text).isdisjoint(topic.modes)
        ):
            promise = _TAB
        return promise, " ".join(["", *dict.fromkeys(words[:_MAX_WORDS])])

    def chance(self, prior: float, words: str) -> float:
        return 0.99 / (1 + math.exp(-prior - min(max(self._learned(words), _LEAST_LEARNED), _MOST_LEARNED)))

    def _learned(self, words: str) -> float:
        return sum(filter(None, map(self.weights.get, words.split())))

    def reconsider(self, page: Waiting) -> float:
        """The page's priority, lowered if its link has clearly lost promise since it was stored."""
        if not page.words or page.fetched_at or page.chain or page.priority >= 1:
            return page.priority
        chance = self.chance(page.prior, page.words)
        return chance if chance < _CLEARLY_LESS * page.priority else page.priority

    def learn(self, prior: float, words: str, reward: float) -> None:
        error = reward - self.chance(prior, words)
        parts = [word for word in words.split() if abs(error) >= _WORTH_LEARNING or word.startswith(TRAIT)]
        # Below the floor a weight would sink unseen, and then drown what other words have earned.
        if not parts or (error < 0 and self._learned(words) <= _LEAST_LEARNED):
            return
        step = _LEARNING_RATE * error / math.sqrt(len(parts))
        for word in parts:
            self.weights[word] = self.weights.get(word, 0) + step
            self.changes[word] += step
        if step > _NEWS:
            self.discoveries.update(parts)

    def credit(self, prior: float, words: str) -> None:
        """Reward the step before a link that paid. It is never marked down for being only that."""
        if self.chance(prior, words) < 0.5:
            self.learn(prior, words, 0.5)
