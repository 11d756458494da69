import pytest

import formscout
from recognition.topics.folder import BUILT_IN
from tests.recognition.pages import misnamed, written

# What the recogniser is known not to read.
MISSED = {
    "zh-station-dest-only.html": "one field and nothing else",
    "radio-city-lists.html": "the origin is a group of radio buttons",
    "hobby-br-after.html": "plain text after some of the fields is their label",
    "j-web-comp.html": "components whose fields are in a shadow tree",
    "tailwind-coach.html": "names the hidden list rather than the button that shows it",
}


def case(row):
    marks = [pytest.mark.xfail(reason=MISSED[row["file"]], strict=True)] if row["file"] in MISSED else []
    return pytest.param(row, id=row["file"], marks=marks)


@pytest.mark.parametrize("row", [case(row) for row in written("tuning")])
def test_a_tuning_page_gets_its_verdict_and_fields(row):
    verdict = formscout.recognise(row["data"])
    assert verdict.match == (row["label"] == "ticket")
    assert misnamed(row, verdict) == []


def test_the_held_out_pages_as_a_whole():
    pairs = [(formscout.recognise(row["data"]).match, row["label"] == "ticket") for row in written("held_out")]
    assert 2 * sum(found and wanted for found, wanted in pairs) / sum(map(sum, pairs)) >= 0.95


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


def test_hotels_finds_the_hotel_pages_and_few_ticket_pages():
    found = {row["file"]: row for row in written("tuning") if formscout.recognise(row["data"], "hotels").match}
    assert found.keys() >= {"jiudian.html", "hotel-arrival.html", "albergo.html"}
    assert sum(row["label"] == "ticket" for row in found.values()) <= 6  # some have a tab for hotels too
