import pytest

from formscout.evaluation.report import SWEEP
from recognition.learning.metrics import Counts, count, mean

# Song, Yang, Li and Wang (2016), first query: at each adjacency score, the pages with and without a ticket form.
PAGES_AT = {
    1.00: (1, 0),
    0.92: (1, 0),
    0.91: (2, 0),
    0.90: (1, 0),
    0.89: (4, 1),
    0.88: (2, 0),
    0.87: (2, 1),
    0.86: (0, 1),
    0.85: (0, 2),
    0.84: (0, 1),
    0.83: (0, 1),
    0.82: (0, 1),
    0.00: (0, 29),
}
ADJACENCY = [(score, label) for score, (yes, no) in PAGES_AT.items() for label in [True] * yes + [False] * no]
TREE_PATHS = [
    *((score, True) for score in (1, 0.63, 0.52, 0.42, 0.42, 0.39, 0.39, 0.39, 0.22, 0.13, 0.1, 0.08, 0.04)),
    *((score, False) for score in (0.75, 0.61, 0.33, 0.23, 0.23, 0.15, 0.13, 0.13, *[0] * 29)),
]
PAPER_THRESHOLDS = [threshold for threshold in sorted(SWEEP) if 0.83 <= threshold <= 0.9]


@pytest.mark.parametrize(
    ("scores", "metric", "expected"),
    [
        (ADJACENCY, "accuracy", [0.86, 0.88, 0.90, 0.94, 0.96, 0.94, 0.90, 0.84]),
        (ADJACENCY, "recall", [1, 1, 1, 1, 1, 0.85, 0.69, 0.38]),
        (ADJACENCY, "precision", [0.65, 0.68, 0.72, 0.81, 0.87, 0.92, 0.90, 1]),
        (TREE_PATHS, "accuracy", [0.76] * 8),
        (TREE_PATHS, "recall", [0.08] * 8),
    ],
)
def test_the_sweep_reproduces_the_papers_table(scores, metric, expected):
    assert [round(getattr(count(scores, threshold), metric), 2) for threshold in PAPER_THRESHOLDS] == expected


def test_f1_is_the_harmonic_mean():
    assert Counts(found=3, missed=3, false_matches=1, refused=9).f1 == pytest.approx(2 / (4 / 3 + 2))


def test_a_page_without_a_form_never_matches():
    assert count([(None, True), (None, False), (0.0, False)], 0) == Counts(0, 1, 1, 1)


def test_what_cannot_be_measured_is_left_out_of_a_mean():
    counts = count([(0.1, False)], 0.5)
    assert (counts.precision, counts.recall, counts.f1, counts.accuracy) == (None, None, None, 1)
    assert (mean([None, 0.5, 1]), mean([None])) == (0.75, None)
