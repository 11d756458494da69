"""Writing results and their events."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select, update

from storage.database import Connection
from storage.events import KIND_OF, Code, in_words
from storage.schema import events, results, reviews, seeds
from storage.text.folding import search_text
from storage.text.storable import storable

LIVE, UNREACHABLE, GONE = "live", "unreachable", "gone"

# The columns of `results` that describe a form: url, site, host, fingerprint, title, score, mode, language, rendered,
# action, method, fields, traits, evidence, template, tree, description and outline. A new one also has a path.
Form = dict[str, Any]


@dataclass(slots=True)
class Result:
    """The columns of `results` that settling reads."""

    id: int
    url: str
    rejected: bool
    settled: bool
    status: str
    cause: str | None
    last_seen: datetime
    unreachable_since: datetime | None
    unreachable_nights: int
    unreachable_on: date | None


@dataclass(slots=True)
class Event:
    result_id: int
    code: Code
    url: str
    facts: dict[str, Any] = field(default_factory=dict)
    seeds: list[str] = field(default_factory=list)
    fetches: int | None = None


class KeptMark(NamedTuple):
    host: str
    fingerprint: str
    url: str
    html: str


_STATE = ("settled", "status", "cause", "last_seen", "unreachable_since", "unreachable_nights", "unreachable_on")
_UPDATE = update(results).where(results.c.id == bindparam("result"))
_GET = select(*results.c["id", "topic", "url", "host", "fingerprint", "outline"]).where(
    results.c.id == bindparam("result")
)


def all_results(connection: Connection, topic: str) -> Iterator[Result]:
    query = select(*results.c[tuple(Result.__annotations__)]).where(results.c.topic == topic)
    return (Result(*row) for row in connection.execute(query.order_by(results.c.id)))


def get_result(connection: Connection, result_id: int) -> Any:
    """Return its `id`, `topic`, `url`, `host`, `fingerprint` and `outline`."""
    return connection.execute(_GET, {"result": result_id}).one()


def results_at(connection: Connection, topic: str, site: str, url: str) -> list[Any]:
    """Return the `id` and `outline` of the results on a page."""
    on_page = results.c.topic == topic, results.c.site == site, results.c.url == url
    return list(connection.execute(select(results.c.id, results.c.outline).where(*on_page)))


def has_settled_results(connection: Connection, topic: str, site: str | None = None) -> bool:
    query = select(results.c.id).where(results.c.topic == topic, results.c.settled)
    if site:
        query = query.where(results.c.site == site)
    return connection.scalar(query.limit(1)) is not None


def result_urls(connection: Connection, topic: str) -> list[str]:
    watched = results.c.topic == topic, ~results.c.rejected, results.c.url.startswith("http")  # not a saved file
    return list(connection.scalars(select(results.c.url).where(*watched).distinct()))


def rendered_result_urls(connection: Connection, topic: str) -> set[str]:
    return set(connection.scalars(select(results.c.url).where(results.c.topic == topic, results.c.rendered)))


def count_unsettled(connection: Connection, topic: str) -> int:
    unsettled = select(func.count()).where(results.c.topic == topic, ~results.c.settled, ~results.c.rejected)
    return connection.execute(unsettled).scalar_one()


def status_counts(connection: Connection, topic: str) -> dict[str, int]:
    query = select(results.c.status, func.count()).where(results.c.topic == topic, ~results.c.rejected)
    return dict(connection.execute(query.group_by(results.c.status)).all())


def add_result(connection: Connection, topic: str, form: Form, seen_at: datetime, settled: bool = False) -> Result:
    path = form.get("path", [])
    start = path[0]["url"] if path else form["url"]
    query = connection.scalar(select(seeds.c.query).where(seeds.c.topic == topic, seeds.c.url == start))
    marked = select(reviews.c.has_form).filter_by(topic=topic, host=form["host"], fingerprint=form["fingerprint"])
    rejected = connection.scalar(marked) is False
    row = _columns(form) | {"topic": topic, "path": storable(path), "query": query, "rejected": rejected}
    row |= {"status": LIVE, "settled": settled, "first_seen": seen_at, "last_seen": seen_at}
    result_id = connection.execute(insert(results).returning(results.c.id), row).scalar_one()
    return Result(result_id, form["url"], rejected, settled, LIVE, None, seen_at, None, 0, None)


def describe_result(connection: Connection, result: Any, form: Form) -> None:
    """Replace what is stored of the form, or the part of it that is given. `result` is from `get_result`."""
    connection.execute(_UPDATE, _columns(form) | {"result": result.id})
    key = form.get("host", result.host), form.get("fingerprint", result.fingerprint)
    if key != (result.host, result.fingerprint):
        move_mark(connection, result.topic, (result.host, result.fingerprint), key)


def move_mark(connection: Connection, topic: str, old_key: tuple[str, str], new_key: tuple[str, str]) -> None:
    """A mark is kept by its form's host and fingerprint, and follows the form when those change."""
    old, new = ({"topic": topic, "host": host, "fingerprint": form} for host, form in (old_key, new_key))
    is_marked = reviews.c.has_form.is_not(None)
    old_mark, new_mark = (
        connection.scalar(select(reviews.c.id).filter_by(**key).where(is_marked)) for key in (old, new)
    )
    if old_mark and not new_mark:
        connection.execute(delete(reviews).filter_by(**new))
        connection.execute(update(reviews).where(reviews.c.id == old_mark).values(new))


def marks_without_result(connection: Connection, topic: str) -> Iterator[KeptMark]:
    has_result = select(results.c.id).filter_by(topic=topic, host=reviews.c.host, fingerprint=reviews.c.fingerprint)
    marked = select(reviews.c.id).where(reviews.c.topic == topic, reviews.c.has_form.is_not(None), ~has_result.exists())
    for number in connection.scalars(marked).all():
        row = connection.execute(select(*reviews.c[KeptMark._fields]).where(reviews.c.id == number)).first()
        if row and row.html:
            yield KeptMark(row.host, row.fingerprint, row.url, zlib.decompress(row.html).decode())


def _columns(form: Form) -> dict[str, Any]:
    row: dict[str, Any] = storable(form)
    if "title" in row:
        row["search_text"] = search_text(row["title"], row["url"], row["fields"])
    return row


def save_states(connection: Connection, changed: Sequence[Result]) -> None:
    if changed:
        rows = [{name: getattr(result, name) for name in _STATE} | {"result": result.id} for result in changed]
        connection.execute(_UPDATE, rows)


def add_events(connection: Connection, told: Sequence[Event], at: datetime, run_id: int | None) -> None:
    if told:
        connection.execute(insert(events), [_event_row(event) | {"at": at, "run_id": run_id} for event in told])


def _event_row(event: Event) -> dict[str, Any]:
    facts: Mapping[str, Any] = storable(event.facts)
    row = {"result_id": event.result_id, "url": event.url, "seeds": event.seeds, "fetches": event.fetches}
    return row | {
        "kind": KIND_OF[event.code],
        "code": event.code,
        "facts": facts,
        "detail": in_words(event.code, facts),
    }
