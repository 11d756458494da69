from dataclasses import replace

import pytest

from recognition.meaning.kinds import kind_of
from recognition.page import parse_page
from recognition.selling.signs import signs_on
from recognition.topics.folder import load_topic

TOPIC = load_topic("ticketing")
PASSWORD = '<form><input name="u"><input type="password"><button>OK</button></form>'
MENU = (
    '<div><a href="/">首页</a> | <a href="/l">登录</a> | <a href="/gp">网上购票</a> | <a href="/wx">官方微信</a></div>'
)
FOOTER = '<div class="footer"><img src="/qrcode.png" alt="二维码">扫码关注微信公众号</div>'


def table(heading, *times):
    return f"<table><tr><th>{heading}" + "".join(f"<tr><td>A<td>{time}" for time in times) + "</table>"


def sign(body, place, title="", topic=TOPIC):
    page = parse_page(f"<title>{title}</title><body>{body}</body>", url="http://bus.test/" + "page" * (place != "home"))
    if place == "home" and kind_of(page).kind == "parked":
        return "parked"
    shown = {one.shown for one in signs_on(page, topic, place == "home") if place == "tickets" or not one.needs_offer}
    return next((reason for reason in ("login", "qr_code", "timetable") if reason in shown), None)


@pytest.mark.parametrize(
    ("expected", "place", "body"),
    [
        ("qr_code", "home", "<p>请关注<b>微信公众号</b>在线购票。</p>"),
        ("qr_code", "home", '<img src="a.jpg" alt="購票 QR Code">'),
        ("qr_code", "home", "<p>Scannez le code QR pour acheter vos billets.</p>"),
        ("qr_code", "other", "<h2>乗車券のご購入</h2><p>下のQRコードを読み取ってください。</p>"),
        ("qr_code", "tickets", MENU + '<img src="/img/ewm.png">'),
        ("qr_code", "tickets", f"<aside><h3>Log in</h3>{PASSWORD}</aside><p>Quét mã bên dưới.</p>"),
        ("login", "tickets", f"<h1>Anmeldung</h1>{PASSWORD}{FOOTER}"),
        ("qr_code", "home", "<p>Tickets are sold in our app. Scan the QR code below.</p>"),
        ("login", "home", f"{MENU * 3}<h2>Book a seat</h2><p>Please sign in first.</p>{PASSWORD}"),
        (None, "home", "<h3>购票指南</h3><p>扫码关注我们</p><h3>售票信息</h3><h3>官方微信</h3>"),
        ("login", "tickets", PASSWORD),
        ("login", "tickets", '<p>请先登录</p><input placeholder="手机号"><input placeholder="验证码">'),
        ("login", "home", '<p>Please <a href="/in">sign in</a> to buy tickets.</p>'),
        ("login", "other", "<p>Для покупки билета войдите в личный кабинет.</p>"),
        ("login", "home", f"<h1>로그인</h1>{PASSWORD}"),
        ("timetable", "other", table("发车时间", "07:30", "8：30", "14:05")),
        ("timetable", "other", f'{MENU}<div class="has-sidebar">{table("Departs", "7:30", "8:30", "9:05")}</div>'),
        ("timetable", "home", table("Abfahrt", "7.30", "9.15", "16.45")),
        ("timetable", "tickets", "<h1>Horaires</h1><p>Nice : 7h30, 9h15 et 18h00</p>"),
        ("timetable", "home", '<a href="/files/2026.pdf">Horarios de invierno</a>'),
        ("parked", "home", "<h1>Diese Domain steht zum Verkauf!</h1>"),
        ("parked", "home", "<p>您访问的域名已到期，请联系注册商。</p>"),
        ("parked", "home", "<p>このドメインは有効期限が切れています</p>"),
        ("parked", "home", "<p>Срок регистрации домена истёк</p>"),
        ("parked", "home", "<h2>Account Suspended</h2>"),
        (None, "home", MENU + FOOTER + "<p>本站始建于1985年。</p>"),
        (None, "tickets", MENU + "<p>敬请期待</p>" + FOOTER),
        (None, "tickets", "<p>请到窗口购票，支持微信支付。</p><p>扫码关注我们</p>"),
        (None, "home", "<p>旅客可登录省联网售票网站购票。</p>"),
        (None, "home", f"{MENU * 3}<h3>会员登录</h3>{PASSWORD}"),
        (None, "home", f"<h1>Staff login</h1>{PASSWORD}"),
        (None, "other", f"<h1>Log in</h1>{PASSWORD}"),
        (None, "home", "<h2>Opening hours</h2>" + table("Day", "08:00", "17:30", "12:00")),
        (None, "home", table("班次调整", "2026-01-03 08:30", "2026-01-02 09:10", "03.01.2026 10:15")),
        (None, "home", table("Departs", "£15.00", "£12.50", "£18.45")),
        (None, "home", "<p>Old coaches for sale. Parking is available.</p>"),
        (None, "other", "<p>Our old domain has expired.</p>"),
    ],
)
def test_a_sign_needs_more_than_one_word(expected, place, body):
    assert sign(body, place) == expected


def test_a_timetable_may_be_a_picture():
    assert sign('<img src="/2026.jpg">', "other", title="班次时刻表") == "timetable"


def test_a_topic_may_bring_words_of_its_own(tmp_path):
    (tmp_path / "signs.toml").write_text('[eo]\nbuy = "aĉeti"', "utf-8")
    topic = replace(load_topic("hotels"), folder=tmp_path)
    assert sign("<p>Skanu la QR-kodon por aĉeti</p>", "home", topic=topic) == "qr_code"
