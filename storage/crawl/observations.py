"""What each page showed when it was last visited. A crawl's observations are pending until its run is settled."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from sys import intern
from typing import Any, NamedTuple

from sqlalchemy import and_, bindparam, delete, func, select, update

from recognition.findings import Lead, SeenForm, Sign
from recognition.hosts import site_of
from recognition.verdict import Signature
from storage import outcomes
from storage.crawl.results import Form
from storage.database import Connection, among, execute_each, replacing
from storage.schema import observations
from storage.text.storable import storable

ANY_CONTROLS = -1  # the checksum of a page whose fields were not noted
_STREAMED = {"yield_per": 2000}


class Earlier(NamedTuple):
    """What is remembered of a page's last whole reading before an observation, to tell what is new on it."""

    judged_with: str | None
    controls: int | None
    findings: Sequence[str] | None = None  # the keys of its forms, leads and signs; None if only forms were looked for
    title: str = ""
    rendered: bool = False
    redirect: str | None = None  # where it last sent its reader, if it has done so since


@dataclass(slots=True)
class Observation:
    """What one page showed on one night, and what decided that."""

    url: str
    outcome: str
    checked_at: datetime
    why: str | None = None  # it has this outcome, or was rendered
    redirect: str | None = None
    judged_with: str = ""  # the topic's version and the threshold; empty unless a crawl looked for leads and signs
    title: str = ""
    digest: int | None = None  # a checksum of its title and links
    controls: int | None = None  # and of its fields, whatever the topic makes of them
    rendered: bool = False
    is_whole: bool = True  # else only what it shows counts, not what it lacks
    is_bare: bool = False  # it has next to no text or links
    is_off_topic: bool = False  # it is a seed's page, and is about something else
    referrer: str | None = None  # the page of its host in whose menu it was found
    fetches: int | None = None  # how many the run had made by then
    earlier: Earlier | None = None
    forms: Sequence[SeenForm] = ()
    leads: Sequence[Lead] = ()
    signs: Sequence[Sign] = ()
    details: Sequence[Form | None] = ()  # of each form; not loaded with the rest

    @property
    def findings(self) -> list[SeenForm | Lead | Sign]:
        return [*self.forms, *self.leads, *self.signs]

    def sign_of(self, shown: str) -> Sign | None:
        return next((sign for sign in self.signs if sign.shown == shown), None)


_FIELDS = tuple(Observation.__annotations__)
_PLAIN = _FIELDS[: _FIELDS.index("earlier")]
_IS_PENDING = observations.c.is_pending


def save_observations(connection: Connection, topic: str, seen: Sequence[Observation], is_pending: bool = True) -> None:
    """Store each in the place of its page's last. What the first of several pending ones knew of the past is kept."""
    place = {"topic": topic, "is_pending": is_pending}
    for is_unchanged, replaced in ((False, (*_PLAIN[1:], "findings", "details")), (True, ("checked_at",))):
        rows = {one.url: _row(one) | place for one in seen if (one.outcome == outcomes.NOT_MODIFIED) is is_unchanged}
        execute_each(connection, replacing(connection, observations, replaced), rows.values())


def _row(observation: Observation) -> dict[str, Any]:
    forms = [[form.signature._asdict(), *form[1:]] for form in observation.forms]
    row = {name: getattr(observation, name) for name in _PLAIN}
    row |= {"title": storable(observation.title), "why": storable(observation.why)}
    findings = [forms, observation.leads, observation.signs]
    return row | {
        "site": site_of(observation.url),
        "earlier": storable(observation.earlier),
        "findings": storable(findings) if any(findings) else None,
        "details": storable(observation.details) or None,
    }


