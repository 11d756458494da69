"""The reader's tree: each item opened inserts its path and adds 1 to every node on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from recognition.text.words import fold

TopicPath = tuple[str, ...]


@dataclass(eq=False)
class Node:
    """A topic in a reader's tree, with how often and how lately its items were opened."""

    path: TopicPath = ()
    frequency: int = 0
    titles: list[str] = field(default_factory=list)  # its content: what was opened right here, oldest first
    last_visit: datetime | None = None
    branches: dict[str, "Node"] = field(default_factory=dict)

    @property
    def topic(self) -> str:
        return self.path[-1] if self.path else ""

    @property
    def children(self) -> list["Node"]:
        """The most frequent first."""
        return sorted(self.branches.values(), key=lambda child: -child.frequency)

    def insert(self, path: TopicPath, title: str, at: datetime) -> list["Node"]:
        """Count an opened item, and return the nodes on the path, below this one."""
        nodes = [self]
        for topic in path:
            branches, key = nodes[-1].branches, fold(topic)
            if key not in branches:
                branches[key] = Node((*nodes[-1].path, topic))
            nodes.append(branches[key])
        for node in nodes:
            node.frequency += 1
            node.last_visit = max(at, node.last_visit or at)
        if title:
            nodes[-1].titles.append(title)
        return nodes[1:]

    def walk(self) -> Iterator["Node"]:
        """Yield every node below this one, each before its children."""
        for child in self.children:
            yield child
            yield from child.walk()


def as_path(topics: Sequence[str] | str) -> TopicPath:
    """Return the topics as a path, without blank ones. A lone string is one topic."""
    return tuple(filter(None, (" ".join(topic.split()) for topic in ([topics] if isinstance(topics, str) else topics))))
