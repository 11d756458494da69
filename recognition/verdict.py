"""What recognition says of a page."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypedDict


class Method(StrEnum):
    FULL = "full"
    ADJACENCY = "adjacency"
    TREEPATH = "treepath"


class Field(TypedDict):
    name: str | None
    id: str | None
    label: str | None
    xpath: str


class ControlDescription(TypedDict):
    """One control of a form. The radio buttons of one name are one control."""

    name: str | None
    id: str | None
    kind: str  # an input's or a button's type, "select", "textarea", or "widget" for a field drawn with other tags
    label: str | None
    role: str | None
    part: str | None  # of its role: "year", "month", "day", "year_month", or "code" in a hidden field beside it
    default: str | list[str] | None  # a list where several options may be chosen; None if nothing is
    options: list[list[str]]  # [value, label]
    required: bool
    disabled: bool
    format: str | None  # of a date, as in "YYYY-MM-DD"
    fresh: bool  # a token or a captcha, which holds for one visit only


class Description(TypedDict):
    """What a program needs to call a form. It is stored as JSON."""

    action: str | None  # absolute if the page's URL is known. None, as the next two are, if only a script knows
    method: str | None
    enctype: str | None
    encoding: str
    posts_back: bool  # it is sent to the page that it is on
    scripted: bool  # a script sends it, and may change what is sent
    date_format: str | None
    date_format_guessed: bool  # nothing told whether the day or the month comes first
    controls: list[ControlDescription]
    parameters: list[list[str]]  # the [name, value] pairs that a browser sends from the untouched form
    button: list[list[str]]  # the pairs that the submit button adds or sets


@dataclass(frozen=True)
class FormVerdict:
    """One group of controls, judged against a topic."""

    score: float
    fields: dict[str, Field]  # by role
    action: str | None  # absolute if the page's URL is known; None without a <form>, or if only a script knows
    method: str | None  # "get" or "post"
    mode: str | None
    # The same wherever and whenever the form is served: free of tokens, dates, generated ids and option lists.
    fingerprint: str
    evidence: list[str]
    tree: list[tuple[str, int]]  # breadth-first: each node's tag and its parent's place, -1 for the root
    template: str | None  # the name of the nearest template
    # The parts whose change is worth telling, as text: each role's field, "other fields", "action" and "method",
    # and for a match those of identity.sending_traits.
    traits: dict[str, str] = field(default_factory=dict)
    ends: tuple[str, ...] = ()  # the XPaths of its first and last field, with a role or not
    description: Description | None = None  # only of a form that matches

    @property
    def controls(self) -> list[ControlDescription]:
        return self.description["controls"] if self.description else []

    @property
    def parameters(self) -> list[list[str]]:
        return self.description["parameters"] if self.description else []


@dataclass(frozen=True)
class Verdict:
    match: bool
    score: float
    threshold: float
    language: str | None
    forms: list[FormVerdict]  # those at or above the threshold, best first
    best: FormVerdict | None  # whether it matches or not

    @property
    def fields(self) -> dict[str, Field]:
        return self.forms[0].fields if self.forms else {}
