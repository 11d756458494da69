"""Fits the model of recognition/blocks: boosted trees with random thresholds, which overfit so few pages least."""

from collections import Counter

import lightgbm
import numpy as np

from recognition.blocks.block_model import LEAVES, PRIOR, BlockModel, candidates, describe
from recognition.blocks.box_outline import Outline

TREES = 300
SETTINGS = {
    "objective": "cross_entropy",
    "extra_trees": True,
    "num_leaves": LEAVES,
    "learning_rate": 0.08,
    "feature_fraction_bynode": 0.1,
    "lambda_l2": 5,
    "max_bin": 31,
    "num_threads": 1,
    "verbose": -1,
}
LEAST_OVERLAP = 0.8  # as in the score


def example(page, marked_texts, bags):
    """A page's features, which of its boxes match a marked block, and their weights."""
    outline = Outline(page.root)
    boxes, marked = candidates(outline), sorted(bags(marked_texts), key=str)  # or each fit would differ
    found = (sum(bags([outline.text_of(box)]), Counter()) for box in boxes)
    matches = np.array([[(a & b).total() / (a | b).total() >= LEAST_OVERLAP for b in marked] for a in found])
    is_block = matches.any(axis=1)
    # Each page counts about alike, as in the score, and so does each block, however many boxes match it.
    rivals = matches.sum(axis=0)[matches.argmax(axis=1)]
    weights = np.where(is_block, 1.5 / np.maximum(rivals, 1), 1) * 14 / (2 + len(marked))
    return np.hstack(list(describe(outline, boxes))), is_block, weights


def fit(examples):
    described, is_block, weights = map(np.hstack, zip(*examples, strict=True))
    data = lightgbm.Dataset(described.T, is_block, weight=weights, init_score=np.full(len(weights), PRIOR))
    trees = lightgbm.train(SETTINGS, data, TREES).dump_model()["tree_info"]
    features, thresholds, ruled_out, values = zip(*(_laid_out(tree["tree_structure"]) for tree in trees), strict=True)
    return BlockModel(np.array(features), np.float32(thresholds), np.uint16(ruled_out), np.float32(values))


def _laid_out(root):
    tests, values = [], []

    def walk(node):
        """Gives the bits of the leaves below the node."""
        if "leaf_value" in node:
            values.append(node["leaf_value"])
            return 1 << len(values) - 1
        left = walk(node["left_child"])
        tests.append((node["split_feature"], node["threshold"], left))
        return left | walk(node["right_child"])

    walk(root)
    missing = LEAVES - len(values)
    return *zip(*tests, *[(0, 0, 0)] * missing, strict=True), values + [0] * missing
