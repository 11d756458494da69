import pytest

from crawler.results.obstacles import obstacle_on
from recognition.page import parse_page
from tests.webs import link, page

MENU = "".join(link(f"/{number}", f"Route {number}") for number in range(20))


@pytest.mark.parametrize(
    ("html", "outcome"),
    [
        (page("<p>Checking your browser before you go on.</p>", "Just a moment..."), "captcha"),
        (page('<div class="cf-turnstile"></div>'), "captcha"),
        (page("<p>请拖动滑块完成验证</p>", "安全验证"), "captcha"),
        (page("<h1>系统维护中</h1><p>预计凌晨五点恢复售票。</p>"), "maintenance"),
        (page(f"{MENU}<h1>We'll be back soon</h1>"), "maintenance"),
        (
            page(f"{MENU}<main><p>Online booking is temporarily unavailable.</p></main>"),
            "maintenance",
        ),
        (page(f"{MENU}<div>网上售票系统正在维护，请稍后再试。</div>"), "maintenance"),
        (page("<p>Wegen Wartungsarbeiten geschlossen.</p>"), "maintenance"),
        (page("<script>start()</script>"), "empty"),
        (page("<p>We no longer sell tickets online.</p>"), None),
        (page(f"{MENU}<h1>News</h1>{link('/n', 'Track maintenance on Sunday')}"), None),
        (page(f"{MENU}<h1>Our fleet</h1><p>Every coach has its maintenance in our own depot.</p>"), None),
        (page('<h1>登录</h1><input name="user"><input type="password">验证码 <input name="code">'), None),
    ],
)
def test_a_page_that_stands_in_for_the_real_one_is_told_from_it(html, outcome):
    assert obstacle_on(parse_page(html)) == outcome
