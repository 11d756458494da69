"""The main paths, in real Chromium."""

from pathlib import Path

import pytest

from storage.crawl.runs import add_counts
from storage.schema import now
from tests.querying.rows import add_result, add_run
from tests.web.made_pages import TICKETS, add_doubt, add_notices

expect = pytest.importorskip("playwright.sync_api").expect
PAGES = "/ /results /check /sites /results/1 /results/6 /changes"
PAGES += " /runs /runs/1 /digest /interests /review /review/marked /try /api"


def press(tab, key):
    """A key that leads to another page."""
    with tab.expect_navigation():
        tab.keyboard.press(key)


def test_search_and_open_by_keyboard(site, tab):
    tab.goto("/results")
    tab.keyboard.press("/")
    tab.keyboard.insert_text("北京")
    press(tab, "Enter")
    expect(tab.get_by_role("status")).to_contain_text("1 result")
    tab.keyboard.press("j")
    press(tab, "Enter")
    expect(tab.locator("h1")).to_contain_text("北京长途汽车票")
    tab.get_by_role("link", name="中文").click()
    tab.get_by_role("link", name="变化").click()
    expect(tab.locator("h1")).to_have_text("变化")


def test_a_facet_applies_at_once_and_the_export_follows_it(site, tab):
    tab.goto("/results")
    tab.get_by_label("Rail").check()
    expect(tab.locator("[data-row]")).to_have_text(["Züge ab ZÜRICH"])
    expect(tab.get_by_label("Rail")).to_be_focused()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV").click()
    _, row = Path(download.value.path()).read_text("utf-8").splitlines()
    assert "Züge ab ZÜRICH" in row


def test_a_run_shows_its_progress_without_a_reload(sqlite, tab):
    run = add_run(sqlite, now(), ended_at=None, reason=None, fetches=7)
    tab.goto("/runs")
    expect(tab.locator("#fetches")).to_have_text("7")
    with sqlite.write() as connection:
        add_counts(connection, run, 1000, 0)
    expect(tab.locator("#fetches")).to_have_text("1,007")


def test_review_with_one_key_a_page(empty_site, sqlite, tab):
    add_doubt(sqlite, "https://a.test/", 0.49, "First")
    add_doubt(sqlite, "https://b.test/", 0.4, "Second")
    tab.goto("/review")
    press(tab, "w")
    expect(tab.locator("#doubt")).to_have_text("Second")
    press(tab, "u")
    expect(tab.locator("#doubt")).to_have_text("First")
    press(tab, "r")
    press(tab, "w")
    expect(tab.locator("main")).to_contain_text("Every doubtful page is marked")
    assert [row["url"] for row in empty_site.get("/api/results").json()["items"]] == ["https://a.test/"]


def test_keys_that_are_pressed_while_a_page_loads_wait_for_it(empty_site, sqlite, tab):
    for number in range(3):
        add_doubt(sqlite, f"https://s{number}.test/", 0.49 - number / 100, f"Doubt {number}")
    tab.goto("/review")
    with sqlite.write():  # so that the first mark cannot be answered yet
        tab.keyboard.type("wsw")
    expect(tab.get_by_role("link", name="2 marked")).to_be_visible()
    expect(tab.locator("#doubt")).to_have_text("Doubt 1")


def test_a_click_teaches_the_tree_and_a_branch_can_go(empty_site, sqlite, tab):
    add_notices(sqlite, f"{empty_site.base_url}/try?notice=")
    tab.goto("/digest")
    with tab.context.expect_page() as opened:
        tab.get_by_role("link", name="Winter timetable").click()
    opened.value.wait_for_url("**/try?notice=/2")
    tab.get_by_role("link", name="Interests").click()
    expect(tab.locator(".branch strong")).to_have_text(["Notices", "Timetables"])
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Forget Timetables").click()
    expect(tab.locator("main")).to_contain_text("No interests yet")


def test_try_a_page_by_paste_and_by_file(tab):
    tab.goto("/try")
    tab.get_by_label("Paste its HTML").fill("<title>Plain</title><script>alert(1)</script><p>No form here.")
    tab.get_by_role("button", name="Judge it").click()
    expect(tab.locator("#verdict h2")).to_have_text("No match Plain")
    tab.set_input_files("[type=file]", {"name": "a.html", "mimeType": "text/html", "buffer": TICKETS.encode("gbk")})
    tab.get_by_role("button", name="Judge it").click()
    expect(tab.locator("#verdict h2")).to_have_text("Match 青河汽车客运网上售票")


def test_no_page_is_wider_than_a_phone(site, sqlite, tab):
    long = "W" * 200
    add_result(sqlite, f"https://{long[:60].lower()}.test/{long}", long, action=long, evidence=[long])
    add_doubt(sqlite, f"https://a.test/{long}", 0.4, long, TICKETS.replace("班次查询", long))
    add_notices(sqlite)
    site.get("/open/1")
    site.post("/results/3/reject")
    tab.set_viewport_size({"width": 360, "height": 700})
    for path in PAGES.split():
        for language in ("en", "zh"):
            tab.goto(f"{path}?lang={language}")
            assert tab.evaluate("document.documentElement.scrollWidth") == 360, (path, language)


def test_a_page_that_the_browser_saved_as_one_file_is_read(tab, formscout, tmp_path):
    page = {"body": TICKETS.encode("gbk"), "content_type": "text/html"}
    tab.route("**/saved", lambda route: route.fulfill(**page))
    tab.goto("/saved")
    address, saved = tab.url, tmp_path / "青河.mhtml"
    saved.write_bytes(tab.context.new_cdp_session(tab).send("Page.captureSnapshot")["data"].encode())
    assert "origin=出发地" in formscout("classify", ".", "--save").stdout
    assert address in formscout("results", "青河").stdout
    tab.goto("/try")
    tab.set_input_files("[type=file]", saved)
    tab.get_by_role("button", name="Judge it").click()
    expect(tab.locator("#verdict h2")).to_have_text("Match 青河汽车客运网上售票")
