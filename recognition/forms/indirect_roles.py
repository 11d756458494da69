"""Roles that no single visible field has: a date in several controls, a fixed value, a code beside a name."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from lxml.etree import _Element as Element

from recognition.forms.controls import Control
from recognition.forms.date_fields import part_format, split_dates, twin_format
from recognition.forms.date_formats import from_examples
from recognition.forms.groups import Group
from recognition.forms.texts import text_of, tidy
from recognition.scripts import Scripts
from recognition.text.words import plain
from recognition.verdict import ControlDescription

CODE = "code"  # the part of a role that a script copies into a hidden field, such as a station's number
_LEAST_FITNESS = 0.25  # of a hidden field's name, for a role that no other field has
_CLEAR_FITNESS = 0.5
_CODE_WORDS = frozenset({"id", "code", "no", "name", "value", "val", "key", "hidden", "iata", "data", "dm", "bh"})
_is_referrer = re.compile(r"^/|://|\.(?:html?|php|aspx?|jsp)\b|^(?:web|pc|wap|index|home|homepage|search)$").search
_LONGEST_NAME = 80
_ALT_FIELD = re.compile(r"""altField['"]?\s*:\s*(?:\$\()?['"]#([\w-]+)""")  # of jQuery UI and Air Datepicker


@dataclass(frozen=True)
class TopicView:
    """What a topic makes of a group's fields and of words. It is all that this package knows of topics."""

    roles: Mapping[str, Control]
    label: Callable[[Control, str | None], str]  # of a field, given its role
    cues: Callable[[str], frozenset[str]]  # in a text
    fitness: Callable[[str], Mapping[str, float]]  # of a text, for each of the topic's roles

    @property
    def date_roles(self) -> list[str]:
        return [role for role in self.fitness("") if "date" in self.cues(role)]


def short_name(control: ControlDescription) -> str:
    """ASP.NET puts the names of the page's containers before a $."""
    return (control["name"] or control["id"] or "").rpartition("$")[2][:_LONGEST_NAME]


def add_split_dates(controls: dict[Element, ControlDescription], group: Group, meaning: TopicView) -> None:
    """Give the year, month and day of a date one role: the first date role that no earlier field has."""
    runs = list(split_dates(group.fields, lambda field: controls[field.element]["label"] or ""))
    in_runs = {field for parts in runs for field in parts}
    free = [role for role in meaning.date_roles if role not in meaning.roles or meaning.roles[role] in in_runs]
    for parts in runs:
        own = [role for role, field in meaning.roles.items() if field in parts]
        if not own and not free:
            continue
        role = free.pop(0) if free else own[0]
        label = controls[next(iter(parts)).element]["label"]  # the text before a later part is the earlier one's unit
        for field, part in parts.items():
            control = controls[field.element]
            control["label"] = label
            control["role"], control["part"], control["format"] = role, part, part_format(field.element, part)


def add_listed_days(controls: list[ControlDescription], meaning: TopicView) -> None:
    """Radio buttons whose values are days are the date, if nothing else is."""
    taken = {control["role"] for control in controls}
    for role in set(meaning.date_roles[:1]) - taken:
        for control in controls:
            values = [value[:_LONGEST_NAME] for value, _ in control["options"][:31]]
            if control["kind"] == "radio" and (found := from_examples(values, False)):
                control["role"], control["format"] = role, found.pattern
                return


def add_hidden_roles(controls: dict[Element, ControlDescription], meaning: TopicView) -> dict[str, Element]:
    """Give hidden fields the roles that their names tell. Return those that have a role to themselves."""
    shown = {control["role"] for control in controls.values()}
    sent = roles_sent(controls)
    alone: dict[str, Element] = {}
    for fitness, role, element in sorted(_hidden_offers(controls, meaning), key=lambda offer: -offer[0]):
        control = controls[element]
        if control["role"]:
            continue
        has_fixed_value = control["default"] and not _is_referrer(str(control["default"]))
        if has_fixed_value and role not in shown and role not in alone:
            is_chief_role = role == next(iter(meaning.fitness("")))
            if is_chief_role or fitness >= _CLEAR_FITNESS:
                control["role"], control["label"] = role, _text_beside(element) or None
                control["fresh"] = False
                alone[role] = element
        elif role in shown and (role not in sent or _clearly_names(control, role, meaning)):
            control["role"], control["part"] = role, CODE
    return alone


def add_twins(controls: dict[Element, ControlDescription], scripts: Scripts) -> None:
    """Give a role to the hidden field that a script fills: one that a picker names, or one beside a nameless box."""
    sent = roles_sent(controls)
    hidden = {element: one for element, one in controls.items() if one["kind"] == "hidden"}
    for element, control in [entry for entry in controls.items() if entry[1]["role"] and entry[0] not in hidden]:
        code = scripts.about(element) if hidden else []
        named = _ALT_FIELD.findall(" ".join(code))[:1]
        beside = [hidden[one] for one in (element.getnext(), element.getprevious()) if one in hidden]
        if twin := next((one for one in hidden.values() if one["id"] in named), None):
            twin["role"], twin["part"], twin["format"] = control["role"], CODE, twin_format(code)
        elif control["role"] not in sent and (twin := next((one for one in beside if _is_spare(one, controls)), None)):
            twin["role"], twin["part"] = control["role"], CODE


def _is_spare(hidden: ControlDescription, controls: dict[Element, ControlDescription]) -> bool:
    """Return whether it has no role, or only by its name one that a visible field sends."""
    if hidden["part"] != CODE:
        return not (hidden["role"] or hidden["fresh"])
    return any(one["role"] == hidden["role"] and one["name"] and one["kind"] != "hidden" for one in controls.values())


def roles_sent(controls: dict[Element, ControlDescription]) -> set[str | None]:
    return {control["role"] for control in controls.values() if control["name"]}


def _clearly_names(control: ControlDescription, role: str, meaning: TopicView) -> bool:
    """Return whether its name ends with the role or its code: "fromCityId" does, "fromFareClass" does not."""
    name = short_name(control)
    words = [word for word in plain(name).split() if word not in _CODE_WORDS]
    return meaning.fitness(name)[role] >= _CLEAR_FITNESS and bool(words) and meaning.fitness(words[-1])[role] > 0


def _hidden_offers(controls: dict[Element, ControlDescription], meaning: TopicView) -> list[tuple[float, str, Element]]:
    offers = []
    for element, control in controls.items():
        if control["kind"] == "hidden" and control["name"] and not control["name"].startswith("__"):
            fits = meaning.fitness(short_name(control))
            best = max([_LEAST_FITNESS, *fits.values()])
            offers += [(fitness, role, element) for role, fitness in fits.items() if fitness == best]
    return offers


def _text_beside(hidden: Element) -> str:
    """A page that fixes a value often shows it as text, just before or after the hidden field."""
    previous, parent = hidden.getprevious(), hidden.getparent()
    if previous is not None:
        before = (previous.tail or "").strip() or text_of(previous)
    else:
        before = "" if parent is None else parent.text or ""
    return tidy(f"{before[-60:]} {(hidden.tail or '')[:60]}")
