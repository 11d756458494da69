from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import update

from formscout.digest import ranked_list
from formscout.digest.documents import top_notices
from formscout.digest.stories import Reader
from storage.crawl.links import Kind, Link, add_links, register_hosts
from storage.queries.paging import Window
from storage.reader.history import History, ItemVisit
from storage.reader.posts import get_item, record_items
from storage.schema import now, results
from storage.seeds import Origin, add_seeds
from tests.querying.rows import add_result

TITLE = "Route 12 is diverted while the bridge is closed"


def titles(database, **options):
    return [entry.title for entry in ranked_list.digest(database, **options)]


def likes(database, *path, profile="default"):
    History(database, profile).add([ItemVisit(path, "", None, now())])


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


def test_a_date_without_a_year_is_the_last_such_day(database, post):
    post(TITLE, date="--12-30", at=datetime(2027, 1, 2, tzinfo=UTC))
    assert ranked_list.digest(database)[0].posted == date(2026, 12, 30)


def test_unread_notices_stay_for_a_week_and_opened_ones_until_the_next_night(database, post, new_night):
    post("Too old", at=now() - timedelta(days=7, minutes=1))
    post("Skipped", at=now() - timedelta(days=6))
    post("Read", at=now() - timedelta(days=1))
    new_night()
    post("New")
    new_night("hotels")  # another topic's later start is part of the same night
    post("Rooms", site="inn.test", topic="hotels")
    History(database, "default").mark(get_item(database, 3))
    flags = [(entry.title, entry.is_new, entry.opened) for entry in ranked_list.digest(database)]
    assert flags == [("New", True, False), ("Rooms", True, False), ("Skipped", False, False), ("Read", False, True)]
    assert titles(database, topic="hotels") == titles(database, site="inn.test") == ["Rooms"]
    new_night()
    assert titles(database, topic="ticketing") == ["New", "Skipped"]
    month = titles(database, since=now() - timedelta(days=30), topic="ticketing")
    assert month == ["New", "Skipped", "Too old", "Read"]


def test_a_banner_that_comes_back_after_days_is_new_and_unread(database):
    def night(days_ago, *banners):
        items = [{"title": text, "url": None, "path": ["Bus"], "kind": "notice", "date": None} for text in banners]
        with database.write() as connection:
            return record_items(
                connection, "ticketing", "bus.test", "http://bus.test/", items, now() - timedelta(days_ago)
            )

    snow = "All buses are cancelled today"
    assert [night(30, snow), night(29), night(28, snow), night(27), night(26)] == [1, 0, 0, 0, 0]
    History(database, "default").add([ItemVisit(("Bus",), snow, "http://bus.test/", now() - timedelta(29))])
    assert [night(1, snow), night(0, snow)] == [1, 0]
    assert [(entry.title, entry.opened) for entry in ranked_list.digest(database)] == [(snow, False)]


def test_paging_shows_each_item_once_whatever_the_reader_does_meanwhile(sqlite):
    items = [
        {"title": f"Notice {n}", "url": f"http://a.test/{n}", "path": [f"Topic{'abcd'[n % 4]}"], "kind": "notice"}
        for n in range(24)
    ]
    with sqlite.write() as connection:
        for site in range(3):
            own = [item | {"date": None} for item in items[site::3]]
            record_items(connection, "ticketing", f"{site}.test", "http://a.test/", own, now())

    @settings(max_examples=15, suppress_health_check=[HealthCheck.too_slow])
    @given(st.integers(3, 9), st.data())
    def check(length, data):
        History(sqlite, "default").erase()
        seen, after = [], None
        while after or not seen:
            page = ranked_list.digest_page(sqlite, ranked_list.DigestFilter(), Window(length, after))
            seen += [entry.id for entry in page.entries]
            after = page.next
            opened, disliked, muted = (data.draw(st.sampled_from(page.entries)) for _ in range(3))
            History(sqlite, "default").mark(get_item(sqlite, opened.id))
            History(sqlite, "default").mark(get_item(sqlite, disliked.id), disliked=True)
            History(sqlite, "default").mute([muted.site])
        assert sorted(seen) == list(range(1, 25))

    check()


def test_less_like_this_hides_the_item_and_moves_its_like_down(database, post):
    for title in ("食堂承包招标公告", "车辆保险采购招标公告", "春运加班车安排", "学生票优惠办法"):
        post(f"清江汽车站{title}", ["通知公告"])
    post("站务员若干名", ["人才招聘"], site="b.test")
    post("大客车驾驶员", ["人才招聘"], site="c.test")
    post("招聘会当天班车停运", ["人才招聘"], site="c.test")
    for number in (1, 5):
        History(database, "default").mark(get_item(database, number), disliked=True)
    assert [(entry.id, entry.score < 0) for entry in ranked_list.digest(database)] == [
        *[(7, False), (3, False), (4, False)],
        *[(2, True), (6, True)],
    ]
    assert len(titles(database, profile="other")) == 7
    assert Reader.of(History(database, "default")).interests.tree.frequency == 0


def test_one_dislike_does_not_undo_many_visits(database, post):
    for title, path in (("Night buses return", "Timetables"), ("New depot", "Company"), ("Winter times", "Timetables")):
        post(title, [path])
    for _ in range(5):
        likes(database, "Timetables")
    History(database, "default").mark(get_item(database, 1), disliked=True)
    assert titles(database) == ["Winter times", "New depot"]


