"""A reader's tree of topics, and the default way to rank by it.

Each item opened inserts its path and adds 1 to every node on it. An item scores the share of the visits at each node
of its path. Words that match elsewhere add to that.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from recognition.errors import InputError
from recognition.interests.terms import terms_in, topic_terms
from recognition.text.words import fold

TopicPath = tuple[str, ...]
HALF_LIFE_DAYS = 60
HALF_LIFE_VISITS = 200
MAX_PATH_TOPICS = 32
# What a node is worth, against 1 for an item that is on its very path.
_ELSEWHERE = 0.9  # its words name a topic in another place
_IN_TITLE = 0.5  # its words are in the item's title
_LIKE_TITLES = 0.1  # the item's title is like those opened: enough to order the items of one topic
_LEAST_LIKENESS = 0.2
_LEAST_PART = 1 / 5  # of the score. An interest that gave less is not named, nor is one for a mere word of a title
_TELLING_PART = 1 / 3  # a subtopic is named in place of its topic if it gave this much as the topic did
# These keep a long history quick. What they leave out has faded to nearly nothing.
_WEIGHED_VISITS = 7 * HALF_LIFE_VISITS
_MATCHED_BY_WORDS = 100  # nodes; the others count only for items on their very path


@dataclass(eq=False)
class TopicNode:
    """A topic in a reader's tree, with how often and how lately its items were opened."""

    path: TopicPath = ()
    frequency: int = 0
    titles: list[str] = field(default_factory=list)  # its content: what was opened right here, oldest first
    last_visit: datetime | None = None
    branches: dict[str, "TopicNode"] = field(default_factory=dict)

    @property
    def topic(self) -> str:
        return self.path[-1] if self.path else ""

    @cached_property
    def terms(self) -> frozenset[str]:
        return topic_terms(*self.path[:-3:-1])

    @property
    def children(self) -> list["TopicNode"]:
        """The topics below this one, the most frequent first."""
        return sorted(self.branches.values(), key=lambda child: -child.frequency)

    def insert(self, path: TopicPath, title: str, at: datetime) -> list["TopicNode"]:
        """Count an opened item, and return the nodes on the path, below this one."""
        nodes = [self]
        for topic in path:
            branches, key = nodes[-1].branches, fold(topic)
            if key not in branches:
                branches[key] = TopicNode((*nodes[-1].path, topic))
            nodes.append(branches[key])
        for node in nodes:
            node.frequency += 1
            node.last_visit = max(at, node.last_visit or at)
        if title:
            nodes[-1].titles.append(title)
        return nodes[1:]

    def walk(self) -> Iterator["TopicNode"]:
        """Yield every node below this one, each before its children."""
        for child in self.children:
            yield child
            yield from child.walk()


def path_text(path: Sequence[str]) -> str:
    return " / ".join(path)


def as_path(topics: Sequence[str] | str) -> TopicPath:
    """Return the topics as a path, without blank ones. A lone string is one topic."""
    return tuple(filter(None, (" ".join(topic.split()) for topic in ([topics] if isinstance(topics, str) else topics))))


class Match(NamedTuple):
    """How much a reader wants an item, and why."""

    score: float
    interest: TopicPath  # the branch that gave most of the score; empty if none had a good part in it


class Interests:
    """Learns from the items that a reader opens, and scores others.

    >>> interests = Interests()
    >>> interests.visit(("Notices", "Timetables"), "Winter timetable from 5 January")
    >>> interests.score(("Notices", "Fares"), "Student fares cut") > interests.score(("Jobs",), "Drivers wanted")
    True
    """

    def __init__(self) -> None:
        self.tree = TopicNode()
        self._visits: list[tuple[datetime, list[TopicNode], str]] = []
        self._weights: _TermWeights | None = None

    def visit(self, path: Sequence[str], title: str = "", at: datetime | None = None) -> None:
        """Record that the reader opened an item with this topic path, now or `at` an earlier time."""
        topics, at = as_path(path), (at or datetime.now(UTC)).astimezone(UTC)
        if len(topics) > MAX_PATH_TOPICS:
            raise InputError(f"a path may have {MAX_PATH_TOPICS} topics at most")
        self._visits.append((at, self.tree.insert(topics, title, at), title))
        self._weights = None

    def score(self, path: Sequence[str], title: str = "") -> float:
        """Return how much the item is wanted; 0 if it has nothing in common with any visit."""
        weights, terms = self._weighed(), terms_in(title)
        return sum(weights.of_item(as_path(path), terms).values()) + _LIKE_TITLES * weights.title_likeness(terms)

    def match(self, path: Sequence[str], title: str = "") -> Match:
        """Return the score, and the interest that chose the item."""
        score = self.score(path, title)
        return Match(score, _chooser(self._weighed().of_item(as_path(path), terms_in(title)), score))

    def has_topic_for(self, path: Sequence[str], title: str = "") -> bool:
        """Whether the item matches one of the reader's topics, rather than only a word of a title that they opened."""
        return bool(self._weighed().of_item(as_path(path), terms_in(title)))

    def favourites(self, count: int) -> list[frozenset[str]]:
        """Return the terms of the topics at which most visits have lately ended."""
        return [node.terms for node, _ in Counter(self._weighed().endings).most_common(count)]

    def _weighed(self) -> "_TermWeights":
        self._weights = self._weights or _TermWeights(self.tree, self._visits)
        return self._weights


