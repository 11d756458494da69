"""Results that were looked for and not seen. They are judged when a run ends, since a form may turn up elsewhere."""

from typing import Any

from sqlalchemy import Select, and_, delete, func, select, update

from storage import outcomes
from storage.crawl.links import RECHECK
from storage.crawl.sightings import Occasion, add_event, revive, same_mode
from storage.database import Connection
from storage.schema import events, hosts, now, pages, results, sites

NIGHTS_UNTIL_GONE = 14
_HISTORY = {"id", "topic", "status", "rejected", "first_seen", "last_seen", "query"}


def result_urls(connection: Connection, topic: str) -> list[str]:
    watched = results.c.topic == topic, ~results.c.rejected, results.c.url.startswith("http")  # not a saved file
    return list(connection.scalars(select(results.c.url).where(*watched).distinct()))


def rendered_urls(connection: Connection, topic: str) -> set[str]:
    return set(connection.scalars(select(results.c.url).where(results.c.topic == topic, results.c.rendered)))


def distrust_validators(connection: Connection, topic: str) -> None:
    """A 304 vouches only for what the last fetch saw. A run may have been killed before it judged what that lacked."""
    unseen = (pages.c.fetched_at > results.c.last_seen) | pages.c.matched.is_not(True)
    doubted = _with_pages(select(pages.c.id), topic).where(results.c.status != "gone", unseen).correlate(None)
    connection.execute(update(pages).where(pages.c.id.in_(doubted)).values(etag=None, last_modified=None))


def _with_pages(query: Select[Any], topic: str) -> Select[Any]:
    """From the topic's results, each with the page that it is on."""
    return (
        query.select_from(results)
        .join(sites, and_(sites.c.topic == results.c.topic, sites.c.name == results.c.site))
        .join(hosts, and_(hosts.c.site_id == sites.c.id, hosts.c.name == results.c.host))
        .join(pages, and_(pages.c.host_id == hosts.c.id, pages.c.url == results.c.url))
        .where(results.c.topic == topic, ~results.c.rejected)
    )


def status_counts(connection: Connection, topic: str) -> dict[str, int]:
    query = select(results.c.status, func.count()).where(results.c.topic == topic, ~results.c.rejected)
    return dict(connection.execute(query.group_by(results.c.status)).all())


def settle_absences(connection: Connection, run: Any, counts_as_night: bool) -> None:
    occasion = Occasion(now(), run.id, run.fetches)
    for result in _absent(connection, run.topic):
        outcome = _final_outcome(connection, run.topic, result)
        if outcome == outcomes.OK or outcome in outcomes.REMOVED:
            _settle_removed(connection, result, "no_form" if outcome == outcomes.OK else str(outcome), occasion)
        elif outcome is not None and result.status != "gone":
            night = counts_as_night and result.fetched_at >= run.started_at and outcome != outcomes.NEEDS_BROWSER
            _settle_unreachable(connection, result, outcome, night, occasion)


def _absent(connection: Connection, topic: str) -> list[Any]:
    """Results whose page was fetched after they were last seen, unless the search for them is still under way."""
    waiting = pages.alias()
    searching = select(waiting.c.id).where(waiting.c.host_id == hosts.c.id, waiting.c.priority >= RECHECK).exists()
    query = _with_pages(select(results, pages.c.outcome, pages.c.redirect, pages.c.fetched_at), topic)
    return list(connection.execute(query.where(pages.c.fetched_at > results.c.last_seen, ~searching)))


def _final_outcome(connection: Connection, topic: str, result: Any) -> str | None:
    """What the result's page came to, past any redirects. None if that is not known."""
    page, followed = result, set()
    while page.outcome == outcomes.REDIRECT:
        if page.redirect in followed:
            return outcomes.BAD_REDIRECT
        followed.add(page.redirect)
        target = select(pages).join(hosts, hosts.c.id == pages.c.host_id).join(sites)
        named = sites.c.topic == topic, hosts.c.name == page.redirect.split("/")[2], pages.c.url == page.redirect
        page = connection.execute(target.where(*named)).first()
        if page is None or page.priority is not None or page.fetched_at < result.last_seen:
            return None
    return None if page.outcome == outcomes.NOT_MODIFIED else str(page.outcome)


def _settle_removed(connection: Connection, result: Any, cause: str, occasion: Occasion) -> None:
    if successor := _successor(connection, result, occasion):
        connection.execute(delete(events).where(events.c.result_id == successor.id))
        connection.execute(delete(results).where(results.c.id == successor.id))
        sighting = {name: value for name, value in successor._asdict().items() if name not in _HISTORY}
        revive(connection, result, sighting, occasion)
    elif result.status != "gone":
        _set(connection, result, status="gone", cause=cause, unreachable_since=None, unreachable_nights=0)
        words = "the page no longer has the form" if cause == "no_form" else f"the page answers {cause[-3:]}"
        add_event(connection, result.id, "gone", result.url, words, occasion)


def _successor(connection: Connection, result: Any, occasion: Occasion) -> Any:
    """The result that this run took for a new one, but which is this one in a new place."""
    new = select(results).join(events).where(events.c.run_id == occasion.run_id, events.c.kind == "new")
    on_site = results.c.topic == result.topic, results.c.site == result.site, results.c.id != result.id
    found = connection.execute(new.where(*on_site, ~results.c.rejected, results.c.first_seen > result.last_seen)).all()
    same = [other for other in found if other.fingerprint == result.fingerprint]
    redrawn = [other for other in found if other.host == result.host and same_mode(other.mode, result.mode)]
    return next(iter(same or (redrawn if result.status != "gone" else [])), None)


def _settle_unreachable(connection: Connection, result: Any, cause: str, night: bool, occasion: Occasion) -> None:
    nights = result.unreachable_nights + night
    status = "gone" if nights >= NIGHTS_UNTIL_GONE else "unreachable"
    since = result.unreachable_since or result.fetched_at
    _set(connection, result, status=status, cause=cause, unreachable_since=since, unreachable_nights=nights)
    if status != result.status:
        detail = f"unreachable for {nights} nights: {cause}" if status == "gone" else cause
        add_event(connection, result.id, status, result.url, detail, occasion)


def _set(connection: Connection, result: Any, **values: Any) -> None:
    connection.execute(update(results).where(results.c.id == result.id).values(**values))
