import pytest

from benchmarks.notice_fitting import ENTRIES, made_up_pages, written_entries
from recognition.blocks.block_tree import page_items, page_notices
from recognition.blocks.notice_classifier import has_hint_of_notices
from recognition.interests.terms import is_disruption
from recognition.page import parse_page
from tests.reading.pages import URL, portal
from tests.reading.written import FOLDER, faults_on, written_pages

SNOW = "因大雪，今日所有班车停运。"
# A link with no telling word, date or heading is not judged.
KNOWN_FAULTS = {"city-portal.html": (["过桥车辆限速六十公里"], [])}
PAGE = """<html><head><title>Coaches</title></head><body><div class="nav"><a href="/">首页</a></div>{}
    <div><h2>车站位置</h2><p>本站位于人民路与建设路交叉口，乘坐公交车可以直达。</p></div></body></html>"""


def notices_on(html):
    return page_notices(parse_page(html), URL)


def test_the_tuning_pages_give_their_notices_and_nothing_else():
    faults = {page.url: faults_on(page, notices) for page, notices in written_pages("tuning")}
    assert len(faults) > 90
    assert {name: wrong for name, wrong in faults.items() if any(wrong)} == KNOWN_FAULTS


def test_a_crawl_and_the_page_tree_agree_on_the_notices():
    for page, _ in written_pages("tuning"):
        assert page_notices(page, URL) == [item for item in page_items(page, URL) if item.kind == "notice"], page.url


@pytest.mark.parametrize(
    "markup",
    [
        "<div>{}</div>",
        "<marquee>{}</marquee>",
        '<p><font color="red"><b>{}</b></font></p>',
        "<h2>{}</h2>",
        '<div class="banner"><span class="title">{}</span></div>',
        '<nav><div role="alert">{}</div></nav>',
        "<table><tr><td>{}</td></tr></table>",
        '<div class="alert"><button>×</button>{}</div>',
    ],
)
@pytest.mark.parametrize(
    "text", [SNOW, "All buses are cancelled today due to snow.", "Wegen Sturm fallen heute alle Fahrten aus."]
)
def test_a_banner_needs_no_link(markup, text):
    assert [(item.title, item.url) for item in notices_on(PAGE.format(markup.format(text)))] == [(text, None)]


def test_an_alert_needs_no_known_words():
    text = "Ve středu nejezdí žádné autobusy."
    assert [item.title for item in notices_on(PAGE.format(f'<p role="alert">{text}</p>'))] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "We use cookies to make this site work.",
        "Please enter a departure date.",
        "If your bus is cancelled due to snow, we refund the fare.",
        "如因天气原因班车停运，可全额退票。",
        "欢迎光临本站，祝您旅途愉快！",
    ],
)
def test_an_alert_that_any_day_has_is_no_notice(text):
    assert notices_on(PAGE.format(f'<div class="alert">{text}</div>')) == []


def test_a_notice_under_no_heading_keeps_its_path_when_its_neighbours_change():
    paths = {notices_on(PAGE.format(f"<div>{text}</div>"))[0].path for text in (SNOW, "因大雾，明日轮渡停航。")}
    assert paths == {("Coaches",)}


def test_a_page_with_no_sign_of_a_notice_is_not_read():
    assert not has_hint_of_notices(parse_page('<h1>Sign in</h1><form>Name <input></form><a href="/">Home</a>'))
    assert has_hint_of_notices(parse_page(portal()))


def test_a_page_about_something_else_has_notices_only_if_one_is_about_travel():
    board = '<h3>最新公告</h3><ul><li><a href="/n/1">关于图书馆元旦期间暂停开放的通知</a>{}</ul>'
    ferry = '<li><a href="/n/2">因大雾，明日轮渡停航</a>'
    assert page_notices(parse_page(board.format("")), is_off_topic=True) == []
    titles = [notice.title for notice in page_notices(parse_page(board.format(ferry)), is_off_topic=True)]
    assert "因大雾，明日轮渡停航" in titles


def test_links_to_other_sites_after_the_notices_are_none():
    html = """<h3>最新公告</h3><ul><li><a href="/n/2">因道路结冰，山区班车暂停运营</a></ul>
        <div>友情链接：<a href="http://a.test">中华人民共和国交通运输部</a> <a href="http://b.test/">浙江省道路运输管理局</a></div>"""
    assert [notice.title for notice in page_notices(parse_page(html))] == ["因道路结冰，山区班车暂停运营"]


def test_press_and_rules_beside_a_notice_are_content():
    titles = ["Depot team honoured at industry awards", "Route 31 diverted from Monday", "Refunds if we cancel a trip"]
    rows = "".join(f'<li><a href="/{n}">{title}</a> 2026-12-0{n + 1}</li>' for n, title in enumerate(titles))
    items = page_items(parse_page(f"<h2>News</h2><ul>{rows}</ul>"), URL)
    assert [item.kind for item in items] == ["content", "notice", "content"]


def test_most_entries_that_were_not_fitted_on_are_judged_rightly():
    held_out = written_entries(FOLDER / "held_out_entries")
    fitted = {text for kinds in written_entries(ENTRIES) for texts in kinds.values() for text in texts}
    assert fitted.isdisjoint(text for kinds in held_out for texts in kinds.values() for text in texts)
    pages = list(made_up_pages(held_out))
    faults = [faults_on(page, notices) for page, notices in pages]
    true = sum(len(notices) for _, notices in pages)
    assert sum(len(missed) for missed, _ in faults) < 0.3 * true
    assert sum(len(stray) for _, stray in faults) < 0.15 * true


@pytest.mark.parametrize(
    ("title", "stops"),
    [
        (SNOW, True),
        ("往坪洲航線暫停服務", True),
        ("No ferries today", True),
        ("Wegen Sturm fallen heute alle Fahrten aus.", True),
        ("Рейс отменён", True),
        ("Student fares cut", False),
        ("班次调整", False),
    ],
)
def test_a_stop_of_service_is_told_from_other_notices(title, stops):
    assert is_disruption(title) == stops
