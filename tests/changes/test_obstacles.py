import pytest

from crawler.changes.landmarks import landmarks_of
from crawler.results.obstacles import obstacle_on
from recognition.page import parse_page
from tests.changes.nights import box

URL = "http://valley.test/book"
MENU = "".join(f'<a href="/route/{number}">Route {number}</a>' for number in range(20))
FOOT = "<footer>" + "If the line is busy, try again later. We are a family firm. " * 12 + "</footer>"


def bare(body, title=""):
    return f"<title>{title}</title><body>{body}</body>"


def framed(body):
    return bare(MENU + body + FOOT, "Book | Valley Lines")


KNOWN = [landmarks_of(parse_page(framed(box())), URL)]


@pytest.mark.parametrize(
    ("html", "outcome"),
    [
        (bare("<p>Checking your browser before you go on.</p>", "Just a moment..."), "captcha"),
        (bare('<div class="cf-turnstile"></div>'), "captcha"),
        (bare("<p>请拖动滑块完成验证</p>", "安全验证"), "captcha"),
        (bare("<h1>系统维护中</h1><p>预计凌晨五点恢复售票。</p>"), "maintenance"),
        (bare("<p>Wegen Wartungsarbeiten geschlossen.</p>"), "maintenance"),
        (framed("<h1>We'll be back soon</h1>"), "maintenance"),
        (framed("<main><p>Online booking is temporarily unavailable.</p></main>"), "maintenance"),
        (framed("<div>网上售票系统正在维护，请稍后再试。</div>"), "maintenance"),
        (framed("<p>Das Buchungssystem ist vorübergehend nicht verfügbar.</p>"), "maintenance"),
        (framed("<p>Inténtelo de nuevo más tarde.</p>"), "maintenance"),
        (framed("<p>Повторите попытку позже.</p>"), "maintenance"),
        (framed("<p>Der Online-Verkauf wurde eingestellt.</p>"), None),
        (bare("<script>start()</script>"), "empty"),
        # No words are needed for a page with neither the site's title nor its links.
        (bare('<p>Huduma imefungwa usiku.</p><a href="/">Nyumbani</a>', "Samahani"), "stand_in"),
        (bare('<p>Hosted by</p><a href="http://host.test/a">A</a><a href="http://host.test/b">B</a>'), "stand_in"),
        (bare("<p>Zzz</p>", "Book"), "stand_in"),
        (bare('<a href="/docs/">Docs</a><a href="/manager/">Manager</a>', "Apache Tomcat/9.0.1"), "stand_in"),
        (framed("<b>Fatal error</b>: Class 'Db' not found in /www/db.php on line 3"), "stand_in"),
        (framed("<p>现在是非售票时间，请在6:00-23:00访问。</p>"), "stand_in"),
        (framed("<p>Sorry, an error occurred.</p>"), "stand_in"),
        (framed("<p>Bokningen är stängd mellan 23:00 och 05:00</p>"), "stand_in"),
        (framed("<p>系统日结，23:30-00:30暂停服务</p>"), "stand_in"),
        (framed("<p>Die Online-Buchung ist täglich von 6 bis 22 Uhr möglich.</p>"), "stand_in"),
        (framed("<p>Błąd połączenia z bazą danych</p>"), "stand_in"),
        (framed("<p>Too many connections</p>"), "stand_in"),
        (framed("<p>请到窗口购票，窗口开放 6:00-20:00，周日 7:00-18:00。</p>"), None),
        (framed("<p>Kein Online-Verkauf mehr. Schalter: 8:00 bis 18:00.</p>"), None),
        (bare("<h1>404</h1>"), "not_found"),
        (framed("<p>您访问的页面不存在</p>"), "not_found"),
        (framed("<p>We no longer sell tickets online.</p>"), None),
        (framed("<p>网上售票已暂停，请到窗口购票。</p>"), None),
        (bare("<p>Sales have ended.</p>", "News | Valley Lines"), None),
        (bare('<a href="/en/story">Story</a><a href="/en/lines">Lines</a>' + "<p>A new look.</p>" * 20, "Dale"), None),
        (bare('<p>Pole sana.</p><a href="/msaada">Msaada</a><a href="/simu">Simu</a>', "Hitilafu"), "stand_in"),
        (framed('<h1>News</h1><a href="/n">Track maintenance on Sunday</a>'), None),
        (framed("<h1>Our fleet</h1><p>Every coach has its maintenance in our own depot.</p>"), None),
        (framed('<h1>登录</h1><input name="user"><input type="password">验证码 <input name="code">'), None),
        pytest.param(framed('<input type="radio" name="a">x' * 40_000), None, id="many controls"),
    ],
)
def test_a_page_that_stands_in_for_the_real_one_is_told_from_it(html, outcome):
    assert obstacle_on(parse_page(html), URL, KNOWN) == outcome


def test_a_page_that_never_had_a_title_or_links_is_known_by_its_texts():
    known = [landmarks_of(parse_page(box()), URL)]
    assert obstacle_on(parse_page("<h2>Bus tickets</h2><p>Ask the driver.</p>"), URL, known) is None
    assert obstacle_on(parse_page("<p>Zzz</p>"), URL, known) == "stand_in"
