"""The items of one page that a reader wants."""

from collections.abc import Iterable

from recognition.blocks import ItemKind, PageItem
from recognition.interests.paper import DEFAULT_THETA, frequent_paths, retrieve_paths
from recognition.interests.ranking import Interests, Match
from recognition.interests.tree import Node


def by_tree(items: Iterable[PageItem], interests: Interests) -> list[tuple[PageItem, Match]]:
    """Those that some interest chooses, the best first."""
    wanted = [item for item in _readable(items) if interests.has_topic_for(item.path, item.title)]
    matches = [(item, interests.match(item.path, item.title)) for item in wanted]
    return sorted(matches, key=lambda pair: -pair[1].score)


def by_paper(
    items: Iterable[PageItem],
    tree: Node,
    top: int | None = None,
    support: int | None = None,
    theta: float | None = None,
) -> list[tuple[PageItem, Match]]:
    """Those on the paths that the published method returns, in the page's order."""
    items = _readable(items)
    wanted = retrieve_paths(
        (item.path for item in items), frequent_paths(tree, top, support), DEFAULT_THETA if theta is None else theta
    )
    return [(item, wanted[item.path]) for item in items if item.path in wanted]


def _readable(items: Iterable[PageItem]) -> list[PageItem]:
    kept = (item for item in items if item.kind not in (ItemKind.NAVIGATION, ItemKind.ADVERT))
    return list({(item.title, item.url, item.path): item for item in kept}.values())
