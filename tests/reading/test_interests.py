import math
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formscout import InputError, Interests

DAY = datetime(2027, 1, 1, tzinfo=UTC)
two_levels = st.tuples(st.sampled_from(["news", "sports", "travel"]), st.sampled_from("xyz")).map(
    lambda pair: (pair[0], pair[0] + pair[1])
)
any_paths = st.lists(st.text(max_size=8), max_size=4)


def reader(*paths):
    interests = Interests()
    for path in paths:
        interests.visit(path, at=DAY)
    return interests


@given(st.lists(two_levels, min_size=1, max_size=12), two_levels, two_levels)
def test_items_rank_as_the_sum_of_the_frequencies_on_their_paths(visits, one, other):
    def frequencies(path):
        return sum((visit[0] == path[0]) + (visit == path) for visit in visits)

    interests = reader(*visits)
    if frequencies(one) > frequencies(other):
        assert interests.score(one) > interests.score(other)


@given(st.lists(st.tuples(any_paths, st.text(max_size=20)), max_size=8), any_paths, st.text(max_size=20))
def test_any_text_gets_a_finite_score(visits, path, title):
    interests = Interests()
    for visit in visits:
        interests.visit(*visit)
    score = interests.score(path, title)
    assert isinstance(score, float) and math.isfinite(score) and score >= 0


@pytest.mark.parametrize(
    ("interest", "elsewhere", "other"),
    [
        (("班次调整",), ("通知", "班次调整公告"), ("通知", "招标公告")),
        (("Notices", "Timetables"), ("Timetable changes",), ("Lost property",)),
        (("ＦＡＲＥＳ",), ("Fares",), ("Jobs",)),
    ],
)
def test_a_topic_is_found_on_another_site_by_its_words(interest, elsewhere, other):
    interests = reader(interest)
    assert interests.match(elsewhere).interest == interest
    assert interests.score(elsewhere) > interests.score(other) == 0


def test_a_topic_is_found_in_a_title():
    interests = reader(("班次调整",))
    assert interests.score(("公告",), "关于春运班次调整的通知") > interests.score(("公告",), "关于食堂招标的通知")


def test_titles_order_the_items_of_one_topic():
    interests = Interests()
    interests.visit(("News",), "Harbour ferry cancelled")
    assert interests.score(("News",), "The ferry is back") > interests.score(("News",), "New coaches bought")


def test_the_reason_is_the_interest_that_gave_the_score():
    interests = reader(*[("班次调整",)] * 20, ("通知公告",), ("Notices", "Fares"), *[("Notices", "Timetables")] * 9)
    interests.visit(("Harbour",), "Island ferry cancelled", at=DAY)
    assert interests.match(("通知公告",), "春运班次调整").interest == ("班次调整",)
    assert interests.match(("通知公告",), "食堂招标").interest == ("通知公告",)
    assert interests.match(("Notices", "Timetables")).interest == ("Notices", "Timetables")
    assert interests.match(("Notices", "Jobs"), "Fares clerk wanted").interest == ("Notices",)
    by_a_word = interests.match(("Other",), "The ferry is back")
    assert (by_a_word.score > 0, by_a_word.interest) == (True, ())
    assert interests.match(("Other",), "Drivers wanted") == (0, ())


def test_old_visits_fade():
    interests = reader(("Fares",))
    for _ in range(3):
        interests.visit(("Jobs",), at=DAY - timedelta(days=365))
    assert interests.score(("Fares",)) > interests.score(("Jobs",)) > 0


def test_a_long_history_follows_its_latest_visits():
    interests = reader(*[("Jobs",)] * 2000, *[("Fares",)] * 400)
    assert interests.score(("Fares",)) > interests.score(("Jobs",))
    assert [node.frequency for node in interests.tree.children] == [2000, 400]


def test_a_lone_string_is_one_topic():
    assert [node.path for node in reader("Fares").tree.walk()] == [("Fares",)]


def test_an_endless_path_is_refused():
    with pytest.raises(InputError, match="32 topics"):
        reader(["a"] * 33)
