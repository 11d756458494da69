"""The chance that a link leads to the topic's form: a logistic model that starts from the topic's words and learns."""

import math
from collections import defaultdict
from collections.abc import Mapping

from recognition.links.promises import link_words_of
from recognition.topics.topic import Topic
from storage.crawl.frontier import QueuedPage
from storage.crawl.links import PROMISING

TRAIT = "+"  # marks a word that tells the kind of link, such as an outward one
ZONE = "+in_"  # starts the trait for a part of the page
_MOST_CHANCE = 0.99
_CLEARLY_LESS = 0.75
_LEARNING_RATE = 1.5
_OF_A_ZONE = 0.3  # of each step: many links share a zone, so one that misleads must not condemn the rest
_WORTH_LEARNING = 0.08  # smaller errors would fill the model with every word of the web
# A trap's thousand misses must not teach the crawl to ignore the topic's own words.
_LEAST_LEARNED, _MOST_LEARNED = -2.0, 5.0
_NEWS = 0.4  # a gain in one word's weight that makes the links that are waiting worth a second look


class LinkModel:
    """Starts from the stored weights of words, and keeps what it learns in `changes`."""

    def __init__(self, topic: Topic, weights: Mapping[str, float]) -> None:
        self.weights = dict(weights)
        self.changes: defaultdict[str, float] = defaultdict(float)  # since they were last saved
        self.discoveries: set[str] = set()  # words that turned out to pay
        self.words = link_words_of(topic)

    def take_over(self, weights: Mapping[str, float]) -> None:
        """Use the stored weights, which other workers have added to."""
        self.weights = dict(weights)

    def chance(self, prior: float, words: str) -> float:
        learned = self._learned(words)
        if not _LEAST_LEARNED <= learned <= _MOST_LEARNED:
            learned = min(max(learned, _LEAST_LEARNED), _MOST_LEARNED)
        return _MOST_CHANCE / (1 + math.exp(-prior - learned))

    def priority(self, prior: float, words: str, is_offer: bool) -> float:
        """Return the link's chance. An offer is followed whatever has been learned."""
        chance = self.chance(prior, words)
        return max(chance, PROMISING) if is_offer else chance

    def _learned(self, words: str) -> float:
        return sum(filter(None, map(self.weights.get, words.split())))

    def reconsider(self, page: QueuedPage) -> float:
        """The page's priority, lowered if its link has clearly lost promise since it was stored."""
        if not page.words or page.fetched_at or page.chain or page.duty:
            return page.priority
        priority = self.priority(page.prior, page.words, page.is_offer)
        return priority if priority < _CLEARLY_LESS * page.priority else page.priority

    def learn(self, prior: float, words: str, reward: float) -> None:
        error = reward - self.chance(prior, words)
        parts = [word for word in words.split() if abs(error) >= _WORTH_LEARNING or word.startswith(TRAIT)]
        # Below the floor a weight would sink unseen, and then drown what other words have earned.
        if not parts or (error < 0 and self._learned(words) <= _LEAST_LEARNED):
            return
        step = _LEARNING_RATE * error / math.sqrt(len(parts))
        for word in parts:
            change = step * _OF_A_ZONE if word.startswith(ZONE) else step
            self.weights[word] = self.weights.get(word, 0) + change
            self.changes[word] += change
        if step > _NEWS:
            self.discoveries.update(parts)

    def credit(self, prior: float, words: str) -> None:
        """Reward the step before a link that paid. It is never marked down for being only that."""
        if self.chance(prior, words) < 0.5:
            self.learn(prior, words, 0.5)
