"""Grouping forms that are one product, installed on different hosts: alike in parameter names and in tag tree."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from recognition.structure import Tree, edge_similarity, treepath_similarity

_SHARED_NAMES = 0.7  # of all the names of two forms
_ALIKE_TREES = 0.85
_FEWEST_NAMES = 2
_MOST_COMPARED = 30  # for each name, so that common ones such as `date` cost no more than rare ones


@dataclass(eq=False)
class Product:
    """Forms that are one booking system."""

    names: frozenset[str]  # the parameters and the tree are those of its first form
    tree: Tree
    forms: list[int] = field(default_factory=list)


def group_products(forms: Iterable[tuple[int, Iterable[str], Tree]]) -> list[Product]:
    """Return the products among forms, each given as its id, its parameters' names and its tag tree."""
    products: list[Product] = []
    by_name: dict[str, list[Product]] = defaultdict(list)
    for form_id, parameters, tree in forms:
        # A framework's own fields, such as __VIEWSTATE and _token, are in every form that is made with it.
        names = frozenset(name for name in parameters if not name.startswith("_"))
        if len(names) < _FEWEST_NAMES or not tree:
            continue
        candidates = dict.fromkeys(product for name in sorted(names) for product in by_name[name][:_MOST_COMPARED])
        product = next((product for product in candidates if _is_of(product, names, tree)), None)
        if product is None:
            product = Product(names, tree)
            products.append(product)
            for name in names:
                by_name[name].append(product)
        product.forms.append(form_id)
    return products


def _is_of(product: Product, names: frozenset[str], tree: Tree) -> bool:
    if len(names & product.names) < _SHARED_NAMES * len(names | product.names):
        return False
    same_tags = {tag for tag, _ in tree} == {tag for tag, _ in product.tree}
    if same_tags and edge_similarity(tree, product.tree) >= _ALIKE_TREES:
        return True
    # One added row renumbers the rest of the matrix, but leaves the paths as they were.
    return treepath_similarity(tree, product.tree) >= _ALIKE_TREES
