"""Events with their seeds, a result's offers, and a run's failed addresses."""

from datetime import timedelta

import feedparser
import pytest
from sqlalchemy import insert

from storage.schema import events, failures, now, offers, seeds
from storage.seeds import remove_seeds
from storage.site_tables import row_seeds, site_rows
from tests.querying.rows import add_event, add_result, add_run, day
from tests.web.documents import document, main_text, texts

pytestmark = pytest.mark.usefixtures("database")
FORM = "https://vendor.test/buy"


def add_offer(database, result_id, seed, **values):
    row = {"topic": "ticketing", "seed": seed, "result_id": result_id, "url": FORM, "page": seed, "route": []}
    row |= {"relation": "frame", "vendor": "vendor.test", "status": "live", "first_seen": day(1), "last_seen": day(1)}
    with database.write() as connection:
        told = {"name": str(row["result_id"]), "approach": [], "quote": "Tickets", "chance": 1, "is_told": True}
        connection.execute(insert(offers), row | told | values)
        connection.execute(insert(seeds), {"topic": "ticketing", "url": seed, "origin": "user", "added_at": day(1)})


def test_an_event_is_told_from_its_code_with_its_seeds(empty_site, database):
    differences = [
        {"trait": "field", "role": "return_date", "old": None, "new": "返程; action: {a} → b"},
        {"trait": "method", "old": "get", "new": "post"},
    ]
    number, stations = add_result(database, FORM), [f"https://s{n}.test/" for n in range(5)]
    facts = {"differences": differences}
    add_event(database, number, "changed", day(2), code="form_changed", facts=facts, seeds=stations[:2])
    add_event(database, number, "gone", day(3), code="page_removed", facts={"cause": "http_404"}, seeds=stations)
    english = main_text(empty_site.get("/changes"))
    assert "Return date added: 返程; action: {a} → b; Method: get → post Concerns s0.test · s1.test" in english
    changed = "新增返程日期：返程; action: {a} → b；提交方法：get → post"
    for path in ("/changes", "/results/1"):
        chinese = main_text(empty_site.get(f"{path}?lang=zh"))
        assert f"{changed} 涉及 s0.test · s1.test" in chinese
        assert "页面返回 404 涉及 5 个种子" in chinese
    change = empty_site.get("/api/changes").json()["items"][1]
    assert (change["code"], change["facts"], change["seeds"]) == ("form_changed", facts, stations[:2])
    entry = feedparser.parse(empty_site.get("/changes.atom?lang=zh").content).entries[1]
    assert entry.summary.endswith(f"{changed} – 涉及 https://s0.test/, https://s1.test/")


def test_the_changes_page_names_its_period(empty_site, database):
    def period():
        reply = empty_site.get("/changes")
        return texts(reply, "//nav[@aria-label='Period']/a[@aria-current]")[0], texts(
            reply, "//p[@class='quiet period']"
        )

    assert period() == ("Last run", [])
    add_run(database, day(1))
    assert period()[0] == "Last run"
    add_run(database, day(2), "nightly")
    add_run(database, day(3))
    label, (sentence,) = period()
    assert label == "Since last nightly"
    assert f"{day(2).astimezone():%Y-%m-%d %H:%M}" in sentence


def test_a_result_lists_the_seeds_that_offer_it(empty_site, database):
    number = add_result(database, FORM)
    add_offer(database, number, "https://a.test/", status="gone")
    add_offer(database, number, "https://b.test/", relation="link", page="https://b.test/tickets")
    add_offer(database, number, "https://removed.test/")
    with database.write() as connection:
        remove_seeds(connection, "ticketing", [("https://removed.test/", "removed.test")])
    assert texts(empty_site.get("/results/1"), "//*[@id='offers']//li") == [
        "b.test By a link on its page · b.test/tickets · Vendor: vendor.test",
        "a.test No longer offered In a frame on its page · a.test · Vendor: vendor.test",
    ]
    facts = {"relation": "frame", "form_url": FORM}
    add_event(database, number, "gone", day(2), code="offer_removed", facts=facts, seeds=["https://a.test/"])
    reply = empty_site.get("/results/1")
    assert texts(reply, "//*[@id='history']//*[contains(@class, 'badge')]") == ["No longer offered"]
    assert (texts(reply, "//*[@id='offers']/h2"), texts(reply, "//*[@id='affected']/*")) == (
        ["Offered by 1 site"],
        ["b.test"],
    )
    listed = empty_site.get("/api/results/1").json()["offers"]
    assert [(offer["relation"], offer["status"]) for offer in listed] == [("link", "live"), ("frame", "gone")]


