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


@dataclass(frozen=True)
class FormVerdict:
    """One group of controls, judged against a topic."""

    score: float
    fields: dict[str, Field]  # by role
    action: str | None  # as written in the page; None without a <form>
    method: str | None  # "get" or "post"
    mode: str | None
    # The same wherever and whenever the form is served: free of tokens, dates, generated ids and option lists.
    fingerprint: str
    evidence: list[str]
    tree: list[tuple[str, int]]  # breadth-first: each node's tag and its parent's place, -1 for the root
    template: str | None  # the name of the nearest template
    # The parts whose change is worth telling, as text: each role's field, "other fields", "action" and "method".
    traits: dict[str, str] = field(default_factory=dict)
    ends: tuple[str, ...] = ()  # the XPaths of its first and last field, with a role or not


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
