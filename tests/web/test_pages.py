import csv
import gc
import io
import json
import random
import time

import feedparser
import pytest
from sqlalchemy import insert

from benchmarks.made_up_results import made_up_result
from storage.schema import results
from tests.querying.rows import add_event, add_result, day
from tests.web.documents import document, main_text, texts, titles

pytestmark = pytest.mark.usefixtures("database")


def test_search_and_facets(site):
    assert titles(site.get("/results")) == ["北京长途汽车票", "Züge ab ZÜRICH", "Alpine flights"]
    assert titles(site.get("/results?q=北京")) == ["北京长途汽车票"]
    assert titles(site.get("/results?status=gone&min_score=&site=")) == ["Island ferries"]
    reply = site.get("/results?language=en&language=de&mode=air")
    assert titles(reply) == ["Alpine flights"]
    assert sorted(texts(reply, "//label[input/@name='mode']")) == ["Air 1", "Rail 1"]


def test_paging_keeps_the_filters(site):
    first = site.get("/results?site=alpen.test&sort=title&limit=1")
    second = site.get(document(first).xpath("//a[@rel='next']/@href")[0])
    assert titles(first) + titles(second) == ["Alpine flights", "Züge ab ZÜRICH"]
    assert not document(second).xpath("//a[@rel='next']")
    assert titles(site.get(document(second).xpath("//a[@rel='prev']/@href")[0])) == ["Alpine flights"]


def test_an_export_holds_every_selected_row_and_no_formula(site, database):
    add_result(database, "https://b.test/", "=1+1", mode="bus")
    as_xlsx, as_csv, as_jsonl = document(site.get("/results?mode=bus&limit=1")).xpath("//a[@download]/@href")
    rows = csv.DictReader(io.StringIO(site.get(as_csv).content.decode("utf-8-sig")))
    assert [row["title"] for row in rows] == ["北京长途汽车票", "'=1+1"]
    assert [json.loads(line)["id"] for line in site.get(as_jsonl).text.splitlines()] == [1, 6]
    sheet = pytest.importorskip("openpyxl").load_workbook(io.BytesIO(site.get(as_xlsx).content)).active
    assert (sheet["D3"].value, sheet["D3"].data_type) == ("=1+1", "s")


def test_a_result_is_shown_whole(site):
    reply = site.get("/results/1")
    for part in ("origin is 出发地", "//input[3]", "Date added: 乘车日期", "网上购票", "5 nodes"):
        assert part in main_text(reply)


def test_a_run_has_its_plot_and_its_failures(site):
    reply = site.get("/runs/1")
    assert texts(reply, "//*[@class='cause']") == ["HTTP 503 4", "Name not found (DNS) 1"]
    curve = "M0 100H7.50V66.67H25.00V33.33H55.00V0.00H100.00V0.00"  # finds at 3, 10 and 22 of 40 fetches
    assert document(reply).xpath("//*[@class='curve']/@d") == [curve]


def test_changes_start_at_the_last_night(site):
    assert titles(site.get("/changes")) == ["Island ferries", "Alpine flights", "北京长途汽车票"]
    assert titles(site.get("/changes?kind=gone")) == ["Island ferries"]


def test_the_feed_is_xml_whatever_a_title_holds_and_its_ids_last(site, database):
    def entries(part):
        feed = feedparser.parse(site.get("/changes.atom").content)
        assert (feed.version, feed.bozo) == ("atom10", False)
        return [entry[part] for entry in feed.entries]

    before = entries("id")
    add_event(database, add_result(database, "https://a.test/", "<b>A\x08&]]>\uffff"), "new", day(4))
    assert entries("title")[0] == "New: <b>A &]]>"
    assert entries("id")[1:] == before
    assert len(set(before)) == 6
    assert entries("updated_parsed")[0][:4] == (2026, 3, 4, 12)
    assert "<b>A" in main_text(site.get(entries("link")[0]))


def test_an_empty_list_leads_to_adding_sites(empty_site):
    for path in ("/results", "/runs", "/sites"):
        assert document(empty_site.get(path)).xpath("//main//a/@href") == ["/sheets"]


def test_a_bad_date_keeps_what_was_typed(site):
    page = document(site.get("/results?q=alp&mode=rail&site=alpen.test&since=soon&sort=title"), 400)
    typed = {"q": "alp", "mode": "rail", "site": "alpen.test", "since": "soon", "sort": "title"}
    assert typed.items() <= dict(page.forms[0].form_values()).items()
    assert "soon" in page.xpath("string(//*[@role='alert'])")


def test_the_lowest_score_keeps_a_row_that_shows_it(empty_site, database):
    add_result(database, "https://a.test/", score=0.896)
    assert texts(empty_site.get("/results?min_score=0.9"), "//*[@class='score']") == ["0.90"]


def test_matches_that_are_gone_are_a_link_away(site):
    (listed,) = document(site.get("/results?q=ferries")).xpath("//a[. = 'Show 1 gone result']/@href")
    assert titles(site.get(listed)) == ["Island ferries"]
    (of_site,) = document(site.get("/results/4")).xpath("//a[. = 'ferry.test']/@href")
    assert titles(site.get(of_site)) == ["Island ferries"]
    assert "No result fits" in main_text(site.get("/results?q=zeppelins"))


def test_mistakes_are_explained(site):
    for path, word in {
        "/results?since=soon": "soon",
        "/results?limit=9999": "limit",
        "/results?after=x": "after",
    }.items():
        assert word in main_text(site.get(path), 400)
    for path in ("/results/5", f"/results/{10**30}", "/runs/9", "/export.exe", "/nowhere"):
        assert "nothing at this address" in main_text(site.get(path), 404)


def test_head_is_answered_as_get(site):
    reply = site.head("/changes.atom")
    assert (reply.status_code, reply.headers["content-type"], reply.content) == (200, "application/atom+xml", b"")


def test_a_cancelled_download_lets_go_of_the_database(empty_site, database):
    rows = [made_up_result(number, random.Random(number), day(1)) | {"title": "x" * 9000} for number in range(3000)]
    with database.write() as connection:
        connection.execute(insert(results), rows)
    gc.disable()  # which would let go of it some time
    try:
        with empty_site.stream("GET", "/export.csv") as reply:
            next(reply.iter_bytes())
        assert any(database.engine.pool.checkedout() == 0 or time.sleep(0.05) for _ in range(200))
    finally:
        gc.enable()


def test_a_bookmark_of_results_on_the_first_page_still_leads_to_them(site):
    assert titles(site.get("/?mode=rail", follow_redirects=True)) == ["Züge ab ZÜRICH"]
