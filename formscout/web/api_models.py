"""The shapes of the API's replies."""

from datetime import date, datetime
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

T = TypeVar("T")


class Listing(BaseModel, Generic[T]):
    items: list[T]
    previous: str | None
    next: str | None


class FormField(BaseModel):
    name: str | None
    id: str | None
    label: str | None
    xpath: str


class Result(BaseModel):
    id: int
    url: str
    site: str
    title: str
    score: float
    status: str
    fields: dict[str, FormField]
    first_seen: datetime
    last_seen: datetime
    topic: str
    host: str
    mode: str | None
    language: str | None
    action: str | None
    method: str | None
    unreachable_since: datetime | None
    cause: str | None
    query: str | None


class ResultListing(Listing[Result]):
    total: int


class Step(BaseModel):
    url: str
    anchor: str


class Turn(BaseModel):
    at: datetime
    kind: str
    url: str
    detail: str | None
    run_id: int | None
    code: str
    facts: dict[str, Any]
    seeds: list[str]


class Offer(BaseModel):
    seed: str
    page: str
    url: str
    relation: str
    vendor: str | None
    status: str
    cause: str | None
    first_seen: datetime
    last_seen: datetime


class WholeResult(Result):
    rendered: bool
    evidence: list[str]
    template: str | None
    tree: list[tuple[str, int]]
    path: list[Step]
    history: list[Turn]
    offers: list[Offer]
    description: dict[str, Any] | None


class SiteForm(BaseModel):
    id: int
    url: str
    page: str
    relation: str
    vendor: str | None
    status: str


class Site(BaseModel):
    seed: str | None
    columns: dict[str, str]
    verdict: str
    reason: str | None
    evidence: str | None
    forms: list[SiteForm]
    name: str | None
    seeds: list[str]
    checked_at: datetime | None
    sheet: str | None
    worksheet: str | None
    line: int | None
    topic: str
    origin: str
    links: dict[str, str] | None


class SiteListing(Listing[Site]):
    total: int


class Change(Turn):
    id: int
    result_id: int
    topic: str
    site: str
    title: str


class Run(BaseModel):
    id: int
    topic: str
    kind: str
    started_at: datetime
    ended_at: datetime | None
    seconds: int
    fetches: int
    renders: int
    new: int
    changed: int
    gone: int
    back: int
    failed: int
    failures: dict[str, int]
    reason: str
    error: str | None


class WholeRun(Run):
    max_pages: int | None
    finds: list[tuple[int, int]]


class Failure(BaseModel):
    url: str
    site: str
    cause: str


class Item(BaseModel):
    id: int
    title: str
    url: str
    site: str
    path: list[str]
    posted: date | None
    first_seen: datetime
    score: float
    interest: list[str]
    opened: bool
    is_new: bool
    also_on: list[str]


class Refusal(BaseModel):
    detail: str
