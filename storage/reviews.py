"""Doubtful pages, kept for a person to mark, and the marks."""

import zlib
from dataclasses import asdict, dataclass

from sqlalchemy import func, select

from storage.database import Connection, Database, upsert
from storage.schema import now, reviews

MAX_UNMARKED = 2000  # for each topic; each holds a whole page


@dataclass(frozen=True)
class Doubt:
    host: str
    fingerprint: str
    url: str
    title: str
    score: float
    threshold: float
    html: str


def keep_doubt(connection: Connection, topic: str, doubt: Doubt) -> None:
    unmarked = select(func.count()).where(reviews.c.topic == topic, reviews.c.has_form.is_(None))
    if connection.execute(unmarked).scalar_one() < MAX_UNMARKED:
        row = asdict(doubt) | {"html": zlib.compress(doubt.html.encode(errors="replace"), 1)}
        connection.execute(
            upsert(connection, reviews).on_conflict_do_nothing(), row | {"topic": topic, "seen_at": now()}
        )


def known_forms(connection: Connection, topic: str) -> dict[tuple[str, str], bool | None]:
    """The mark, or None, of each doubtful form by its host and fingerprint."""
    query = select(reviews.c.host, reviews.c.fingerprint, reviews.c.has_form).where(reviews.c.topic == topic)
    return {(host, fingerprint): mark for host, fingerprint, mark in connection.execute(query)}


def marked_pages(database: Database, topic: str) -> list[tuple[str, bool]]:
    """Each marked page's HTML, and whether it has the topic's form."""
    query = select(reviews.c.html, reviews.c.has_form).where(reviews.c.topic == topic, reviews.c.has_form.is_not(None))
    with database.read() as connection:
        return [
            (zlib.decompress(html).decode(), mark) for html, mark in connection.execute(query.order_by(reviews.c.id))
        ]