def test_a_runs_page_lists_its_failed_addresses(empty_site, database):
    run = add_run(database, day(1), outcomes={"dns": 1, "http_503": 1})
    failed = {"a.test": "dns", "b.test": "http_503"}
    rows = [{"run_id": run, "url": f"https://{site}/", "site": site, "cause": cause} for site, cause in failed.items()]
    with database.write() as connection:
        connection.execute(insert(failures), rows)
    assert "/runs/1#failed" in document(empty_site.get("/runs")).xpath("//@href")
    first = empty_site.get("/runs/1?limit=1")
    second = empty_site.get(document(first).xpath("//a[@rel='next']/@href")[0])
    cells = [texts(reply, "//*[@id='failed']//td") for reply in (first, second)]
    assert cells == [["a.test", "Name not found (DNS)"], ["b.test", "HTTP 503"]]
    assert {row["site"]: row["cause"] for row in empty_site.get("/api/runs/1/failures").json()["items"]} == failed
    by_cause = empty_site.get(document(first).xpath("//a[@class='cause'][contains(., '503')]/@href")[0])
    assert texts(by_cause, "//*[@id='failed']//td") == ["b.test", "HTTP 503"]
    assert empty_site.get("/api/runs/2/failures").status_code == 404


def test_a_vendors_form_is_found_and_shown_by_its_stations_name(empty_site, database):
    number = add_result(database, FORM)
    for row_id, name in enumerate(("兰溪汽车站", "清江汽车站"), 1):
        seed = f"https://s{row_id}.test/"
        add_offer(database, number, seed)
        row = {"id": row_id, "topic": "ticketing", "origin": "user", "place": 1, "verdict": "found", "stale": False}
        row |= {"search_text": name, "name": name, "seeds": [seed], "cells": {}}
        with database.write() as connection:
            connection.execute(insert(site_rows), row)
            connection.execute(insert(row_seeds), {"row_id": row_id, "seed": seed, "topic": "ticketing"})
    assert texts(empty_site.get("/results?q=蘭溪"), "//p[@class='line quiet']") == [
        "Offered by 兰溪汽车站 · 清江汽车站"
    ]
    assert texts(empty_site.get("/results/1"), "//*[@id='offers']//li/p[1]")[1] == "清江汽车站"


def test_a_change_in_selling_leads_to_its_row_and_a_killed_night_is_no_quiet_one(empty_site, database):
    run = add_run(database, day(1), "nightly", ended_at=None, reason=None)
    event = {"topic": "ticketing", "site": "a.test", "run_id": run, "kind": "changed", "at": day(2), "url": FORM}
    event |= {"code": "sells_changed", "facts": {"from": "phone", "to": "web"}, "seeds": ["https://a.test/"]}
    with database.write() as connection:
        connection.execute(insert(events), event)
    reply = empty_site.get("/changes?since=2026-01-01")
    assert "Run 1 did not finish: Killed." in main_text(reply)
    assert "sells: Telephone → Own site" in main_text(reply)
    assert document(reply).xpath("//a[@data-row]/@href")[0].startswith("/sites?q=https")
    assert "售票方式：电话 → 自有网站" in empty_site.get("/changes.atom?lang=zh").text
    assert "sells_changed" in empty_site.get("/changes/export.csv?since=2026-01-01").text


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ({"reason": "failed", "error": "disk full"}, "Run 1 did not finish: Failed."),
        ({"reason": "max_pages"}, "Run 1 did not finish: Page limit reached."),
        ({"reason": "our_outage"}, "No answer was changed."),
        ({"reason": None, "ended_at": None, "alive_at": now() + timedelta(days=1)}, "Run 1 has not ended yet."),
    ],
)
def test_a_night_that_left_work_undone_is_told_with_the_changes(empty_site, database, ending, said):
    add_run(database, day(1), "nightly", **ending)
    for path in ("/changes", "/report.html"):
        assert said in main_text(empty_site.get(path))
