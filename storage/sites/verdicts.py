"""Reading what a verdict rests on, and storing verdicts and signs."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import and_, bindparam, case, delete, func, insert, or_, select, update

from storage import outcomes
from storage.crawl.links import Kind
from storage.database import Connection
from storage.schema import hosts, observations, offers, pages, runs, sites
from storage.site_tables import SiteVerdict, page_signs, site_rows
from storage.sites.listing import IS_CURRENT_OFFER

_LINKS_WATCHED = 3
_STREAMED = {"yield_per": 2000}
_OF_TOPIC = pages.join(hosts, hosts.c.id == pages.c.host_id).join(sites)


class Judgement(NamedTuple):
    """The columns of `site_rows` that a crawl decides."""

    verdict: SiteVerdict
    reason: str | None
    evidence: str | None
    checked_at: datetime | None
    seed: str


class KnownPage(NamedTuple):
    url: str
    outcome: str | None  # none until it is fetched
    redirect: str | None
    fetched_at: datetime | None
    matched: bool | None
    priority: float | None
    prior: float
    depth: int
    anchor: str
    host_found: bool
    sign: str | None


def notable_pages(connection: Connection, topic: str, least_prior: float, matched: bool) -> Iterator[KnownPage]:
    """Yield the pages that can bear on a verdict. Any other was read and showed nothing, or promises nothing."""
    is_notable = or_(
        pages.c.depth == 0,
        page_signs.c.sign.is_not(None),
        pages.c.outcome.not_in([outcomes.OK, outcomes.NOT_MODIFIED]),
        and_(pages.c.outcome.is_(None), pages.c.prior >= least_prior),
        *[pages.c.matched] * matched,
    )
    query = (
        select(*pages.c[KnownPage._fields[:-2]], hosts.c.found, page_signs.c.sign)
        .select_from(_OF_TOPIC.outerjoin(page_signs, page_signs.c.page_id == pages.c.id))
        .where(sites.c.topic == topic, pages.c.kind != Kind.SITEMAP, is_notable)
    )
    return map(KnownPage._make, connection.execute(query, execution_options=_STREAMED))


def barely_read_hosts(connection: Connection, topic: str, fewest_pages: int, least_prior: float) -> dict[str, str]:
    """Return an unread page of each host without a form whose site has had fewer than `fewest_pages` fetches."""
    is_unread = pages.c.outcome.is_(None) & (pages.c.prior >= least_prior) & ~hosts.c.found
    unread = func.min(case((is_unread, pages.c.url)))
    query = select(sites.c.id, hosts.c.name, func.count(pages.c.outcome), unread).select_from(_OF_TOPIC)
    query = query.where(sites.c.topic == topic, sites.c.priority.is_not(None)).group_by(sites.c.id, hosts.c.name)
    rows = connection.execute(query).all()
    fetched: dict[int, int] = {}
    for site, _, count, _ in rows:
        fetched[site] = fetched.get(site, 0) + count
    return {host: url for site, host, _, url in rows if url and fetched[site] < fewest_pages}


def all_leads(connection: Connection, topic: str) -> Iterator[tuple[str, str, str]]:
    """Yield the page, the target and the relation of each frame, and of each link whose words offer the topic."""
    query = select(observations.c.url, observations.c.leads)
    working = query.where(observations.c.topic == topic, observations.c.outcome == outcomes.OK)
    for url, leads in connection.execute(working, execution_options=_STREAMED):
        yield from ((url, target, relation) for target, relation, *_ in leads)


def best_offers(connection: Connection, topic: str) -> dict[str, Any]:
    """Return `status`, `cause`, `page` and `last_seen` of one offer of each seed: a live one, if it has any."""
    query = select(*offers.c["seed", "status", "cause", "page", "last_seen"])
    query = query.where(offers.c.topic == topic, IS_CURRENT_OFFER)
    worst_first = query.order_by(offers.c.status.desc(), offers.c.result_id.desc())
    return {offer.seed: offer for offer in connection.execute(worst_first)}


def pages_to_watch(connection: Connection, topic: str) -> set[str]:
    """Return where a form would first appear on the user's sites that have none: the evidence and the ticket links."""
    lacks_form = site_rows.c.verdict.in_([SiteVerdict.NONE, SiteVerdict.UNREACHABLE])
    query = select(site_rows.c.seed, site_rows.c.evidence)
    rows = connection.execute(query.where(site_rows.c.topic == topic, site_rows.c.origin == "user", lacks_form)).all()
    observed = select(*observations.c["url", "redirect", "leads"]).where(observations.c.topic == topic)
    onward: dict[str, list[str]] = {}
    redirects: dict[str, str] = {}
    for url, redirect, leads in connection.execute(observed, execution_options=_STREAMED) if rows else ():
        if redirect:
            redirects[url] = redirect
        elif leads:
            onward[url] = [target for target, relation, *_ in leads if relation == "link"][:_LINKS_WATCHED]
    watched = set()
    for seed, evidence in rows:
        chain = [seed]
        while chain[-1] in redirects and redirects[chain[-1]] not in chain:
            chain.append(redirects[chain[-1]])
        watched |= {evidence, *onward.get(chain[-1], ())} - set(chain)  # a night revisits every seed as it is
    return watched - {None}


def last_run(connection: Connection, topic: str) -> Any:
    return connection.execute(select(runs).where(runs.c.topic == topic).order_by(runs.c.id.desc()).limit(1)).first()


def stale_topics(connection: Connection) -> list[str]:
    return list(connection.scalars(select(site_rows.c.topic).where(site_rows.c.stale).distinct()))


def judged_rows(connection: Connection, topic: str) -> Iterator[tuple[int, list[str], tuple[Any, ...] | None]]:
    """Yield the id, the seeds and the stored judgement of each row with an address. A stale row has no judgement."""
    query = select(*site_rows.c["id", "seeds", "stale"], *site_rows.c[Judgement._fields])
    query = query.where(site_rows.c.topic == topic, site_rows.c.seed.is_not(None))
    for row_id, seeds, stale, *judgement in connection.execute(query, execution_options=_STREAMED):
        yield row_id, seeds, None if stale else tuple(judgement)


def save_judgements(connection: Connection, judgements: Sequence[tuple[int, Judgement]]) -> None:
    statement = update(site_rows).where(site_rows.c.id == bindparam("row")).values(stale=False)
    for start in range(0, len(judgements), 2000):
        batch = judgements[start : start + 2000]
        connection.execute(statement, [{"row": row_id, **judgement._asdict()} for row_id, judgement in batch])


def save_signs(connection: Connection, signs: Mapping[int, str | None]) -> None:
    """Record the sign of each page, by its id, or that it has none."""
    if signs:
        connection.execute(delete(page_signs).where(page_signs.c.page_id.in_(signs)))
    if rows := [{"page_id": page_id, "sign": sign} for page_id, sign in signs.items() if sign]:
        connection.execute(insert(page_signs), rows)
