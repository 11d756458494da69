"""What recognition says of a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, NotRequired, TypedDict


class Method(StrEnum):
    """How a form is scored: by all that is known of it, or by one of the published methods."""

    FULL = "full"
    ADJACENCY = "adjacency"
    TREEPATH = "treepath"


class Purpose(StrEnum):
    """What a form is for."""

    SALE = "sale"
    LOOKUP = "lookup"  # times or routes only
    REQUEST = "request"  # it writes to a person


class Signature(NamedTuple):
    """What stays the same about a form wherever and whenever it is served. None is for a part that is not known.

    It is stored as JSON. `recognition.forms.signature` makes and compares it.
    """

    fields: Mapping[str, str] | None = None  # each one's kind by its name
    unnamed: Mapping[str, str] | None = None  # the same for fields with a role but no name, by their label
    roles: Mapping[str, str] = {}  # each one's name or label
    labels: Sequence[str] = ()
    hidden: Sequence[str] | None = None  # the names of its hidden parameters
    values: Mapping[str, str] = {}  # those of their values that may name a branch
    passing: Sequence[str] = ()  # the names of those that were seen to differ between two fetches of one page
    method: str | None = None
    host: str = ""  # that receives it
    is_sent_away: bool = False  # that host is not its page's
    path: str | None = None
    query: str | None = None
    posts_back: bool = False
    date_format: str = ""
    mode: str | None = None
    language: str | None = None


class Field(TypedDict):
    """The field that has a role."""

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
    fresh: bool  # a token, a captcha or a generated name, which holds for one visit only
    data_options: NotRequired[list[list[str]]]  # [code, name] of the places that the page's data has for it
    suggestions: NotRequired[str]  # the address of the service that suggests its places
    direction: NotRequired[list[str]]  # the pair that its `dirname` adds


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
    button_xpath: NotRequired[str | None]  # of what a visitor presses


@dataclass(frozen=True)
class FormVerdict:
    """One group of controls, judged against a topic."""

    score: float
    fields: dict[str, Field]  # by role
    action: str | None  # absolute if the page's URL is known; None without a <form>, or if only a script knows
    method: str | None  # "get" or "post"
    mode: str | None
    signature: Signature
    fingerprint: str  # a checksum of its fields, which its copies share
    evidence: list[str]
    tree: list[tuple[str, int]]  # breadth-first: each node's tag and its parent's place, -1 for the root
    template: str | None  # the name of the nearest template
    ends: tuple[str, ...] = ()  # the XPaths of its first and last field, with a role or not
    description: Description | None = None  # only of a form that matches, as is the next
    purpose: Purpose | None = None

    @property
    def controls(self) -> list[ControlDescription]:
        return self.description["controls"] if self.description else []

    @property
    def parameters(self) -> list[list[str]]:
        return self.description["parameters"] if self.description else []


@dataclass(frozen=True)
class Verdict:
    """One page, judged against a topic."""

    match: bool
    score: float
    threshold: float
    language: str | None
    forms: list[FormVerdict]  # those at or above the threshold, best first
    best: FormVerdict | None  # whether it matches or not

    @property
    def fields(self) -> dict[str, Field]:
        return self.forms[0].fields if self.forms else {}
