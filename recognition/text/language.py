"""The language of a page: by its script, then by its commonest words, then by what it declares."""

import re
from collections import Counter
from functools import cache

from recognition.page import Page
from recognition.text.vocabulary import TEMPLATES, read_toml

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
_WRITTEN_ALIKE = {"zh": ("zh-Hans", "zh-Hant"), "ru": ("ru", "uk")}  # told apart by their letters


@cache
def _signs(kind: str) -> dict[str, str]:
    """Return the "words" or "letters" of each language. They are not folded, since their accents tell too."""
    languages = read_toml(TEMPLATES / "words" / "languages.toml")
    return {code: signs[kind] for code, signs in languages.items() if kind in signs}


def declared_language(page: Page) -> str | None:
    """Return the code in the page's `lang`, without its region."""
    code = re.match(r"[a-z]{2,3}\b", (page.root.get("lang") or page.root.get("xml:lang", "")).lower().replace("_", "-"))
    return code[0] if code else None


def language_of(page: Page, texts: list[str]) -> str | None:
    """Return the code of the language that the page's `texts` are in."""
    return language_of_text(" ".join(texts)[:3000], declared_language(page))


def language_of_text(text: str, declared: str | None = None) -> str | None:
    """Editors' templates say lang="en" whatever the page is in, so that claim counts for least."""
    if script := _script_of(text):
        if declared in _SHARING_A_SCRIPT.get(script, ()):
            return declared
        letters = _signs("letters")
        return max(_WRITTEN_ALIKE.get(script, [script]), key=lambda code: sum(map(text.count, letters.get(code, ""))))
    if declared not in (None, "en", *_SCRIPTS):
        return declared
    uses = Counter(re.findall(r"\w+", text.lower()))
    votes = {code: sum(uses[word] for word in words.split(", ")) for code, words in _signs("words").items()}
    return max(votes, key=votes.__getitem__) if any(votes.values()) else declared


def _script_of(text: str) -> str | None:
    if text.isascii():
        return None
    counts = {code: len(letters.findall(text)) for code, letters in _SCRIPTS.items()}
    if counts["ja"] * 25 > counts["zh"]:
        counts["ja"] += counts["zh"]
    code = max(counts, key=lambda code: counts[code])
    return code if counts[code] * 10 > len(text) else None
