"""What "less like this" teaches: how much an item resembles those that a reader turned down."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from recognition.interests.interest_tree import TopicPath
from recognition.interests.terms import general_terms, is_disruption, terms_in, topic_terms

_TOPIC_WEIGHT = 0.5
_LEAST_TITLE_LIKENESS = 0.2
_REMEMBERED = 200


class Dislikes:
    """Compares items with those turned down. `disliked` has the path and title of each, oldest first."""

    def __init__(self, disliked: Sequence[tuple[TopicPath, str]], opened: Iterable[TopicPath]) -> None:
        disliked = disliked[-_REMEMBERED:]
        self._includes_disruptions = any(is_disruption(title) for _, title in disliked)
        self._titles = [terms_in(title) - general_terms() for _, title in disliked]
        self._titles_with: defaultdict[str, list[int]] = defaultdict(list)
        for number, terms in enumerate(self._titles):
            for term in terms:
                self._titles_with[term].append(number)
        turned_down = Counter(_subject(path) for path, _ in disliked)
        read = Counter(map(_subject, opened if disliked else ()))
        # One dislike does not outweigh many visits to the same topic.
        self._topics = {topic: count / (count + read[topic]) for topic, count in turned_down.items() if topic}

    def likeness(self, path: TopicPath, title: str, ignored: frozenset[str] = frozenset()) -> float:
        """Return from 0 to 1 how like the disliked ones an item is. `ignored` terms, such as a name, do not count."""
        if not self._titles or (is_disruption(title) and not self._includes_disruptions):
            return 0
        by_topic = _TOPIC_WEIGHT * self._topics.get(_subject(path), 0)
        by_title = self._title_likeness(terms_in(title) - general_terms(), ignored)
        return 1 - (1 - by_topic) * (1 - by_title)

    def _title_likeness(self, terms: frozenset[str], ignored: frozenset[str]) -> float:
        terms -= ignored
        shared = Counter(number for term in terms for number in self._titles_with.get(term, ()))
        cosines = (
            count / math.sqrt(len(terms) * len(self._titles[number] - ignored)) for number, count in shared.items()
        )
        return max((cosine for cosine in cosines if cosine >= _LEAST_TITLE_LIKENESS), default=0)


def _subject(path: TopicPath) -> frozenset[str]:
    return topic_terms(*path[-1:]) - general_terms() if path else frozenset()
