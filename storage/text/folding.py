"""Text as searches compare it: what is stored for a result, and the words of a query."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote

# Every search reads the text of every result, so it is kept short.
_TITLE_BYTES, _LABEL_BYTES, _ADDRESS_BYTES = 750, 450, 800
_WORD_OR_PHRASE = re.compile(r'["“]([^"“”]*)["”]|([^\s"“”]+)')
_ACCENT = re.compile(r"[\u0300-\u036f]")
_BLANK = re.compile(r"[\s\x00-\x1f\ud800-\udfff]+")
_PADDING = re.compile(r"(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])")  # as in 出 发 地
_HAN = re.compile(r"[\u3400-\u9fff\U00020000-\U0003134f]")
# Chinese has no spaces, so its punctuation parts words: any mark beyond ASCII, and an ASCII one beside a character.
_SEPARATOR = re.compile(
    r"[\u00b7\u2010-\u2027\u2190-\u21ff\u3001-\u3003\u3008-\u301f\u30fb\ufe30-\ufe6b"
    r"\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65]"
    r"|(?<=[\u3400-\u9fff])[!-/:-@\[-`{-~]|[!-/:-@\[-`{-~](?=[\u3400-\u9fff])"
)
_PUNYCODE = re.compile(r"\bxn--([a-z0-9-]+)")
_PLAIN_LETTERS = str.maketrans("ıłøđ", "ilod")  # Unicode does not take these for a letter with an accent


def fold(text: str) -> str:
    """Without differences of case, width, accent, spacing or Chinese script."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold()))
    spaced = _BLANK.sub(" ", unicodedata.normalize("NFC", plain).translate(_PLAIN_LETTERS))
    return simplified(_PADDING.sub("", spaced).strip())


def simplified(text: str) -> str:
    """In simplified Chinese. Each character is converted by itself, so that a part of a text stays a part of it."""
    return _HAN.sub(lambda character: _simplified_character(character[0]), text)


def search_text(title: str, url: str, fields: Mapping[str, Mapping[str, Any]]) -> str:
    """It starts with the title, so that it also sorts by title."""
    labels = " | ".join(field["label"] for field in fields.values() if field.get("label"))
    parts = (title, _TITLE_BYTES), (labels, _LABEL_BYTES), (_readable(url), _ADDRESS_BYTES)
    return "\n".join(fold(text).encode()[:size].decode(errors="ignore") for text, size in parts)


def search_words(query: str) -> list[str]:
    """The words and "quoted phrases" of a query. The longest come first, being the likeliest to rule a result out."""
    words: list[str] = []
    for phrase, unquoted in _WORD_OR_PHRASE.findall(query):
        words += [_readable(phrase), *_SEPARATOR.split(_readable(unquoted))]
    if not any(words):  # punctuation alone is looked for as it is
        words = [query.strip('"“” ')]
    return sorted(set(map(fold, words)) - {""}, key=lambda word: (-len(word), word))


@cache
def _simplified_character(character: str) -> str:
    # Twice, since OpenCC takes a few characters to a form that it simplifies further.
    return str(_converter().convert(_converter().convert(character)))


@cache
def _converter() -> Any:
    from opencc import OpenCC  # only Chinese text needs it

    return OpenCC("t2s")


def _readable(address: str) -> str:
    return _PUNYCODE.sub(_from_punycode, unquote(address))


def _from_punycode(label: re.Match[str]) -> str:
    return label[1].encode().decode("punycode", errors="replace")