def test_a_site_found_by_mistake_leaves_unless_it_is_a_seed(database, post):
    names = ("wrong.test", "seed.test", "moved.test", "mixed.test", "formless.test")
    post("A search engine's hit", site="hit.test")
    add_result(database, "http://hit.test/", rejected=True)
    for site in names:
        post(site, site=site)
    for site in names[:4]:
        add_result(database, f"http://{site}/", rejected=True)
    add_result(database, "http://mixed.test/book")
    with database.write() as connection:
        hosts = register_hosts(connection, "ticketing", {site: site for site in (*names, "hit.test")})
        add_seeds(connection, "ticketing", Origin.SEARCH, [{"url": "http://hit.test/", "bare": False, "query": "bus"}])
        add_links(connection, [(hosts["hit.test"], Link("http://hit.test/", 1, Kind.SEED))])
        add_links(connection, [(hosts["wrong.test"], Link("http://wrong.test/", 1, depth=1))])
        add_links(connection, [(hosts["seed.test"], Link("http://seed.test/", 1, Kind.SEED))])
        add_links(connection, [(hosts["moved.test"], Link("http://moved.test/", 1, chain="http://old.test/"))])
    assert titles(database) == list(names[1:])
    with database.write() as connection:
        connection.execute(update(results).values(rejected=False))
    assert len(titles(database)) == 6


def test_the_notification_leads_with_every_stop_of_service(database, post):
    post("Told yesterday", at=now() - timedelta(days=1))
    start = now()
    assert top_notices(database, "ticketing", start) == []
    likes(database, "Fares")
    for number in range(6):
        post(f"Offer {number}", ["Fares"])
    for site in ("a.test", "b.test", "muted.test"):
        post("因大雪所有班车明日全部停运", site=site)
    History(database, "default").mute(["muted.test"])
    assert top_notices(database, "ticketing", start) == [
        "New notices:",
        "a.test: 因大雪所有班车明日全部停运 http://a.test/8",
        "b.test: 因大雪所有班车明日全部停运 http://b.test/9",
        *(f"bus.test: Offer {number} http://bus.test/{number + 2}" for number in range(3)),
        "`formscout digest` has 3 more.",
    ]


def test_a_newcomer_gets_the_newest_notices_with_sites_in_turn(database, post, new_night):
    post("Article", kind="content")
    post("Last year", date="2020-01-01")
    for title, site in (("A1", "a.test"), ("A2", "a.test"), ("B1", "b.test")):
        post(title, site=site)
    assert titles(database) == ["A1", "B1", "A2", "Last year", "Article"]
    new_night()
    post("B2", site="b.test")
    post("All buses cancelled", site="b.test", date=f"{now() - timedelta(days=1):%F}")
    assert titles(database, limit=3) == ["All buses cancelled", "B2", "A1"]


def test_a_new_cancellation_leads_all_but_the_readers_topics(database, post):
    post("Winter fares are out", ["Fares"])
    post("Winter party for the staff", ["Company"])
    post("All buses cancelled", ["Status"])
    post("Winter fares for students", ["Fares"])
    History(database, "default").mark(get_item(database, 1))
    assert [entry.id for entry in ranked_list.digest(database)] == [4, 3, 2, 1]


def test_interests_lead_and_belong_to_one_profile(database, post):
    post("招聘启事", ["人才招聘"])
    post("末班车推迟", ["班次调整公告"])
    likes(database, "班次调整", profile="wei")
    assert [(e.title, e.interest) for e in ranked_list.digest(database, " Wei")] == [
        ("末班车推迟", ("班次调整",)),
        ("招聘启事", ()),
    ]
    assert titles(database) == ["招聘启事", "末班车推迟"]


def test_an_archive_follows_the_news_and_opened_items_come_last(database, post):
    post("Opened", ["Fares"])
    post("Archived", ["Fares"], date="2010-01-01")
    post("Fresh", ["Fares and offers"])
    History(database, "default").mark(get_item(database, 1))
    assert titles(database) == ["Fresh", "Archived", "Opened"]


def test_a_notice_on_two_sites_is_shown_once(database, post):
    for site in ("a.test", "b.test"):
        post(TITLE, site=site)
        post("停运通知", site=site)
    assert sorted(titles(database)) == [TITLE, "停运通知", "停运通知"]
    History(database, "default").mark(get_item(database, 1))
    [copied] = [entry for entry in ranked_list.digest(database) if entry.title == TITLE]
    assert (copied.site, copied.also_on, copied.opened) == ("a.test", ("b.test",), True)


def test_a_wanted_item_is_found_behind_many_newer_ones(database, post):
    post("By its path", ["Ferries"], date=f"{now() - timedelta(days=5):%F}")
    post("All ferries stay in port", ["Other"], date=f"{now() - timedelta(days=5):%F}")
    crowd = [{"title": f"Job {n}", "url": None, "path": ["Jobs"], "kind": "notice", "date": None} for n in range(700)]
    with database.write() as connection:
        for site in ("big.test", "bigger.test"):
            record_items(connection, "ticketing", site, f"http://{site}/", crowd, now())
    likes(database, "Ferries")
    assert titles(database, limit=2) == ["By its path", "All ferries stay in port"]


def test_a_title_stays_text_in_every_format(command, post):
    post("=1 <script>[x](y) \x1b[2J", url='http://bus.test/a(b)"c')
    shown = {style: command("digest", "--format", style).stdout for style in ("text", "markdown", "html", "csv")}
    assert not any("\x1b" in shown[style] for style in ("text", "markdown", "html"))
    assert r"[=1 \<script\>\[x\](y)  \[2J](http://bus.test/a%28b%29%22c)" in shown["markdown"]
    assert '<a href="http://bus.test/a(b)&#34;c">=1 &lt;script&gt;' in shown["html"]
    assert ",'=1" in shown["csv"]
