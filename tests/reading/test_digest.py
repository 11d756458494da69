from datetime import UTC, date, datetime, timedelta

import pytest

from formscout.digest import reading
from storage.reader.items import record_items
from storage.reader.visits import Visit, add_visits
from storage.schema import now

TITLE = "Route 12 is diverted while the bridge is closed"


def titles(database, **options):
    return [entry.title for entry in reading.digest(database, **options)]


def likes(database, *path, profile="default"):
    with database.write() as connection:
        add_visits(connection, profile, [Visit(path, "", None, now())])


@pytest.mark.parametrize(
    "again",
    [
        {"url": "https://www.bus.test/n/?utm_source=mail&id=7"},
        {"url": "http://bus.test/n;jsessionid=A1?id=7#top", "title": "Route 12 is diverted…"},
        {"url": "http://bus.test/archive/7", "path": ["Archive"]},
        {"url": None},
    ],
)
def test_a_repeat_is_stored_once(post, again):
    assert post(TITLE, url="http://bus.test/n?id=7")
    assert not post(**{"title": TITLE} | again)


def test_what_only_looks_like_a_repeat_is_new(post):
    assert post("停运通知", date="2026-12-01") and post("停运通知", date="2026-12-09")
    assert post(TITLE, url="http://bus.test/status") and post("All routes run as usual", url="http://bus.test/status")
    assert post(TITLE, at=now() + timedelta(days=365))


def test_navigation_and_adverts_are_not_stored(post):
    assert not any(post(TITLE, kind=kind) for kind in ("navigation", "advert", "shortcut"))


def test_a_date_without_a_year_is_the_last_such_day(database, post):
    post(TITLE, date="--12-30", at=datetime(2027, 1, 2, tzinfo=UTC))
    assert reading.digest(database)[0].posted == date(2026, 12, 30)


def test_only_the_last_night_is_new(database, post, new_night):
    post("Old")
    new_night()
    post("New")
    new_night("hotels")  # another topic's later start hides nothing
    post("Rooms", site="inn.test", topic="hotels")
    assert titles(database) == ["New", "Rooms"]
    assert titles(database, topic="hotels") == ["Rooms"]
    assert titles(database, since=now() - timedelta(days=1), topic="ticketing") == ["Old", "New"]


def test_a_newcomer_gets_the_newest_notices_with_sites_in_turn(database, post, new_night):
    post("Article", kind="content")
    post("Last year", date="2020-01-01")
    for title, site in (("A1", "a.test"), ("A2", "a.test"), ("B1", "b.test")):
        post(title, site=site)
    assert titles(database) == ["A1", "B1", "A2", "Last year", "Article"]
    new_night()
    assert titles(database) == []
    assert [entry.is_new for entry in reading.digest(database, limit=1, or_earlier=True)] == [False]


def test_interests_lead_and_belong_to_one_profile(database, post):
    post("招聘启事", ["人才招聘"])
    post("末班车推迟", ["班次调整公告"])
    likes(database, "班次调整", profile="wei")
    assert [(e.title, e.interest) for e in reading.digest(database, " Wei")] == [
        ("末班车推迟", ("班次调整",)),
        ("招聘启事", ()),
    ]
    assert titles(database) == ["招聘启事", "末班车推迟"]


def test_an_archive_follows_the_news_and_opened_items_come_last(database, post):
    post("Opened", ["Fares"])
    post("Archived", ["Fares"], date="2010-01-01")
    post("Fresh", ["Fares and offers"])
    assert reading.open_item(database, "default", 1) == "http://bus.test/1"
    assert titles(database) == ["Fresh", "Archived", "Opened"]


def test_a_notice_on_two_sites_is_shown_once(database, post):
    for site in ("a.test", "b.test"):
        post(TITLE, site=site)
        post("停运通知", site=site)
    assert sorted(titles(database)) == [TITLE, "停运通知", "停运通知"]


def test_a_wanted_item_is_found_behind_many_newer_ones(database, post):
    post("By its path", ["Ferries"], date=f"{now() - timedelta(days=5):%F}")
    post("All ferries stay in port", ["Other"], date=f"{now() - timedelta(days=5):%F}")
    crowd = [{"title": f"Job {n}", "url": None, "path": ["Jobs"], "kind": "notice", "date": None} for n in range(900)]
    with database.write() as connection:
        record_items(connection, "ticketing", "big.test", "http://big.test/", crowd, now())
    likes(database, "Ferries")
    assert titles(database, limit=2) == ["By its path", "All ferries stay in port"]


def test_a_title_stays_text_in_every_format(formscout, post):
    post("=1 <script>[x](y) \x1b[2J", url='http://bus.test/a(b)"c')
    shown = {style: formscout("digest", "--format", style).stdout for style in ("text", "markdown", "html", "csv")}
    assert not any("\x1b" in shown[style] for style in ("text", "markdown", "html"))
    assert r"[=1 \<script\>\[x\](y)  \[2J](http://bus.test/a%28b%29%22c)" in shown["markdown"]
    assert '<a href="http://bus.test/a(b)&quot;c">=1 &lt;script&gt;' in shown["html"]
    assert ",'=1" in shown["csv"]
