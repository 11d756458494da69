"""The published method's worked example."""

import pytest

from formscout import Interests
from recognition.interests.paper import cosine, frequent_paths, retrieve_paths

FREQUENCIES = {"B1": 16, "B1/B11": 3, "B1/B12": 5, "B2": 9, "B2/B21": 5, "B3": 27, "B3/B31": 7, "B3/B32": 12}
FREQUENT = [("B3",), ("B1",), ("B3", "B32"), ("B2",), ("B3", "B31")]
COSINES = {
    ("A1",): [0.10, 0.20, 0.31, 0.16, 0.30],
    ("A2", "A21"): [0.80, 0.30, 0.25, 0.22, 0.32],
    ("A2", "A22"): [0.10, 0.41, 0.90, 0.10, 0.10],
    ("A3",): [0.20, 0.42, 0.36, 0.30, 0.20],
    ("A4", "A41"): [0.30, 0.32, 0.27, 0.23, 0.00],
    ("A4", "A42"): [0.21, 0.88, 0.32, 0.31, 0.10],
    ("A4", "A43"): [0.22, 0.23, 0.22, 0.46, 0.30],
    ("A5",): [0.18, 0.35, 0.49, 0.26, 0.20],
}


@pytest.fixture
def tree():
    interests = Interests()
    for path, frequency in FREQUENCIES.items():
        below = sum(count for other, count in FREQUENCIES.items() if other.startswith(f"{path}/"))
        for _ in range(frequency - below):
            interests.visit(path.split("/"))
    return interests.tree


def test_a_visit_counts_at_every_node_of_its_path(tree):
    assert {"/".join(node.path): node.frequency for node in tree.walk()} == FREQUENCIES


@pytest.mark.parametrize("choice", [{"support": 7}, {"top": 5}, {}])
def test_the_frequent_paths(tree, choice):
    assert frequent_paths(tree, **choice) == FREQUENT


def test_the_answer(tree):
    found = retrieve_paths(COSINES, frequent_paths(tree, 5), 0.5, lambda path, own: COSINES[path][FREQUENT.index(own)])
    assert found == {
        ("A2", "A21"): (0.80, ("B3",)),
        ("A2", "A22"): (0.90, ("B3", "B32")),
        ("A4", "A42"): (0.88, ("B1",)),
    }


def test_the_cosine_is_of_words_and_bigrams():
    assert cosine(("Notices", "Fares"), ("fares",)) == pytest.approx(0.5**0.5)
    assert cosine(("班次调整",), ("班次调整公告",)) == pytest.approx(3 / 15**0.5)
    assert cosine(("…",), ("Fares",)) == 0


def test_a_cosine_of_just_theta_is_enough():
    assert list(retrieve_paths([("Bus", "Fares")], [("Rail", "Fares")], 0.5)) == [("Bus", "Fares")]
