"""The queries that narrow the items of a period down to the few that are worth scoring."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, and_, func, or_, select, text, tuple_

from storage.crawl.links import Kind
from storage.database import Connection
from storage.reader.posts import Row
from storage.reader_tables import items
from storage.schema import hosts, pages, results, seeds, sites
from storage.seeds import Origin

_DAY = func.coalesce(items.c.posted, func.date(items.c.first_seen))
_SEARCH_HITS = select(seeds.c.url).where(seeds.c.origin == Origin.SEARCH.value)
_NEWEST_FIRST = (items.c.notice.desc(), _DAY.desc(), items.c.id.desc())


class News:
    """The items first seen from `start` to `end`, but for those of muted sites and of sites found by mistake."""

    def __init__(
        self,
        connection: Connection,
        start: datetime,
        end: datetime,
        topic: str | None = None,
        site: str | None = None,
        muted: Collection[str] = (),
    ) -> None:
        self._connection = connection
        self._wanted: list[ColumnElement[bool]] = [items.c.first_seen.between(start, end)]
        if topic:
            self._wanted.append(items.c.topic == topic)
        if site:
            self._wanted.append(items.c.site == site)
        if muted:
            self._wanted.append(items.c.site.not_in(list(muted)))
        mistaken = _mistaken_sites(connection)
        if mistaken:
            self._wanted.append(tuple_(items.c.topic, items.c.site).not_in(mistaken))

    def path_counts(self) -> dict[str, int]:
        query = select(items.c.path, func.count()).where(*self._wanted).group_by(items.c.path)
        return dict(self._connection.execute(query).all())

    def under(self, paths: Sequence[str], limit: int) -> list[Row]:
        return self.newest(limit, items.c.path.in_(paths))

    def mentioning(self, phrases: Sequence[Sequence[str]], limit: int) -> list[Row]:
        """Return the items whose title has every word of one of `phrases`."""
        contains = items.c.title.icontains
        if self._connection.dialect.name == "sqlite":
            contains = items.c.title.contains  # its LIKE ignores case already, and is quicker so
        found = or_(*(and_(*(contains(word, autoescape=True) for word in words)) for words in phrases))
        return self.newest(limit, found)

    def newest(self, limit: int, *conditions: ColumnElement[bool]) -> list[Row]:
        """Return the newest items, notices before others."""
        newest = select(items.c.id).where(*self._wanted, *conditions).correlate(None).order_by(*_NEWEST_FIRST)
        return list(self._connection.execute(select(items).where(items.c.id.in_(newest.limit(limit)))).mappings())


def search_hits(connection: Connection, topic: str) -> set[str]:
    """Return the seeds that a search engine gave, and not the user or the topic."""
    return set(connection.scalars(_SEARCH_HITS.where(seeds.c.topic == topic)))


def _mistaken_sites(connection: Connection) -> list[tuple[str, str]]:
    """Return the topic and name of each site that is no seed, and whose results are all marked wrong."""
    other = results.alias()
    has_true_result = select(other.c.id).where(
        other.c.topic == results.c.topic, other.c.site == results.c.site, ~other.c.rejected
    )
    is_search_hit = pages.c.url.in_(_SEARCH_HITS.where(seeds.c.topic == sites.c.topic).correlate(sites))
    is_seed = and_(pages.c.kind.in_([Kind.SEED, Kind.BARE_SEED]), ~is_search_hit)
    is_redirected_seed = and_(pages.c.depth == 0, pages.c.chain.is_not(None))
    has_seed = (
        select(pages.c.id)
        .join(hosts, hosts.c.id == pages.c.host_id)
        .join(sites)
        .where(sites.c.topic == results.c.topic, sites.c.name == results.c.site, is_seed | is_redirected_seed)
    )
    # Spelt as the partial index is, or SQLite would not use it.
    query = select(results.c.topic, results.c.site).where(text("rejected"))
    return [tuple(row) for row in connection.execute(query.where(~has_true_result.exists(), ~has_seed.exists()))]
