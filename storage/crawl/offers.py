"""Each seed's ways to a result, and its other ways to sell."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from sqlalchemy import bindparam, delete, select

from storage.crawl.results import Standing
from storage.database import Connection, among, execute_each, replacing
from storage.schema import offers
from storage.text.storable import storable

DENIAL = "no_online"  # the name of an offer that is none: a clear sentence that nothing is sold online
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
    channel: str | None  # None for a form that sells nothing, and for a denial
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
    one = delete(offers).filter_by(topic=topic, seed=bindparam("of"), name=bindparam("named"))
    execute_each(connection, one, ({"of": seed, "named": name} for seed, name in dropped))
    rows = ({name: getattr(offer, name) for name in _COLUMNS} for offer in changed)
    stored = (row | {"topic": topic, "quote": storable(row["quote"])} for row in rows)
    execute_each(connection, replacing(connection, offers, _COLUMNS), stored)
