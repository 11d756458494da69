"""The pages' two languages. They are written in English, and locales/zh.toml gives each phrase in Chinese."""

import re
import tomllib
from functools import cache
from pathlib import Path

from starlette.requests import Request

LANGUAGE_COOKIE = "formscout_language"
LANGUAGES = ("en", "zh")
# How a crawl words each part of an event's detail.
_DETAILS = {
    "{name} added: {text}": re.compile(r"(?P<name>[\w ]+) added: (?P<text>.*)"),
    "{name} removed": re.compile(r"(?P<name>[\w ]+) removed"),
    "unreachable for {text} nights: {cause}": re.compile(r"unreachable for (?P<text>\d+) nights: (?P<cause>.*)"),
    "the page answers {text}": re.compile(r"the page answers (?P<text>\d+)"),
    "from {text}": re.compile(r"from (?P<text>\S+)"),
    "{name}: {text}": re.compile(r"(?P<name>[\w ]+): (?P<text>.* → .*)"),
}


def language_of(request: Request) -> str:
    """The one just chosen, or chosen before, or the first of ours that the browser asks for."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", "").lower())
    wishes = (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE), *accepted)
    return next((wish for wish in wishes if wish in LANGUAGES), "en")


def translate(language: str, phrase: str, **values: object) -> str:
    text = catalogue(language).get("phrases", {}).get(phrase, phrase)
    return text.format(**values) if values else text


def name_of(language: str, group: str, code: str) -> str:
    """A stored code, such as a status or a role, in words. Topics bring codes of their own, which stay as they are."""
    plain = code.replace("http_", "HTTP ") if group == "cause" else code
    return catalogue(language).get(group, {}).get(code, plain.replace("_", " "))


def detail_in_words(language: str, detail: str) -> str:
    """What an event says, with its roles and causes named."""
    return translate(language, "; ").join(_part_in_words(language, part) for part in detail.split("; "))


def _part_in_words(language: str, part: str) -> str:
    for phrase, pattern in _DETAILS.items():
        if found := pattern.fullmatch(part):
            name, text, cause = (found.groupdict().get(blank, "") for blank in ("name", "text", "cause"))
            name = translate(language, name_of(language, "role", name))
            return translate(language, phrase, name=name, text=text, cause=name_of(language, "cause", cause))
    return translate(language, part)


@cache
def catalogue(language: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("locales").joinpath(f"{language}.toml").read_text("utf-8"))
