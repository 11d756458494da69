"""Each seed's ways to a result, and its other ways to sell."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from sqlalchemy import bindparam, delete, select

from storage.crawl.results import Standing
from storage.database import Connection, among, upsert
from storage.schema import offers
from storage.text.storable import storable

OWN = "own"  # the relation of an offer on the seed's own page; the others are a lead's


class Channel(StrEnum):
    """How a traveller gets a ticket. A row sells by the first of these that it has."""

    WEB = "web"
    VENDOR = "vendor"
    APP = "app"
    MESSENGER = "messenger"
    REQUEST = "request"
    PHONE = "phone"
    COUNTER = "counter"


ONLINE = frozenset({Channel.WEB, Channel.VENDOR})
NO_CHANNEL, UNKNOWN = "none", "unknown"  # the other values of `sells`
SELLS = (*map(str, Channel), NO_CHANNEL, UNKNOWN)


@dataclass(slots=True, kw_only=True)
class Offer(Standing):
    """A seed's way to a form or to sell, as it was last seen."""

    seed: str
    name: str  # tells it from the seed's others: a result's id, a vendor, or a channel
    result_id: int | None
    channel: str | None  # None for a form that sells nothing
    vendor: str | None
    relation: str
    page: str  # the seed's own page that shows it
    url: str  # where it leads
    route: list[str]  # the page, then each address as it is linked
    quote: str
    chance: float
    first_seen: datetime
    approach: list[str] = field(default_factory=list)  # the pages whose menus lead to `page`
    is_told: bool = True  # not while it may yet turn out to replace another
    is_news: bool = False  # it came about while we watched


_COLUMNS = (*Standing.__annotations__, *Offer.__annotations__)


def load_offers(connection: Connection, topic: str, seeds: Collection[str] | None = None) -> Iterator[Offer]:
    query = select(*offers.c[_COLUMNS]).where(offers.c.topic == topic, among(offers.c.seed, seeds))
    return (Offer(**dict(zip(_COLUMNS, row, strict=True))) for row in connection.execute(query))


def save_offers(
    connection: Connection, topic: str, changed: Sequence[Offer], dropped: Sequence[tuple[str, str]]
) -> None:
    """Each that is `dropped` is given by its seed and name."""
    of_topic = offers.c.topic == topic
    if dropped:
        one = delete(offers).where(of_topic, offers.c.seed == bindparam("of"), offers.c.name == bindparam("named"))
        connection.execute(one, [{"of": seed, "named": name} for seed, name in dropped])
    if changed:
        statement = upsert(connection, offers)
        replaced = {name: statement.excluded[name] for name in _COLUMNS if name not in ("seed", "name")}
        rows = [{name: getattr(offer, name) for name in _COLUMNS} | {"topic": topic} for offer in changed]
        for row in rows:
            row["quote"] = storable(row["quote"])
        connection.execute(
            statement.on_conflict_do_update(index_elements=["topic", "seed", "name"], set_=replaced), rows
        )
