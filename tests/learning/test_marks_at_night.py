"""A mark stays with its form from night to night, and learning is never a change."""

import pytest
from sqlalchemy import select

from formscout.web.marking import mark
from storage.reviews import get_review
from storage.schema import reviews
from tests.changes.nights import Nights, box, page

SITE = "http://valley.test/"


def plain_form(action, button, day="day"):
    fields = f'From <input name="from"> To <input name="to"> Date <input name="{day}">'
    return f'<form action="{action}">{fields}<button>{button}</button></form>'


def doubtful(day="day"):
    return plain_form("/fare", "Calculate", day)


def watching(database, body, title="Valley"):
    nights = Nights(database, {SITE: page(body, title)}, [SITE])
    nights.night()
    return nights


def mark_form(nights, path, is_right):
    with nights.database.read() as connection:
        number = next(row.id for row in connection.execute(select(reviews)) if row.signature["path"] == path)
    mark(nights.database, get_review(nights.database, number), is_right)


def standing(nights):
    return {one.signature["path"]: "wrong" if one.rejected else one.status for one in nights.results()}


@pytest.mark.parametrize("beside", ["", box("/buses", origin="start")])
def test_a_form_marked_right_stays_a_result_when_a_field_is_renamed(sqlite, beside):
    nights = watching(sqlite, doubtful())
    assert standing(nights) == {}
    mark_form(nights, "/fare", True)
    nights.web[SITE] = page(doubtful() + beside, "Valley")
    assert all(code == "found" for code, *_ in nights.night() + nights.night())
    nights.web[SITE] = page(doubtful("when") + beside, "Valley")
    assert [code for code, *_ in nights.night() + nights.night() + nights.night()] == ["form_changed"]
    assert standing(nights) == {"/fare": "live"} | ({"/buses": "live"} if beside else {})
    assert nights.rows()[SITE].verdict == "found"


@pytest.mark.parametrize("button", ["Search ledger", "Calculate"])
def test_a_wrong_mark_does_not_pass_to_a_form_with_the_same_fields(sqlite, topic, button):
    nights = watching(sqlite, plain_form("/fare", button, "when"))
    mark_form(nights, "/fare", False)
    topic("learn", "ticketing", "--from-reviews")
    nights.web[SITE] = page(plain_form("/fare", button, "when") + box("/buses"), "Valley")
    assert [code for code, *_ in nights.night() + nights.night()] == ["found"]
    assert standing(nights).get("/fare", "wrong") == "wrong"
    assert standing(nights)["/buses"] == "live"


def test_a_wrong_mark_outlasts_a_renamed_field(sqlite):
    nights = watching(sqlite, plain_form("/fare", "Search ledger"))
    mark_form(nights, "/fare", False)
    nights.web[SITE] = page(plain_form("/fare", "Search ledger", "when"), "Valley")
    assert nights.night() + nights.night() == []
    assert standing(nights) == {"/fare": "wrong"}


def test_learning_that_prefers_the_other_form_of_a_page_is_no_change(sqlite, topic):
    ledger, sorties = plain_form("/plan", "Search ledger"), doubtful("when")
    others = {f"http://{name}.test/": page(body, "Valley") for name, body in (("a", ledger), ("b", sorties))}
    both = page(ledger.replace("/plan", "/own") + sorties, "Valley")
    nights = Nights(sqlite, {SITE: both, **others}, [SITE, *others])
    nights.night()
    before = nights.results()
    mark_form(nights, "/plan", False)
    mark_form(nights, "/fare", True)
    topic("learn", "ticketing", "--from-reviews")
    assert nights.night() + nights.night() + nights.night() == []
    assert {one.id: one.signature["path"] for one in before}.items() <= {
        one.id: one.signature["path"] for one in nights.results() if one.status == "live" or one.rejected
    }.items()
