"""Going Back, paging on, switching language and coming back the next day, in real Chromium."""

import pytest

from storage.schema import now
from tests.classifying.archives import LOGIN
from tests.querying.rows import add_event, add_result, add_run, day
from tests.web.made_pages import TICKETS

expect = pytest.importorskip("playwright.sync_api").expect
TOKEN = "a-token-for-these-tests"
UPLOAD = {"name": "a.html", "mimeType": "text/html", "buffer": TICKETS.encode("gbk")}


def click(tab, name, role="link"):
    """Click something that leads to another page."""
    with tab.expect_navigation():
        tab.get_by_role(role, name=name).click()


def test_after_back_the_form_agrees_with_the_rows_and_the_exports(site, tab):
    tab.goto("/results")
    with tab.expect_navigation():
        tab.get_by_label("Rail").check()
    tab.get_by_role("searchbox").fill("nothing")
    click(tab, "Search", "button")
    tab.go_back()
    expect(tab.locator("[data-row]")).to_have_text(["Züge ab ZÜRICH"])
    expect(tab.get_by_role("searchbox")).to_have_value("")
    expect(tab.get_by_label("Rail")).to_be_checked()
    assert "mode=rail" in tab.get_by_role("link", name="CSV").get_attribute("href")
    tab.go_back()
    expect(tab.locator("[data-row]")).to_have_count(3)
    expect(tab.get_by_label("Rail")).not_to_be_checked()


def test_a_closed_filter_panel_shows_that_filters_are_on(site, tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto("/results?mode=rail&min_score=0.5&site=&status=unreachable&status=live")
    expect(tab.get_by_label("Rail")).to_be_hidden()
    expect(tab.locator(".facets > summary")).to_have_text("Filters 2 on")


def test_paging_on_and_coming_back_the_next_day(site, database, tab):
    rows = tab.locator("[data-row]")
    tab.goto("/changes?limit=2")
    expect(rows).to_have_text(["Island ferries", "Alpine flights"])
    add_event(database, 2, "changed", day(3.1))  # a crawl is at work meanwhile
    click(tab, "Next")
    expect(rows).to_have_text(["北京长途汽车票"])
    click(tab, "中文")
    expect(rows).to_have_text(["北京长途汽车票"])

    night = add_run(database, day(4), "nightly")
    add_event(database, add_result(database, "https://night.test/", "Night buses"), "new", day(4), run_id=night)
    tomorrow = tab.context.new_page()
    tomorrow.goto("/changes")
    expect(tomorrow.locator("h1")).to_have_text("变化")
    expect(tomorrow.locator("[data-row]")).to_have_text(["Night buses"])


def test_the_reader_stays_chosen_and_typed_text_outlasts_a_change_of_language(site, tab):
    tab.goto("/digest?profile=小梅")
    click(tab, "Results")
    tab.get_by_role("searchbox").fill("half typed")
    click(tab, "中文")
    expect(tab.get_by_role("searchbox")).to_have_value("half typed")
    click(tab, "摘要")
    expect(tab.locator("#profile")).to_have_value("小梅")
    tab.goto("/interests")
    expect(tab.locator("#profile")).to_have_value("小梅")


def test_try_judges_what_came_last_and_keeps_it_in_the_other_language(tab):
    verdict = tab.locator("#verdict h2")
    tab.goto("/try")
    click(tab, "中文")
    expect(tab.get_by_role("alert")).to_have_count(0)
    tab.set_input_files("[type=file]", UPLOAD)
    click(tab, "判定", "button")
    click(tab, "English")
    expect(verdict).to_have_text("Match 青河汽车客运网上售票")
    tab.go_back()
    tab.go_back()
    tab.locator("textarea").fill(LOGIN)
    with tab.expect_navigation():
        tab.locator("button.primary").click()
    expect(verdict).to_have_text("No match Sign in")
    expect(tab.locator("#pages")).to_have_count(0)
    click(tab, "中文")
    expect(verdict).to_have_text("不匹配 Sign in")
    expect(tab.locator("textarea")).to_have_value(LOGIN)


def test_an_open_runs_page_says_when_it_has_lost_its_server(sqlite, empty_site, chromium):
    add_run(sqlite, now(), ended_at=None, reason=None)
    with chromium.new_context() as context:
        tab = context.new_page()
        tab.clock.install()
        tab.goto(f"{empty_site.base_url}/runs")
        for is_lost in (True, False):
            context.set_offline(is_lost)
            tab.clock.run_for(2000)
            expect(tab.locator("#lost")).to_be_visible(visible=is_lost)


def test_a_link_from_another_site_finds_the_user_signed_in_until_they_sign_out(sqlite, serve, chromium):
    origin = serve(sqlite, token=TOKEN).base_url
    elsewhere = f"http://localhost:{origin.port}/mail"  # another site, to a browser
    with chromium.new_context() as context:
        tab = context.new_page()
        tab.route(elsewhere, lambda route: route.fulfill(body=f"<a href={origin}/runs>News", content_type="text/html"))
        tab.goto(f"{origin}/changes")
        tab.get_by_label("Token").fill("not the token")
        click(tab, "Sign in", "button")
        click(tab, "中文")
        click(tab, "English")
        tab.get_by_label("Token").fill(TOKEN)
        click(tab, "Sign in", "button")
        expect(tab.locator("h1")).to_have_text("Changes")
        tab.goto(elsewhere)
        click(tab, "News")
        expect(tab.locator("h1")).to_have_text("Runs")
        click(tab, "Sign out", "button")
        assert tab.goto(f"{origin}/runs").status == 401
