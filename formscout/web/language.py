"""The pages' two languages. They are written in English, and locales/zh.toml gives each phrase in Chinese."""

import re
import tomllib
from functools import cache
from pathlib import Path

from starlette.requests import Request

LANGUAGE_COOKIE = "formscout_language"
LANGUAGES = ("en", "zh")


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


@cache
def catalogue(language: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("locales").joinpath(f"{language}.toml").read_text("utf-8"))
