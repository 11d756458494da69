"""What visits showed of the pages that results and offers rest on: their outcomes, forms and leads."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Text, bindparam, cast, delete, insert, select, update

from storage.database import Connection
from storage.schema import observations, sightings
from storage.text.storable import storable

_PAGES_AS_LANDMARKS = 8


class Origin(StrEnum):
    """How a form came to be seen on a page."""

    APPEARED = "appeared"  # the page had been read without it
    DISCOVERED = "discovered"  # the page was read for the first time
    RECOGNISED = "recognised"  # it was there before, and our judgement of it has changed


class Lead(NamedTuple):
    """A frame, or a link whose words offer the topic."""

    url: str
    relation: str
    appeared_at: float | None = None  # seconds since the epoch, if the page had been read without it


@dataclass(slots=True)
class Observation:
    """A row of `observations`."""

    url: str
    host: str
    outcome: str
    checked_at: datetime
    redirect: str | None = None
    lost_at: datetime | None = None
    leads: list[Lead] = field(default_factory=list)
    judged_with: str = ""  # empty until a visit has shown a working page
    rendered: bool = False
    has_end: bool = False
    title: str = ""
    links: list[int] = field(default_factory=list)
    texts: list[int] = field(default_factory=list)


@dataclass(slots=True)
class Sighting:
    """A row of `sightings`, without its large columns."""

    id: int
    url: str
    result_id: int | None
    action: str | None
    origin: str
    first_seen: datetime
    fetches: int | None
    has_form: bool  # false where its result describes it already


_OBSERVED = tuple(Observation.__annotations__)
_OF_PAGE = observations.c.topic == bindparam("of_topic"), observations.c.url == bindparam("of_url")
_GET_OBSERVATION = select(*observations.c[_OBSERVED]).where(*_OF_PAGE)
_UPDATE_OBSERVATION = update(observations).where(*_OF_PAGE)
_SIGHTINGS_ON = (
    select(*sightings.c["id", "result_id", "outline", "origin"])
    .where(sightings.c.topic == bindparam("topic"), sightings.c.url == bindparam("url"))
    .order_by(sightings.c.id)
)
_UPDATE_SIGHTING = update(sightings).where(sightings.c.id == bindparam("sighting"))


def get_observation(connection: Connection, topic: str, url: str) -> Observation | None:
    row = connection.execute(_GET_OBSERVATION, {"of_topic": topic, "of_url": url}).first()
    return _observation(row) if row else None


def save_observation(connection: Connection, topic: str, observation: Observation, is_new: bool) -> None:
    row = {name: getattr(observation, name) for name in _OBSERVED} | {"title": storable(observation.title)}
    if is_new:
        connection.execute(insert(observations), row | {"topic": topic})
    else:
        connection.execute(_UPDATE_OBSERVATION, row | {"of_topic": topic, "of_url": observation.url})


def all_observations(connection: Connection, topic: str) -> Iterator[Observation]:
    """Yield each without its title, links and texts."""
    columns = observations.c["url", "host", "outcome", "checked_at", "redirect", "lost_at", "leads"]
    return map(_observation, connection.execute(select(*columns).where(observations.c.topic == topic)))


def _observation(row: Any) -> Observation:
    observation = Observation(*row)
    observation.leads = [Lead(*lead) for lead in row.leads]
    return observation


def observed_urls(connection: Connection, topic: str) -> set[str]:
    return set(connection.scalars(select(observations.c.url).where(observations.c.topic == topic)))


def rendered_urls(connection: Connection, topic: str) -> set[str]:
    """Return the pages whose forms or leads only a browser has seen."""
    query = select(observations.c.url).where(observations.c.topic == topic, observations.c.rendered)
    return set(connection.scalars(query))


def landmarks_of(connection: Connection, topic: str, host: str) -> list[Any]:
    """Return the `title`, `links` and `texts` of a few working pages of a host."""
    query = select(*observations.c["title", "links", "texts"])
    query = query.where(observations.c.topic == topic, observations.c.host == host, observations.c.title != "")
    return list(connection.execute(query.limit(_PAGES_AS_LANDMARKS)))


def pages_leading_to(connection: Connection, topic: str, host: str, url: str, limit: int) -> list[str]:
    leading = cast(observations.c.leads, Text).contains(f'"{url}"', autoescape=True)
    query = select(observations.c.url).where(observations.c.topic == topic, observations.c.host == host, leading)
    return list(connection.scalars(query.limit(limit)))


def sightings_on(connection: Connection, topic: str, url: str) -> list[Any]:
    """Return the `id`, `result_id`, `outline` and `origin` of each form on a page."""
    return list(connection.execute(_SIGHTINGS_ON, {"topic": topic, "url": url}))


def sightings_like(
    connection: Connection, topic: str, host: str, shape: str, variant: str | None, limit: int
) -> list[Any]:
    """Return the `id`, `url`, `result_id` and `outline` of a host's forms of one shape, the earliest first."""
    alike = select(sightings.c.id).where(sightings.c.topic == topic, sightings.c.host == host)
    alike = alike.where(sightings.c.shape == shape)
    if variant is not None:
        alike = alike.where(sightings.c.variant == variant)
    # The ids come from the index alone, however many pages a site-wide box is on.
    earliest = sightings.c.id.in_(alike.order_by(sightings.c.id).limit(limit).correlate(None))
    query = select(*sightings.c["id", "url", "result_id", "outline"]).where(earliest)
    return list(connection.execute(query.order_by(sightings.c.id)))


def all_sightings(connection: Connection, topic: str) -> Iterator[Sighting]:
    columns = sightings.c["id", "url", "result_id", "action", "origin", "first_seen", "fetches"]
    query: Any = select(*columns, sightings.c.form.is_not(None)).where(sightings.c.topic == topic)
    return (Sighting(*row) for row in connection.execute(query.order_by(sightings.c.id)))


def get_outline(connection: Connection, sighting_id: int) -> Any:
    return connection.scalar(select(sightings.c.outline).where(sightings.c.id == sighting_id))


def get_form(connection: Connection, sighting_id: int) -> Any:
    return connection.scalar(select(sightings.c.form).where(sightings.c.id == sighting_id))


def add_sighting(connection: Connection, **row: Any) -> None:
    connection.execute(insert(sightings), storable(row))


def update_sighting(connection: Connection, sighting_id: int, **values: Any) -> None:
    connection.execute(_UPDATE_SIGHTING, storable(values) | {"sighting": sighting_id})


def delete_sightings(connection: Connection, ids: Collection[int]) -> None:
    if ids:
        connection.execute(delete(sightings).where(sightings.c.id.in_(ids)))
