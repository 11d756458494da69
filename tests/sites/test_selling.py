"""How each row sells, after real nights: its filters, totals, corrections and exports."""

import csv
import shlex

import openpyxl
import pytest
from sqlalchemy import text, update

from crawler.monitor.doubts import Check
from crawler.runs.summary import summary_lines
from recognition.errors import InputError
from storage.schema import runs
from storage.sites.whole import get_site
from tests.changes.nights import Nights, box, offer, page

SHEET = ["Alder,a.test,North", "Birch,b.test,North", "Cedar,c.test,North", "Dune,d.test,=a=b", "Elm,e.test,=a=b"]
HEADER = 'Operator,Website,"Re=""gion"""'
REGION = 'Re="gion"'


@pytest.fixture
def nights(database, give):
    """Alder has its own form, Birch and Cedar a vendor that cannot be read, Dune nothing, and Elm is down."""
    give("s.csv", *SHEET, "Fir,b.test,North", header=HEADER)
    through_vendor = page(offer("https://fareharbor.com/embeds/book/lines/", "Buy bus tickets"))
    web = {"https://a.test/": page(box()), "https://d.test/": page(), "https://e.test/": 500, "http://e.test/": 500}
    nights = Nights(database, web | {"https://b.test/": through_vendor, "https://c.test/": through_vendor}, [])
    nights.night()
    return nights


def selling(rows, *words):
    return {row["name"]: row["sells"] for row in rows(*words)}


def test_the_answer_leads_the_table_the_summary_and_the_views(nights, rows, run, database):
    answers = {"Alder": "web", "Birch": "vendor", "Cedar": "vendor", "Dune": "none", "Elm": "unknown", "Fir": "vendor"}
    assert selling(rows) == answers
    assert run("sites").out.splitlines()[2].split()[:3] == ["Birch", "vendor", "FareHarbor"]
    assert "Selling online: 4 of 6 sites (1 web, 3 vendor, 1 none, 1 unknown)." in summary_lines(nights.report)
    with database.read() as connection:
        query = "SELECT name FROM site_verdicts JOIN site_channels ON site_id = id WHERE vendor_name = 'FareHarbor'"
        assert sorted(connection.scalars(text(query))) == ["Birch", "Cedar", "Fir"]


def test_rows_are_chosen_by_how_they_sell_by_vendor_and_by_any_column(nights, rows, run):
    assert list(selling(rows, "--sells", "web,NONE")) == ["Alder", "Dune"]
    for vendor in ("https://www.fareharbor.com/x", "FAREHARBOR", "harb"):
        assert list(selling(rows, "--vendor", vendor)) == ["Birch", "Cedar", "Fir"]
    assert list(selling(rows, "--where", "operator=Elm", "--where", "Operator=Fir")) == ["Elm", "Fir"]
    assert rows("--check") == [row for row in rows() if row["check"]]
    for words in (["--where", "Town=x"], ["--where", "x"], ["--by", "Town"], ["--sells", "post"]):
        with pytest.raises(InputError):
            run("sites", *words)


def test_each_total_leads_to_its_rows(nights, rows, run):
    for by in ("sells", "vendor", "verdict", REGION):
        groups = rows("--by", by)
        assert groups
        for group in groups:
            [(name, value)] = group["filter"].items()
            assert len(rows(f"--{name}", value)) == group["sites"]
    assert [(row["value"], row["sites"], row["vendor"]) for row in rows("--by", REGION)] == [
        ("North", 4, 3),
        ("=a=b", 2, 0),
    ]
    assert list(selling(rows, *shlex.split(run("sites", "--by", REGION).out.splitlines()[-1])[-2:])) == ["Dune", "Elm"]


def test_a_correction_is_of_one_row_and_holds_until_it_is_undone(nights, rows, run, give):
    before = selling(rows)
    with pytest.raises(InputError, match=r"several rows.*Birch.*Fir"):
        run("correct", "b.test", "--sells", "phone")
    run("correct", "birch", "--sells", "app")
    assert "Birch: app → phone" in run("correct", "Birch", "--sells", "phone", "--note", "Rang them").err
    run("correct", "网址：WWW.D.test/", "--sells", "counter")
    assert nights.night() == []
    give("s.csv", "Fir,b.test,South", *SHEET, header=HEADER)
    assert selling(rows) == before | {"Birch": "phone", "Dune": "counter"}
    assert [list(row["correction"].items())[:2] for row in rows("--corrected")] == [
        [("sells", "phone"), ("note", "Rang them")],
        [("sells", "counter"), ("note", "")],
    ]
    assert list(selling(rows, "--vendor", "fareharbor.com")) == ["Fir", "Cedar"]
    for row in rows("--corrected"):
        run("correct", row["id"], "--undo")
    assert selling(rows) == before
    assert "no correction" in run("correct", "Dune", "--undo").err
    for words in (["z.test", "--undo"], ["Dune"], ["Dune", "--sells", "post"], ["Dune", "--sells", "web", "--undo"]):
        with pytest.raises(InputError):
            run("correct", *words)