def load_observations(
    connection: Connection, topic: str, is_pending: bool, sites: Collection[str] | None = None
) -> Iterator[Observation]:
    query = select(*observations.c[(*_PLAIN, "earlier", "findings")]).filter_by(topic=topic, is_pending=is_pending)
    for *plain, earlier, findings in connection.execute(
        query.where(among(observations.c.site, sites)), execution_options=_STREAMED
    ):
        observation = Observation(*plain)
        observation.outcome = intern(observation.outcome)  # a large graph would hold each of these many times
        observation.judged_with = intern(observation.judged_with)
        observation.earlier = Earlier(*earlier) if earlier else None
        if findings:
            forms, leads, signs = findings
            observation.forms = [SeenForm(Signature(**signature), *rest) for signature, *rest in forms]
            observation.leads = [Lead(*lead) for lead in leads]
            observation.signs = [Sign(*sign) for sign in signs]
        yield observation


def redirecting_to(connection: Connection, topic: str, sites: Collection[str]) -> Sequence[str]:
    """Return the addresses that redirect to a page of these sites."""
    pages = select(observations.c.url).where(observations.c.topic == topic, observations.c.site.in_(sites))
    sources = connection.execute(select(*observations.c["topic", "url"]).where(observations.c.redirect.in_(pages)))
    return [url for its_topic, url in sources if its_topic == topic]  # in SQL, that would mislead SQLite's planner


def has_settled(connection: Connection, topic: str) -> bool:
    return connection.scalar(select(observations.c.url).filter_by(topic=topic, is_pending=False).limit(1)) is not None


def load_details(connection: Connection, topic: str, urls: Collection[str]) -> dict[str, list[Form | None]]:
    """Return the details of each page's forms, from its settled observation if it has one."""
    query = select(observations.c.url, observations.c.details).filter_by(topic=topic).order_by(_IS_PENDING.desc())
    return {url: forms for url, forms in connection.execute(query.where(observations.c.url.in_(urls))) if forms}


def observed_urls(connection: Connection, topic: str) -> dict[str, bool]:
    """Return for each whether it was a working page, and so neither a redirect nor a failure."""
    query = select(observations.c.url, observations.c.outcome.in_(outcomes.READ)).filter_by(topic=topic)
    return dict(connection.execute(query.order_by(_IS_PENDING)).all())


def off_topic_urls(connection: Connection, topic: str) -> set[str]:
    return set(connection.scalars(select(observations.c.url).filter_by(topic=topic, is_off_topic=True)))


def rendered_urls(connection: Connection, topic: str) -> set[str]:
    """Return the pages that were read in a browser when they last worked."""
    query = select(*observations.c["url", "rendered", "earlier"]).filter_by(topic=topic)
    rows = connection.execute(query.where(observations.c.rendered | (observations.c.outcome != outcomes.OK)))
    return {url for url, rendered, earlier in rows if rendered or (earlier and Earlier(*earlier).rendered)}


def count_observations(connection: Connection, topic: str) -> int:
    return connection.execute(select(func.count()).where(observations.c.topic == topic)).scalar_one()


def accept_pending(connection: Connection, topic: str, remembering: Sequence[Observation]) -> None:
    """Put the pending observations in the place of the settled ones. `remembering` are those that keep `earlier`."""
    other = observations.alias()
    of_topic = observations.c.topic == topic
    same_page = and_(other.c.topic == topic, other.c.url == observations.c.url, other.c.is_pending)
    is_unchanged = other.c.outcome == outcomes.NOT_MODIFIED
    confirmed_at = select(other.c.checked_at).where(same_page, is_unchanged)
    confirmed = update(observations).where(of_topic, ~_IS_PENDING, confirmed_at.exists())
    connection.execute(confirmed.values(checked_at=confirmed_at.scalar_subquery()))
    connection.execute(
        delete(observations).where(of_topic, _IS_PENDING, observations.c.outcome == outcomes.NOT_MODIFIED)
    )
    connection.execute(delete(observations).where(of_topic, ~_IS_PENDING, select(1).where(same_page).exists()))
    connection.execute(update(observations).where(of_topic, _IS_PENDING).values(is_pending=False, earlier=None))
    rows = ({"page": one.url, "earlier": storable(one.earlier)} for one in remembering)
    execute_each(connection, update(observations).where(of_topic, observations.c.url == bindparam("page")), rows)


def discard_pending(connection: Connection, topic: str) -> None:
    connection.execute(delete(observations).filter_by(topic=topic, is_pending=True))
