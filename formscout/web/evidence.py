"""A stored line of evidence, in the reader's language."""

import re

from formscout.web.language import Translator

_LINE = re.compile(r"(\w+) ([+-][\d.]+): (.*)", re.DOTALL)
_VALUE = re.compile(r"(?<=“)[^“”]*(?=”)|\b\d+\b")


def reason_in_words(words: Translator, line: str) -> tuple[str, str, str]:
    """Return the line's weight, its part and its sentence."""
    parts = _LINE.fullmatch(line)
    if parts is None:
        return "", "", words.gettext(line)
    part, weight, sentence = parts.groups()
    message, values = as_message(sentence)
    if not values or words.gettext(message) == message:
        return weight, part, words.gettext(sentence)
    return weight, part, words.gettext(message, **values)


def as_message(sentence: str) -> tuple[str, dict[str, str]]:
    """Take the numbers and quoted words out of a sentence, leaving `{first}` and `{second}`."""
    values = dict(zip(("first", "second"), _VALUE.findall(sentence), strict=False))
    names = iter(values)
    return _VALUE.sub(lambda _: f"{{{next(names)}}}", sentence, count=len(values)), values
