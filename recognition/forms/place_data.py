"""Places that are in no list of the form: in the page's scripts, in data that it loaded, or behind a service."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any
from urllib.parse import urlsplit

from lxml.etree import _Element as Element

from recognition.forms.controls import Controls
from recognition.forms.indirect_roles import TopicView
from recognition.forms.places import DESTINATION, ORIGIN, PLACE_ROLES, choices_in
from recognition.forms.submission import action_url
from recognition.forms.texts import text_of
from recognition.page import Page
from recognition.scripts import scripts_of
from recognition.text.words import plain
from recognition.verdict import ControlDescription

_Options = list[list[str]]
_MOST_LISTS, _MOST_PLACES, _LONGEST_LITERAL = 12, 20_000, 500_000
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_LITERAL = re.compile(r"""[:=]\s{0,9}(\[\s*+["'{]|\{\s*+["'\dA-Z])""")
_NAME_BEFORE = re.compile(r"""([\w$]+)["']?\s*$""")
_TOKEN = re.compile(rf"{_STRING}|//.*|[\w$.+-]+|\S")
_SOURCE = re.compile(r"\b(?:source|data|list|local|lookup|options|choices|src)\s{0,3}:\s{0,9}([\w$.]+|\[)")
_ADDRESS = r"(?:https?:|\.{0,2}/|[\w-]+(?:/|\.(?:php|as[hmp]x?|jsp|json|do|action)\b))[^'\"`\s<>$]*"
_is_address = re.compile(_ADDRESS).fullmatch
_REQUESTED = re.compile(
    rf"""(?:(?:source|[uU]rl|remote|prefetch)['"]?\s?:|(?:fetch|get|getJSON|post|ajax)\()\s*['"`]({_ADDRESS})"""
)
_suggests = re.compile(
    r"""complete|typeahead|suggest|select2|selectize|keyup|oninput|['"]input['"]""", re.IGNORECASE
).search
_is_source_attribute = re.compile(r"hx-get|data-.*(?:url|source|src|remote|list|complete|options|endpoint)").match
_is_code = re.compile(r"[A-Z\d_-]+").fullmatch
# What programs call an entry's parts, the likeliest first.
_NAME_KEYS, _CODE_KEYS = ("label", "name", "text", "title", "value"), ("id", "code", "value", "iata", "key")


def add_place_data(
    page: Page, described: dict[Element, ControlDescription], controls: Controls, meaning: TopicView
) -> None:
    """Give each field for a place that lists none what the page's data has for it, or else its service."""
    data = _PlaceData(page, meaning.cues)
    for role, field in meaning.roles.items():
        control = described[field.element]
        if role in PLACE_ROLES and not any(choices_in(control)):
            if options := data.options(field.element, role, controls.cell(field)):
                control["data_options"] = options
            elif service := data.service(field.element):
                control["suggestions"] = service


class _PlaceData:
    """Finds what a page's scripts offer in a field. `cues` are the topic's."""

    def __init__(self, page: Page, cues: Callable[[str], frozenset[str]]) -> None:
        self._page, self._scripts, self._cues = page, scripts_of(page), cues
        self._loaded: dict[str, str] = page.facts.get("loaded", {})

    def options(self, field: Element, role: str, cell: Element) -> _Options:
        """Return each place's code and name: from a list that is tied to the field, else one named for places."""
        tied = chain(_in_markup(field, cell), map(self._options_in, self._given_to(field)))
        other_end = {ORIGIN: DESTINATION, DESTINATION: ORIGIN}.get(role)
        found = next(filter(None, tied), None)
        return found or max((listed for cues, listed in self._named if other_end not in cues), key=len, default=[])

    def service(self, field: Element) -> str | None:
        """Return the address at which the field asks for suggestions."""
        own = filter(_is_address, _source_attributes(field))
        in_code = (url for code in self._scripts.about(field) if _suggests(code) for url in _REQUESTED.findall(code))
        written = next(chain(own, in_code), None) or self._service_of_page
        return written and action_url(self._page, written)

    @cached_property
    def _service_of_page(self) -> str | None:
        requested = (found[1] for found in islice(_REQUESTED.finditer(self._scripts.text), 100))
        return next((url for url in requested if self._place_cues(_last_steps(url))), None)

    def _given_to(self, field: Element) -> Iterator[Any]:
        """Yield the data that the field's attributes hold, or that a script names as its source."""
        for text in _source_attributes(field):
            yield _literal_at(text, 0) if text.startswith("[") else text.split(",")
        text = self._scripts.text
        for code in self._scripts.about(field)[:_MOST_LISTS]:
            if _suggests(code) and (source := _SOURCE.search(code)):
                if source[1] == "[":
                    yield _literal_at(text, text.find(code) + source.start(1))
                elif named := self._literals.get(source[1].rpartition(".")[2]):
                    yield _literal_at(*named)

    @cached_property
    def _literals(self) -> dict[str, tuple[str, int]]:
        """Where each list or table starts, by its name. A loaded reply is named by its address."""
        literals = {_last_steps(url): (text, 0) for url, text in self._loaded.items()}
        for text in (self._scripts.text, *self._loaded.values()):
            for found in islice(_LITERAL.finditer(text), 2000):
                if name := _NAME_BEFORE.search(text, max(found.start() - 40, 0), found.start()):
                    literals.setdefault(name[1], (text, found.start(1)))
        return literals

    @cached_property
    def _named(self) -> list[tuple[frozenset[str], _Options]]:
        named = ((cues, start) for name, start in self._literals.items() if (cues := self._place_cues(name)))
        return [(cues, self._options_in(_literal_at(*start))) for cues, start in islice(named, _MOST_LISTS)]

    def _place_cues(self, name: str) -> frozenset[str]:
        return (self._cues(name) | self._cues(name.removesuffix("s"))) & {"place", ORIGIN, DESTINATION}

    def _options_in(self, data: Any) -> _Options:
        if isinstance(data, dict) and all(map(_is_code, data)):
            data = [{"id": code, **(one if isinstance(one, dict) else {"name": one})} for code, one in data.items()]
        if isinstance(data, dict):  # an envelope
            return max((self._options_in(one) for one in data.values() if isinstance(one, list)), key=len, default=[])
        if not isinstance(data, list) or len(data) < 2:
            return []
        entries = [one if isinstance(one, dict) else {"name": one} for one in data[:_MOST_PLACES]]
        texts = [key for key, value in entries[0].items() if isinstance(value, str)]
        name = next(chain(_keys_like(_NAME_KEYS, texts), filter(self._place_cues, texts)), "")
        codes = [key for key in _keys_like(_CODE_KEYS, list(entries[0])) if key != name]
        # Of several codes, the form sends the one that its script reads.
        code = next((key for key in codes if f".{key}" in self._scripts.text), codes[0] if codes else name)
        named = [one for one in entries if isinstance(one.get(name), str) and not _is_address(one[name])]
        return [[str(one.get(code, one[name])).strip(), one[name].strip()] for one in named]


def _keys_like(wanted: tuple[str, ...], keys: list[str]) -> list[str]:
    """Return the keys that are such a word, then those that have it, as "stationName" and "name_en" do."""
    exact = [key for word in wanted for key in keys if key.lower() == word]
    return exact + [key for word in wanted for key in keys if word in plain(key).split()]


def _last_steps(url: str) -> str:
    with suppress(ValueError):
        return " ".join(urlsplit(url).path.rstrip("/").split("/")[-2:])[-80:].removesuffix(".json")
    return ""


def _source_attributes(field: Element) -> list[str]:
    boxes = (field, *islice(field.iterancestors("div", "span", "label"), 1))
    return [text.strip() for box in boxes for name, text in box.items() if _is_source_attribute(name)]


def _in_markup(field: Element, cell: Element) -> Iterator[_Options]:
    """Yield the entries of a drawn list that the field controls, or that shares its box."""
    controlled = field.xpath("//*[@id = $id]", id=name) if (name := field.get("aria-controls")) else []
    for box in (*controlled, cell):
        entries = box.xpath("descendant::*[@role = 'option' or (not(self::input) and (@data-value or @data-code))]")
        names = [text_of(entry).strip() for entry in entries[:_MOST_PLACES]]
        codes = [entry.get("data-value") or entry.get("data-code") or entry.get("data-id") for entry in entries]
        if len(names) > 1:
            yield [[code or name, name] for code, name in zip(codes, names, strict=False)]


def _literal_at(text: str, start: int) -> Any:
    """Return the value of the JSON, or of the like in JavaScript, that starts there. None if it is no plain data."""
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(text, start)[0]
    pieces: list[str] = []
    depth = 0
    for found in _TOKEN.finditer(text, start, start + _LONGEST_LITERAL):
        token = found[0]
        if token in ("]", "}") and pieces[-1:] == [","]:
            pieces.pop()
        if token[0] == "'":
            token = '"' + token[1:-1].replace("\\'", "'").replace('"', '\\"') + '"'
        elif token[0].isalnum() or token[0] in "_$-":
            token = f'"{token}"'
        if not token.startswith("//"):
            pieces.append(token)
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if depth <= 0:
            break
    with suppress(ValueError, RecursionError):
        return json.loads("".join(pieces))
    return None
