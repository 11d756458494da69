"""The one spelling in which texts are compared, and text cut into words, in scripts with spaces and without."""

import re
import unicodedata
from functools import cache
from typing import Any

# Thai, kana, Han and Hangul: a phrase in these may begin and end anywhere.
UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
# Python's \w leaves out combining marks, which would cut Hindi and Arabic words apart.
_LETTERS = rf"(?:[^\W\d_{UNSPACED}]+|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0981-\u0de3]+)+"
_WORD = re.compile(rf"([{UNSPACED}]+)|({_LETTERS}|\d+)")
_ASCII_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ASCII_LETTERS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Where a clause ends in an unspaced script, an empty word keeps a phrase from running on into the next.
_LETTER_RUN = re.compile(rf"[{UNSPACED}]+|{_LETTERS}|(?<=[{UNSPACED}])(?=[,;!?。、|])")
# These start with a character, not a look-behind, so that the search can skip ahead to it.
_CAMEL_HUMP = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]))")
_SPACE_IN_UNSPACED = re.compile(rf" (?<=[{UNSPACED}] )(?=[{UNSPACED}])")
_PADDING = re.compile(r" (?<=[\u3040-\u9fff] )(?=[\u3040-\u9fff])")  # labels are padded to one width with spaces
_SILENT = re.compile("[\u0300-\u036f\u064b-\u065f\u0640\u00ad\u200b-\u200d]")  # accents, vowel marks and joiners
_BLANKS = re.compile(r"[\s\x00-\x1f\ud800-\udfff]+")
_HAN = re.compile(r"[\u3400-\u9fff\U00020000-\U0003134f]")
_STROKED = {"ı": "i", "ł": "l", "ø": "o", "đ": "d"}  # Unicode does not take these for a letter with an accent


class _PlainLetters(dict[int, str]):
    """A table for `str.translate` that works out each character's folded spelling when it is first met."""

    def __missing__(self, code: int) -> str:
        letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", chr(code)).casefold())
        letters = "".join(_STROKED.get(letter, letter) for letter in _SILENT.sub("", letters))
        letters = unicodedata.normalize("NFC", letters)
        if _HAN.search(letters):
            # Twice, since OpenCC takes a few characters to a form that it simplifies further.
            letters = _simplifier().convert(_simplifier().convert(letters))
        self[code] = letters
        return letters


_PLAIN_LETTERS = _PlainLetters()


@cache
def _simplifier() -> Any:
    from opencc import OpenCC  # only Chinese text needs it

    return OpenCC("t2s")


def fold(text: str) -> str:
    """Return the text without differences of case, width, accent, spacing or Chinese script.

    Each character is converted by itself, so that a part of a text stays a part of it.
    """
    return _PADDING.sub("", _BLANKS.sub(" ", fold_letters(text))).strip()


def fold_letters(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.translate(_PLAIN_LETTERS))


def plain(text: str) -> str:
    """Return the folded words of the text without digits or signs, as phrases are compared. Humps part words."""
    if text.isascii():
        return " ".join(_ASCII_LETTERS.findall(text)).lower()
    words = _LETTER_RUN.findall(fold_letters(_CAMEL_HUMP.sub(_spaced, text)))
    return _SPACE_IN_UNSPACED.sub("", " ".join(words)).replace("  ", " ").rstrip()


def words_in(text: str) -> list[str]:
    """Return the lower-cased words. Identifiers are split at humps and underscores, unspaced scripts into bigrams."""
    if text.isascii():
        return " ".join(_ASCII_WORD.findall(text)).lower().split()
    words = []
    for run, word in _WORD.findall(_CAMEL_HUMP.sub(_spaced, unicodedata.normalize("NFKC", text)).lower()):
        words += [word] if word else [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
    return words


def _spaced(hump: re.Match[str]) -> str:
    return " " + hump[0]
