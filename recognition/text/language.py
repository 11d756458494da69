"""The language of a page: by its script, then by its commonest words, then by what it declares."""

import re
from collections import Counter

from recognition.page import Page

_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "zh": re.compile("[\u4e00-\u9fff]"),
    "th": re.compile("[\u0e00-\u0e7f]"),
    "hi": re.compile("[\u0900-\u097f]"),
    "bn": re.compile("[\u0980-\u09ff]"),
    "ar": re.compile("[\u0600-\u06ff]"),
    "he": re.compile("[\u05d0-\u05ea]"),
    "el": re.compile("[\u0391-\u03c9]"),
    "ru": re.compile("[\u0400-\u04ff]"),
}
_SHARING_A_SCRIPT = {"hi": {"mr", "ne"}, "ar": {"fa", "ur"}, "ru": {"uk", "be", "bg", "kk", "mk", "sr"}, "zh": {"ja"}}
_TRADITIONAL = re.compile("[車發時間網們請詢訂點達這為與國選務運號資]")
_SIMPLIFIED = re.compile("[车发时间网们请询订点达这为与国选务运号资]")
_COMMON_WORDS = {
    "en": "the and to from of for your with search date book departure find tickets",
    "de": "und der die von nach für mit suchen sie datum",
    "nl": "het een van naar voor zoeken je met",
    "fr": "le les et des vous pour du départ rechercher arrivée",
    "es": "el los y del para buscar origen fecha su",
    "pt": "os não para você origem uma seu ida volta passagens",
    "it": "il di per che cerca partenza arrivo della",
    "pl": "się na z skąd dokąd szukaj bilety oraz",
    "cs": "se pro odkud kam hledat jízdenky",
    "tr": "ve için nereden nereye bir bileti tarihi",
    "id": "dan yang dari untuk cari tiket tujuan tanggal",
    "vi": "và của đi đến vé ngày tìm xe",
    "sv": "och från till för sök resa",
    "da": "og fra til søg rejse af",
    "no": "og fra til søk reise av",
    "fi": "ja mistä mihin minne hae liput",
}
_LANGUAGES_OF_WORD = {
    word: [language for language, words in _COMMON_WORDS.items() if word in words.split()]
    for word in " ".join(_COMMON_WORDS.values()).split()
}


def declared_language(page: Page) -> str | None:
    code = re.match(r"[a-z]{2,3}\b", (page.root.get("lang") or page.root.get("xml:lang", "")).lower().replace("_", "-"))
    return code[0] if code else None


def language_of(page: Page, texts: list[str]) -> str | None:
    """Editors' templates say lang="en" whatever the page is in, so that claim counts for least."""
    return language_of_text(" ".join(texts)[:3000], declared_language(page))


def language_of_text(text: str, declared: str | None = None) -> str | None:
    if script := _script_of(text):
        if declared in _SHARING_A_SCRIPT.get(script, ()):
            return declared
        if script == "zh":
            return "zh-Hant" if len(_TRADITIONAL.findall(text)) > len(_SIMPLIFIED.findall(text)) else "zh-Hans"
        return "uk" if script == "ru" and re.search("[іїє]", text) else script
    if declared not in (None, "en", *_SCRIPTS):
        return declared
    votes = Counter(code for word in re.findall(r"\w+", text.lower()) for code in _LANGUAGES_OF_WORD.get(word, ()))
    return max(votes, key=lambda code: (votes[code], code == "en")) if votes else declared


def _script_of(text: str) -> str | None:
    if text.isascii():
        return None
    counts = {code: len(letters.findall(text)) for code, letters in _SCRIPTS.items()}
    if counts["ja"] * 25 > counts["zh"]:
        counts["ja"] += counts["zh"]
    code = max(counts, key=lambda code: counts[code])
    return code if counts[code] * 10 > len(text) else None
