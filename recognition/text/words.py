"""Text cut into words, in scripts with spaces and without."""

import re
import unicodedata

# Thai, kana, Han and Hangul: a phrase in these may begin and end anywhere.
UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
# Python's \w leaves out combining marks, which would cut Hindi and Arabic words apart.
_LETTERS = rf"(?:[^\W\d_{UNSPACED}]+|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0981-\u0de3]+)+"
_WORD = re.compile(rf"([{UNSPACED}]+)|({_LETTERS}|\d+)")
_ASCII_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ASCII_LETTERS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LETTER_RUN = re.compile(rf"[{UNSPACED}]+|{_LETTERS}")
# These two start with a character, not a look-behind, so that the search can skip ahead to it.
_CAMEL_HUMP = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]))")
_PADDING = re.compile(rf" (?<=[{UNSPACED}] )(?=[{UNSPACED}])")
_ACCENT = re.compile("[\u0300-\u036f\u064b-\u065f\u0640\u0653-\u0655\u00ad\u200b-\u200d]")


def fold(text: str) -> str:
    """Return `text` in the one spelling that ignores case and full-width forms."""
    return unicodedata.normalize("NFKC", text).casefold()


def words_in(text: str) -> list[str]:
    """Lower-cased words. Identifiers are split at humps and underscores, unspaced scripts into bigrams."""
    if text.isascii():
        return " ".join(_ASCII_WORD.findall(text)).lower().split()
    words = []
    for run, word in _WORD.findall(_CAMEL_HUMP.sub(_spaced, unicodedata.normalize("NFKC", text)).lower()):
        words += [word] if word else [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
    return words


def plain(text: str) -> str:
    """The spelling in which phrases are compared: words of small letters, free of accents, digits and padding."""
    if text.isascii():
        return " ".join(_ASCII_LETTERS.findall(text)).lower()
    bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    folded = _CAMEL_HUMP.sub(_spaced, bare).casefold().replace("ı", "i").replace("đ", "d")
    return _PADDING.sub("", " ".join(_LETTER_RUN.findall(folded)))


def _spaced(hump: re.Match[str]) -> str:
    return " " + hump[0]
