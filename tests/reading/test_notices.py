import pytest

from recognition.blocks import Kind, page_items, page_notices
from recognition.blocks.items.signs import may_have_notices
from recognition.page import parse_page
from tests.reading.pages import URL, portal
from tests.reading.written import faults_on, written_pages

SNOW = "因大雪，今日所有班车停运。"
# A standing sentence in the markup of an alert cannot be told from a notice in unknown words.
KNOWN_FAULTS = {"none-tips-box.html": ([], ["本站支持微信、支付宝和现金购票。"])}
PAGE = """<html><head><title>Coaches</title></head><body><div class="nav"><a href="/">首页</a></div>{}
    <div><h2>车站位置</h2><p>本站位于人民路与建设路交叉口，乘坐公交车可以直达。</p></div></body></html>"""


def notices_on(html):
    return page_notices(parse_page(html), URL)


def test_the_tuning_pages_give_their_notices_and_nothing_else():
    faults = {file.name: faults_on(file, notices) for file, notices in written_pages("tuning")}
    assert len(faults) > 90
    assert {name: wrong for name, wrong in faults.items() if any(wrong)} == KNOWN_FAULTS


def test_a_crawl_and_the_page_tree_agree_on_the_notices():
    for file, _ in written_pages("tuning"):
        page = parse_page(file.read_bytes())
        assert page_notices(page, URL) == page_items(page, URL, {Kind.NOTICE}), file.name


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
    assert not may_have_notices(parse_page('<h1>Sign in</h1><form>Name <input></form><a href="/">Home</a>'))
    assert may_have_notices(parse_page(portal()))


def test_links_to_other_sites_after_the_notices_are_none():
    html = """<h3>最新公告</h3><ul><li><a href="/n/2">因道路结冰，山区班车暂停运营</a></ul>
        <div>友情链接：<a href="http://a.test">中华人民共和国交通运输部</a> <a href="http://b.test/">浙江省道路运输管理局</a></div>"""
    assert [notice.title for notice in page_notices(parse_page(html))] == ["因道路结冰，山区班车暂停运营"]
