"""Fits the model of recognition/blocks: gradient boosting over trees with random thresholds, which overfit least."""

import numpy as np
from scipy.special import expit
from sklearn.tree import ExtraTreeRegressor

from recognition.blocks.features import candidates, describe
from recognition.blocks.model import LEAVES, PRIOR, Model
from recognition.blocks.outline import Outline

TREES = 300
RATE = 0.05
SHRINKING = 5
STEPS = 32  # thresholds are drawn from this many quantiles


def example(page, marked_texts, page_f1):
    """A page's features, which of its boxes match a marked block, and their weights: F1 is a mean over pages."""
    outline = Outline(page.root)
    boxes = candidates(outline)
    is_block = [page_f1(marked_texts, [outline.text_of(box)]) > 0 for box in boxes]
    return describe(outline, boxes), is_block, np.full(len(boxes), 14 / (2 + len(marked_texts)))


def fit(examples, seed=0):
    described, is_block, weights = map(np.hstack, zip(*examples, strict=True))
    random = np.random.default_rng(seed)
    cuts = [np.unique(np.quantile(row, np.linspace(0, 1, STEPS), method="lower")) for row in described]
    steps = np.array([np.searchsorted(own, row) for own, row in zip(cuts, described, strict=True)], np.float32).T.copy()
    odds, trees = np.full(len(is_block), PRIOR), []
    for _ in range(TREES):
        chances = expit(odds)
        slope, curve = (is_block - chances) * weights, chances * (1 - chances) * weights
        # Boxes that are plainly no blocks are many and teach little: a sample stands for them.
        share = np.clip(4 * np.abs(slope), 0.05, 1)
        drawn = np.flatnonzero(random.random(len(share)) < share)
        damped = curve[drawn] + 0.02
        tree = ExtraTreeRegressor(
            max_leaf_nodes=LEAVES, max_features=0.08, min_samples_leaf=10, random_state=random.integers(2**31)
        ).fit(steps[drawn], slope[drawn] / damped, damped / share[drawn])
        ends = tree.apply(steps, check_input=False)
        values = RATE * np.bincount(ends, slope) / (np.bincount(ends, curve) + SHRINKING)
        odds += values[ends]
        trees.append(_laid_out(tree.tree_, values, cuts))
    features, thresholds, ruled_out, values = zip(*trees, strict=True)
    return Model(np.array(features), np.float32(thresholds), np.uint16(ruled_out), np.float32(values))


def _laid_out(tree, node_values, cuts):
    tests, values = [], []

    def walk(node):
        """Gives the bits of the leaves below the node."""
        if tree.children_left[node] < 0:
            values.append(node_values[node])
            return 1 << len(values) - 1
        left, feature = walk(tree.children_left[node]), tree.feature[node]
        tests.append((feature, cuts[feature][int(tree.threshold[node])], left))
        return left | walk(tree.children_right[node])

    walk(0)
    missing = LEAVES - len(values)
    return *zip(*tests, *[(0, 0, 0)] * missing, strict=True), values + [0] * missing
