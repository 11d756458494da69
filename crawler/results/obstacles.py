"""Tell a working page of a site from one that is sent with status 200 in its place.

The main test needs no words: a page that has neither the site's title nor its links stands in for it. Words only name
the cause, and catch a notice or an error that is shown inside the site's usual frame.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from crawler.changes.landmarks import Landmarks, checksum, landmarks_of, texts_of
from recognition.page import Page
from storage import outcomes

# A real page may well announce maintenance or have a captcha in its login box. One that stands alone is short.
_SHORT_TEXT, _FEW_LINKS = 1000, 8
_SHORT_MESSAGE = 500  # characters that the page did not have before, outside its links
_TINY_TEXT = 200
_AFTER_THE_END = 5000  # characters, such as a visitor counter's
_FIRST_TEXTS, _PASSING_TEXTS = 100, 0.3  # how many are compared; the share that may differ, as a date does
_END = re.compile(r"</(?:html|body)", re.IGNORECASE)
_FORM_TAG = re.compile(r"<(/?)form\b", re.IGNORECASE)
_LINK_TAGS = ("a", "area", "frame", "iframe")
_LINKS_OF_A_SITE = 2  # besides the home page; a known link counts twice, and a tiny page needs one more
_TITLE_PARTS = re.compile(r"\s[-–—:·»>]\s|[|｜_—–]|(?<=[^\x00-\x7f])-")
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
    # Not available for the moment.
    r"(?:temporarily|currently) (?:unavailable|not available|down|offline|out of)|is (?:too )?busy"
    r"|technical (?:difficult|problem|issue|fault)"
    r"|繁忙|[暂暫][时時]?(?:不可用|[无無]法(?:[访訪]|使用|提供|[连連]))|一時的に|일시적"
    r"|(?:vorübergehend|derzeit|zurzeit|momentan) (?:leider )?nicht (?:verfügbar|erreichbar)"
    r"|technische\w? (?:Störung|Probl)"
    r"|(?:temporairement|momentanément|actuellement) indisponible|no (?:está )?disponible temporalmente"
    r"|temporalmente (?:no disponible|fuera)|temporariamente (?:indisponível|fora)|tijdelijk niet (?:besch|bereik)"
    r"|(?:tempor|moment)aneamente non disponibile|chwilowo niedostępn|dočasně nedostupn|tillfälligt otillgänglig"
    r"|временно недоступ|тимчасово недоступ|geçici olarak (?:kullanılam|hizmet)|tạm thời không|sementara tidak"
    # Come back later.
    r"|try (?:again )?(?:later|in a|shortly|tomorrow)|(?:come|check) back (?:later|soon|in a)|稍[后後候][再重][试試]"
    r"|(?:しばらく|時間をおいて).{0,20}(?:再度|もう一度|お試し)|잠시 후|später (?:noch ?(?:ein)?mal|erneut|wieder)"
    r"|réessaye[rz]|(?:inténtelo|inténtalo|intente|intenta|intentarlo).{0,20}más tarde|tente.{0,20}mais tarde"
    r"|riprova(?:re)? più tardi|later (?:opnieuw|nog)|ponownie później|zkuste.{0,20}později|igen senare"
    r"|(?:попробуйте|повторите|спробуйте).{0,25}(?:поз[жд]|пізніше)|daha sonra tekrar|thử lại sau|coba lagi|ลองใหม่"
    r"|المحاولة (?:مرة أخرى )?لاحق"
    # Maintenance is under way.
    r"|(?:under|undergoing|down for|scheduled) maintenance"
    r"|(?:正在|系[统統])(?:[维維][护護]|升[级級])|(?:[维維][护護]|升[级級])中"
    r"|メンテナンス中|점검 ?중|wartungsarbeiten|en maintenance|en mantenimiento|em manutenção|in manutenzione"
    r"|технические работы|przerwa techniczna|đang bảo trì|dalam pemeliharaan|bakım çalışma",
    re.IGNORECASE,
)
_OUT_OF_HOURS = re.compile(
    r"(?:outside|out of) (?:of )?(?:our |the )?(?:\w{1,12} )?hours|closed (?:for the night|overnight|between|until \d)"
    r"|(?:online|sales?|booking)\b.{0,40}\b(?:available|open|closed)\b.{0,20}\b(?:from|between|at) \d"
    r"|[非不].{0,4}(?:售票|[购購]票|服[务務]|[营營][业業]|[开開]放)[时時][间間段]|[网網].{0,3}[售购購]票[时時][间間].{0,6}\d"
    r"|時間外|(?:운영|이용|서비스) ?시간이 아|außerhalb der|fuera de(?:l)? horario|fora do horário|en dehors des h"
    # In any language: a span from late evening to early morning, which are no counter's opening hours.
    r"|(?<![\d:.])2[0-4](?:[:：]\d\d|h\d{0,2}|[点點時时])[^\d,，;；.。]{1,12}0?[0-8](?:[:：]\d\d|h|[点點時时])"
    r"|(?:online|en ligne|en línea|онлайн)[^.!;,]{0,40}\d(?::\d\d| ?h\b| uhr)",
    re.IGNORECASE,
)
_ERROR = re.compile(
    r"an? (?:\w{1,12} )?error (?:has )?occurred|something went wrong|(?:server|database|internal|system) error"
    r"|error establishing|(?:could not|unable to|failed to|cannot|can't) (?:connect|load)"
    r"|出[错錯]|(?:系[统統]|服[务務]器?|程序|[数數][据據][库庫]).{0,4}(?:[错錯][误誤]|[异異]常|故障|失[败敗])|加[载載]失[败敗]"
    r"|エラーが発生|오류가 발생|произошла ошибка|fehler (?:ist )?aufgetreten|erreur (?:est survenue|s'est produite)"
    r"|(?:ha ocurrido|se ha producido|ocurrió) un error|ocorreu um erro|verificato un errore"
    # A message that begins with the word.
    r"|^\W{0,3}(?:err(?:ore?|eur|o)|fehler|fout|błąd|chyba|hiba|hata|eroare|ошибка|помилка|lỗi|エラー|오류)\b"
    r"|service unavailable|bad gateway|gateway time-?out|too many connections|connection (?:refused|timed out)"
    r"|could(?:n't| not) (?:reach|be (?:reached|loaded))",
    re.IGNORECASE,
)
# Programs report their faults in English, whatever the site's language.
_STACK_TRACE = re.compile(
    r"(?:Fatal|Parse) error\b|Uncaught |Traceback \(most recent|Stack ?[Tt]race|SQLSTATE|\bORA-\d{5}|\.php on line"
    r"|[a-z]Exception\b|Server Error in|应用程序中的服务器错误|Whitelabel Error|Microsoft (?:OLE DB|VBScript|JET)"
)
_SERVERS_OWN_PAGE = re.compile(
    r"welcome to (?:nginx|openresty|tengine|centos|xampp|jboss|wildfly|caddy)|apache2? .{0,20}(?:default|test) page"
    r"|test page for|^apache tomcat|^iis(?:\d| windows)|^it works|^index of /|^phpinfo|default (?:web ?site )?page"
    r"|account (?:has been )?suspended|site not found|没有找到站点|站点创建成功",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(
    r"^\W{0,3}(?:error )?404\b|(?:page|url)\b.{0,40}(?:not (?:be )?found|n[o']t exist|no longer exists)|^not found"
    r"|(?:can't|cannot|couldn't|could not) find (?:the|that|this) page"
    r"|(?:[页頁]面|[网網][页頁]|[内內]容).{0,8}(?:不存在|未找到|找不到|[没沒]有找到|已被?[删刪]除)|(?:找不到|未找到).{0,8}[页頁]"
    r"|見つかりません|찾을 수 없|не найдена|nicht gefunden|introuvable|non trouvée|no encontrada|não encontrada"
    r"|non trovata|niet gevonden|nie znaleziono|bulunamadı|không tìm thấy|tidak ditemukan",
    re.IGNORECASE,
)


def obstacle_on(page: Page, url: str, known: Sequence[Landmarks] = ()) -> str | None:
    """Return the outcome that the page amounts to, or None if it is a working page of its site.

    `known` are the landmarks of working pages of its host: first of all, those that the page itself had.
    """
    if named := named_obstacle(page, known):
        return named
    text = "".join(islice(texts_of(page), _TINY_TEXT))
    if not text and next(page.root.iter(*_LINK_TAGS), None) is None:
        return outcomes.EMPTY
    is_tiny = len(text) < _TINY_TEXT and page.root.find(".//input") is None
    now = landmarks_of(page, url)
    is_of_the_site = _has_the_title(now, known) or _has_links(now, known, is_tiny) or _has_its_texts(now, known)
    return None if is_of_the_site else outcomes.STAND_IN


def named_obstacle(page: Page, known: Sequence[Landmarks] = ()) -> str | None:
    """Return the outcome that the page's own words name, if any."""
    texts = list(texts_of(page))
    usual = {text for landmarks in known for text in landmarks.texts}
    text, news = " ".join(texts), " ".join(text for text in texts if checksum(text) not in usual)
    links = sum(1 for _ in page.root.iter(*_LINK_TAGS))
    stands_alone = len(text) < _SHORT_TEXT and links <= _FEW_LINKS
    headlines = _new_headlines(page, known, usual)
    message = news if len(news) < _SHORT_MESSAGE else ""
    # In the site's usual frame of menus, only a headline is read for single words.
    said = " ".join([*headlines, news] if stands_alone else headlines if len(news) < 3 * _SHORT_TEXT else [])
    asks_to_sign_in = page.root.find(".//input[@type='password']") is not None
    if not asks_to_sign_in and (_CHALLENGE.search(said) or (stands_alone and _CHALLENGE_MARKUP.search(page.html))):
        return outcomes.CAPTCHA
    if _STACK_TRACE.search(news) or any(map(_SERVERS_OWN_PAGE.search, headlines)):
        return outcomes.STAND_IN
    if any(map(_NOT_FOUND.search, [*headlines, message])):
        return outcomes.NOT_FOUND
    if _MAINTENANCE.search(said) or _OUT_OF_SERVICE.search(message):
        return outcomes.MAINTENANCE
    if _OUT_OF_HOURS.search(message) or any(map(_ERROR.search, [*headlines, message])):
        return outcomes.STAND_IN
    # Old sites refuse a visitor with a message box, and then send them back.
    return outcomes.STAND_IN if not text and not links and "alert(" in page.html else None