class _TermWeights:
    """Each node's share of the visits, after fading."""

    def __init__(self, root: TopicNode, visits: list[tuple[datetime, list[TopicNode], str]]) -> None:
        self._root = root
        self._shares: defaultdict[TopicNode, float] = defaultdict(float)
        self._title_terms: defaultdict[str, float] = defaultdict(float)
        self.endings: defaultdict[TopicNode, float] = defaultdict(float)
        visits = sorted(visits, key=lambda visit: visit[0])[: -_WEIGHED_VISITS - 1 : -1]
        for (_, nodes, title), share in zip(visits, _faded([visit[0] for visit in visits]), strict=True):
            for node in nodes:
                self._shares[node] += share
            for node in nodes[-1:]:
                self.endings[node] += share
            terms = terms_in(title)
            for term in terms:
                self._title_terms[term] += share / math.sqrt(len(terms))
        self._like_topics: dict[frozenset[str], dict[TopicNode, float]] = {}
        self._nodes_with: defaultdict[str, list[TopicNode]] = defaultdict(list)
        for node in nlargest(_MATCHED_BY_WORDS, self._shares, key=self._shares.__getitem__):
            for term in node.terms:
                self._nodes_with[term].append(node)

    def of_item(self, path: TopicPath, terms: frozenset[str]) -> dict[TopicNode, float]:
        """What each node adds to the score of an item with this path and these terms in its title."""
        return self._of_title(terms) | self._of_path(path)

    def _of_path(self, path: TopicPath) -> dict[TopicNode, float]:
        shares: dict[TopicNode, float] = {}
        for parent, topic in zip(("", *path), path, strict=False):
            for node, share in self._like_topic(topic_terms(topic, parent)).items():
                shares[node] = max(shares.get(node, 0), share)
        node = self._root
        for topic in path:
            if not (child := node.branches.get(fold(topic))):
                break
            node, shares[child] = child, self._shares.get(child, 0)
        return shares

    def _of_title(self, terms: frozenset[str]) -> dict[TopicNode, float]:
        return {
            node: _IN_TITLE * self.endings[node] * (common / len(node.terms)) ** 2
            for node, common in self._sharing(terms).items()
            if node in self.endings and 2 * common >= len(node.terms)
        }

    def title_likeness(self, terms: frozenset[str]) -> float:
        """The mean cosine with the titles that were opened."""
        return math.fsum(self._title_terms.get(term, 0) for term in terms) / math.sqrt(len(terms) or 1)

    def _like_topic(self, terms: frozenset[str]) -> dict[TopicNode, float]:
        if terms in self._like_topics:
            return self._like_topics[terms]
        shares = self._like_topics[terms] = {}
        for node, common in self._sharing(terms).items():
            sizes = len(terms), len(node.terms)
            # The cosine, lowered unless one topic's words are all in the other's.
            likeness = common / math.sqrt(sizes[0] * sizes[1]) * common / min(sizes)
            if likeness >= _LEAST_LIKENESS:
                shares[node] = _ELSEWHERE * likeness * self._shares[node]
        return shares

    def _sharing(self, terms: frozenset[str]) -> Counter[TopicNode]:
        """Return how many of these terms each node has."""
        return Counter(node for term in sorted(self._nodes_with.keys() & terms) for node in self._nodes_with[term])


def _chooser(parts: Mapping[TopicNode, float], score: float) -> TopicPath:
    """Return the path of the node that gave most, or of the deepest one under it that gave a good part."""
    largest = max(parts, key=lambda node: (parts[node], len(node.path)), default=None)
    if largest is None or parts[largest] <= _LEAST_PART * score:
        return ()
    telling = [
        node
        for node, part in parts.items()
        if part >= _TELLING_PART * parts[largest] and node.path[: len(largest.path)] == largest.path
    ]
    return max(telling, key=lambda node: (len(node.path), parts[node])).path


def _faded(latest_first: list[datetime]) -> list[float]:
    """Return shares that add up to 1. Age is counted from the last visit, so that a holiday loses nothing."""
    weights = [
        0.5 ** ((latest_first[0] - at).days / HALF_LIFE_DAYS + later / HALF_LIFE_VISITS)
        for later, at in enumerate(latest_first)
    ]
    total = sum(weights)
    return [weight / total for weight in weights]
