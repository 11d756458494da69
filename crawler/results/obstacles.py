"""Pages that are sent with status 200 in place of the real one: a captcha, a maintenance notice, or nothing."""

import re

from lxml import etree

from recognition.page import Page
from storage import outcomes

# Such a page is short and leads nowhere. A real page may well announce maintenance or have a captcha in its login box.
_SHORT_TEXT, _FEW_LINKS = 1000, 8
_SHORT_MESSAGE = 400  # characters outside the links, footer and all
_SHOWN = "//text()[not(parent::script|parent::style|parent::title|ancestor::noscript)]"
_SHOWN_TEXT = etree.XPath(_SHOWN, smart_strings=False)
_UNLINKED_TEXT = etree.XPath(f"{_SHOWN}[not(ancestor::a)]", smart_strings=False)
_CHALLENGE = re.compile(
    r"captcha|are you (?:a )?(?:human|robot)|(?:you are|you're) (?:a )?human|not a robot|just a moment"
    r"|checking your browser|security check|(?:human|browser|bot) verification|unusual traffic|access denied"
    r"|request (?:was |has been )?(?:blocked|rejected|unsuccessful)|have been blocked|too many requests|ddos"
    r"|pardon our interruption|waiting room|attention required"
    r"|验证码|驗證碼|[人安][机機全][验驗][证證]|滑[动動块塊]|完成[验驗][证證]|[访訪][问問].{0,4}(?:频繁|頻繁|异常|異常|受限|拒绝)|被拦截|防火墙"
    r"|ロボット|アクセスが集中|로봇|보안 ?문자|не робот|капч|доступ (?:запрещ|огранич)|kein roboter|pas un robot"
    r"|no (?:soy|eres) un robot|não (?:sou|é) um robô|non (?:sono|sei) un robot",
    re.IGNORECASE,
)
_CHALLENGE_MARKUP = re.compile(
    r"challenge-platform|cf-chl|cf-turnstile|[gh]-(?:re)?captcha|geetest|_incapsula_|captcha-delivery|px-captcha|awswaf",
    re.IGNORECASE,
)
_MAINTENANCE = re.compile(
    r"maintenance|(?:temporarily|currently) (?:unavailable|down|offline|closed)|service unavailable"
    r"|back (?:soon|shortly|online)|(?:be )?right back|try again (?:later|in|shortly)|under construction"
    r"|(?:server|database|internal|gateway) (?:error|time-?out|is (?:too )?busy)|bad gateway|database connection"
    r"|[维維][护護]|升[级級]中|(?:系[统統]|网站|網站).{0,4}(?:升[级級]|繁忙|故障|异常)"
    r"|服[务務]器.{0,3}(?:繁忙|错误|异常)|稍[后後候]再[试試]|建设中"
    r"|メンテナンス|점검"
    r"|bảo trì|pemeliharaan|perbaikan|ปรับปรุงระบบ|ปิดปรับปรุง|रखरखाव|صيانة|bakım|техническ\w+ (?:работ|обслуж)"
    r"|технічн\w+ (?:робот|обслуг)|временно недоступ|przerwa techniczna|prace (?:serwis|konserw|techn)|údržb|odstávk"
    r"|wartung|onderhoud|mantenimiento|manutenção|manutenzione|underhåll|vedlikehold|vedligehold|huolto",
    re.IGNORECASE,
)
# Among a site's menus the mere word will not do: a fleet has its maintenance too.
_OUT_OF_SERVICE = re.compile(
    r"temporarily (?:unavailable|down|offline)|try again later|(?:under|undergoing|down for|scheduled) maintenance"
    r"|(?:正在|系[统統])(?:[维維][护護]|升[级級])|(?:[维維][护護]|升[级級])中|稍[后後候]再[试試]"
    r"|メンテナンス中|점검 ?중|временно недоступ|wartungsarbeiten"
    r"|en maintenance|en mantenimiento|em manutenção|in manutenzione",
    re.IGNORECASE,
)


def obstacle_on(page: Page) -> str | None:
    """The outcome that the page amounts to, or None if it is a real one."""
    text = shown_text(page)
    links = sum(1 for _ in page.root.iter("a", "area", "frame", "iframe"))
    stands_alone = len(text) < _SHORT_TEXT and links <= _FEW_LINKS
    # In the site's usual frame of menus, only the headline tells.
    headline = " ".join([page.title, *("".join(map(str, h1.itertext())) for h1 in page.root.iter("h1"))])
    said = f"{page.title} {text}" if stands_alone else headline if len(text) < 3 * _SHORT_TEXT else ""
    asks_to_sign_in = page.root.find(".//input[@type='password']") is not None
    if not asks_to_sign_in and (_CHALLENGE.search(said) or (stands_alone and _CHALLENGE_MARKUP.search(page.html))):
        return outcomes.CAPTCHA
    message = " ".join(" ".join(_UNLINKED_TEXT(page.root)).split())
    if _MAINTENANCE.search(said) or (len(message) < _SHORT_MESSAGE and _OUT_OF_SERVICE.search(message)):
        return outcomes.MAINTENANCE
    return None if text or links else outcomes.EMPTY


def shown_text(page: Page) -> str:
    return " ".join(" ".join(_SHOWN_TEXT(page.root)).split())
