"""Forms seen on a page become results: new ones, or known ones that are still there, changed, moved or back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import insert, select, update

from storage.database import Connection
from storage.queries.search import search_text
from storage.schema import events, hosts, pages, results, seeds, sites

# Columns of `results` that describe a form: url, fingerprint, title, score, mode, language, rendered, action, method,
# fields, traits, evidence, template and tree.
Sighting = Mapping[str, Any]
_LIVE = {"status": "live", "unreachable_since": None, "cause": None, "unreachable_nights": 0}


@dataclass(frozen=True)
class Occasion:
    """When something happened to a result."""

    at: datetime
    run_id: int | None = None
    fetches: int | None = None


@dataclass(frozen=True)
class Place:
    topic: str
    site: str
    host: str
    url: str


def record_sightings(
    connection: Connection,
    place: Place,
    seen: Sequence[Sighting],
    occasion: Occasion,
    path: Callable[[], list[dict[str, str]]] = list,
) -> int:
    """Record every form that a page has now. Gives how many were not known on its host."""
    known = results_on_host(connection, place)
    fingerprints = {sighting["fingerprint"] for sighting in seen}
    replaced = [r for r in known if r.url == place.url and r.fingerprint not in fingerprints and not r.rejected]
    by_fingerprint = {result.fingerprint: result for result in known}
    new = 0
    for sighting in {sighting["fingerprint"]: sighting for sighting in reversed(seen)}.values():
        if result := by_fingerprint.get(sighting["fingerprint"]):
            if result.url == place.url:
                revive(connection, result, sighting, occasion)
            elif result.status != "live" or _missed_at_home(connection, result):
                revive(connection, result, {**sighting, "path": path()}, occasion)
        elif result := next((result for result in replaced if same_mode(result.mode, sighting["mode"])), None):
            replaced.remove(result)
            revive(connection, result, sighting, occasion)
        else:
            _add_result(connection, place, sighting, path(), occasion)
            new += 1
    return new


def record_unchanged(connection: Connection, place: Place, since: datetime, at: datetime) -> None:
    """The server says that the page is as it was at `since`."""
    on_page = results.c.topic == place.topic, results.c.site == place.site, results.c.url == place.url
    connection.execute(update(results).where(*on_page, results.c.last_seen >= since).values(last_seen=at))


def results_on_host(connection: Connection, place: Place) -> list[Any]:
    on_host = results.c.topic == place.topic, results.c.site == place.site, results.c.host == place.host
    return list(connection.execute(select(results).where(*on_host).order_by(results.c.id)))


def same_mode(one: str | None, other: str | None) -> bool:
    return one is None or other is None or one == other


def revive(connection: Connection, result: Any, sighting: Sighting, occasion: Occasion) -> None:
    """A known result is live, and is now as `sighting` says."""
    url = sighting["url"]
    connection.execute(update(results).where(results.c.id == result.id), _live_row(sighting, occasion))
    if result.status != "live":
        add_event(connection, result.id, "back" if result.status == "gone" else "reachable", url, None, occasion)
    if result.url != url:
        add_event(connection, result.id, "moved", url, f"from {result.url}", occasion)
    if result.fingerprint != sighting["fingerprint"] and result.status != "gone":
        add_event(connection, result.id, "changed", url, _differences(result.traits, sighting["traits"]), occasion)


def add_event(
    connection: Connection, result_id: int, kind: str, url: str, detail: str | None, occasion: Occasion
) -> None:
    connection.execute(
        insert(events), {"result_id": result_id, "kind": kind, "url": url, "detail": detail, **vars(occasion)}
    )


def _add_result(
    connection: Connection, place: Place, sighting: Sighting, path: list[dict[str, str]], occasion: Occasion
) -> None:
    start = path[0]["url"] if path else place.url
    query = connection.scalar(select(seeds.c.query).where(seeds.c.topic == place.topic, seeds.c.url == start))
    row = {**vars(place), **_live_row(sighting, occasion), "path": path, "query": query, "first_seen": occasion.at}
    result_id = connection.execute(insert(results).returning(results.c.id), row).scalar_one()
    add_event(connection, result_id, "new", place.url, None, occasion)


def _live_row(sighting: Sighting, occasion: Occasion) -> dict[str, Any]:
    text = search_text(sighting["title"], sighting["url"], sighting["fields"])
    return {**sighting, **_LIVE, "last_seen": occasion.at, "search_text": text}


def _missed_at_home(connection: Connection, result: Any) -> bool:
    """Whether its own page has been fetched since it was last seen there."""
    query = select(pages.c.id).join(hosts, hosts.c.id == pages.c.host_id).join(sites)
    query = query.where(sites.c.topic == result.topic, sites.c.name == result.site, hosts.c.name == result.host)
    return connection.scalar(query.where(pages.c.url == result.url, pages.c.fetched_at > result.last_seen)) is not None


def _differences(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    changes = []
    for name in {**old, **new}:
        if name not in new:
            changes.append(f"{name} removed")
        elif name not in old:
            changes.append(f"{name} added: {new[name]}")
        elif old[name] != new[name]:
            changes.append(f"{name}: {old[name]} → {new[name]}")
    return "; ".join(changes) or "other fields differ"
