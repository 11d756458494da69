"""The pages' languages. Messages are written in English and translated by the gettext catalogues in locales/.

A language's folder holds a .po file for each subject. They are compiled in memory when first needed, so there is no
build step. Values go into a message by name, as in `{count}`.

Errors and evidence arrive as finished English sentences, from other packages, the database or another process. Such a
sentence is translated by finding the message that it was made from.
"""

import re
from functools import cache
from io import BytesIO
from pathlib import Path
from string import Formatter

from babel import Locale, UnknownLocaleError
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations
from starlette.requests import Request

from storage.events import in_words
from storage.queries.paging import Row

LANGUAGE_COOKIE = "formscout_language"
LANGUAGES = ("en", "zh")
LOCALES = Path(__file__).with_name("locales")
_EVIDENCE = re.compile(r"(\w+) ([+-][\d.]+): (.*)", re.DOTALL)
_OF_SENTENCES = ("errors.po", "evidence.po")
_NESTED = ("reason", "kind")  # blanks that hold another message, where the rest hold a user's or a page's words
_DEEPEST = 4
_SAME_CODES = {"site_verdict": "verdict", "site_reason": "cause"}


class Translator:
    """Puts messages and stored codes into one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        compiled = BytesIO()
        write_mo(compiled, catalogue(language))
        compiled.seek(0)
        self._translations = Translations(compiled)
        with_blanks = [str(one.id) for name in _OF_SENTENCES for one in catalogue(language, name) if "{" in one.id]
        self._patterns = {message: _pattern_of(message) for message in sorted(with_blanks, key=_precedence)}

    def gettext(self, message: str, /, **values: object) -> str:
        if not message:  # gettext keeps a catalogue's header under the empty message
            return ""
        text = self._translations.gettext(message)
        return text.format(**values) if values else text

    def ngettext(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        """Choose the form that fits `count`, which also fills `{count}`."""
        return self._translations.ngettext(singular, plural, count).format(count=f"{count:,}", **values)

    def retell(self, sentence: str, depth: int = 0) -> str:
        """Translate a sentence whose values have been filled in. One that fits no message stays as it is."""
        if (told := self.gettext(sentence)) != sentence or depth > _DEEPEST:
            return told
        for message, pattern in self._patterns.items():
            if found := pattern.fullmatch(sentence):
                values = found.groupdict()
                nested = {name: self.retell(values[name], depth + 1) for name in _NESTED if name in values}
                return self.gettext(message, **values | nested)
        return sentence

    def explain(self, error: Exception, summary: str) -> str:
        """Translate an error. One that the catalogue lacks, such as a library's, is quoted after `summary`."""
        told = self.retell(str(error))
        if self.language == "en" or told != str(error):
            return told
        return self.gettext("{summary} ({detail})", summary=self.gettext(summary), detail=error)

    def reason_in_words(self, line: str) -> tuple[str, str, str]:
        """Return the weight, the part and the sentence of a stored line of evidence."""
        parts = _EVIDENCE.fullmatch(line)
        part, weight, sentence = parts.groups() if parts else ("", "", line)
        return weight, part, self.retell(sentence)

    def event_in_words(self, event: Row) -> str | None:
        return in_words(event["code"], event["facts"], self.gettext, self.name_of) or event["detail"]

    def name_of(self, kind: str, code: str) -> str:
        """Name a stored code, such as a status or a role. Topics bring codes of their own, which stay as they are."""
        if kind == "language":
            return self._language_name(code)
        name = str(self._translations.pgettext(_SAME_CODES.get(kind, kind), code))
        if name != code:
            return name
        return re.sub("^http_", "HTTP ", code).replace("_", " ")

    def _language_name(self, code: str) -> str:
        names = Locale(self.language).languages
        try:
            return str(names.get(code.replace("-", "_")) or names[Locale.parse(code, sep="-").language])
        except (KeyError, ValueError, UnknownLocaleError):
            return code


@cache
def translator(language: str) -> Translator:
    return Translator(language)


def catalogue(language: str, files: str = "*.po") -> Catalog:
    """Merge the language's .po files."""
    merged = Catalog(language, fuzzy=False)
    for path in sorted((LOCALES / language).glob(files)):
        with path.open("rb") as file:
            for message in read_po(file, language, abort_invalid=True):
                if message.id:
                    merged[message.id] = message
    return merged


def language_of(request: Request) -> str:
    """The one just chosen, or chosen before, or the first of ours that the browser asks for."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", "").lower())
    wishes = (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE), *accepted)
    return next((wish for wish in wishes if wish in LANGUAGES), "en")


def _precedence(message: str) -> tuple[bool, int]:
    """One that wraps another message is tried first, and then the one with the most words of its own."""
    return "{reason}" not in message, -sum(len(text) for text, *_ in Formatter().parse(message))


def _pattern_of(message: str) -> re.Pattern[str]:
    """Return what matches the message with any values. To be quick, each ends where the next words first fit."""
    start, *rest = re.split(r"\{(\w+)\}", message)
    parts = [f"(?P<{name}>.+?){re.escape(text)}" for name, text in zip(rest[::2], rest[1::2], strict=True)]
    return re.compile(re.escape(start) + "".join(f"(?>{part})" for part in parts[:-1]) + parts[-1], re.DOTALL)


def N_(message: str) -> str:
    """Mark a message in Python code for extraction. It is translated where it is shown."""
    return message
