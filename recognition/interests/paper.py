"""The published method: Yuan and Zhong, "Initiative retrieval of web information", 2010."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from recognition.interests.interest_tree import Match, TopicNode, TopicPath
from recognition.text.words import words_in

DEFAULT_TOP = 5
DEFAULT_THETA = 0.5


def frequent_paths(tree: TopicNode, top: int | None = None, support: int | None = None) -> list[TopicPath]:
    """Return the `top` most frequent paths, those visited at least `support` times, or those that are both."""
    nodes = sorted((node for node in tree.walk() if node.frequency >= (support or 0)), key=lambda node: -node.frequency)
    return [node.path for node in nodes[: top or (None if support else DEFAULT_TOP)]]


def cosine(one: TopicPath, other: TopicPath) -> float:
    """Return the cosine between the counts of the words of two paths' topics."""
    a, b = _vector(one), _vector(other)
    squares = sum(count**2 for count in a.values()) * sum(count**2 for count in b.values())
    return sum(count * b[word] for word, count in a.items()) / math.sqrt(squares or 1)


def retrieve_paths(
    page_paths: Iterable[TopicPath],
    interests: Sequence[TopicPath],
    theta: float = DEFAULT_THETA,
    likeness: Callable[[TopicPath, TopicPath], float] = cosine,
) -> dict[TopicPath, Match]:
    """Return the page's paths that reach `theta` with some interest, each with its closest one."""
    if not interests:
        return {}
    closest = {
        path: max((Match(likeness(path, interest), interest) for interest in interests), key=lambda match: match.score)
        for path in dict.fromkeys(page_paths)
    }
    return {path: match for path, match in closest.items() if match.score >= theta}


@lru_cache(maxsize=1000)
def _vector(path: TopicPath) -> Counter[str]:
    return Counter(word for topic in path for word in words_in(topic))
