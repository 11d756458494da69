"""The default method: rank by the whole frequency-weighted tree.

An item scores the share of the visits at each node of its path. Words that match elsewhere add to that.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from heapq import nlargest
from typing import NamedTuple

from recognition.errors import InputError
from recognition.interests.terms import terms_in, topic_terms
from recognition.interests.tree import Node, TopicPath, as_path
from recognition.text.words import fold

HALF_LIFE_DAYS = 60
HALF_LIFE_VISITS = 200
MAX_PATH_TOPICS = 32
# What a node is worth, against 1 for an item that is on its very path.
_ELSEWHERE = 0.9  # its words name a topic in another place
_IN_TITLE = 0.5  # its words are in the item's title
_LIKE_TITLES = 0.1  # the item's title is like those opened: enough to order the items of one topic
_LEAST_LIKENESS = 0.2
_TELLING_PART = 1 / 3  # a subtopic is named in place of its topic if it gave this much as the topic did
# These keep a long history quick. What they leave out has faded to nearly nothing.
_WEIGHED_VISITS = 7 * HALF_LIFE_VISITS
_MATCHED_BY_WORDS = 100  # nodes; the others count only for items on their very path


class Match(NamedTuple):
    score: float
    interest: TopicPath  # the branch that gave most of the score; empty if the score is 0


class Interests:
    """Learns from the items that a reader opens, and scores others.

    >>> interests = Interests()
    >>> interests.visit(("Notices", "Timetables"), "Winter timetable from 5 January")
    >>> interests.score(("Notices", "Fares"), "Student fares cut") > interests.score(("Jobs",), "Drivers wanted")
    True
    """

    def __init__(self) -> None:
        self.tree = Node()
        self._visits: list[tuple[datetime, list[Node], str]] = []
        self._weights: _TermWeights | None = None

    def visit(self, path: Sequence[str], title: str = "", at: datetime | None = None) -> None:
        """Record that the reader opened an item with this topic path, now or `at` an earlier time."""
        topics, at = as_path(path), (at or datetime.now(UTC)).astimezone(UTC)
        if len(topics) > MAX_PATH_TOPICS:
            raise InputError(f"a path may have {MAX_PATH_TOPICS} topics at most")
        self._visits.append((at, self.tree.insert(topics, title, at), title))
        self._weights = None

    def score(self, path: Sequence[str], title: str = "") -> float:
        """Higher is more wanted; 0 if the item has nothing in common with any visit."""
        weights, terms = self._weighed(), terms_in(title)
        return sum(weights.of_item(as_path(path), terms).values()) + _LIKE_TITLES * weights.title_likeness(terms)

    def match(self, path: Sequence[str], title: str = "") -> Match:
        """The score, and the interest that chose the item."""
        weights, terms = self._weighed(), terms_in(title)
        parts = weights.of_item(as_path(path), terms)
        for node, part in weights.of_like_titles(terms).items():
            parts[node] = parts.get(node, 0) + part
        return Match(self.score(path, title), _chooser(parts))

    def has_topic_for(self, path: Sequence[str], title: str = "") -> bool:
        """Whether the item matches one of the reader's topics, rather than only a word of a title that they opened."""
        return bool(self._weighed().of_item(as_path(path), terms_in(title)))

    def favourites(self, count: int) -> list[Node]:
        """The nodes at which most visits have lately ended."""
        return [node for node, _ in Counter(self._weighed().endings).most_common(count)]

    def _weighed(self) -> "_TermWeights":
        self._weights = self._weights or _TermWeights(self.tree, self._visits)
        return self._weights