def test_a_correction_follows_its_row_through_edits_and_no_other_inherits_it(nights, rows, run, give):
    for name in ("Alder", "Birch", "Dune"):
        run("correct", name, "--sells", "app")
    give("s.csv", "Alder Lines,a.test,", "Fir,b.test,", "Dune,www.d.test/en/,", header=HEADER)
    assert selling(rows) == {"Alder Lines": "app", "Fir": "vendor", "Dune": "app"}
    run("correct", "Alder Lines", "--undo")
    assert selling(rows)["Alder Lines"] == "web"


def test_a_corrected_row_asks_for_a_check_when_its_site_changes(nights, rows, run):
    run("correct", "Dune", "--sells", "phone")
    nights.web["https://d.test/"] = 500
    nights.night()
    assert [row["check"] for row in rows("Dune")] == [None]
    nights.web["https://d.test/"] = page(box())
    nights.night()
    assert [(row["sells"], row["check"]) for row in rows("Dune")] == [("phone", Check.CHANGED_SINCE_CORRECTION)]
    run("correct", "Dune", "--sells", "phone")
    assert [row["check"] for row in rows("Dune")] == [None]


def test_one_row_whole_has_what_was_read_what_failed_and_its_events(nights, rows, database):
    alder, birch, _, _, elm, _ = (get_site(database, row["id"]) for row in rows())
    assert alder["read"][0]["url"] == "https://a.test/"
    assert [(visit["url"], visit["outcome"]) for visit in elm["failed"]] == [("http://e.test/", "http_500")]
    assert [(event["kind"], event["names"]) for event in alder["history"]] == [("new", ["Alder"])]
    assert not any("a.test" in visit["url"] for visit in birch["read"] + birch["failed"])
    assert get_site(database, 10**12) is None


def test_the_workbook_has_words_and_totals_and_comes_back_as_the_sheet(nights, rows, run, tmp_path):
    run("correct", "Dune", "--sells", "phone", "--note", "=Rang them")
    books = {}
    for language in ("en", "zh"):
        run("sites", "--export", f"{language}.xlsx", "--language", language)
        books[language] = [list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / f"{language}.xlsx")]
    (header, _, birch, _, dune, *_), (_, everything, *totals) = books["en"]
    assert header[3:7] == ("seed", "sells", "sells_in_words", "sells_vendor")
    assert (birch[4], birch[6], birch[7]) == ("vendor", "FareHarbor", "Buy bus tickets")
    assert dune[header.index("correction")].endswith(" =Rang them")
    assert not books["zh"][0][2][header.index("verdict_in_words")].isascii()
    assert everything[2:] == (6, 1, 3, 1, 1)
    assert {("Vendor", "FareHarbor", 3), (REGION, "North", 4)} <= {row[:3] for row in totals}

    before = [(row["columns"], row["sells"]) for row in rows()]
    run("seeds", "add", "zh.xlsx")
    assert [(row["columns"], row["sells"]) for row in rows()] == before


def test_a_column_of_the_users_with_a_name_of_ours_is_kept(database, give, rows, run):
    give("old.csv", "a.test,yes,https://a.test/,found,,", header="Website,check,seed,verdict,reason,evidence")
    run("sites", "--export", "new.csv")
    run("seeds", "add", "new.csv")
    assert [row["columns"] for row in rows()] == [{"Website": "a.test", "check": "yes"}]


def test_a_change_of_selling_is_listed_and_exported_without_a_result(nights, run, tmp_path):
    nights.web["https://d.test/"] = nights.web["https://b.test/"]
    nights.night()
    assert "Dune" in run("changes").out
    run("changes", "--export", "c.csv")
    [change] = csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines())
    assert (change["code"], change["result_id"], change["names"]) == ("sells_changed", "", '["Dune"]')


def test_a_night_that_left_work_undone_does_not_look_quiet(nights, run, database):
    nights.night()
    assert "No changes in the last run" in run("changes").err
    nights.night(killed_after=1)
    assert "was killed" in run("changes", "--format", "jsonl").err
    for reason, words in {"our_outage": "own network: all {alike}", "max_time": "out of time", "x": "Scrapy"}.items():
        with database.write() as connection:
            connection.execute(update(runs).values(ended_at=nights.now, reason=reason, error="all {alike}"))
        assert words in run("changes").err
