"""Storing each row's answer, and a person's corrections of it."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, delete, insert, select, text, update

from storage.database import Connection, Database, among, execute_each
from storage.site_tables import SiteVerdict, corrections, row_seeds, sheets, site_rows

_ROWS_AT_ONCE = 2000
_IS_STALE = text("stale")  # spelt as the partial index is, or SQLite would not use it
_FARE_URL = "agency_fare_url"  # the heading in a GTFS feed


class Answer(NamedTuple):
    """The columns of `site_rows` that a crawl and a correction decide."""

    verdict: SiteVerdict
    reason: str | None
    evidence: str | None
    checked_at: datetime | None
    seed: str | None
    sells: str | None = None
    channels: Sequence[dict[str, Any]] = ()
    check: str | None = None
    correction: dict[str, Any] | None = None


class Correction(NamedTuple):
    """A person's word on how one row sells."""

    seed: str  # empty for a row without an address
    name: str  # of its row, which tells it from others with that seed
    sells: str
    note: str
    at: datetime
    basis: str  # what the crawl said of the row at that time
    is_seed_unique: bool  # no other row had it then, so it finds the row again when the name is edited
    is_name_unique: bool  # likewise, when the address is


class AnsweredRow(NamedTuple):
    """A row of the user's, with the answer that is stored for it. One that is stale has none."""

    id: int
    name: str | None
    seeds: list[str]
    answer: Answer | None


def answered_rows(connection: Connection, topic: str, ids: Collection[int] | None = None) -> Iterator[AnsweredRow]:
    query = select(*site_rows.c[("id", "name", "seeds", "stale", *Answer._fields)]).filter_by(topic=topic)
    query = query.where(among(site_rows.c.id, ids))
    for row_id, name, seeds, stale, *answer in connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)):
        yield AnsweredRow(row_id, name, seeds, None if stale else Answer(*answer))


def topic_of_row(connection: Connection, row_id: int) -> str:
    return str(connection.execute(select(site_rows.c.topic).filter_by(id=row_id)).scalar_one())


def save_answers(connection: Connection, answers: Sequence[tuple[int, Answer]]) -> None:
    statement = update(site_rows).where(site_rows.c.id == bindparam("row")).values(stale=False)
    execute_each(connection, statement, ({"row": row_id, **answer._asdict()} for row_id, answer in answers))


def stale_topics(database: Database) -> list[str]:
    return database.values(select(site_rows.c.topic).where(_IS_STALE).distinct())


def stale_rows(connection: Connection, topic: str) -> list[AnsweredRow]:
    """Return the next of the rows that have no answer."""
    query = select(*site_rows.c["id", "name", "seeds"]).filter_by(topic=topic).where(_IS_STALE)
    return [AnsweredRow(row.id, row.name, row.seeds, None) for row in connection.execute(query.limit(_ROWS_AT_ONCE))]


def evidence_without_form(connection: Connection, topic: str) -> list[Any]:
    """Return the `seed` and the `evidence` of each of the user's rows that shows no form."""
    lacks_form = site_rows.c.verdict.in_([SiteVerdict.NONE, SiteVerdict.UNREACHABLE])
    query = select(site_rows.c.seed, site_rows.c.evidence).filter_by(topic=topic, origin="user")
    return list(connection.execute(query.where(lacks_form)))


def fare_urls(connection: Connection, topic: str) -> dict[str, str]:
    """Return by seed where a GTFS feed says that the agency's tickets are sold, as it is typed."""
    of_topic = connection.execute(select(sheets.c.id, sheets.c.headings).filter_by(topic=topic))
    feeds = [sheet for sheet, headings in of_topic if _FARE_URL in str(headings)]
    typed = site_rows.c.cells[_FARE_URL].as_string()
    query = select(site_rows.c.seeds, typed).where(site_rows.c.place.in_(feeds), typed != "")
    return {seeds[0]: url for seeds, url in connection.execute(query) if seeds} if feeds else {}


def load_corrections(connection: Connection, topic: str) -> list[Correction]:
    query = select(*corrections.c[Correction._fields]).filter_by(topic=topic).order_by(corrections.c.at)
    return [Correction(*row) for row in connection.execute(query)]


def add_correction(connection: Connection, topic: str, correction: Correction) -> None:
    connection.execute(insert(corrections), correction._asdict() | {"topic": topic})


def delete_correction(connection: Connection, topic: str, correction: Correction) -> None:
    connection.execute(delete(corrections).filter_by(topic=topic, seed=correction.seed, name=correction.name))


def mark_stale(connection: Connection, topic: str, seeds: Sequence[str] | Select[Any]) -> None:
    """Have the rows of these seeds answered anew when they are next listed."""
    rows = select(row_seeds.c.row_id).where(row_seeds.c.topic == topic, row_seeds.c.seed.in_(seeds))
    connection.execute(update(site_rows).where(site_rows.c.id.in_(rows)).values(stale=True))
