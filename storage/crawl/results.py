"""Writing results and events."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select, update

from recognition.forms.places import places_of
from recognition.verdict import Signature
from storage.database import Connection, among, execute_each
from storage.events import Code, in_words
from storage.place_tables import place_rows, places
from storage.schema import events, results, seeds
from storage.text.folding import search_text
from storage.text.storable import storable

LIVE, UNREACHABLE, GONE = "live", "unreachable", "gone"

# The columns of `results` that describe a form: fingerprint, title, score, mode, language, purpose, rendered, action,
# method, fields, evidence, template, tree and description, with its url, site and host.
Form = dict[str, Any]


@dataclass(slots=True, kw_only=True)
class Standing:
    """Where a result or an offer stands on the way from live to gone."""

    last_seen: datetime
    status: str = LIVE
    cause: str | None = None  # of being unreachable or gone
    said: str | None = None  # what its page showed in its place
    unreachable_since: datetime | None = None
    unreachable_nights: int = 0
    unreachable_on: date | None = None  # the last of those nights
    missing_nights: int = 0  # those on which its page answered without it
    versions: dict[str, Any] | None = None  # see crawler.monitor.losses


@dataclass(slots=True, kw_only=True)
class Result(Standing):
    """A stored form, as far as settling needs it."""

    id: int
    url: str
    signature: Signature  # as it was last told
    action: str | None = None  # is written with the form's other details
    rejected: bool = False
    fetches: int | None = None
    settled: bool = False  # its first event has been written


@dataclass(slots=True)
class Event:
    """A change in the world, or a turn in a result's history."""

    code: Code
    result_id: int | None
    url: str
    facts: dict[str, Any] = field(default_factory=dict)
    seeds: list[str] = field(default_factory=list)
    fetches: int | None = None
    site: str | None = None  # only without a result


_COLUMNS = (*Standing.__annotations__, *Result.__annotations__)
_UPDATE = update(results).where(results.c.id == bindparam("result"))


def load_results(
    connection: Connection, topic: str, sites: Collection[str] | None = None, ids: Collection[int] | None = None
) -> Iterator[Result]:
    query = select(*results.c[_COLUMNS]).where(among(results.c.site, sites), among(results.c.id, ids))
    for row in connection.execute(query.filter_by(topic=topic).order_by(results.c.id)).mappings():
        yield Result(**{**row, "signature": Signature(**row["signature"])})


def result_urls(connection: Connection, topic: str) -> list[str]:
    watched = results.c.topic == topic, ~results.c.rejected, results.c.url.startswith("http")  # not a saved file
    return list(connection.scalars(select(results.c.url).where(*watched).distinct()))


def count_unsettled(connection: Connection, topic: str) -> int:
    unsettled = select(func.count()).where(results.c.topic == topic, ~results.c.settled, ~results.c.rejected)
    return connection.execute(unsettled).scalar_one()


def status_counts(connection: Connection, topic: str) -> dict[str, int]:
    query = select(results.c.status, func.count()).where(results.c.topic == topic, ~results.c.rejected)
    return dict(connection.execute(query.group_by(results.c.status)).all())


def add_result(
    connection: Connection,
    topic: str,
    form: Form,
    signature: Signature,
    at: datetime,
    path: Sequence[Mapping[str, str]],
) -> Result:
    """`path` has the `url` and `anchor` of each step from a seed."""
    start = path[0]["url"] if path else form["url"]
    query = connection.scalar(select(seeds.c.query).where(seeds.c.topic == topic, seeds.c.url == start))
    row = _columns(form) | {"topic": topic, "path": storable(list(path)), "query": query}
    row |= {"signature": storable(signature._asdict()), "status": LIVE, "settled": False}
    row |= {"first_seen": at, "last_seen": at}
    result_id = connection.execute(insert(results).returning(results.c.id), row).scalar_one()
    _keep_places(connection, {result_id: form})
    return Result(id=result_id, url=form["url"], signature=signature, last_seen=at)


def describe_results(connection: Connection, forms: Mapping[int, Form]) -> None:
    """Replace what is stored of each form, by its result's id."""
    execute_each(connection, _UPDATE, (_columns(form) | {"result": number} for number, form in forms.items()))
    _keep_places(connection, forms)


def _keep_places(connection: Connection, forms: Mapping[int, Form]) -> None:
    """Write the places of each form that now offers others than are stored."""
    stored = defaultdict(list)
    query = select(*places.c["result_id", "role", "name", "code"]).where(places.c.result_id.in_(forms))
    for number, *place in connection.execute(query.order_by(places.c.result_id, places.c.position)):
        stored[number].append(place)
    for number, form in forms.items():
        offered = storable(places_of(form.get("description")))
        if offered != stored[number]:
            connection.execute(delete(places).filter_by(result_id=number))
            execute_each(connection, insert(places), place_rows(number, offered))


def _columns(form: Form) -> dict[str, Any]:
    row: dict[str, Any] = storable(form)
    return row | {"search_text": search_text(row["title"], row["url"], row["fields"])}


def save_results(connection: Connection, changed: Sequence[Result]) -> None:
    rows = [{name: getattr(result, name) for name in _COLUMNS if name != "action"} for result in changed]
    for row in rows:
        row |= {"result": row.pop("id"), "signature": storable(row["signature"]._asdict())}
    execute_each(connection, _UPDATE, rows)


def add_events(connection: Connection, topic: str, told: Sequence[Event], at: datetime, run_id: int | None) -> None:
    execute_each(connection, insert(events).values(topic=topic, at=at, run_id=run_id), map(_event_row, told))


def _event_row(event: Event) -> dict[str, Any]:
    facts = storable(event.facts)
    return asdict(event) | {"facts": facts, "kind": event.code.kind, "detail": in_words(event.code, facts)}