class _TermWeights:
    """Each node's share of the visits, after fading."""

    def __init__(self, root: Node, visits: list[tuple[datetime, list[Node], str]]) -> None:
        self._root = root
        self._shares: defaultdict[Node, float] = defaultdict(float)
        self._title_terms: defaultdict[str, float] = defaultdict(float)
        self._title_nodes: defaultdict[str, dict[Node, float]] = defaultdict(dict)  # the same, by node
        self.endings: defaultdict[Node, float] = defaultdict(float)
        visits = sorted(visits, key=lambda visit: visit[0])[: -_WEIGHED_VISITS - 1 : -1]
        for (_, nodes, title), share in zip(visits, _faded([visit[0] for visit in visits]), strict=True):
            for node in nodes:
                self._shares[node] += share
            for node in nodes[-1:]:
                self.endings[node] += share
            terms = terms_in(title)
            for term in terms:
                weight, by_node = share / math.sqrt(len(terms)), self._title_nodes[term]
                self._title_terms[term] += weight
                for node in nodes[-1:]:
                    by_node[node] = by_node.get(node, 0) + weight
        heaviest = nlargest(_MATCHED_BY_WORDS, self._shares, key=self._shares.__getitem__)
        self._terms = {node: topic_terms(*node.path[:-3:-1]) for node in heaviest}
        self._like_topics: dict[frozenset[str], dict[Node, float]] = {}
        self._nodes_with: defaultdict[str, list[Node]] = defaultdict(list)
        for node, terms in self._terms.items():
            for term in terms:
                self._nodes_with[term].append(node)

    def of_item(self, path: TopicPath, terms: frozenset[str]) -> dict[Node, float]:
        """What each node adds to the score of an item with this path and these terms in its title."""
        return self._of_title(terms) | self._of_path(path)

    def of_like_titles(self, terms: frozenset[str]) -> dict[Node, float]:
        """What the titles that were opened at each node add to the score."""
        parts: defaultdict[Node, float] = defaultdict(float)
        for term in sorted(self._title_nodes.keys() & terms):
            for node, weight in self._title_nodes[term].items():
                parts[node] += _LIKE_TITLES * weight / math.sqrt(len(terms))
        return parts

    def _of_path(self, path: TopicPath) -> dict[Node, float]:
        shares: dict[Node, float] = {}
        for parent, topic in zip(("", *path), path, strict=False):
            for node, share in self._like_topic(topic_terms(topic, parent)).items():
                shares[node] = max(shares.get(node, 0), share)
        node = self._root
        for topic in path:
            if not (child := node.branches.get(fold(topic))):
                break
            node, shares[child] = child, self._shares.get(child, 0)
        return shares

    def _of_title(self, terms: frozenset[str]) -> dict[Node, float]:
        return {
            node: _IN_TITLE * self.endings[node] * (common / len(self._terms[node])) ** 2
            for node, common in self._sharing(terms).items()
            if node in self.endings and 2 * common >= len(self._terms[node])
        }

    def title_likeness(self, terms: frozenset[str]) -> float:
        """The mean cosine with the titles that were opened."""
        return math.fsum(self._title_terms.get(term, 0) for term in terms) / math.sqrt(len(terms) or 1)

    def _like_topic(self, terms: frozenset[str]) -> dict[Node, float]:
        if terms in self._like_topics:
            return self._like_topics[terms]
        shares = self._like_topics[terms] = {}
        for node, common in self._sharing(terms).items():
            sizes = len(terms), len(self._terms[node])
            # The cosine, lowered unless one topic's words are all in the other's.
            likeness = common / math.sqrt(sizes[0] * sizes[1]) * common / min(sizes)
            if likeness >= _LEAST_LIKENESS:
                shares[node] = _ELSEWHERE * likeness * self._shares[node]
        return shares

    def _sharing(self, terms: frozenset[str]) -> dict[Node, int]:
        counts: dict[Node, int] = {}
        for term in sorted(self._nodes_with.keys() & terms):
            for node in self._nodes_with[term]:
                counts[node] = counts.get(node, 0) + 1
        return counts


def _chooser(parts: Mapping[Node, float]) -> TopicPath:
    """Return the path of the node that gave most, or of the deepest one under it that gave a good part."""
    largest = max(parts, key=lambda node: (parts[node], len(node.path)), default=None)
    if largest is None or not parts[largest]:
        return ()
    telling = [
        node
        for node, part in parts.items()
        if part >= _TELLING_PART * parts[largest] and node.path[: len(largest.path)] == largest.path
    ]
    return max(telling, key=lambda node: (len(node.path), parts[node])).path


def _faded(latest_first: list[datetime]) -> list[float]:
    """Shares that add up to 1. Age is counted from the last visit, so that a holiday loses nothing."""
    weights = [
        0.5 ** ((latest_first[0] - at).days / HALF_LIFE_DAYS + later / HALF_LIFE_VISITS)
        for later, at in enumerate(latest_first)
    ]
    total = sum(weights)
    return [weight / total for weight in weights]
