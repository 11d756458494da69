"""The pages' languages. Messages are written in English and translated by the gettext catalogues in locales/.

A language's folder holds a .po file for each subject. They are compiled in memory when first needed, so there is no
build step. Values go into a message by name, as in `{count}`.
"""

import re
from functools import cache
from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations
from starlette.requests import Request

from recognition.errors import InputError
from storage.events import in_words
from storage.queries.paging import Row

LANGUAGE_COOKIE = "formscout_language"
LANGUAGES = ("en", "zh")
LOCALES = Path(__file__).with_name("locales")
_EVIDENCE = re.compile(r"(\w+) ([+-][\d.]+): (.*)", re.DOTALL)
_VALUE = re.compile(r"(?<=“)[^“”]*(?=”)|\b\d+\b")
_SAME_CODES = {"site_verdict": "verdict", "site_reason": "cause"}


class Translator:
    """Puts messages and stored codes into one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        compiled = BytesIO()
        write_mo(compiled, catalogue(language))
        compiled.seek(0)
        self._translations = Translations(compiled)

    def gettext(self, message: str, /, **values: object) -> str:
        if not message:  # gettext keeps a catalogue's header under the empty message
            return ""
        text = self._translations.gettext(message)
        return text.format(**values) if values else text

    def ngettext(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        """Choose the form that fits `count`, which also fills `{count}`."""
        return self._translations.ngettext(singular, plural, count).format(count=f"{count:,}", **values)

    def explain(self, error: Exception, summary: str) -> str:
        """Translate an error. One that the catalogue lacks, such as a library's, is quoted after `summary`."""
        message, values = str(error), {}
        if isinstance(error, InputError):
            message, values = error.message, error.values
        if self.language == "en" or self.gettext(message) != message:
            return self.gettext(message, **values)
        return self.gettext("{summary} ({detail})", summary=self.gettext(summary), detail=error)

    def reason_in_words(self, line: str) -> tuple[str, str, str]:
        """Return the weight, the part and the sentence of a stored line of evidence."""
        parts = _EVIDENCE.fullmatch(line)
        part, weight, sentence = parts.groups() if parts else ("", "", line)
        message, values = as_message(sentence)
        is_known = values and self.gettext(message) != message
        return weight, part, self.gettext(message, **values) if is_known else self.gettext(sentence)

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


def catalogue(language: str) -> Catalog:
    """Merge the language's .po files."""
    merged = Catalog(language, fuzzy=False)
    for path in sorted((LOCALES / language).glob("*.po")):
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


def as_message(sentence: str) -> tuple[str, dict[str, str]]:
    """Take the numbers and quoted words out of a sentence, leaving `{first}` and `{second}`."""
    values = dict(zip(("first", "second"), _VALUE.findall(sentence), strict=False))
    names = iter(values)
    return _VALUE.sub(lambda _: f"{{{next(names)}}}", sentence, count=len(values)), values


def N_(message: str) -> str:
    """Mark a message in Python code for extraction. It is translated where it is shown."""
    return message
