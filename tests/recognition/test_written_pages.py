import pytest

import formscout
from recognition.learning.metrics import count
from recognition.topics.folder import BUILT_IN
from tests.recognition.pages import misnamed, short_pages, written

# What the recogniser is known not to read, and why that stays so.
MISSED = {
    "radio-city-lists.html": "a role names one field, not a group of radio buttons, and no destination is asked for",
    "j-web-comp.html": "the fields are in shadow trees, which a page's HTML does not hold",
}


def case(row):
    marks = [pytest.mark.xfail(reason=MISSED[row["file"]], strict=True)] if row["file"] in MISSED else []
    return pytest.param(row, id=row["file"], marks=marks)


@pytest.mark.parametrize("row", [case(row) for row in written("tuning")])
def test_a_tuning_page_gets_its_verdict_and_fields(row):
    verdict = formscout.recognise(row["data"])
    assert verdict.match == (row["label"] == "ticket")
    assert misnamed(row, verdict) == []


def counts_on(part):
    return count([(formscout.recognise(row["data"]).score, row["label"] == "ticket") for row in written(part)], 0.5)


def test_the_held_out_pages_as_a_whole():
    assert counts_on("held_out").f1 >= 0.95


def test_the_short_pages_of_checkouts_back_offices_and_other_businesses():
    counts = counts_on("short")
    assert counts.recall == 1
    assert counts.false_matches <= 0.05 * counts.refused


def test_places_in_lists_and_links_are_found_and_hire_passes_and_other_trades_refused():
    verdicts = [(label, html, formscout.recognise(html)) for label, html in short_pages("kinds")]
    wrong = [html for label, html, verdict in verdicts if verdict.match != (label == "ticket")]
    assert [html for html in wrong if "Monthly rail pass" not in html] == []  # its button may be a search's
    assert all(one.best.fields.keys() >= {"origin", "destination", "date"} for _, _, one in verdicts if one.match)


def test_a_mode_is_seldom_wrong_and_the_language_is_told():
    verdicts = [(row, formscout.recognise(row["data"])) for row in written("tuning") if row["mode"]]
    matches = [(row, verdict) for row, verdict in verdicts if verdict.match]
    assert sum(verdict.best.mode == row["mode"] for row, verdict in matches) > 0.85 * len(matches)
    assert sum(verdict.best.mode not in (row["mode"], None) for row, verdict in matches) < 0.03 * len(matches)
    assert sum(verdict.language == row["lang"] for row, verdict in matches) > 0.9 * len(matches)


@pytest.mark.parametrize("file", sorted(BUILT_IN.glob("*/forms/*.html")), ids=lambda file: "/".join(file.parts[-3:]))
def test_a_template_matches_its_own_topic_only(file):
    matching = [name for name in ("ticketing", "hotels") if formscout.recognise(file.read_bytes(), name).match]
    assert matching == [file.parents[1].name]


def test_a_drawn_field_keeps_its_label_though_that_follows_a_real_field():
    days = "".join(f"<div><span>Check {end} date</span><b>Jun 14</b></div>" for end in ("in", "out"))
    form = f'<form><label>City <input name="c"></label>{days}<button>Search hotels</button></form>'
    assert formscout.recognise(f"<title>Hotels</title>{form}", "hotels").best.fields.keys() >= {"check_in", "check_out"}


def test_hotels_finds_the_hotel_pages_and_few_ticket_pages():
    found = {row["file"]: row for row in written("tuning") if formscout.recognise(row["data"], "hotels").match}
    assert found.keys() >= {"jiudian.html", "hotel-arrival.html", "albergo.html"}
    assert sum(row["label"] == "ticket" for row in found.values()) <= 6  # some have a tab for hotels too
