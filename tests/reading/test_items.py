import pytest

from recognition.blocks.block_tree import POSTED
from recognition.text.dates import split_date
from tests.reading.pages import LAYOUTS, LISTS, items_of, portal

NOTICE = '<li><a href="/1">Route 12 is diverted this week</a> 2026-12-01</li>'


def posted_items(html):
    return [item for item in items_of(html) if item.kind in POSTED]


def posted(html):
    return [item.title for item in posted_items(html)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_notices_are_posted(layout):
    items = posted_items(portal(layout))
    assert [item.title for item in items] == [title for titles in LISTS.values() for title in titles]
    assert items[1].url.startswith("http://keyun.test/news/") and items[1].date == "2026-12-19"


@pytest.mark.parametrize(
    "clutter",
    [
        '<nav><a href="/a">Plan your journey with our planner</a></nav>',
        '<footer><a href="/a">Conditions of carriage for all passengers</a></footer>',
        '<div class="ad-box"><a href="/a">Lose ten pounds in a single week</a></div>',
        '<p><a rel="sponsored" href="/a">Lose ten pounds in a single week</a></p>',
        '<p><a href="http://ad.doubleclick.net/a">Lose ten pounds in a single week</a></p>',
        '<p><a href="/a">【广告】海景房限时特价首付只要十万</a></p>',
        '<div><h3>友情链接</h3><a href="/a">中华人民共和国交通运输部</a> <a href="/b">省道路运输管理局网站</a></div>',
        "<p>今天是 2026年12月1日 星期二 欢迎您的光临</p>",
        "<p>Central Station 2026-12-01</p>",
        "<form><p>Your outward journey 2026-12-01</p></form>",
        '<p><a href="/a">武汉 - 北京 ¥880</a> 04-09</p>',
        "<p>Instant confirmation 2026-12-01</p>" * 3,
    ],
)
def test_clutter_is_not_posted(clutter):
    filler = "<p>" + "We run coaches between the towns of the northern counties. " * 3 + "</p>"
    assert posted(f"{clutter}{filler}<div><h2>News</h2><ul>{NOTICE}</ul></div>") == ["Route 12 is diverted this week"]


def test_a_form_around_the_whole_page_hides_nothing():
    assert len(posted(portal().replace("<body>", "<body><form>"))) == 9


def test_an_entry_needs_no_link():
    [item] = items_of("<h2>Service updates</h2><ul><li>The Market Street stop is closed today</li></ul>")
    assert item == ("The Market Street stop is closed today", None, ("Service updates",), "notice", None)


def test_a_teaser_is_one_item():
    teaser = """<article><h3><a href="/{0}">{1}</a></h3><time>5 January 2027</time>
        <p>All of the details are set out here for those who travel.</p><a href="/{0}">Read more</a></article>"""
    titles = ["Winter timetable starts next week", "Student fares are cut by a third"]
    html = "<h2>News</h2>" + "".join(teaser.format(*pair) for pair in enumerate(titles))
    found = posted_items(html)
    assert [(item.title, item.path, item.date) for item in found] == [(t, ("News",), "2027-01-05") for t in titles]


@pytest.mark.parametrize(
    ("link", "title"),
    [
        (
            '<a href="/1" title="关于调整春运期间部分班次的通知">关于调整春运期间...</a>',
            "关于调整春运期间部分班次的通知",
        ),
        ('<a href="/1">Route 12 is diverted 3 hours ago</a>', "Route 12 is diverted"),
        ('<a href="/1">» Route 12 is diverted [NEW]</a>', "Route 12 is diverted"),
    ],
)
def test_a_title_is_whole_and_stays_the_same_tomorrow(link, title):
    assert posted(f"<h2>News</h2><ul><li>{link}</li>{NOTICE}</ul>")[0] == title


@pytest.mark.parametrize(
    ("text", "title", "day"),
    [
        ("停运通知 2026年12月1日", "停运通知", "2026-12-01"),
        ("[12-01] 停运通知", "停运通知", "--12-01"),
        ("24.12.2026 Kein Verkehr", "Kein Verkehr", "2026-12-24"),
        ("Stop closed Dec 3rd, 2026", "Stop closed", "2026-12-03"),
        ("Stop closed 01/02/2026", "Stop closed", ""),
        ("Winter timetable from 5 January 2027", "Winter timetable from 5 January 2027", None),
        ("2026年12月1日起票价调整", "2026年12月1日起票价调整", None),
        ("路線異動 115/12/16", "路線異動", "2026-12-16"),
        ("Route 2026-13-45", "Route 2026-13-45", None),
    ],
)
def test_dates_are_split_from_titles(text, title, day):
    rest, found = split_date(text)
    assert (rest.strip(), found) == (title, day)


def test_links_resolve_as_in_a_browser():
    addresses = ["list?c=北京", "javascript:go()", "#top", "http://[bad", ""]
    links = "".join(f'<p><a href="{address}">班次{number}</a></p>' for number, address in enumerate(addresses))
    html = f'<meta charset="gbk"><base href="/news/">{links}'.encode("gbk")
    assert [item.url for item in items_of(html)] == ["http://keyun.test/news/list?c=%B1%B1%BE%A9", *[None] * 4]
