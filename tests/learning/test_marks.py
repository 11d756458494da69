from dataclasses import replace
from itertools import count

import pytest

from formscout import recognise
from formscout.teaching.marks import unlearn
from recognition.learning.example_pages import ExamplePage
from recognition.learning.reviewing import correct
from recognition.topics.folder import load_topic
from storage import reviews
from storage.reviews import get_review, review_progress
from tests.learning.lessons import TRADES, journey
from tests.querying.rows import add_result
from tests.recognition.pages import page, written


@pytest.fixture
def keep(sqlite):
    """Keep a page as a crawl does, with a result if it matches, and mark it. Returns the review's id."""
    numbers = count(1)

    def keep_page(html, mark=None):
        number, form = next(numbers), recognise(html).best
        host, html = f"site{number}.test", html if isinstance(html, str) else html.decode()
        result_id = add_result(sqlite, f"https://{host}/") if form.score >= 0.5 else None
        doubt = reviews.Doubt(
            host, form.fingerprint, f"https://{host}/", "A page", form.score, 0.5, html, form.signature
        )
        with sqlite.write() as connection:
            reviews.keep_doubt(connection, "ticketing", doubt, result_id)
        if mark is not None:
            reviews.set_mark(sqlite, number, mark)
        return number

    return keep_page


def learn(topic, *more):
    return topic("learn", "ticketing", "--from-reviews", *more)


def held_out_matches():
    return {row["file"] for row in written("held_out") if recognise(row["data"]).match}


def test_marks_correct_a_built_in_topic_in_a_folder_that_follows_upgrades(topic, keep, home):
    for number in range(10):
        keep(journey(number, "Search ledger" if number % 2 else "Next sorties"), mark=not number % 2)
    assert recognise(journey(11, "Search ledger")).match
    assert "Nothing was saved" in learn(topic, "--dry-run")
    assert not (home / "topics").exists()

    said = learn(topic)
    assert "After:  F1 1.00, 10 of 10 marked pages" in said
    assert "Before: F1 1.00" not in said
    assert [recognise(journey(11, button)).match for button in ("Search ledger", "Next sorties")] == [False, True]
    assert recognise(page(f"<h1>Bus tickets</h1>{journey(11, 'Search buses')}")).match
    assert learn(topic).partition("After")[2].splitlines()[:2] == said.partition("After")[2].splitlines()[:2]
    assert {file.name for file in home.glob("topics/ticketing/*")} == {"topic.toml", "corrections.json", "marks.json"}
    assert load_topic("ticketing", home / "topics").seeds_file == load_topic("ticketing").seeds_file


@pytest.mark.parametrize("place", [7, 19])
def test_one_wrong_mark_on_a_clear_result_costs_no_other(topic, keep, place):
    rows = [row for row in written("tuning") if row["label"] == "ticket" and row["encoding"] == "utf-8"]
    pages = [row["data"] for row in rows if recognise(row["data"]).match][:24]
    before = held_out_matches()
    for number, html in enumerate(pages):
        keep(html, mark=False if number == place else None)
    said = learn(topic)
    assert "would no longer match: 0 of 23" in said
    assert held_out_matches() == before
    assert f"other kind: https://site{place + 1}.test/" in said  # it is one of the topic's own examples


def test_what_would_change_is_named(topic, keep):
    for number in range(4):
        keep(journey(number, "Search ledger"), mark=False)
    twin = keep(journey(5, "Search ledger", TRADES[0]))
    assert f"https://site{twin}.test/" in learn(topic, "--dry-run").partition("would no longer match: 1 of 1")[2]


def test_undoing_marks_undoes_what_they_taught_down_to_the_last(topic, keep, sqlite, home):
    html = journey(11, "Search ledger")
    untaught = recognise(html).score
    first = keep(journey(0, "Search ledger"), mark=False)
    learn(topic)
    taught_once = recognise(html).score
    second = keep(journey(1, "Search ledger"), mark=False)
    learn(topic)
    assert recognise(html).score < taught_once < untaught
    assert get_review(sqlite, first)["score"] == pytest.approx(recognise(journey(0, "Search ledger")).score, abs=0.01)

    unlearn(sqlite, "ticketing", second, None)
    reviews.set_mark(sqlite, second, None)
    assert recognise(html).score == pytest.approx(taught_once, abs=0.2)
    reviews.set_mark(sqlite, first, None)
    assert "goes back to what it was" in learn(topic)
    assert recognise(html).score == untaught
    assert not (home / "topics/ticketing").exists()


def test_a_result_whose_page_was_not_kept_teaches_too(topic, sqlite):
    html = journey(0, "Go", "Ledger entries")
    verdict = recognise(html)
    add_result(sqlite, "https://a.test/", title="Ledger entries", fields=verdict.best.fields)
    reviews.reject_result(sqlite, 1)
    learn(topic)
    assert recognise(html).score < verdict.score - 0.1


def test_a_clear_match_is_kept_but_waits_for_no_mark(keep, sqlite):
    keep(journey(0, "Search buses", "Bus tickets"))
    keep(journey(1, "Search ledger"))
    assert (len(list(reviews.kept_forms(sqlite, "ticketing"))), review_progress(sqlite).waiting) == (2, 1)


def test_marks_that_cannot_be_learned_are_named_and_cost_the_others_nothing(topic, keep):
    easy = [journey(number, "Search ledger") for number in range(4)]
    for html in easy:
        keep(html, mark=False)
    learn(topic)
    twins = [page(f"<h1>Bus tickets</h1>{journey(number, 'Search buses')}") for number in range(3)]
    contradicted = [keep(html, mark=mark) for html in twins for mark in (False, True, True)][::3]
    said = learn(topic).partition("Set aside")[2].splitlines()[0]
    assert all(f"https://site{number}.test/" in said for number in contradicted)
    assert [recognise(html).match for html in easy + twins] == [False] * 4 + [True] * 3


def test_a_correction_is_worse_if_the_topic_in_use_has_more_marks_right():
    beyond_fitting = {"button=faint": 20_000.0}
    in_use = replace(load_topic("ticketing").changed_by(beyond_fitting), corrections=beyond_fitting)
    marks = [ExamplePage("", [{"button=faint": 0.001}], 0), ExamplePage("", [{}], None)]
    assert correct(in_use, marks, []).is_worse
    assert not correct(load_topic("ticketing"), marks, []).is_worse
