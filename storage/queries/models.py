"""The row of each list. Its fields are the columns of the command line and of exports, and the API's schema."""

from datetime import datetime
from typing import Any

from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other


def columns_of(model: type) -> tuple[str, ...]:
    return tuple(model.__annotations__)


class FieldRow(TypedDict):
    """The control that has a role in a form."""

    name: str | None
    id: str | None
    label: str | None
    xpath: str


class ResultRow(TypedDict):
    """A form that was found, with the `names` of the user's rows that offer it."""

    id: int
    url: str
    site: str
    title: str
    score: float
    status: str
    fields: dict[str, FieldRow]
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
    purpose: str | None
    said: str | None
    names: list[str]


class ChangeRow(TypedDict):
    """An event. One that tells only how a site sells has no result."""

    id: int
    at: datetime
    kind: str
    url: str
    site: str
    title: str
    detail: str | None
    topic: str
    result_id: int | None
    run_id: int | None
    seeds: list[str]
    code: str
    facts: dict[str, Any]
    names: list[str]


class OfferRow(TypedDict):
    """A seed's way to a result."""

    seed: str
    page: str
    url: str
    relation: str
    vendor: str | None
    status: str
    cause: str | None
    first_seen: datetime
    last_seen: datetime
    names: list[str]


class WholeResult(ResultRow):
    """A result with what proves it. `why` says what decided the last visit to its page."""

    rendered: bool
    evidence: list[str]
    template: str | None
    tree: list[tuple[str, int]]
    path: list[dict[str, str]]
    description: dict[str, Any] | None
    history: list[ChangeRow]
    offers: list[OfferRow]
    why: str | None


class ChannelRow(TypedDict):
    """A way to sell, with the page and the sentence that show it."""

    channel: str
    vendor: str | None
    vendor_name: str | None
    page: str
    quote: str
    seen_at: str


class CorrectionRow(TypedDict):
    """A person's word on how a site sells."""

    sells: str
    note: str
    at: str


class SiteFormRow(TypedDict):
    """A result that a site offers."""

    id: int
    url: str
    page: str
    relation: str
    vendor: str | None
    status: str
    purpose: str | None


class SiteRow(TypedDict):
    """A row of the user's, with its answer. Its `id` lasts until its sheet is edited."""

    seed: str | None
    columns: dict[str, str]
    sells: str | None
    channels: list[ChannelRow]
    check: str | None
    correction: CorrectionRow | None
    verdict: str
    reason: str | None
    evidence: str | None
    forms: list[SiteFormRow]
    name: str | None
    seeds: list[str]
    checked_at: datetime | None
    sheet: str | None
    worksheet: str | None
    line: int | None
    topic: str
    origin: str
    links: dict[str, str] | None
    id: int


class PageRow(TypedDict):
    """What became of the last visit to a page, and what decided that."""

    url: str
    outcome: str
    why: str | None
    redirect: str | None
    title: str
    rendered: bool
    checked_at: datetime


class WholeSite(SiteRow):
    """A row with the pages of its site that were read, those that could not be, and its events."""

    read: list[PageRow]
    failed: list[PageRow]
    history: list[ChangeRow]


class RunRow(TypedDict):
    """A run, with what it fetched, found and failed at. `sites_left` had pages that it put off to a later run."""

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
    sites_left: int


class WholeRun(RunRow):
    """A run with its `finds`: pairs of fetches made and new results found by then."""

    max_pages: int | None
    finds: list[tuple[int, int]]


class FailureRow(TypedDict):
    """An address that a run could not read."""

    url: str
    site: str
    cause: str
