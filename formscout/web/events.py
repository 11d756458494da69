"""Events in words."""

import re

from formscout.web.language import Translator

# How a crawl words each part of an event's detail.
_DETAILS = {
    "{name} added: {text}": re.compile(r"(?P<name>[\w ]+) added: (?P<text>.*)"),
    "{name} removed": re.compile(r"(?P<name>[\w ]+) removed"),
    "unreachable for {text} nights: {cause}": re.compile(r"unreachable for (?P<text>\d+) nights: (?P<cause>.*)"),
    "the page answers {text}": re.compile(r"the page answers (?P<text>\d+)"),
    "from {text}": re.compile(r"from (?P<text>\S+)"),
    "{name}: {text}": re.compile(r"(?P<name>[\w ]+): (?P<text>.* → .*)"),
}


def detail_in_words(words: Translator, detail: str) -> str:
    """What an event says, with its roles and causes named."""
    return words.gettext("; ").join(_part_in_words(words, part) for part in detail.split("; "))


def _part_in_words(words: Translator, part: str) -> str:
    for phrase, pattern in _DETAILS.items():
        if found := pattern.fullmatch(part):
            name, text, cause = (found.groupdict().get(blank, "") for blank in ("name", "text", "cause"))
            name = words.gettext(words.name_of("role", name))
            return words.gettext(phrase, name=name, text=text, cause=words.name_of("cause", cause))
    return words.gettext(part)
