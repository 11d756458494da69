"""The ways in which people write that a page has the form, or has not."""

import re
import unicodedata

from recognition.errors import InputError

_YES = {"1", "yes", "y", "true", "t", "match", "positive", "pos", "是", "有"}
_NO = {"0", "no", "n", "false", "f", "other", "none", "negative", "neg", "否", "无", "其他"}


def read_label(text: str, topic: str, positive: str | None) -> bool:
    if positive:
        return _plain(text) == _plain(positive)
    if not is_label(text, topic):
        raise InputError(
            f"the label {text[:40]!r} is unclear: write {topic} or other, yes or no, 1 or 0, "
            "or name the label of the matching pages with --positive"
        )
    return _says_yes(_plain(text), topic)


def is_label(text: str, topic: str) -> bool:
    label = _plain(text)
    return label in _NO or _says_yes(re.sub(r"^no[tn]?[ _-]?(?=...)", "", label), topic) or _says_yes(label, topic)


def _says_yes(label: str, topic: str) -> bool:
    """The topic's name counts in any of its forms: ticket, tickets, ticketing."""
    return label in _YES or _stem(label) == _stem(topic.casefold())


def _stem(word: str) -> str:
    return re.sub(r"(ing|s)$", "", word)


def _plain(text: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", unicodedata.normalize("NFKC", text).strip().casefold())  # a spreadsheet's 1.0
