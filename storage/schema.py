"""The tables of crawls and their results. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
    true,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so neither database is given one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


def _count(name: str) -> Column[Any]:
    return Column(name, Integer, nullable=False, server_default="0")


def _flag(name: str) -> Column[Any]:
    return Column(name, Boolean, nullable=False, server_default=false())


# SQLite numbers rows by itself only in a column declared INTEGER, which is 64 bits there.
LongId = BigInteger().with_variant(Integer, "sqlite")
Json = JSON(none_as_null=True)
metadata = MetaData()

seeds = Table(
    "seeds",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("origin", Text, nullable=False),  # user, starter or search
    Column("query", Text),
    _flag("bare"),  # typed without a scheme
    Column("added_at", Moment, nullable=False),
)

blocked_sites = Table(
    "blocked_sites",
    metadata,
    Column("site", Text, primary_key=True),
    Column("added_at", Moment, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("kind", Text, nullable=False),  # crawl or nightly
    Column("options", Json, nullable=False),
    Column("judged_with", Text, nullable=False),  # the topic's version, the method and the threshold
    Column("started_at", Moment, nullable=False),
    Column("alive_at", Moment, nullable=False),  # long ago and no ended_at: the run was killed
    Column("ended_at", Moment),
    Column("reason", Text),  # why it ended
    Column("error", Text),
    _count("fetches"),
    _count("renders"),
)

run_outcomes = Table(
    "run_outcomes",
    metadata,
    Column("run_id", ForeignKey("runs.id"), primary_key=True),
    Column("outcome", Text, primary_key=True),  # see storage.outcomes
    _count("pages"),
)

# The addresses that a run could not read. Those of old runs are deleted; their counts above stay.
failures = Table(
    "failures",
    metadata,
    Column("id", LongId, primary_key=True),
    Column("run_id", ForeignKey("runs.id"), nullable=False),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("cause", Text, nullable=False),
    UniqueConstraint("run_id", "url", name="failures_by_url"),
)

# The crawl processes that are running, or were killed and not yet noticed.
workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run_id", ForeignKey("runs.id"), nullable=False),
    Column("share", Integer, nullable=False),  # which of the run's partitions it crawls
    Column("alive_at", Moment, nullable=False),
    _count("allowance"),  # fetches of the run's budget that are set aside for it
)

sites = Table(
    "sites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("bucket", Integer, nullable=False),  # a hash of the name, which decides the partition
    Column("priority", Float),  # of its best waiting page; null if it has none
    Column("worker_id", Text),  # the lease
    Column("run_id", Integer),  # the run that the next two describe
    _count("fetches"),
    _flag("closed"),
    _count("renders_paid"),
    _count("renders_wasted"),
    UniqueConstraint("topic", "name", name="sites_by_name"),
    _partial_index("sites_waiting", "topic", "priority", where="priority IS NOT NULL"),
    _partial_index("sites_leased", "worker_id", where="worker_id IS NOT NULL"),
)

hosts = Table(
    "hosts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False),
    Column("name", Text, nullable=False),
    _flag("found"),  # it has shown a form of the topic
    Column("ready_at", Moment),  # not to be asked before
    UniqueConstraint("site_id", "name", name="hosts_by_name"),
)

# The frontier. A page waits while it has a priority; once fetched it has a due date instead.
pages = Table(
    "pages",
    metadata,
    Column("id", LongId, primary_key=True),
    Column("host_id", Integer, nullable=False),
    Column("url", Text, nullable=False),
    Column("kind", Text, nullable=False),  # see storage.frontier.Kind
    Column("priority", Float),
    Column("depth", Integer, nullable=False),
    Column("strays", Integer, nullable=False),  # sites crossed since the last seed or site with a result
    Column("parent_id", LongId),
    Column("anchor", Text, nullable=False),
    Column("prior", Float, nullable=False),  # the link's log-odds before any learning
    Column("words", Text, nullable=False),  # what the link model learns from
    Column("chain", Text),  # the URLs that redirected here, separated by spaces
    Column("outcome", Text),
    Column("redirect", Text),
    Column("matched", Boolean),
    Column("fetched_at", Moment),
    Column("due_at", Moment),
    Column("interval_days", Float),
    Column("digest", BigInteger),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("judged_with", Text),
    Column("controls_checksum", BigInteger),  # tells a form that is new from one that is newly recognised
    UniqueConstraint("host_id", "url", name="pages_by_url"),
    _partial_index("pages_waiting", "host_id", "priority", where="priority IS NOT NULL"),
    _partial_index("pages_due", "due_at", where="due_at IS NOT NULL"),
)

link_weights = Table(
    "link_weights",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("word", Text, primary_key=True),
    Column("weight", Float, nullable=False),
)

results = Table(
    "results",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("score", Float, nullable=False),
    Column("mode", Text),
    Column("language", Text),
    Column("status", Text, nullable=False),  # live, unreachable or gone
    _flag("rejected"),  # marked wrong in review: never listed or reported
    _flag("rendered"),  # only a browser sees it
    Column("first_seen", Moment, nullable=False),
    Column("last_seen", Moment, nullable=False),
    Column("unreachable_since", Moment),
    Column("cause", Text),  # of being unreachable or gone
    _count("unreachable_nights"),
    Column("action", Text),
    Column("method", Text),
    Column("query", Text),  # the search that led to it
    Column("fields", Json, nullable=False),
    Column("traits", Json, nullable=False),  # name -> text: the parts whose change is worth telling
    Column("evidence", Json, nullable=False),
    Column("template", Text),
    Column("tree", Json, nullable=False),  # [tag, parent's place], breadth-first
    Column("path", Json, nullable=False),  # {url, anchor} for each step from the seed
    Column("search_text", Text, nullable=False, server_default=""),  # see storage.text.folding
    Column("description", Json),  # how to fill it in and send it; null until a crawl has described it
    Column("outline", Json),  # see crawler.changes.outline
    Column("settled", Boolean, nullable=False, server_default=true()),  # false until its first event is written
    Column("unreachable_on", Date),  # the last night that `unreachable_nights` counts
    Index("results_by_site", "topic", "site"),
    # All that a list filters, counts or sorts by, so that it reads only the rows that it shows. PostgreSQL must look
    # up every row that was lately written anyway, so there the table itself is kept narrow (see migration 0006).
    Index(
        "results_listed",
        *("status", "mode", "language", "topic", "rejected", "id"),
        *("score", "first_seen", "last_seen", "site", "search_text"),
        info={"only_on": "sqlite"},
    ),
    # The same in the usual order, so that a list can stop at the end of its page.
    Index(
        "results_ranked",
        *("score", "id", "rejected", "status", "mode", "language", "topic"),
        *("first_seen", "last_seen", "site", "search_text"),
        info={"only_on": "sqlite"},
    ),
    Index("results_by_score", "score", "id", info={"only_on": "postgresql"}),
    _partial_index("results_rejected", "id", where="rejected"),
    sqlite_autoincrement=True,  # an id is never given twice
)

# Evidence: the last visit to each page that a result or an offer may rest on. A crawl writes it, and settling reads it.
observations = Table(
    "observations",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("host", Text, nullable=False),  # without www.
    Column("outcome", Text, nullable=False),
    Column("redirect", Text),
    Column("checked_at", Moment, nullable=False),
    Column("lost_at", Moment),  # when it last lost a form or a lead
    # The rest is from the last visit that showed a working page, and outlasts outages.
    Column("judged_with", Text, nullable=False),
    _flag("rendered"),
    _flag("has_end"),  # its markup ran on to </html>
    Column("title", Text, nullable=False),
    Column("links", Json, nullable=False),  # checksums of some of its links within the site
    Column("texts", Json, nullable=False),  # and of some of its texts
    Column("leads", Json, nullable=False),  # its frames, and its links whose words offer the topic
    Index("observations_by_host", "topic", "host"),
)

# Evidence: the forms on those pages.
sightings = Table(
    "sightings",
    metadata,
    Column("id", LongId, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("host", Text, nullable=False),  # without www.
    Column("result_id", ForeignKey("results.id", ondelete="CASCADE")),  # null until it is known which form this is
    Column("outline", Json, nullable=False),
    Column("shape", Text, nullable=False),  # a checksum of its fields
    Column("variant", Text, nullable=False),  # a checksum of its fixed hidden values
    Column("action", Text),
    Column("form", Json),  # the columns of a result, unless its result has them already
    Column("origin", Text, nullable=False),  # see storage.crawl.evidence.Origin
    Column("first_seen", Moment, nullable=False),
    Column("fetches", Integer),  # how many the run had made by then
    Index("sightings_by_url", "topic", "url"),
    Index("sightings_by_shape", "topic", "host", "shape", "variant"),
    Index("sightings_by_result", "result_id"),
)

# A seed's way to a result.
offers = Table(
    "offers",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("seed", Text, primary_key=True),
    Column("result_id", ForeignKey("results.id", ondelete="CASCADE"), primary_key=True),
    Column("url", Text, nullable=False),  # the page with the form
    Column("page", Text, nullable=False),  # the seed's own page
    Column("route", Json, nullable=False),  # the URLs from `page` to `url`
    Column("relation", Text, nullable=False),  # own, frame or link
    Column("vendor", Text),  # the other site that serves or receives the form
    Column("status", Text, nullable=False),  # live, unreachable or gone
    Column("cause", Text),
    _count("unreachable_nights"),
    Column("unreachable_on", Date),
    Column("first_seen", Moment, nullable=False),
    Column("last_seen", Moment, nullable=False),
    Index("offers_by_result", "result_id"),
    Index("offers_by_page", "topic", "page"),
)

# The versions that a result or a seed has lately been seen in, so that flipping between them is told only once.
recent_versions = Table(
    "recent_versions",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("subject", Text, primary_key=True),  # a result's id or a seed's URL
    Column("state", Json, nullable=False),  # see crawler.changes.versions
)

# A result's history. Only turns are recorded, so that it grows with the changes and not with the nights.
# A row is written once, and never altered.
events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("result_id", ForeignKey("results.id"), nullable=False),
    Column("run_id", ForeignKey("runs.id")),  # null if saved outside a crawl
    # new, changed, gone and back are the changes; recognised, moved, unreachable and reachable are history only.
    Column("kind", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("url", Text, nullable=False),
    Column("detail", Text),  # the code and facts in English
    Column("fetches", Integer),  # how many the run had made by then
    Column("code", Text, nullable=False, server_default=""),  # see storage.events
    Column("facts", Json, nullable=False, server_default="{}"),
    Column("seeds", Json, nullable=False, server_default="[]"),
    Index("events_by_result", "result_id"),
    Index("events_by_run", "run_id"),
    Index("events_by_time", "at"),
    Index("events_counted", "run_id", "kind", "fetches", "result_id"),
    sqlite_autoincrement=True,
)

# Pages that scored near the threshold, on either side, and what a person said of them.
reviews = Table(
    "reviews",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("score", Float, nullable=False),
    Column("threshold", Float, nullable=False),
    Column("seen_at", Moment, nullable=False),
    Column("has_form", Boolean),  # the mark; null until there is one
    Column("marked_at", Moment),
    Column("html", LargeBinary, nullable=False),  # UTF-8, compressed with zlib
    UniqueConstraint("topic", "host", "fingerprint", name="reviews_by_form"),
)
