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
