"""The places that a described form offers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from recognition.text.vocabulary import built_in_vocabulary
from recognition.text.words import UNSPACED, fold, plain
from recognition.verdict import ControlDescription, Description

ORIGIN, DESTINATION = "origin", "destination"
PLACE_ROLES = (ORIGIN, DESTINATION, "via", "place")
NO_CHOICE = ("", "0", "-1")  # the values of prompts
_LONGEST_NAME = 200
# What lists add to a name: a number or an initial to sort by, an indent, a code in brackets.
_ORNAMENT = re.compile(r"^(?:\d{1,4}[ .:-]+|[a-z] ?[-:] ?|[a-z] ?(?=[^\x00-\x7f])|\W+)|\([^()]{1,30}\)$")
_is_ruled_off = re.compile(r"[-=_*─—–]{2}.*[-=_*─—–]{2}").fullmatch
# The surest first: a bare hyphen may be part of a name.
_ROUTE_MARKS = [re.compile(mark) for mark in (r"<?[-=]*>+|[→⇒➔➜►↔⇄⇔]", r"\s-+\s|[–—－~～〜]+", r"\s/\s", "-+", "/")]
_WORD_OR_SIGN = re.compile(rf"(?<=\s)\S+(?=\s)|[{UNSPACED}]")
_SIGNS = re.compile(r"[!-/:-@\[-`{-~‐-‧、。・]")
_ends_unspaced = re.compile(f"[{UNSPACED}]$").search


class Place(NamedTuple):
    """A place that a form offers for one of its roles."""

    role: str
    name: str
    code: str | None  # what the form sends for it; None where it is one end of a route


def places_of(description: Description | None) -> list[Place]:
    """Return each place once for each role, in the form's order."""
    if description is None:
        return []
    places = []
    if listed := route_list(description["controls"]):
        for _, start, end in routes_in(listed):
            places += [Place(ORIGIN, start, None), Place(DESTINATION, end, None)]
    for control in description["controls"]:
        if control["role"] in PLACE_ROLES and control is not listed:
            places += [Place(control["role"], name, code) for code, name in choices_in(control)]
    return list(dict.fromkeys(places))


def choices_in(control: ControlDescription) -> Iterator[tuple[str, str]]:
    """Yield the value and the name of each option that is no prompt and no heading."""
    options, cues = control.get("data_options", control["options"]), built_in_vocabulary("calling").cues
    has_values = any(value for value, _ in options)
    for position, (value, label) in enumerate(options):
        name = " ".join((label or value).split())
        may_be_prompt = position == 0 or value in NO_CHOICE
        is_prompt = may_be_prompt and ("prompt" in cues(name) or _repeats_label(value, name, control))
        is_heading = (has_values and value in ("", "-1")) or _is_ruled_off(name) or not any(map(str.isalpha, name))
        if not is_prompt and not is_heading and len(name) <= _LONGEST_NAME:
            yield value, name


def _repeats_label(value: str, name: str, control: ControlDescription) -> bool:
    """A list without a label is called after its first option, which is then a place if it has a code."""
    return plain(name) == plain(control["label"] or "") and value in (*NO_CHOICE, name)


def route_list(controls: list[ControlDescription]) -> ControlDescription | None:
    """Return the one list that stands for both ends of a journey, if the form has such a list."""
    ends = [one for one in controls if one["role"] in (ORIGIN, DESTINATION) and one["kind"] != "hidden"]
    if len({one["role"] for one in ends}) != 1:
        return None
    return next((one for one in ends if 2 * len(routes_in(one)) > len(list(choices_in(one)))), None)


def routes_in(control: ControlDescription) -> list[tuple[str, str, str]]:
    """Return the value, the start and the end of each option that names a route."""
    return [(value, stops[0], stops[-1]) for value, name in choices_in(control) if len(stops := _stops_in(name)) > 1]


@lru_cache(maxsize=2000)
def _stops_in(route: str) -> list[str]:
    cues = built_in_vocabulary("calling").cues
    first_word, _, rest = route.partition(" ")
    route = rest if "from" in cues(first_word) else route
    marked = _WORD_OR_SIGN.sub(lambda word: "→" if "between" in cues(word[0]) else word[0], route)
    for text, mark in [*((route, mark) for mark in _ROUTE_MARKS[:2]), *((marked, mark) for mark in _ROUTE_MARKS)]:
        stops = [stop.strip() for stop in mark.split(text) if any(map(str.isalpha, stop))]
        if len(stops) > 1:
            return stops
    return [route]


@lru_cache(maxsize=20_000)
def bare_name(name: str) -> str:
    """Return the folded name without what a list adds to it."""
    return _ORNAMENT.sub("", fold(name)).strip()


def search_key(name: str) -> str:
    """Return a text with which the keys of a town's stops begin: "London" leads to "London, Victoria".

    It ends with a space where a longer word would be another place.
    """
    key = " ".join(_SIGNS.sub(" ", bare_name(name) or fold(name)).split())
    return key if _ends_unspaced(key) else f"{key} "