def has_end(page: Page) -> bool:
    return bool(_END.search(page.html[-_AFTER_THE_END:]))


def has_broken_off(page: Page, usual_texts: Sequence[int], has_a_form: bool) -> bool:
    """Return whether a page that had an end is now only its beginning.

    A program that dies halfway still sends what it has written, with status 200. A redesign has new texts.
    """
    if has_end(page) or (has_a_form and not _ends_in_a_form(page)):
        return False
    texts = set(map(checksum, islice(texts_of(page), _FIRST_TEXTS)))
    return len(texts.difference(usual_texts)) <= _PASSING_TEXTS * len(texts)


def _ends_in_a_form(page: Page) -> bool:
    return _FORM_TAG.findall(page.html)[-1:] == [""]


def _new_headlines(page: Page, known: Sequence[Landmarks], usual: set[int]) -> list[str]:
    headlines = [" ".join(next(h1.itertext(), "").split()) for h1 in page.root.iter("h1")][:5]
    if all(page.title != landmarks.title for landmarks in known):
        headlines.append(page.title)
    return [headline[:_TINY_TEXT] for headline in headlines if checksum(headline) not in usual]


def _has_the_title(now: Landmarks, known: Sequence[Landmarks]) -> bool:
    titles = {landmarks.title for landmarks in known} - {""}
    if any(title in now.title for title in titles):
        return True
    # Of "Tickets | Valley Lines", the part that several pages share is the site's name.
    uses = Counter(part for title in titles for part in _parts_of(title))
    parts = _parts_of(now.title)
    return any(uses[part] >= (1 if len(parts) > 1 else 2) for part in parts)


def _parts_of(title: str) -> set[str]:
    return {part.strip() for part in _TITLE_PARTS.split(title)} - {""}


def _has_its_texts(now: Landmarks, known: Sequence[Landmarks]) -> bool:
    """A page that is made for a frame may never have had a title or links, but it keeps its heading or its footer."""
    if not known or known[0].title or known[0].links:
        return False
    return not set(known[0].texts).isdisjoint(now.texts)


def _has_links(now: Landmarks, known: Sequence[Landmarks], is_tiny: bool) -> bool:
    """A redesign has other links than before, but it has some. An error page may well have "Help" and "Contact"."""
    usual = {link for landmarks in known for link in landmarks.links}
    shared = len(usual.intersection(now.links))
    if len(now.links) + shared >= _LINKS_OF_A_SITE + is_tiny:
        return True
    return shared > 0 and len(usual) <= _LINKS_OF_A_SITE
