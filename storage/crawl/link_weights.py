"""What the link model has learned. Workers add their changes, so that they train one model."""

from collections.abc import Mapping

from sqlalchemy import delete, func, select

from storage.database import Connection, upsert
from storage.schema import link_weights

MAX_WORDS = 20_000


def load_weights(connection: Connection, topic: str) -> dict[str, float]:
    query = select(link_weights.c.word, link_weights.c.weight).where(link_weights.c.topic == topic)
    return dict(connection.execute(query).all())


def add_to_weights(connection: Connection, topic: str, changes: Mapping[str, float]) -> None:
    if not changes:
        return
    insert = upsert(connection, link_weights)
    add = insert.on_conflict_do_update(
        index_elements=["topic", "word"], set_={"weight": link_weights.c.weight + insert.excluded.weight}
    )
    connection.execute(add, [{"topic": topic, "word": word, "weight": change} for word, change in changes.items()])
    of_topic = link_weights.c.topic == topic
    weakest = select(link_weights.c.word).where(of_topic).order_by(func.abs(link_weights.c.weight).desc())
    connection.execute(delete(link_weights).where(of_topic, link_weights.c.word.in_(weakest.offset(MAX_WORDS))))
