"""Text as searches compare it: what is stored for a result, and the words of a query.

Both are folded here, and the database only looks for substrings. So both databases agree, and scripts that put no
space between words need no tokeniser.
"""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from recognition.text.words import fold

# Every search reads the text of every result, so it is kept short.
_TITLE_BYTES, _LABEL_BYTES, _ADDRESS_BYTES = 750, 450, 800
_WORD_OR_PHRASE = re.compile(r'["“]([^"“”]*)["”]|([^\s"“”]+)')
# Chinese has no spaces, so its punctuation parts words: any mark beyond ASCII, and an ASCII one beside a character.
_SEPARATOR = re.compile(
    r"[\u00b7\u2010-\u2027\u2190-\u21ff\u3001-\u3003\u3008-\u301f\u30fb\ufe30-\ufe6b"
    r"\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65]"
    r"|(?<=[\u3400-\u9fff])[!-/:-@\[-`{-~]|[!-/:-@\[-`{-~](?=[\u3400-\u9fff])"
)
_PUNYCODE = re.compile(r"\bxn--([a-z0-9-]+)")


def simplified(text: str) -> str:
    return "".join(fold(letter) if letter >= "\u3400" else letter for letter in text)


def search_text(title: str, url: str, fields: Mapping[str, Mapping[str, Any]]) -> str:
    """Return the text by which a result is found. It starts with the title, so that it also sorts by title."""
    labels = " | ".join(field["label"] for field in fields.values() if field.get("label"))
    parts = (title, _TITLE_BYTES), (labels, _LABEL_BYTES), (_readable(url), _ADDRESS_BYTES)
    return "\n".join(fold(text).encode()[:size].decode(errors="ignore") for text, size in parts)


def search_words(query: str) -> list[str]:
    """Return a query's words and "quoted phrases", the longest first, as the likeliest to rule a result out."""
    words: list[str] = []
    for phrase, unquoted in _WORD_OR_PHRASE.findall(query):
        words += [_readable(phrase), *_SEPARATOR.split(_readable(unquoted))]
    if not any(words):  # punctuation alone is looked for as it is
        words = [query.strip('"“” ')]
    return sorted(set(map(fold, words)) - {""}, key=lambda word: (-len(word), word))


def _readable(address: str) -> str:
    return _PUNYCODE.sub(_from_punycode, unquote(address))


def _from_punycode(label: re.Match[str]) -> str:
    return label[1].encode().decode("punycode", errors="replace")
