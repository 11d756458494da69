import json
from datetime import datetime

import feedparser

from storage.reader.posts import record_items
from storage.schema import now
from tests.web.documents import document, main_text, texts, titles
from tests.web.made_pages import add_notices

NEWEST_FIRST = ["Student fares cut", "Winter timetable", "Night buses return"]


def test_opening_an_item_teaches_that_reader_alone(database, serve):
    add_notices(database)
    site = serve(database)
    reply = site.get("/digest?profile=Mei")
    assert titles(reply) == NEWEST_FIRST
    opened = site.get(document(reply).xpath("//a[@data-row]/@href")[1] + "&url=https://other.test/")
    assert (opened.status_code, opened.headers["location"]) == (303, "https://keyun.test/2")
    assert titles(site.get("/digest?profile=mei")) == ["Night buses return", "Student fares cut", "Winter timetable"]
    assert titles(site.get("/digest?profile=default")) == NEWEST_FIRST


def test_a_branch_can_be_forgotten(empty_site, sqlite):
    add_notices(sqlite)
    for number in (1, 2, 3):
        empty_site.get(f"/open/{number}")
    reply = empty_site.get("/interests")
    assert texts(reply, "//*[@class='branch']/*[@class='count']") == ["3", "2", "1"]
    branch = document(reply).xpath("//button[@name='branch']/@value")[1]
    reply = empty_site.post("/interests", data={"branch": branch}, follow_redirects=True)
    assert texts(reply, "//*[@class='branch']//strong") == ["Notices", "Fares"]
    assert [empty_site.post("/interests", data={"branch": bad}).status_code for bad in ("[]", "x", "[1]")] == [400] * 3


def test_only_a_click_on_a_stored_item_counts(empty_site, sqlite):
    add_notices(sqlite)
    assert [empty_site.get(f"/open/{number}").status_code for number in (4, -1, 10**30)] == [404] * 3
    assert empty_site.get("/open/1", headers={"Sec-Purpose": "prefetch"}).status_code == 403
    assert empty_site.head("/open/1").status_code == 403
    assert "No interests yet" in main_text(empty_site.get("/interests"))


def test_the_api_pages_the_digest(empty_site, sqlite):
    add_notices(sqlite)
    first = empty_site.get("/api/digest?limit=2").json()
    second = empty_site.get(first["next"]).json()
    assert [item["title"] for item in first["items"] + second["items"]] == NEWEST_FIRST
    assert second["next"] is None
    assert empty_site.get(second["previous"]).json() == first


def test_the_api_and_the_command_give_the_same_rows(database, serve, formscout):
    def comparable(row):
        return row | {"first_seen": datetime.fromisoformat(row["first_seen"]).replace(microsecond=0)}

    add_notices(database)
    site = serve(database)
    site.get("/open/2?profile=mei")
    printed = formscout("digest", "--profile=mei", "--site=keyun.test", "--format=jsonl").stdout.splitlines()
    served = site.get("/api/digest?profile=mei&site=keyun.test").json()["items"]
    assert [comparable(json.loads(line)) for line in printed] == list(map(comparable, served))
    assert [row["interest"] for row in served] == [["Notices", "Timetables"], ["Notices"], ["Notices", "Timetables"]]


def test_each_reader_has_a_feed(database, serve):
    add_notices(database)
    odd = {"title": "<b>A & B</b> \x1b停运", "url": "http://b.test/?a=1&b=2", "path": ['"x"'], "kind": "notice"}
    with database.write() as connection:
        record_items(connection, "ticketing", "b.test", "http://b.test/", [odd | {"date": None}], now())
    site = serve(database)
    [address] = document(site.get("/digest?profile=小梅")).xpath("//link[@type='application/atom+xml']/@href")
    feed = feedparser.parse(site.get(address).content)
    assert (feed.bozo, feed.version, feed.feed.title) == (False, "atom10", "Formscout: Digest (小梅)")
    assert [entry.title for entry in feed.entries] == ["<b>A & B</b>  停运", *NEWEST_FIRST]
    assert [(e.link, e.author, e.tags[0].term) for e in feed.entries[:1]] == [(odd["url"], "b.test", '"x"')]
    site.post("/digest?profile=小梅", data={"mute": 4})
    assert [e.id for e in feedparser.parse(site.get(address).content).entries] == [e.id for e in feed.entries[1:]]
    assert len(feedparser.parse(site.get("/digest.atom").content).entries) == 4


def test_bad_feedback_and_cursors_are_refused(empty_site, sqlite):
    add_notices(sqlite)
    for form, status in (({}, 404), ({"mute": 9}, 404), ({"dislike": 10**30}, 404), ({"dislike": "x"}, 400)):
        assert empty_site.post("/digest", data=form).status_code == status
    for cursor in ("2", "-1_0_0_0", f"0_0_0_{10**30}", "0_0_0_0_0"):
        assert empty_site.get("/digest", params={"after": cursor}).status_code == 400
    assert empty_site.post("/digest", data={"mute": 1}, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert titles(empty_site.get("/digest")) == NEWEST_FIRST


def test_every_link_of_the_digest_names_its_reader(empty_site):
    links = document(empty_site.get("/digest?site=a.test")).xpath("//main//a/@href")
    assert any("since=7d" in link for link in links)
    assert all("profile=default" in link for link in links)
