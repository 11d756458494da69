"""The digest in a browser, over several days, on both databases."""

from datetime import timedelta

import pytest

from formscout.digest.stories import Reader
from storage.reader.history import History, profile_names
from storage.reader.posts import record_items
from storage.schema import now
from tests.querying.rows import add_run

expect = pytest.importorskip("playwright.sync_api").expect
TOPICS = ["Fares", "Timetables", "Jobs", "Tenders"]


@pytest.fixture
def empty_site(database, serve):
    return serve(database)


@pytest.fixture
def night(database, empty_site):
    """Run a night that finds these numbered notices. They link to the test's own server."""

    def run(numbers=(), days_ago=0):
        add_run(database, now(), "nightly")
        with database.write() as connection:
            for number in numbers:
                url, site = f"{empty_site.base_url}/api?notice={number}", f"s{number % 3}.test"
                item = {"title": f"No {number}", "url": url, "path": [TOPICS[number % 4]]}
                item |= {"kind": "notice", "date": None}
                record_items(connection, "ticketing", site, url, [item], now() - timedelta(days_ago))

    return run


def listed(tab):
    return tab.locator("a[data-row]").all_inner_texts()


def follow(tab, name, role="link", within="body"):
    with tab.expect_navigation():
        tab.locator(within).get_by_role(role, name=name).first.click()


def read(tab, title):
    with tab.context.expect_page() as opened:
        tab.get_by_role("link", name=title, exact=True).click()
    opened.value.wait_for_url("**/api?notice=*")
    opened.value.close()


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)  # the other test here is on SQLite
def test_a_reader_pages_on_goes_back_and_returns_the_next_day(database, night, tab):
    night([99], days_ago=8)
    night(range(12), days_ago=2)
    tab.goto("/digest?limit=5")
    tab.get_by_label("Reader").fill("Mei")
    follow(tab, "Switch", "button")
    first = listed(tab)
    read(tab, first[0])
    read(tab, first[1])
    follow(tab, "Next")
    second = listed(tab)
    tab.go_back()
    assert listed(tab) == first
    follow(tab, "Next")
    assert listed(tab) == second
    follow(tab, "Previous")
    assert listed(tab) == first
    expect(tab.locator("li.opened")).to_have_count(2)
    follow(tab, "Next")
    follow(tab, "Next")
    third = listed(tab)
    assert sorted(first + second + third) == sorted(f"No {number}" for number in range(12))

    night([20])
    night()  # a quiet one, after a day that the reader skipped
    tab.reload()
    assert listed(tab) == third
    expect(tab.locator("main")).to_contain_text("There has been a run since")
    follow(tab, "Runs")
    follow(tab, "Digest")
    unread = listed(tab)
    assert sorted(unread) == sorted(["No 20", *first[2:], *second, *third])
    expect(tab.locator(".because").first).to_have_text("For your interest in Timetables")
    read(tab, "No 20")
    tab.reload()
    assert sorted(listed(tab)) == sorted(unread)
    assert profile_names(database) == ["mei"]


def test_a_reader_turns_down_mutes_and_takes_both_back(database, night, tab):
    night(range(9))
    tab.goto("/digest?profile=mei&since=7d")
    everything = listed(tab)
    follow(tab, "Less like this", "button", "#item-1")
    expect(tab.locator("#item-1")).to_contain_text("Less like “No 0”")
    follow(tab, "Mute site", "button", "#item-2")
    assert listed(tab) == [title for title in everything if title not in ("No 0", "No 1", "No 4", "No 7")]
    follow(tab, "Unmute", "button")
    assert listed(tab) == everything[1:]
    follow(tab, "s2.test")
    assert listed(tab) == ["No 2", "No 5", "No 8"]
    follow(tab, "Mute site", "button")
    follow(tab, "Show all sites")
    assert "since=7d" in tab.url and listed(tab)[-1] == "No 4" and len(listed(tab)) == 5
    follow(tab, "1 muted site")
    follow(tab, "Unmute s2.test", "button")
    follow(tab, "Take back", "button")
    follow(tab, "New items")
    assert listed(tab) == everything

    with tab.context.expect_page() as opened:
        tab.get_by_role("link", name="No 3").dblclick()
    opened.value.wait_for_url("**/api?notice=3")
    tab.request.get("/open/4?profile=mei")
    assert [visit.title for visit in Reader.of(History(database, "mei")).visits] == ["No 3"]
