import pytest

from recognition.meaning.kinds import is_bare, kind_of
from recognition.meaning.loaded_scripts import is_tracker
from recognition.page import parse_page
from recognition.selling.signs import signs_on
from recognition.topics.folder import load_topic

MENU = "".join(f'<a href="/route/{number}">Route {number}</a>' for number in range(20))
FOOT = "<footer>" + "If the line is busy, try again later. We are a family firm. " * 12 + "</footer>"


def bare(body, title=""):
    return parse_page(f"<title>{title}</title><body>{body}</body>", url="http://valley.test/book")


def framed(body):
    return bare(MENU + body + FOOT, "Book | Valley Lines")


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        (bare("<p>Checking your browser before you go on.</p>", "Just a moment..."), "captcha"),
        (bare('<div class="cf-turnstile"></div>'), "captcha"),
        (bare("<p>请拖动滑块完成验证</p>", "安全验证"), "captcha"),
        (bare("<h1>系统维护中</h1><p>预计凌晨五点恢复售票。</p>"), "maintenance"),
        (bare("<p>Wegen Wartungsarbeiten geschlossen.</p>"), "maintenance"),
        (bare("<script>start()</script>"), "empty"),
        (bare('<a href="/docs/">Docs</a><a href="/manager/">Manager</a>', "Apache Tomcat/9.0.1"), "stand_in"),
        (bare("<b>Fatal error</b>: Class 'Db' not found in /www/db.php on line 3"), "stand_in"),
        (bare("<h1>404</h1>"), "not_found"),
        (bare("<p>您访问的页面不存在</p>"), "not_found"),
        (bare("<h1>Diese Domain steht zum Verkauf!</h1>"), "parked"),
        (
            bare(MENU + "<p>Best online casino bonus.</p><p>Play slots and win the jackpot.</p>", "Welcome"),
            "parked",
        ),
        (bare('<meta http-equiv="refresh" content="0;url=/new"><p>This page has moved.</p>'), "redirect"),
        (bare("<p>Sales have ended.</p>", "News | Valley Lines"), "ok"),
        (bare("<p>A family firm.</p>", "Home"), "ok"),
        (framed("<h1>Our fleet</h1><p>Every coach has its maintenance in our own depot.</p>"), "ok"),
        (bare('<h1>登录</h1><input name="user"><input type="password">验证码 <input name="code">'), "ok"),
        (framed('<input type="radio" name="a">x' * 40_000), "ok"),
    ],
)
def test_a_page_has_one_kind_and_says_what_decided_it(page, kind):
    judged = kind_of(page)
    assert judged.kind == kind and bool(judged.why) is (kind != "ok")


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("We'll be back soon", "outage"),
        ("网上售票系统正在维护，请稍后再试。", "outage"),
        ("Das Buchungssystem ist vorübergehend nicht verfügbar.", "outage"),
        ("系统日结，23:30-00:30暂停服务", "outage"),
        ("Błąd połączenia z bazą danych", "outage"),
        ("Der Online-Verkauf wurde eingestellt.", "no_online"),
        ("Kein Online-Verkauf mehr. Schalter: 8:00 bis 18:00.", "no_online"),
        ("Every coach has its maintenance in our own depot.", None),
    ],
)
def test_a_message_where_a_form_stood_is_a_pause_or_an_end(message, shown):
    signs = signs_on(framed(f"<p>{message}</p>"), load_topic("ticketing"), is_entry=False, is_watched=True)
    assert {sign.shown for sign in signs if sign.shown in ("outage", "no_online")} == ({shown} if shown else set())


def test_a_page_without_a_menu_or_text_is_bare_in_any_language():
    assert is_bare(bare('<p>Huduma imefungwa usiku.</p><a href="/">Nyumbani</a>', "Samahani"))
    assert not is_bare(framed(""))


def test_a_tracker_is_known_by_its_host_or_path_and_not_by_a_part_of_a_word():
    assert is_tracker("https://www.googletagmanager.com/gtm.js") and is_tracker("http://bus.test/js/matomo.js")
    assert not is_tracker("http://bus.test/js/jquery.cookie.js") and not is_tracker("http://sentrybus.test/app.js")
